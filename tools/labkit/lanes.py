# SPDX-License-Identifier: MIT
"""Runs pytest in lanes, side by side, and adds up their verdicts.

Guests run one at a time, and leave much of a second core idle. So the work that needs no guest runs
beside them under SCHED_IDLE, which gives way whenever QEMU wants a core.
"""

import re
import subprocess
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from .paths import SOURCE

AT_IDLE_PRIORITY = ["chrt", "--idle", "0"]
# The last line of each lane, from tests/conftest.py, and of the whole run
VERDICT_LINE = re.compile(r"^(\d+) passed, (\d+) failed$", re.MULTILINE)
PYTEST_FOUND_NO_TESTS = 5


@dataclass(frozen=True)
class Verdict:
    passed: int = 0
    failed: int = 0

    def __add__(self, other: "Verdict") -> "Verdict":
        return Verdict(self.passed + other.passed, self.failed + other.failed)

    def __str__(self) -> str:
        return f"{self.passed} passed, {self.failed} failed"


def _run_lane(command: list[str], env: Mapping[str, str]) -> Verdict:
    """Pass the output on a whole line at a time, so that two lanes never share a line."""
    verdict = Verdict()
    with subprocess.Popen(
        command,
        cwd=SOURCE,
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        for line in process.stdout or []:
            if counts := VERDICT_LINE.match(line):
                verdict = Verdict(int(counts[1]), int(counts[2]))
            else:
                print(line, end="", flush=True)
    # A lane that crashed has failed, even if no test of it did.
    if process.returncode not in (0, PYTEST_FOUND_NO_TESTS) and not verdict.failed:
        return Verdict(verdict.passed, failed=1)
    return verdict


def run(commands: list[list[str]], env: Mapping[str, str]) -> Verdict:
    with ThreadPoolExecutor(len(commands)) as pool:
        return sum(pool.map(lambda command: _run_lane(command, env), commands), Verdict())
