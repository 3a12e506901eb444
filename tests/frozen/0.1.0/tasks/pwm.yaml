# Move it with: offletctl set pwm width_ns=2000000
description: A servo, centred
rate: 50Hz
budget: 5us
offlet:
  type: poller
  outputs: {out: GPIO18}
hyplet:
  file: pwm
  params: {width_ns: 1500000}
