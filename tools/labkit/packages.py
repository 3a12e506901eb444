# SPDX-License-Identifier: MIT
"""`lab packages`: Debian packages for arm64, built from a copy of the checkout."""

import os
import shutil
import tempfile
from pathlib import Path

from . import apt
from .paths import BUILD, SOURCE
from .steps import cached, lock, step

TOOLS = ["debhelper", "dh-dkms", "lintian", "pkgconf:arm64"]


def build(source: Path = SOURCE) -> list[Path]:
    apt.need(TOOLS)
    directory = BUILD / "packages"
    with lock(f"{BUILD.name}-packages"):
        shutil.rmtree(directory, ignore_errors=True)
        shutil.copytree(
            source,
            directory / "offlet",
            symlinks=True,
            ignore=shutil.ignore_patterns(".*", "build-*"),
        )
        env = os.environ | {
            "DEB_BUILD_OPTIONS": "nocheck noautodbgsym parallel=2",
            "LD_LIBRARY_PATH": "",
        }
        command = [
            "dpkg-buildpackage",
            "--host-arch=arm64",
            "--build=binary",
            "--no-sign",
            "--no-check-builddeps",
        ]
        step("building packages", command, directory / "offlet", env)
    return sorted(directory.glob("*.deb"))


def of_last_commit() -> Path:
    """A directory with the packages of a clone, so that a file which git doesn't have is missed."""
    git = ["git", "-c", "safe.directory=*"]
    commit = step("finding the last commit", [*git, "rev-parse", "HEAD"], SOURCE).strip()
    home = BUILD / f"debs-{commit[:12]}"

    def fill(output: Path) -> None:
        for earlier in set(BUILD.glob("debs-*")) - {output}:
            shutil.rmtree(earlier)
        with tempfile.TemporaryDirectory() as clone:
            step("cloning the checkout", [*git, "clone", "-q", f"file://{SOURCE}", clone])
            for deb in build(Path(clone)):
                shutil.copy(deb, output)

    return cached(home, fill)


def run() -> int:
    for deb in build():
        print(shutil.copy(deb, "."))
    return 0
