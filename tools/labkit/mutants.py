# SPDX-License-Identifier: MIT
"""Break the safety code on purpose, in a copy of the checkout, and see that a test notices."""

import re
import shutil
import subprocess
import tomllib
from dataclasses import dataclass

from . import apt
from .paths import BUILD, SOURCE
from .steps import LabError

COPY = BUILD / "mutant"
LOG = BUILD / "mutants.log"


@dataclass(frozen=True)
class Mutant:
    name: str
    file: str
    old: str
    new: str
    test: str


def load() -> list[Mutant]:
    table = tomllib.loads((SOURCE / "tests/mutants.toml").read_text())
    return [Mutant(name, **fields) for name, fields in table.items()]


def _failures(pattern: str) -> int:
    """Run the copy's tests, with a /usr/local of its own so that no mutant stays installed."""
    script = 'mount -t tmpfs none /usr/local && tools/lab test "$0"'
    done = subprocess.run(
        ["unshare", "--mount", "--propagation=unchanged", "sh", "-c", script, pattern],
        cwd=COPY,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    verdict = re.search(r"^\d+ passed, (\d+) failed$", done.stdout, re.MULTILINE)
    if not verdict or re.search(r"building .* failed:|while booting", done.stdout):
        raise LabError(f"a mutant's test didn't get to run:\n{done.stdout[-4000:]}")
    with open(LOG, "a") as log:
        log.write(done.stdout)
    return int(verdict[1])


def run() -> int:
    """Return how many mutants no test noticed."""
    apt.need(["mount"])
    shutil.rmtree(COPY, ignore_errors=True)
    LOG.unlink(missing_ok=True)
    shutil.copytree(SOURCE, COPY, symlinks=True, copy_function=shutil.copy)
    survivors = 0
    for mutant in load():
        path = COPY / mutant.file
        text = path.read_text()
        path.write_text(text.replace(mutant.old, mutant.new))
        noticed = _failures(mutant.test) > 0
        path.write_text(text)
        survivors += not noticed
        print(
            f"{mutant.name}: {'noticed' if noticed else 'NOT NOTICED'} by {mutant.test}", flush=True
        )
    return survivors
