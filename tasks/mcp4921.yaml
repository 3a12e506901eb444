# Move it with: offletctl set mcp4921 volts.target=1.5
# Tie the chip's LDAC low, so that each word takes effect as the select ends.
description: An MCP4921 DAC that follows a ramp, with a reference of 3.3 V
tasks:
  volts:
    rate: 1kHz
    hyplet: {file: ramp, params: {target: 0, speed: 10}}
  dac:
    rate: 1kHz
    offlet:
      type: spi
      sck: GPIO26
      mosi: GPIO25
      select: GPIO12
      clock: 5MHz
      send: [0x30, 0] # the first four bits: unbuffered, a gain of 1, and on
      safe_send: [0x30, 0] # 0 V, since the chip would keep its last level
      fields:
        level: {bit: 4, width: 12, scale: 0.0008056640625, from: volts.out} # 3.3 V / 4096
record: {rate: 10Hz, values: [volts.out]}
