description: Spindle encoder with a brake
rate: 20kHz
budget: 5us
offlet:
  type: poller
  inputs:
    a: GPIO5
  outputs:
    brake: {line: GPIO13, active: low, safe: active}
hyplet:
  file: ./spindle.so
  params: {limit: 3}
