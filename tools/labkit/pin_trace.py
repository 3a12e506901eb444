# SPDX-License-Identifier: MIT
"""What GPIO17 did, from the log of --trace-gpio. It is pin 0 of each traced board's chip."""

import re

Edge = tuple[float, int]  # the PC's clock in seconds, and the new level

PL061_CHANGE = re.compile(r"@([\d.]+):pl061_set_output .* output 0 to (\d)")
# tests/rig/board_chip.c writes the pin's number, which here is 0, times 16 plus its level.
RIG_CHANGE = re.compile(r"@([\d.]+):goldfish_rtc_write addr 0x18 value 0x0*([01])$", re.MULTILINE)
SIFIVE_WRITE = re.compile(r"@([\d.]+):sifive_gpio_write offset 0x(\w+) value 0x(\w+)")
SIFIVE_OUTPUT_ENABLE = 0x8
SIFIVE_OUTPUT_VALUE = 0xC
# On rv-partition QEMU also logs that it runs the code at one address.
LINUX_START = re.compile(r"^Trace \d+: ", re.MULTILINE)


def sifive_edges(log: str, pin: int = 0) -> list[Edge]:
    """QEMU traces this chip's registers, not its pins. A pin that isn't driven counts as low."""
    registers = {SIFIVE_OUTPUT_ENABLE: 0, SIFIVE_OUTPUT_VALUE: 0}
    found = []
    level = 0
    for seconds, offset, value in SIFIVE_WRITE.findall(log):
        registers[int(offset, 16)] = int(value, 16)
        new_level = (registers[SIFIVE_OUTPUT_ENABLE] & registers[SIFIVE_OUTPUT_VALUE]) >> pin & 1
        if new_level != level:
            level = new_level
            found.append((float(seconds), level))
    return found


def edges(log: str) -> list[Edge]:
    """Each change of level. A log has only one board's kind of line."""
    changes = PL061_CHANGE.findall(log) + RIG_CHANGE.findall(log)
    return [(float(seconds), int(level)) for seconds, level in changes] + sifive_edges(log)


def before_each_start_of_linux(log: str) -> list[int]:
    """How many edges rv-partition had made when Linux ran its first instruction, at each start."""
    return [len(sifive_edges(log[: start.start()])) for start in LINUX_START.finditer(log)]
