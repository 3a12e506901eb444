# SPDX-License-Identifier: MIT
"""RISC-V's firmware: Debian's binary, and Debian's source built with offlet_restart.c."""

import os
import shutil
from pathlib import Path

from . import apt
from .paths import CACHE, SOURCE, digest
from .steps import cached, step
from .targets import RISCV64

DEBIANS = Path("/usr/lib/riscv64-linux-gnu/opensbi/generic/fw_dynamic.bin")
ADDED_FILE = SOURCE / "kmod/partition/firmware/offlet_restart.c"
CALLS = SOURCE / "kmod/partition/protocol/restart_calls.h"

# What the head of offlet_restart.c tells users
RECIPE = [
    "PLATFORM=generic",
    f"CROSS_COMPILE={RISCV64.triplet}-",
    "--eval=libsbi-objs-y += offlet_restart.o",
    "--eval=%.c: carray-sbi_ecall_exts-y += ecall_offlet_restart",
]
# Only one of the three kinds of binary, and no lists of headers, which only a second build needs
SHORT_CUTS = ["FW_PAYLOAD=n", "FW_JUMP=n", "deps-y="]


def source() -> Path:
    """Debian's source, unchanged."""
    home = cached(CACHE / "opensbi-source", lambda to: apt.unpack_source("opensbi", to / "source"))
    return home / "source"


def _build(directory: Path) -> None:
    RISCV64.need_tools()
    work = directory / "source"
    shutil.copytree(source(), work, symlinks=True)
    shutil.copy(ADDED_FILE, work / "lib/sbi")
    make = ["make", "-s", f"-j{os.cpu_count()}", f"platform-genflags-y=-I{CALLS.parent}"]
    step("building OpenSBI", [*make, *RECIPE, *SHORT_CUTS], work)
    for name in ("fw_dynamic.bin", "fw_dynamic.elf"):
        shutil.copy(work / "build/platform/generic/firmware" / name, directory)
    shutil.rmtree(work)


def with_restarts() -> Path:
    """The binary with our file in it. It is built again whenever that file changes."""
    name = f"opensbi-{digest(ADDED_FILE.read_text(), CALLS.read_text(), RECIPE)}"
    return cached(CACHE / name, _build) / "fw_dynamic.bin"
