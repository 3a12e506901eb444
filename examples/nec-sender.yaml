# It sends its key once at the start. For another: offletctl set nec-sender command=17
# GPIO18 switches an infrared LED, through a transistor.
description: An infrared remote control's sender
rate: 1kHz
offlet:
  type: poller
  outputs: {led: GPIO18}
hyplet:
  file: nec-sender  # nec-sender.c, which is installed beside the stock hyplets
  params: {address: 0x40, command: 0x10, repeats: 0}
