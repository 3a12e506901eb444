# A partition on QEMU's sifive_u, with -smp 4 -m 2G. Hart 0 has no MMU, and Linux keeps 1 and 2.
# Build it with: offletctl partition board.yaml --board board.dtb --output boot
description: One hart and the GPIO, out of Linux's reach
hart: 3
memory: {address: 0x90000000, size: 4MiB}
shared_page: 0x90400000
reports: {address: 0x90800000, size: 8MiB}
devices: [/soc/gpio@10060000]
tasks: [partition.yaml]
allow_set: true
