# SPDX-License-Identifier: MIT
"""Earlier releases, built from this checkout's history so that an upgrade can be tested."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from . import packages
from .kernels import Kernel
from .paths import CACHE, SOURCE
from .steps import LabError, cached, step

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


def build(version: str, kernel: Kernel) -> Path:
    """A directory with the release's packages, hyplet.ko and example offlet. It is built once."""

    def fill(output: Path) -> None:
        with tempfile.TemporaryDirectory() as name:
            work = Path(name)
            source = work / "source"
            export(version, source)
            for deb in packages.build(source):
                shutil.copy(deb, output)
            kbuild = [source / "kmod/build", kernel.headers]
            step(
                f"building release {version}'s module",
                [*kbuild, work / "hyplet", output, source / "kmod"],
            )
            step(
                f"building release {version}'s example offlet",
                [
                    *kbuild,
                    work / "example",
                    output,
                    source / "kmod/example",
                    f"OFFLET_INCLUDE={source}/kmod/include",
                    f"KBUILD_EXTRA_SYMBOLS={work}/hyplet/Module.symvers",
                ],
            )

    return cached(CACHE / f"release-{RELEASES[version][:12]}-{kernel.release}", fill)
