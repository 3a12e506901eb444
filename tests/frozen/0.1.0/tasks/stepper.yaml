# Move it with: offletctl set stepper target=0 speed=500
description: A stepper motor, one turn
rate: 1kHz
budget: 5us
offlet:
  type: poller
  inputs:
    limit: {line: GPIO19, bias: pull-down}
  outputs: {pulse: GPIO27, dir: GPIO22}
hyplet:
  file: stepper
  params: {target: 200, speed: 2000}
