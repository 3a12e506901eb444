# SPDX-License-Identifier: MIT
"""Debian's stock kernels, with the headers that build modules for them."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from . import apt, built_kernels
from .paths import CACHE, digest
from .root import OLD_SUITE, SUITE
from .steps import LabError, cached, step
from .targets import ARM64, RISCV64, Target

# What follows "linux-image-" in the name of each kernel's metapackage
FLAVOURS = {
    ARM64: {
        "stock": "arm64",
        "rt": "rt-arm64",
        "16k": "arm64-16k",
        "newest": "arm64",
        "6.1": "arm64",
    },
    RISCV64: {"stock": "riscv64", "newest": "riscv64"},
}
PARTS = re.compile(r"linux-(image|base|binary|modules|headers)-\d")
KEPT_DEVICE_TREES = ["bcm2*-rpi-*.dtb", "imx8mp-evk.dtb"]
KEPT_MODULES = re.compile(
    r"(9p|9pnet|9pnet_virtio|netfs|fscache|virtio.*|overlay|rtc-pl031|gpio_keys)\.ko"
)
# Linux's own drivers for the rig's buses and devices and for a Pi's, and what they need
BUS_MODULES = re.compile(
    r"(spi-gpio|spi-bitbang|i2c-gpio|i2c-algo-bit|i2c-mux|mcp320x|inv-mpu6050|inv-mpu6050-i2c"
    r"|inv_sensors_timestamp|industrialio|industrialio-triggered-buffer|kfifo_buf"
    r"|spi-bcm2835|i2c-bcm2835|i2c-dev|lm75)\.ko"
)
# hyplet.ko needs these, to decrypt.
CIPHER_MODULES = re.compile(r"(libchacha20poly1305|(lib)?(chacha|poly1305)(-neon|-generic)?)\.ko")
ALL_KEPT_MODULES = [KEPT_MODULES, BUS_MODULES, CIPHER_MODULES]


@dataclass(frozen=True)
class Kernel:
    name: str
    tree: Path
    target: Target = ARM64

    @property
    def image(self) -> Path:
        return self.tree / "Image"

    @property
    def release(self) -> str:
        return next((self.tree / "guest/usr/lib/modules").iterdir()).name

    @property
    def headers(self) -> Path:
        return self.tree / f"usr/src/linux-headers-{self.release}"

    def device_tree(self, name: str) -> Path:
        return self.tree / "dtbs" / name


def _download(name: str, target: Target, tree: Path) -> None:
    """Follow the metapackages to whichever version Debian ships today."""
    backports = name == "newest"
    suite = OLD_SUITE if name == "6.1" else SUITE
    suffix = f"/{SUITE}-backports" * backports
    parts: set[str] = set()
    tools: set[str] = set()
    with apt.archive(target.name, suite, backports) as archive:
        queue = [f"linux-{kind}-{FLAVOURS[target][name]}{suffix}" for kind in ("image", "headers")]
        while queue:
            for package in archive.depends(queue.pop()):
                if package.startswith("linux-kbuild-"):
                    tools.add(package)
                elif PARTS.match(package) and package not in parts:
                    parts.add(package)
                    queue.append(package)
        # Debian 12's packages still put their modules in /lib.
        (tree / "usr/lib").mkdir(parents=True)
        (tree / "lib").symlink_to("usr/lib")
        apt.unpack(archive.download(sorted(parts)), tree)
    with apt.archive("amd64", suite, backports) as archive:
        apt.unpack(archive.download(sorted(tools)), tree)


def _relocate(tree: Path) -> None:
    """The headers expect to be in /usr; point them at where the tree will be."""
    final = tree.with_suffix("")
    for headers in (tree / "usr/src").iterdir():
        for path in headers.iterdir():
            if path.is_symlink() and (target := os.readlink(path)).startswith("/"):
                path.unlink()
                path.symlink_to(f"{final}{target}")
        makefile = headers / "Makefile"
        if makefile.is_file() and not headers.name.endswith("common"):
            makefile.write_text(makefile.read_text().replace("/usr/src/", f"{final}/usr/src/"))


def _choose_cross_compiler(tree: Path) -> None:
    """Debian 12's headers ask for its gcc 12, and take the target from a package's build."""
    for settings in tree.glob("usr/src/*/.kernelvariables"):
        settings.write_text(f"{settings.read_text()}override CROSS_COMPILE = aarch64-linux-gnu-\n")


def _keep_modules(names: re.Pattern[str], source: Path, kept: Path) -> None:
    for path in list(source.rglob("*.ko*")):
        if names.match(path.name):
            moved = path.rename(kept / path.name)
            if moved.suffix == ".xz":
                step("unpacking a module", ["unxz", moved])


def _sort(tree: Path) -> None:
    """Keep the image, the boards' device trees and the few modules that guests load."""
    modules = next((tree / "usr/lib/modules").iterdir())
    # Linux 6.12 for riscv64 calls its image vmlinux.
    candidates = [*tree.rglob("vmlinuz*"), *tree.glob("boot/vmlinux-*")]
    images = [path for path in candidates if not path.is_symlink()]
    if not images:
        raise LabError(f"the packages of Linux {modules.name} hold no kernel image")
    images[0].rename(tree / "Image")

    (tree / "dtbs").mkdir()
    for pattern in KEPT_DEVICE_TREES:
        for dtb in list((tree / "usr").rglob(pattern)):
            shutil.copyfile(dtb, tree / "dtbs" / dtb.name)

    kept = tree / "guest/usr/lib/modules" / modules.name
    (kept / "kernel").mkdir(parents=True)
    for path in modules.glob("modules.*"):
        shutil.copyfile(path, kept / path.name)
    for names in ALL_KEPT_MODULES:
        _keep_modules(names, modules, kept / "kernel")
    shutil.rmtree(tree / "usr/lib/modules")


def home(name: str, target: Target = ARM64) -> Path:
    """Its name changes with the modules that guests need, so a cache that lacks one is made anew."""
    kept = digest([names.pattern for names in ALL_KEPT_MODULES])
    return CACHE / f"kernel-{kept}-{name}{target.suffix}"


def fetch(name: str, target: Target = ARM64) -> Kernel:
    """The named kernel, downloaded or built on first use, and the compiler for its modules."""
    if target != ARM64 and name not in FLAVOURS[target]:
        choices = " or ".join(FLAVOURS[target])
        raise LabError(f"the lab has no kernel '{name}' for {target.name}; use {choices}")
    target.need_tools()
    # A cached kernel outlasts the build root, so its compiler is asked for each time.
    if name == "6.1":
        apt.need(["gcc-12-aarch64-linux-gnu"])

    def fill(tree: Path) -> None:
        if name in built_kernels.NAMES:
            built_kernels.build(name, tree)
        else:
            _download(name, target, tree)
            _relocate(tree)
            if name == "6.1":
                _choose_cross_compiler(tree)
        _sort(tree)

    return Kernel(name, cached(home(name, target), fill), target)
