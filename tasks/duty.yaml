# Run it with: offletctl set duty duty=0.25
description: PWM for a heater, a fan or a lamp, switched off
rate: 1kHz
offlet:
  type: poller
  outputs: {out: GPIO18}
hyplet:
  file: duty
  params: {duty: 0}
