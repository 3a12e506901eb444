description: Log every change of two inputs
rate: 20kHz
offlet:
  type: poller
  inputs:
    a: GPIO5
    b: {line: GPIO6, bias: pull-up}
