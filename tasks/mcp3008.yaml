# For channel N, the second byte of `send` is 0x80 + 16 * N.
description: Channel 0 of an MCP3008 ADC, with a reference of 3.3 V
rate: 10kHz
offlet:
  type: spi
  sck: GPIO21
  mosi: GPIO20
  miso: {line: GPIO19, bias: pull-up} # so that an absent chip answers with ones
  select: GPIO16
  clock: 1.35MHz # the most at 2.7 V; 3.6MHz at 5 V
  send: [0x01, 0x80, 0]
  fields:
    null_bit: {bit: 13, width: 1, expect: 0}
    volts: {bit: 14, width: 10, scale: 0.00322265625} # 3.3 V / 1024
