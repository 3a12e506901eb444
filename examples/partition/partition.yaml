# The task of the partition in board.yaml. Slow it with: offletctl set partition every=10
description: Toggles a pin, whatever becomes of Linux
rate: 1kHz
budget: 50us
offlet:
  type: poller
  outputs: {out: GPIO17}
hyplet:
  file: blink  # blink.c, which is installed beside the stock hyplets
  params: {every: 1}
