# SPDX-License-Identifier: MIT
"""Debian packages for the build root and for guests. No version is ever named."""

import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .paths import digest
from .root import KEYRING, MIRROR, SUITE
from .steps import LabError, lock, step

STAMPS = Path("/var/lib/offlet-lab")
# A first run installs tools several times, and one update of the lists serves them all.
LISTS_LAST_SECONDS = 3600


def _update_lists_if_old() -> None:
    stamp = STAMPS / "lists"
    if stamp.exists() and time.time() - stamp.stat().st_mtime < LISTS_LAST_SECONDS:
        return
    step("updating package lists", ["apt-get", "update"])
    STAMPS.mkdir(exist_ok=True)
    stamp.touch()


def _add_architecture(name: str) -> None:
    if name in step("listing architectures", ["dpkg", "--print-foreign-architectures"]).split():
        return
    # The lists that we have don't hold its packages.
    (STAMPS / "lists").unlink(missing_ok=True)
    step(f"adding {name} to the build root", ["dpkg", "--add-architecture", name])


def need(packages: list[str], architecture: str | None = None) -> None:
    """Add tools to the build root, the first time that something asks for them.

    If some are of an architecture that the root didn't start with, name it.
    """
    done = STAMPS / digest(packages)
    with lock("apt"):
        if done.exists():
            return
        env = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        step("finishing an interrupted installation", ["dpkg", "--configure", "-a"], env=env)
        if architecture:
            _add_architecture(architecture)
        _update_lists_if_old()
        step(
            f"installing {packages[0]} and others in the build root",
            ["apt-get", "install", "-y", "--no-install-recommends", *packages],
            env=env,
        )
        step("cleaning up", ["apt-get", "clean"])
        done.touch()


class Archive:
    """Debian's archive, as seen by a machine with nothing installed."""

    def __init__(
        self, state: Path, architecture: str, suites: list[str], kind: str = "deb"
    ) -> None:
        self.debs = state / "debs"
        (self.debs / "partial").mkdir(parents=True)
        (state / "lists/partial").mkdir(parents=True)
        (state / "status").touch()
        (state / "sources.list").write_text(
            "".join(f"{kind} [signed-by={KEYRING}] {MIRROR} {suite} main\n" for suite in suites)
        )
        (state / "apt.conf").write_text(
            f'APT::Architecture "{architecture}";\n'
            f'APT::Architectures {{ "{architecture}"; }};\n'
            'APT::Install-Recommends "false";\n'
            f'Dir::State::status "{state}/status";\n'
            f'Dir::State::lists "{state}/lists";\n'
            f'Dir::Cache "{state}";\n'
            f'Dir::Cache::archives "{self.debs}";\n'
            f'Dir::Etc::sourcelist "{state}/sources.list";\n'
            'Dir::Etc::sourceparts "/nonexistent";\n'
        )
        self.env = os.environ | {"APT_CONFIG": str(state / "apt.conf")}
        step("updating package lists", ["apt-get", "update"], env=self.env)

    def depends(self, package: str) -> list[str]:
        """The names of a package's direct dependencies."""
        shown = subprocess.run(
            ["apt-cache", "show", "--no-all-versions", package],
            env=self.env,
            capture_output=True,
            text=True,
            check=False,
        )
        if shown.returncode:
            raise LabError(f"Debian has no package {package}: {shown.stderr.strip()}")
        names: list[str] = []
        for line in shown.stdout.splitlines():
            if line.startswith(("Depends:", "Pre-Depends:")):
                names += [entry.split()[0] for entry in line.split(":", 1)[1].split(",")]
        return names

    def download(self, packages: list[str], with_dependencies: bool = False) -> list[Path]:
        verb = ["install", "-y", "--download-only"] if with_dependencies else ["download"]
        before = set(self.debs.glob("*.deb"))
        step(f"downloading {packages[0]}", ["apt-get", *verb, *packages], self.debs, self.env)
        return sorted(set(self.debs.glob("*.deb")) - before)


@contextmanager
def archive(architecture: str, suite: str = SUITE, backports: bool = False) -> Iterator[Archive]:
    state = Path(tempfile.mkdtemp(prefix="offlet-apt-"))
    try:
        yield Archive(state, architecture, [suite] + [f"{suite}-backports"] * backports)
    finally:
        shutil.rmtree(state)


def unpack_source(package: str, directory: Path) -> None:
    """Put a source package's files, with Debian's patches, in a directory that doesn't exist yet."""
    with tempfile.TemporaryDirectory(prefix="offlet-apt-") as state:
        sources = Archive(Path(state), "amd64", [SUITE], kind="deb-src")
        step(f"fetching {package}", ["apt-get", "source", package], sources.debs, sources.env)
        (changelog,) = sources.debs.glob("*/debian/changelog")
        shutil.move(changelog.parents[1], directory)


def unpack(debs: list[Path], directory: Path) -> None:
    """Put packages' files in a directory. Their scripts don't run, so no emulator is needed."""
    script = 'for deb; do dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink; done'
    step("unpacking packages", ["bash", "-eo", "pipefail", "-c", script, "-", *debs], directory)
