# SPDX-License-Identifier: MIT
"""sigrok as a reader of NEC frames."""

from harness import pc


def read_by_sigrok():
    """The fields and warnings of the signal `led` in pins.vcd, which has a carrier"""
    decoder = "ir_nec:ir=led:polarity=active-high:cd_freq=38000"
    done = pc(f"sigrok-cli -I vcd:downsample=10 -i pins.vcd -P {decoder} -A ir_nec=fields:warnings")
    assert done.err == ""
    return [line.split(": ", 1)[1] for line in done.out.splitlines()]


def frame(address, command):
    return [
        "Leader code",
        f"Address: 0x{address:02X}",
        f"Address#: 0x{address ^ 0xFF:02X}",
        f"Command: 0x{command:02X}",
        f"Command#: 0x{command ^ 0xFF:02X}",
    ]
