# SPDX-License-Identifier: MIT
"""An MCP3208 at 20 kHz and an MPU6050 at 1 kHz beside a 20 kHz timer, on one core under --icount."""

import json
import re
from dataclasses import dataclass
from textwrap import indent
from typing import Any

from .bus_counts import RESET_RIG, RIG_PARAMETERS
from .circuit_counts import FAST_PIN
from .counts import LAB, Counter, Span, task_command
from .paths import SOURCE

RUN_MS = 50
# Linux is paused while the IMU settles, so this must be time enough for that.
SETTLE_MS = 50

# This starts no program, and only naps between its looks, so that it is sure to be in time.
PAUSE_LINUX_ONCE_RUNNING = f"""
exec 3<> <(:)
for _ in {{1..2000}}; do
    [[ $(</proc/offlet/tasks) == *running* ]] && break
    read -t 0.001 -u 3
done
echo {SETTLE_MS + RUN_MS + 50} >{RIG_PARAMETERS}/pause_linux_ms
"""

ON_RIG = {
    "mcp3208": {"sck": "RIG64", "mosi": "RIG65", "miso": "RIG66", "select": "RIG67"},
    "mpu6050": {"scl": "RIG70", "sda": "RIG71"},
}


def stock_task_on_rig(name: str) -> str:
    """A file of tasks/, on the lines that have the rig's device."""
    text = (SOURCE / f"tasks/{name}.yaml").read_text()
    for key, line in ON_RIG[name].items():
        text = re.sub(rf"(\b{key}: .*?)GPIO\d+", rf"\g<1>{line}", text)
    return text


def checked_member(name: str, function: str, **changes: str) -> str:
    """Its hyplet counts the samples that are right and wrong. The grace is for Linux's share."""
    text = stock_task_on_rig(name)
    for key, value in changes.items():
        text = re.sub(rf"\b{key}: \w+", f"{key}: {value}", text)
    text += f"hyplet: {{file: {LAB}/samples.so, function: {function}}}\ngrace: 100ms\n"
    return f"  {name}:\n{indent(text, '    ')}"


@dataclass
class Run:
    spi_period_ns: int  # as asked for
    members: dict[str, Any]  # their reports
    devices: dict[str, Any]  # what the rig has seen
    pin_counts: list[int]  # from the deadline to the pin, for each edge that was waited for

    def lost(self, name: str, due: int) -> int:
        """How many of the samples that were due didn't reach the hyplet, right and in order."""
        return due - int(self.members[name]["values"]["right"])

    def lost_samples(self) -> int:
        return self.lost("mcp3208", 20 * RUN_MS) + self.lost("mpu6050", RUN_MS)

    def moved_edges(self, count_alone: int) -> int:
        """An edge that is late isn't waited for, and one that is missed isn't made.

        Now and then the plugin counts a few instructions fewer, for an edge that is on time.
        """
        return 20 * RUN_MS - sum(count <= count_alone for count in self.pin_counts)


def run(counter: Counter, phase: str = "0us", spi_mhz: int = 1, pause_linux: bool = True) -> Run:
    """The timer's edges come `phase` after the ADC's deadlines.

    Linux shares the clock, so unless it is paused, it stops the held core whenever it runs.
    """
    text = f"tasks:\n  timer: {{{FAST_PIN}, phase: {phase}}}\n"
    text += checked_member("mcp3208", "check_adc", clock=f"{spi_mhz}MHz")
    text += checked_member("mpu6050", "check_imu", settle=f"{SETTLE_MS}ms")
    command = task_command(text, f"--for {RUN_MS}ms") + " >/tmp/report.json &\n"
    if pause_linux:
        command += f"chrt -f 1 bash <<'END'\n{PAUSE_LINUX_ONCE_RUNNING}END\n"
    counts = counter.during(f"{RESET_RIG}\n{command}wait $!")
    report = json.loads(counter.guest.output("cat /tmp/report.json"))
    return Run(
        spi_period_ns=1000 // spi_mhz,
        members={member["name"].partition(":")[2]: member for member in report["tasks"]},
        devices=json.loads(counter.guest.output("cat /proc/offlet_devices")),
        pin_counts=counts.samples(Span.LOOK_TO_PIN),
    )


def paused_runs(counter: Counter) -> dict[str, Run]:
    """With edges inside the ADC's transfers, admission wants a faster clock than the file's."""
    return {
        "at the ADC's deadlines": run(counter),
        "inside its transfers": run(counter, phase="12us", spi_mhz=2),
    }
