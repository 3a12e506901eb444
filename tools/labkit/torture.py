# SPDX-License-Identifier: MIT
"""`lab torture`: the long forms of the tests that CI runs briefly."""

import os
import shutil
from pathlib import Path

from . import build, checks
from .paths import BUILD, KIT, SOURCE
from .steps import step

FUZZ_TARGETS = {"taskfile": "tasks/*.yaml", "capture": "examples/*.vcd", "hypfile": "", "print": ""}
FUZZ_SECONDS = 600


def sanitized_build() -> Path:
    """The unit tests and fuzz targets, built by clang with ASan and UBSan."""
    directory = BUILD / "sanitized"
    options = [f"--native-file={KIT}/sanitized.ini", "-Dfuzz=true"]
    build.meson("with sanitizers", directory, options, ["sanitized"])
    return directory


def fuzz(target: str, *options: str) -> str:
    corpus = BUILD / "corpus" / target
    shutil.rmtree(corpus, ignore_errors=True)
    corpus.mkdir(parents=True)
    seeds = SOURCE.glob(FUZZ_TARGETS[target]) if FUZZ_TARGETS[target] else []
    if target == "hypfile":
        build.for_guest()
        seeds = [build.CROSS / "tasks/pwm.so"]
    for seed in seeds:
        shutil.copy(seed, corpus)
    program = sanitized_build() / f"tests/fuzz_{target}"
    return step(f"fuzzing {target}", [program, "-timeout=20", *options, corpus], corpus.parent)


def run() -> int:
    checks.prepare()
    for target in FUZZ_TARGETS:
        print(target, fuzz(target, f"-max_total_time={FUZZ_SECONDS}").splitlines()[-1])
    os.environ["OFFLET_TORTURE"] = "long"
    return checks.test("test_torture or crowd or dkms")
