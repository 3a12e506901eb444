# SPDX-License-Identifier: MIT
"""The architectures that the lab builds for, and the tools that each needs."""

from dataclasses import dataclass
from pathlib import Path

from . import apt
from .paths import KIT
from .root import LIBRARIES


@dataclass(frozen=True)
class Target:
    name: str  # as Debian and offlet's users call it
    cpu_family: str  # as gcc, QEMU and Meson call it
    kernel_arch: str  # its folder in Linux's arch/, and in kmod/arch/
    # The build root starts with arm64's tools. The others are installed when first used.
    is_in_root: bool = False
    emulator_packages: tuple[str, ...] = ()

    @property
    def triplet(self) -> str:
        return f"{self.cpu_family}-linux-gnu"

    @property
    def qemu(self) -> str:
        return f"qemu-system-{self.cpu_family}"

    @property
    def cross_file(self) -> Path:
        return KIT / f"{self.name}.ini"

    @property
    def suffix(self) -> str:
        """What tells this target's builds and downloads from arm64's, which have plain names."""
        if self.is_in_root:
            return ""
        return f"-{self.name}"

    def tool(self, name: str) -> str:
        """The cross version of gcc, objdump or the like."""
        return f"{self.triplet}-{name}"

    def need_tools(self) -> None:
        """Install the cross compilers and offlet's libraries in the build root, if they aren't."""
        if self.is_in_root:
            return
        libraries = [f"{name}:{self.name}" for name in LIBRARIES]
        apt.need([f"gcc-{self.triplet}", f"g++-{self.triplet}", *libraries], self.name)

    def need_emulator(self) -> None:
        if self.emulator_packages:
            apt.need(list(self.emulator_packages))


ARM64 = Target("arm64", "aarch64", "arm64", is_in_root=True)
RISCV64 = Target("riscv64", "riscv64", "riscv", emulator_packages=("qemu-system-riscv", "opensbi"))
TARGETS = {target.name: target for target in (ARM64, RISCV64)}
