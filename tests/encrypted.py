# SPDX-License-Identifier: MIT
"""Encrypted hyplets for tests. They are made on the PC, so no guest needs to see the plain text."""

import hashlib
import secrets
from pathlib import Path

from harness import HYPLET_CC, USUAL_TARGET, pc, source
from labkit import build

CHECKSUM_SIZE = 32
KEY = "maker.key"


def new_marker():
    return secrets.token_hex(12)


def build_for_guest(name, flags=""):
    """One of tests/hyplets, as NAME.so in the test's directory."""
    pc(f"{HYPLET_CC} {source(f'tests/hyplets/{name}.c')} {flags} -o {name}.so")
    return f"{name}.so"


def built(path):
    """A hyplet that the lab has built for guests, such as tasks/pid.so."""
    build.for_guest(USUAL_TARGET)
    return build.cross_directory(USUAL_TARGET) / path


def encrypt(plain, output, function="step", key=KEY):
    build.for_pc()
    if not Path(key).exists():
        pc(f"offletctl key new {key}")
    pc(f"offletctl encrypt {plain} --function {function} --key {key} --output {output}")
    return Path(output).read_bytes()


def with_right_checksum(data):
    """What somebody makes who changes a file on purpose."""
    body = bytes(data[:-CHECKSUM_SIZE])
    return body + hashlib.blake2b(body, digest_size=CHECKSUM_SIZE).digest()


def flipped(data, at, bit=0):
    changed = bytearray(data)
    changed[at] ^= 1 << bit
    return bytes(changed)


def line_of(words, name="secret"):
    lines = source(f"tests/hyplets/{name}.c").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if words in line)
