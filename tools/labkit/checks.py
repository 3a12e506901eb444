# SPDX-License-Identifier: MIT
"""`lab test` and `lab format`. Every check, lint included, is a pytest case under tests/."""

import os
import subprocess
from pathlib import Path

from . import apt, build
from .paths import SOURCE
from .steps import LabError, step

TOOLS = [
    "python3-pytest",
    "python3-jsonschema",
    "python3-yaml",
    "clang",
    "clang-format",
    "clang-tidy",
    "libclang-rt-dev",
    "sparse",
    "shellcheck",
    "mypy",
    "python3-pip",
    "minisign",
    "sigrok-cli",
    "promtool",
    "librsvg2-bin",
    "man-db",
]
RUFF = Path("/opt/ruff/bin/ruff")
SCHEMA = SOURCE / "docs/task.schema.json"
SCHEMA_PROGRAM = "tools/schema/task-schema"


def prepare() -> None:
    apt.need(TOOLS)
    if not RUFF.exists():
        # Debian 13 doesn't package ruff.
        step("installing ruff", ["pip", "install", "--target", RUFF.parent.parent, "ruff"])


def sources(*suffixes: str) -> list[str]:
    """The checkout's files with these endings, relative to its top, less those never edited."""
    found = (str(path.relative_to(SOURCE)) for path in SOURCE.rglob("*") if path.suffix in suffixes)
    return sorted(name for name in found if not name.startswith((".", "build", "tests/frozen/")))


def write_schema() -> None:
    """Make the task files' JSON Schema anew, from the reader's tables of keys."""
    program = build.pc_program(SCHEMA_PROGRAM)
    made = subprocess.run([program], stdout=subprocess.PIPE, check=False)
    if made.returncode:
        raise LabError(f"{SCHEMA.relative_to(SOURCE)} is left as it was; mend that first")
    SCHEMA.write_bytes(made.stdout)


def reformat() -> int:
    prepare()
    subprocess.run(["clang-format", "-i", *sources(".c", ".h", ".cpp")], cwd=SOURCE, check=True)
    ruff = subprocess.run([RUFF, "format", "--no-cache", "-q"], cwd=SOURCE, check=False)
    write_schema()
    return ruff.returncode


def test(pattern: str | None, settings: dict[str, str] | None = None) -> int:
    prepare()
    build.for_pc()
    command = ["pytest", *(["-k", pattern] if pattern else [])]
    env = os.environ | (settings or {})
    return subprocess.run(command, cwd=SOURCE, env=env, check=False).returncode
