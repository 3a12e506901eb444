description: An infrared remote control
rate: 20kHz
offlet:
  type: poller
  inputs:
    ir: {line: GPIO16, active: low}
hyplet: nec
