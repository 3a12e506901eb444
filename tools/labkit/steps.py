# SPDX-License-Identifier: MIT
"""Long steps: they show progress, take turns, and leave nothing half made."""

import fcntl
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from .costs import Kind, measure
from .paths import CACHE

Command = Sequence[str | Path]


class LabError(Exception):
    """A failure that the lab can explain."""


def say(text: str) -> None:
    print(f"lab: {text}", file=sys.stderr, flush=True)


def step(
    title: str, command: Command, cwd: Path | None = None, env: Mapping[str, str] | None = None
) -> str:
    """Run a command and return its output, which is shown only if it fails."""
    started = time.monotonic()
    with measure(Kind.STEP, title), tempfile.TemporaryFile("w+", errors="replace") as log:
        process = subprocess.Popen(
            command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )
        patience = 3
        while process.returncode is None:
            try:
                process.wait(patience)
            except subprocess.TimeoutExpired:
                say(f"{title} ({time.monotonic() - started:.0f} s)")
                patience = 20
        log.seek(0)
        output = log.read()
    if process.returncode:
        tail = "\n".join(output.splitlines()[-400:])
        raise LabError(f"{title} failed:\n{tail}")
    return output


@contextmanager
def lock(name: str) -> Iterator[None]:
    """Take turns with other labs and lanes that share the cache."""
    directory = CACHE / "locks"
    directory.mkdir(parents=True, exist_ok=True)
    with open(directory / name, "w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say(f"waiting for another lab or lane ({name})")
            with measure(Kind.WAIT, name):
                fcntl.flock(file, fcntl.LOCK_EX)
        yield


def cached(directory: Path, fill: Callable[[Path], None]) -> Path:
    """Make a directory once. It gets its name only when it is whole."""
    if directory.exists():
        return directory
    with lock(directory.name):
        if not directory.exists():
            partial = directory.with_name(directory.name + ".partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir(parents=True)
            fill(partial)
            partial.rename(directory)
    return directory
