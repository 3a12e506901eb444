# SPDX-License-Identifier: MIT
"""The sanitized build, and libFuzzer on its targets."""

import functools
import shutil
from pathlib import Path

from . import build
from .paths import BUILD, KIT, SOURCE
from .steps import step

# Each target, and its seeds among the sources
TARGETS: dict[str, list[str]] = {
    "taskfile": ["tasks/*.yaml", "examples/*.yaml", "tests/fuzz/*.yaml"],
    "capture": ["examples/*.vcd"],
    "feed": ["tests/fuzz/feed*"],
    "hypfile": [],
    "print": [],
}


@functools.cache
def sanitized_build() -> Path:
    """The unit tests and fuzz targets, built by clang with ASan and UBSan."""
    directory = BUILD / "sanitized"
    options = [f"--native-file={KIT}/sanitized.ini", "-Dfuzz=true"]
    with build.locked(directory):
        build.meson("with sanitizers", directory, options, ["sanitized"])
    return directory


def fuzz(target: str, *options: str) -> str:
    corpus = BUILD / "corpus" / target
    shutil.rmtree(corpus, ignore_errors=True)
    corpus.mkdir(parents=True)
    seeds = [seed for pattern in TARGETS[target] for seed in SOURCE.glob(pattern)]
    if target == "hypfile":
        build.for_guest()
        seeds = [build.CROSS / "tasks/pwm.so", build.CROSS / "tasks/pid.so"]
    for seed in seeds:
        shutil.copy(seed, corpus)
    program = sanitized_build() / f"tests/fuzz_{target}"
    return step(f"fuzzing {target}", [program, "-timeout=20", *options, corpus], corpus.parent)
