# SPDX-License-Identifier: MIT
"""A kernel with KASAN, lockdep and kmemleak, built from Debian's source."""

import os
import shutil
from pathlib import Path

from . import apt
from .paths import KIT
from .steps import LabError, step

CONFIG = KIT / "debug.config"


def _unpack_source(tree: Path) -> Path:
    package, source = tree / "package", tree / "source"
    package.mkdir()
    source.mkdir()
    with apt.archive("amd64") as archive:
        apt.unpack(archive.download(archive.depends("linux-source")), package)
    tarball = next(package.glob("usr/src/linux-source-*.tar.xz"))
    step("unpacking Linux", ["tar", "-xf", tarball, "--strip-components=1"], source)
    shutil.rmtree(package)
    return source


def _check_configuration(source: Path) -> None:
    """Kconfig drops an option whose dependencies are off, and says nothing."""
    wanted = {line for line in CONFIG.read_text().splitlines() if line.startswith("CONFIG_")}
    if dropped := wanted - set((source / ".config").read_text().splitlines()):
        raise LabError(f"add to {CONFIG.name} what these depend on: {' '.join(sorted(dropped))}")


def build(tree: Path) -> None:
    """Lay the kernel out in the tree as Debian's packages would."""
    apt.need(["bc", "bison", "flex"])
    source = _unpack_source(tree)
    # Debian's headers name their own target too, so that a module's build needn't.
    makefile = source / "Makefile"
    makefile.write_text(f"ARCH = arm64\nCROSS_COMPILE = aarch64-linux-gnu-\n{makefile.read_text()}")
    make = ["make", "-s", f"-j{os.cpu_count()}"]
    step("configuring Linux", [*make, f"KCONFIG_ALLCONFIG={CONFIG}", "allnoconfig"], source)
    _check_configuration(source)
    step("building the debug kernel; this happens once", [*make, "Image", "modules"], source)
    step("installing modules", [*make, f"INSTALL_MOD_PATH={tree}/usr", "modules_install"], source)

    release = (source / "include/config/kernel.release").read_text().strip()
    (tree / "usr/lib/modules" / release / "build").unlink()
    shutil.copyfile(source / "arch/arm64/boot/Image", tree / "vmlinuz")
    (tree / "usr/src").mkdir()
    source.rename(tree / f"usr/src/linux-headers-{release}")
