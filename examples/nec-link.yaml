# The sender, and the stock nec behind a receiver module that can see its LED. With no hardware:
#   offletctl simulate nec-link.yaml --plant ir-receiver.yaml --for 200ms
description: An infrared sender, and a receiver that reads it back
tasks:
  sender:
    rate: 1kHz
    offlet: {type: poller, outputs: {led: GPIO18}}
    hyplet: {file: nec-sender, params: {address: 0x40, command: 0x10, repeats: 1}}
  reader:
    rate: 20kHz
    offlet: {type: poller, inputs: {ir: {line: GPIO16, active: low}}}
    hyplet: nec
record: {rate: 10Hz, values: [reader.address, reader.command, reader.repeat, reader.rejected]}
