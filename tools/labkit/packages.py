# SPDX-License-Identifier: MIT
"""`lab packages`: Debian packages for a board, built from a copy of the checkout."""

import os
import shutil
import tempfile
from pathlib import Path

from . import apt, debian12
from .paths import BUILD, SOURCE
from .root import SUITE_OF_DEBIAN
from .steps import Command, LabError, cached, lock, step
from .targets import ARM64, Target

TOOLS = ["debhelper", "dh-dkms", "dh-python", "lintian"]
BUILD_PACKAGES = ["dpkg-buildpackage", "--build=binary", "--no-sign", "--no-check-builddeps"]


def _mark_version(changelog: Path, debian: int) -> None:
    """0.2.0 becomes 0.2.0+deb12, which has file names of its own and upgrades to 0.2.0+deb13."""
    changelog.write_text(changelog.read_text().replace(")", f"+deb{debian})", 1))


def build(
    source: Path = SOURCE, debian: int = 13, marks_version: bool = True, target: Target = ARM64
) -> list[Path]:
    """The packages for that release of Debian, built with its own tools and libraries."""
    directory = BUILD / f"packages-{debian}{target.suffix}"
    command: Command = ["env", "--chdir=offlet", *BUILD_PACKAGES, f"--host-arch={target.name}"]
    if debian == 12:
        command = debian12.inside(directory, command)
    else:
        target.need_tools()
        apt.need(TOOLS)
        apt.need([f"pkgconf:{target.name}"])
    with lock(f"{BUILD.name}-{directory.name}"):
        shutil.rmtree(directory, ignore_errors=True)
        shutil.copytree(
            source,
            directory / "offlet",
            symlinks=True,
            ignore=shutil.ignore_patterns(".*", "build-*", "*.deb"),
        )
        if marks_version:
            _mark_version(directory / "offlet/debian/changelog", debian)
        env = os.environ | {
            "DEB_BUILD_OPTIONS": "nocheck noautodbgsym parallel=2",
            # No other build meets Debian 12's compiler.
            "DEB_CFLAGS_APPEND": "-Werror" * (debian == 12),
            "LD_LIBRARY_PATH": "",
        }
        step(f"building packages for Debian {debian}, {target.name}", command, directory, env)
    return sorted(directory.glob("*.deb"))


def of_last_commit(debian: int = 13, target: Target = ARM64) -> Path:
    """A directory with the packages of a clone, so that a file which git doesn't have is missed."""
    git = ["git", "-c", "safe.directory=*"]
    commit = step("finding the last commit", [*git, "rev-parse", "HEAD"], SOURCE).strip()
    prefix = f"debs{target.suffix}-{debian}"
    home = BUILD / f"{prefix}-{commit[:12]}"

    def fill(output: Path) -> None:
        for earlier in set(BUILD.glob(f"{prefix}-*")) - {output}:
            shutil.rmtree(earlier)
        with tempfile.TemporaryDirectory() as clone:
            step("cloning the checkout", [*git, "clone", "-q", f"file://{SOURCE}", clone])
            for deb in build(Path(clone), debian, target=target):
                shutil.copy(deb, output)

    return cached(home, fill)


def run(only_debian: int | None, target: Target) -> int:
    """Build into the working directory, for every release of Debian unless one is named."""
    if target != ARM64:
        if only_debian == 12:
            raise LabError(f"Debian 12 has no {target.name}; use --debian 13")
        only_debian = 13
    for debian in SUITE_OF_DEBIAN:
        if only_debian in (None, debian):
            for deb in build(debian=debian, target=target):
                print(shutil.copy(deb, "."))
    return 0
