# SPDX-License-Identifier: MIT
"""`lab test` and `lab format`. Every check, lint included, is a pytest case under tests/."""

import os
import subprocess
from pathlib import Path

from . import apt, build, costs, lanes
from .paths import SOURCE
from .steps import LabError, cached, step

# The guests' lane can start as soon as it has these. The PC's lane installs the rest meanwhile.
COMMON_TOOLS = ["python3-pytest", "python3-jsonschema", "python3-yaml", "minisign", "promtool"]
PC_TOOLS = [
    "clang",
    "clang-format",
    "clang-tidy-22",
    "libclang-rt-dev",
    "gdb",
    "sparse",
    "shellcheck",
    "mypy",
    "python3-pip",
    "python3-numpy",
    "sigrok-cli",
    "librsvg2-bin",
    "man-db",
    "gnuplot-nox",
]
SCHEMA_PROGRAM = "tools/schema/task-schema"
# Debian 13 doesn't package ruff. Its version is fixed, since each may format or judge differently.
RUFF_VERSION = "0.17.8"
RUFF_HOME = Path(f"/opt/ruff-{RUFF_VERSION}")
RUFF = RUFF_HOME / "bin/ruff"


def _install_ruff(directory: Path) -> None:
    step("installing ruff", ["pip", "install", "--target", directory, f"ruff=={RUFF_VERSION}"])


def prepare() -> None:
    apt.need(PC_TOOLS)
    cached(RUFF_HOME, _install_ruff)


def sources(*suffixes: str) -> list[str]:
    """The checkout's files with these endings, relative to its top, less those never edited."""
    found = (str(path.relative_to(SOURCE)) for path in SOURCE.rglob("*") if path.suffix in suffixes)
    return sorted(name for name in found if not name.startswith((".", "build", "tests/frozen/")))


def write_schema() -> None:
    """Make the JSON Schemas anew, from the reader's tables of keys."""
    program = build.pc_program(SCHEMA_PROGRAM)
    for kind in ("task", "partition"):
        schema = f"docs/{kind}.schema.json"
        made = subprocess.run([program, kind], stdout=subprocess.PIPE, check=False)
        if made.returncode:
            raise LabError(f"{schema} is left as it was; mend that first")
        (SOURCE / schema).write_bytes(made.stdout)


def reformat() -> int:
    prepare()
    subprocess.run(["clang-format", "-i", *sources(".c", ".h", ".cpp")], cwd=SOURCE, check=True)
    ruff = subprocess.run([RUFF, "format", "--no-cache", "-q"], cwd=SOURCE, check=False)
    write_schema()
    return ruff.returncode


def run_pytest(selection: list[str], settings: dict[str, str] | None = None) -> int:
    """Run the tests that these arguments of pytest select, and end with their costs and count."""
    costs.start_run()
    apt.need(COMMON_TOOLS)
    guest_lane = ["pytest", "tests/guest", *selection]
    pc_lane = [*lanes.AT_IDLE_PRIORITY, "pytest", "tests/pc", *selection]
    verdict = lanes.run([guest_lane, pc_lane], os.environ | (settings or {}))
    costs.finish_run()
    print(verdict)
    return int(verdict.failed > 0 or verdict.passed == 0)


def test(pattern: str | None, quick: bool) -> int:
    """A pattern also finds the tests that CI leaves to `lab torture wide`."""
    selection = ["-k", pattern] if pattern else ["-m", "not wide"]
    if quick:
        selection.append("--quick")
    return run_pytest(selection)
