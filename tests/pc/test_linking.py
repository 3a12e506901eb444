# SPDX-License-Identifier: MIT
"""What a program takes on by linking libofflet."""

import re

from harness import pc
from labkit import build


def test_the_library_needs_no_parser_of_task_files_or_reports():
    dynamic = pc(f"readelf -d {build.NATIVE}/libofflet/libofflet.so.1").out
    needed = set(re.findall(r"\(NEEDED\).*\[lib(\w+)", dynamic))
    assert needed - {"c", "m"} == {"dw", "elf", "sodium", "systemd"}
