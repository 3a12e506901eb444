# The world for nec-link.yaml, in `offletctl simulate --plant`
description: An infrared receiver module for 38 kHz
runtime: simulate
rate: 500kHz  # several samples in each pulse of the carrier
offlet:
  type: poller
  inputs: {light: GPIO18}
  outputs:
    out: {line: GPIO16, active: low}
hyplet: ir-receiver  # ir-receiver.c, which is installed beside the stock hyplets
