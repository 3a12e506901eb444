# SPDX-License-Identifier: MIT
"""Instruction counts of SPI and I2C on the rig's lines. A held core's need a guest under --icount."""

import json
from dataclasses import dataclass

from .counts import NOTHING, Counter, Span, task_command
from .steps import LabError

RIG_PARAMETERS = "/sys/module/offlet_rig/parameters"
RESET_RIG = f"echo 1 >{RIG_PARAMETERS}/reset_devices"
# The clock, MOSI, MISO and the select. The PL061 has a real driver, but no device.
RIG_LINES = ["RIG64", "RIG65", "RIG66", "RIG67"]
PL061_LINES = ["GPIO17", "GPIO18", "GPIO22", "GPIO25"]
I2C = "type: i2c, scl: RIG70, sda: RIG71, clock: 1MHz, address: 0x68"

# As with random data, every second bit differs from the one before it.
DATA = 0x33
# A poll ends after 100 us. The next edge is then awaited by polling, which would count as work.
MORE_BYTES = 4
ADC_FRAME_BYTES = 3


@dataclass
class Work:
    """Instructions apart from waiting"""

    own: int  # without the rig's, which is the GPIO driver and also plays the devices
    whole: int


def spi(lines: list[str]) -> str:
    return "type: spi, sck: {}, mosi: {}, miso: {}, select: {}, clock: 1MHz".format(*lines)


def check_transfers(counter: Counter, count: int) -> None:
    """A transfer that fails is cut short, and would look cheap."""
    seen = json.loads(counter.guest.output("cat /proc/offlet_devices"))
    if seen["adc"]["frames"] + seen["i2c"]["frames"] < count or seen["i2c"]["nacks"]:
        raise LabError(f"the rig's device didn't take each of {count} transfers: {seen}")


def cycle(counter: Counter, rate: str, offlet: str) -> Work:
    """A whole cycle, with the call of a hyplet that does nothing."""
    text = f"rate: {rate}\nbudget: 2us\nofflet: {{{offlet}}}\n{NOTHING}"
    counter.guest.output(RESET_RIG)
    counts = counter.during(task_command(text, "--for 5ms") + " >/tmp/report.json")
    if "RIG" in offlet:
        check_transfers(counter, int(counter.guest.output("jq .cycles /tmp/report.json")))
    # Some cycles have the engine's chores too.
    return Work(counts.commonest(Span.CYCLE_BUT_RIG), counts.commonest(Span.WHOLE_CYCLE))


def bit(counter: Counter, short: str, long: str, clocks_a_byte: int) -> float:
    """What each further clock adds to a cycle, with its share of the work between bytes."""
    added = cycle(counter, "5kHz", long).own - cycle(counter, "5kHz", short).own
    return round(added / (MORE_BYTES * clocks_a_byte), 1)


def bits(counter: Counter) -> dict[str, float]:
    def sending(offlet: str, least: int) -> tuple[str, str]:
        short, long = [DATA] * least, [DATA] * (least + MORE_BYTES)
        return f"{offlet}, send: {short}", f"{offlet}, send: {long}"

    return {
        "SPI": bit(counter, *sending(spi(RIG_LINES), ADC_FRAME_BYTES), 8),
        "I2C, read": bit(counter, f"{I2C}, receive: 1", f"{I2C}, receive: {1 + MORE_BYTES}", 9),
        "I2C, written": bit(counter, *sending(I2C, 1), 9),
    }


@dataclass
class Sample:
    """The instructions for one sample of an MCP3208"""

    own: int  # on the rig's lines, without the rig's
    with_driver: int  # on the PL061's lines, with its driver's


def adc_sample(counter: Counter) -> Sample:
    def on(lines: list[str]) -> Work:
        keys = "send: [6, 0, 0], fields: {raw: {bit: 12, width: 12}}"
        return cycle(counter, "20kHz", f"{spi(lines)}, {keys}")

    return Sample(on(RIG_LINES).own, on(PL061_LINES).whole)


def spidev_sample(counter: Counter) -> Sample:
    """The peer: a real-time thread on CPU 1, through spidev and spi-gpio on the same lines."""

    def on(lines: list[str]) -> Work:
        counter.guest.output(
            f"""set -e; {RESET_RIG}
            modprobe spi-gpio
            modprobe offlet_linux_buses spi_names={",".join(lines)}
            echo spidev >/sys/bus/spi/devices/spi9.0/driver_override
            echo spi9.0 >/sys/bus/spi/drivers/spidev/bind
            """
        )
        counts = counter.during("taskset 2 chrt -f 99 peers spidev /dev/spidev9.0")
        counter.guest.output("rmmod offlet_linux_buses")
        if lines == RIG_LINES:
            check_transfers(counter, len(counts.samples(Span.MARK_TO_MARK)))
        return Work(counts.median(Span.MARK_TO_MARK_BUT_RIG), counts.median(Span.MARK_TO_MARK))

    return Sample(on(RIG_LINES).own, on(PL061_LINES).whole)
