# Poll at least twice as often as the closest two edges come.
description: A rotary encoder
rate: 100kHz
offlet:
  type: poller
  inputs:
    a: {line: GPIO5, bias: pull-up}
    b: {line: GPIO6, bias: pull-up}
hyplet: quadrature
