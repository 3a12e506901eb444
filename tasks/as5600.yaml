# Both wires need pull-ups to 3.3 V, which most breakout boards have.
# Never send 0xff as the register: a write to it burns the chip's fuses.
description: A shaft's angle, from an AS5600
rate: 2kHz
offlet:
  type: i2c
  scl: GPIO27
  sda: GPIO22
  clock: 400kHz
  address: 0x36
  send: [0x0b] # the magnet's status, and then the raw angle
  receive: 3
  fields:
    has_magnet: {bit: 2, width: 1} # without one, the angle means nothing
    too_weak: {bit: 3, width: 1}
    too_strong: {bit: 4, width: 1}
    degrees: {bit: 12, width: 12, scale: 0.087890625} # 360 / 4096
