# For channel N, the first two bytes of `send` are 0x06 + N / 4 and 64 * (N % 4).
description: Channel 0 of an MCP3208 ADC, with a reference of 3.3 V
rate: 20kHz
offlet:
  type: spi
  sck: GPIO21
  mosi: GPIO20
  miso: {line: GPIO19, bias: pull-up} # so that an absent chip answers with ones
  select: GPIO16
  clock: 1MHz # the most at 2.7 V; 2MHz at 5 V
  send: [0x06, 0, 0]
  fields:
    null_bit: {bit: 11, width: 1, expect: 0}
    volts: {bit: 12, width: 12, scale: 0.0008056640625} # 3.3 V / 4096
