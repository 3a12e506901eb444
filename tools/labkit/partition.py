# SPDX-License-Identifier: MIT
"""rv-partition's boot stage: it runs `offletctl partition`, and has QEMU load what that makes."""

import functools
import importlib
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import apt, build
from .paths import SOURCE
from .steps import Command, LabError, step
from .targets import RISCV64

EXAMPLE = SOURCE / "examples/partition/board.yaml"

# A virtual hart can be stopped in mid-call, as guest/files/init says. So can Linux's heartbeat.
EMULATOR_GRACE = "1ms"
EXACT_EMULATOR_GRACE = "1us"
STORE = {"store": {"address": 0xA0000000, "size": "256MiB"}, "restart_after": "5s"}

# Where the stub puts Debian's kernel, unless a region is in the way
LINUX_START = 0x80200000


@dataclass(frozen=True)
class Linux:
    image: Path
    initrd: Path
    arguments: str


@functools.cache
def offletctl() -> Path:
    return build.pc_program("tools/offletctl/offletctl")


def _yaml() -> Any:
    apt.need(["python3-yaml"])
    importlib.invalidate_caches()
    return importlib.import_module("yaml")


def _read(file: Path) -> dict[str, Any]:
    """The partition's file, with paths that still hold when it is written elsewhere."""
    yaml = _yaml()
    try:
        keys = yaml.safe_load(file.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise LabError(f"can't read the partition's file: {error}") from None
    if not isinstance(keys, dict) or not isinstance(keys.get("linux", {}), dict):
        raise LabError(f"{file} is no partition's file; start from a copy of {EXAMPLE}")
    if isinstance(keys.get("tasks"), list):
        keys["tasks"] = [str(file.parent / str(name)) for name in keys["tasks"]]
    if "payload" in keys:
        keys["payload"] = str(file.parent / str(keys["payload"]))
    return keys


def _write_labs_copy(file: Path, copy: Path, linux: Linux | None, icount: bool) -> None:
    keys = _read(file)
    own_linux = keys.pop("linux", {})
    if "tasks" in keys:
        keys["emulator_grace"] = EXACT_EMULATOR_GRACE if icount else EMULATOR_GRACE
    if linux:
        files = {name: str(value) for name, value in vars(linux).items()}
        keys["linux"] = STORE | own_linux | files
        if "payload" in keys:
            del keys["linux"]["restart_after"]
    copy.write_text(_yaml().safe_dump(keys, sort_keys=False))


def load(file: Path, board: Path, linux: Linux | None, icount: bool) -> list[str]:
    """QEMU's options for the tree and the regions. Without `linux` there is no store."""
    copy, output = board.with_name(file.name), board.with_name("partition")
    _write_labs_copy(file, copy, linux, icount)
    stock = build.for_guest(RISCV64) / "usr/lib/offlet"
    check: Command = [offletctl(), "partition", copy, "--board", board, "--stock", stock]
    made = subprocess.run([*check, "--output", output, "--json"], capture_output=True, check=False)
    if made.returncode:
        # Without --json, offletctl shows each error with its line.
        step(f"checking the lab's copy of {file}", check)
        raise LabError(f"offletctl can't build the partition: {made.stderr.decode()}")

    qemu = ["-dtb", str(output / "firmware.dtb")]
    for part in json.loads(made.stdout)["load"]:
        place = f"file={output / part['file']},addr={part['address']:#x}"
        qemu += ["-device", f"loader,{place},force-raw=on"]
    return qemu
