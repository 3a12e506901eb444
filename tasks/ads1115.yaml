# Both wires need pull-ups to 3.3 V, which most breakout boards have.
# For input N, the second byte of `setup` is 0x42 + 16 * N.
description: Input 0 of an ADS1115 ADC
rate: 500Hz
offlet:
  type: i2c
  scl: GPIO27
  sda: GPIO22
  clock: 400kHz
  address: 0x48 # with ADDR at ground
  setup: [[0x01, 0x42, 0xe3]] # convert 860 times a second, in a range of 4.096 V
  settle: 3ms # for the first conversion
  send: [0x00]
  receive: 2
  fields:
    volts: {bit: 0, width: 16, signed: true, scale: 0.000125}
