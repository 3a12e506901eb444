# SPDX-License-Identifier: MIT
"""The sanitized build, and libFuzzer on its targets."""

import functools
import shutil
import struct
from pathlib import Path

from . import build
from .paths import BUILD, KIT, SOURCE
from .steps import step

# Each target, and its seeds among the sources
TARGETS: dict[str, list[str]] = {
    "taskfile": ["tasks/*.yaml", "examples/*.yaml", "tests/fuzz/*.yaml"],
    "capture": ["examples/*.vcd"],
    "feed": ["tests/fuzz/feed*"],
    "encrypted": [],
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


def _encrypted_seeds(directory: Path) -> list[Path]:
    build.for_guest()
    build.for_pc()
    key = directory / "seeds.key"
    key.write_text("0" * 64)
    seeds = []
    for name in ("axes", "pid"):
        seed = directory / f"{name}.hyp"
        plain = build.CROSS / f"tasks/{name}.so"
        step("encrypting a seed", ["offletctl", "encrypt", plain, "--key", key, "--output", seed])
        seed.write_bytes(_without_contents(seed.read_bytes()))
        seeds.append(seed)
    return seeds


def _riscv_seed(directory: Path) -> Path:
    """It has floating point, imports, and constants among its code."""
    seed = directory / "riscv64.so"
    source = SOURCE / "tests/hyplets/secret.c"
    step("building a seed", ["hyplet-cc", "--guest=riscv64", "-o", seed, source])
    return seed


def _without_contents(file: bytes) -> bytes:
    """The reader never looks at what is encrypted, so a fuzzer's changes there would be wasted.

    The offsets are those of struct encrypted_header.
    """
    segment_count, variable_count = struct.unpack_from("<II", file, 208)
    seed = bytearray(file[: 728 + 80 * variable_count + 8 + 16])
    struct.pack_into("<Q", seed, 16, len(seed))
    for segment in range(segment_count):
        struct.pack_into("<Q", seed, 216 + 32 * segment + 16, 0)
    return bytes(seed)


def fuzz(target: str, *options: str) -> str:
    corpus = BUILD / "corpus" / target
    shutil.rmtree(corpus, ignore_errors=True)
    corpus.mkdir(parents=True)
    seeds = [seed for pattern in TARGETS[target] for seed in SOURCE.glob(pattern)]
    if target == "hypfile":
        build.for_guest()
        seeds = [
            build.CROSS / "tasks/pwm.so",
            build.CROSS / "tasks/pid.so",
            _riscv_seed(corpus.parent),
        ]
    if target == "encrypted":
        seeds = _encrypted_seeds(corpus.parent)
    for seed in seeds:
        shutil.copy(seed, corpus)
    program = sanitized_build() / f"tests/fuzz_{target}"
    return step(f"fuzzing {target}", [program, "-timeout=20", *options, corpus], corpus.parent)
