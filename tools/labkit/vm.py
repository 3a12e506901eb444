# SPDX-License-Identifier: MIT
"""`lab vm`: one command, or a shell, in a fresh guest that shares the working directory."""

import io
import itertools
import sys
import tarfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

from .channel import LinuxRestartedError, Sink
from .guest import Guest, Options, boot
from .machines import MACHINES
from .steps import LabError, say

COPY_LIMIT = 4 << 20


def _sink(stream: BinaryIO) -> Sink:
    def write(data: bytes) -> None:
        stream.write(data)
        stream.flush()

    return write


def _copy_in(guest: Guest, directory: Path) -> None:
    """Where no device can share a directory, its files travel by serial line."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for path in directory.rglob("*"):
            name = path.relative_to(directory)
            if not path.is_file() or any(part.startswith(".") for part in name.parts):
                continue
            if packed.tell() + path.stat().st_size > COPY_LIMIT:
                say(f"this guest gets only the first {COPY_LIMIT >> 20} MiB of {directory}")
                break
            tar.add(path, str(name))
    script = "tar -xzm && touch /run/lab-copied"
    guest.run(script, print, _sink(sys.stderr.buffer), stdin=packed.getvalue())


def _copy_out(guest: Guest, directory: Path) -> None:
    packed = io.BytesIO()
    script = "find . -type f -newer /run/lab-copied -print0 | tar -cz --null -T -"
    guest.run(script, packed.write, _sink(sys.stderr.buffer))
    packed.seek(0)
    with tarfile.open(fileobj=packed) as tar:
        tar.extractall(directory, filter="data")


def _run_once(guest: Guest, command: str, seconds: float) -> int:
    options = guest.options
    copied = None if MACHINES[options.machine].can_share else options.share
    if copied:
        _copy_in(guest, copied)
    status = guest.run(command, _sink(sys.stdout.buffer), _sink(sys.stderr.buffer), seconds)
    if copied:
        _copy_out(guest, copied)
    return status


def _run_across_restarts(guest: Guest, commands: Iterable[str], seconds: float) -> int:
    """Each command but the first is for the Linux that follows a restart."""
    for command in commands:
        try:
            return _run_once(guest, command, seconds)
        except LinuxRestartedError:
            say("the partition has restarted Linux")
    raise LabError("the command was cut short; give the next one with --after-restart")


def run(options: Options, command: str, seconds: float, after_restarts: Sequence[str] = ()) -> int:
    commands: Iterable[str] = [command, *after_restarts]
    if options.interactive:
        commands = itertools.repeat("/usr/lib/offlet-lab/shell")
    with boot(options) as guest:
        status = _run_across_restarts(guest, commands, seconds)
        guest.check_kernel()
    return status
