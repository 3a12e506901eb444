# Both wires need pull-ups to 3.3 V, which most breakout boards have.
description: Acceleration in g, temperature, and rotation in degrees a second, from an MPU6050
rate: 1kHz
offlet:
  type: i2c
  scl: GPIO27
  sda: GPIO22
  clock: 400kHz
  address: 0x68 # 0x69 if AD0 is high
  setup: [[0x6b, 0]] # wake it
  settle: 100ms
  send: [0x3b]
  receive: 14
  fields:
    ax: {bit: 0, width: 16, signed: true, scale: 0.00006103515625} # 1 / 16384
    ay: {bit: 16, width: 16, signed: true, scale: 0.00006103515625}
    az: {bit: 32, width: 16, signed: true, scale: 0.00006103515625}
    celsius: {bit: 48, width: 16, signed: true, scale: 0.00294118, offset: 36.53} # 1 / 340
    gx: {bit: 64, width: 16, signed: true, scale: 0.00763359} # 1 / 131
    gy: {bit: 80, width: 16, signed: true, scale: 0.00763359}
    gz: {bit: 96, width: 16, signed: true, scale: 0.00763359}
