# SPDX-License-Identifier: MIT
"""Earlier releases, built from this checkout's history so that an upgrade can be tested."""

import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from . import packages
from .kernels import Kernel
from .paths import CACHE, SOURCE
from .steps import LabError, cached, step
from .targets import ARM64

# Each release and its commit, oldest first. docs/contributing.md says what else a release adds.
RELEASES = {"0.1.0": "dcf803fc55fdc0d1da98b684881fc0c762e88417"}


def export(version: str, directory: Path) -> None:
    commit = RELEASES[version]
    git = ["git", "-c", "safe.directory=*", "-C", str(SOURCE)]
    found = subprocess.run([*git, "cat-file", "-e", commit], capture_output=True, check=False)
    if found.returncode:
        raise LabError(
            f"git can't find release {version}, commit {commit[:12]}, in {SOURCE}; "
            "use a full clone, or deepen this one with `git fetch --unshallow`"
        )
    archive = directory.with_suffix(".tar")
    step(f"exporting release {version}", [*git, "archive", "--output", archive, commit])
    shutil.unpack_archive(archive, directory, filter="tar")


def _built(version: str, kind: str, make: Callable[[Path, Path], None]) -> Path:
    """What make(source, output) leaves in its output. It runs once for each cache."""

    def fill(output: Path) -> None:
        with tempfile.TemporaryDirectory() as work:
            source = Path(work) / "source"
            export(version, source)
            make(source, output)

    return cached(CACHE / f"release-{RELEASES[version][:12]}-{kind}", fill)


def debs(version: str) -> Path:
    """A directory with the release's packages."""

    def make(source: Path, output: Path) -> None:
        for deb in packages.build(source, marks_version=False):
            shutil.copy(deb, output)

    return _built(version, "debs", make)


def programs(version: str) -> Path:
    """A directory with its offletd, offletctl and library, which are quicker to build than debs."""
    targets = ["offletd/offletd", "tools/offletctl/offletctl", "libofflet/libofflet.so.1.0.0"]

    def make(source: Path, output: Path) -> None:
        work = source.with_name("build")
        cross_file = f"--cross-file={ARM64.cross_file}"
        options = [cross_file, "--prefix=/usr", "--libdir=lib", "-Ddebug=false"]
        step(f"configuring release {version}", ["meson", "setup", *options, work, source])
        step(f"building release {version}", ["ninja", "-C", work, *targets])
        for target in targets:
            shutil.copy(work / target, output)
        (output / "libofflet.so.1.0.0").rename(output / "libofflet.so.1")

    return _built(version, "programs", make)


def modules(version: str, kernel: Kernel) -> Path:
    """A directory with its hyplet.ko and its example offlet's module."""

    def make(source: Path, output: Path) -> None:
        title = f"building release {version}'s modules"
        kmod, work = source / "kmod", source.with_name("build")
        kbuild = [kmod / "build", kernel.headers]
        step(title, [*kbuild, work / "hyplet", output, kmod, "KCFLAGS=-g0"])
        against = [
            f"OFFLET_INCLUDE={kmod}/include",
            f"KBUILD_EXTRA_SYMBOLS={work}/hyplet/Module.symvers",
        ]
        step(title, [*kbuild, work / "example", output, kmod / "example", "KCFLAGS=-g0", *against])

    return _built(version, f"modules-{kernel.name}-{kernel.release}", make)
