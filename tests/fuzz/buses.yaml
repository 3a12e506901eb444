tasks:
  adc:
    rate: 1kHz
    offlet: &spi
      type: spi
      sck: A
      mosi: B
      miso: C
      select: D
      mode: 3
      send: [6, 0, 0]
      fields: {zero: {bit: 11, width: 1, expect: 0}, raw: {bit: 8, width: 16, little_endian: true}}
  dac:
    rate: 1kHz
    offlet: {<<: *spi, select: E, safe_send: 0x30, fields: {level: {bit: 4, width: 12, from: adc.raw}}}
    safe_if: imu.status
  imu:
    rate: 100Hz
    offlet:
      type: i2c
      scl: {line: F, drive: push-pull}
      sda: {line: G, active: low}
      sda_in: H
      address: 0x68
      timeout: 1ms
      receive: 2
  own: {rate: 100Hz, offlet: {type: i2c, bus: i2c1, address: 0x48, send: 0}}
