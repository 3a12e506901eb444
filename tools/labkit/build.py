# SPDX-License-Identifier: MIT
"""Meson builds of the checkout: for the PC, for guests, and for each guest kernel.

A process makes each build once: asking Kbuild again would add seconds to every boot.
"""

import functools
import shutil
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

from .kernels import Kernel
from .paths import BUILD, SOURCE, digest
from .steps import lock, step
from .targets import ARM64, Target

NATIVE = BUILD / "native"
NATIVE_OPTIONS = ["--prefix=/usr/local", "--libdir=lib"]
KERNELS_TO_DEBUG_ON = ("stock", "debug")


def cross_directory(target: Target) -> Path:
    return BUILD / f"cross{target.suffix}"


def stage_directory(target: Target) -> Path:
    return BUILD / f"stage{target.suffix}"


CROSS = cross_directory(ARM64)
STAGE = stage_directory(ARM64)


def locked(directory: Path) -> AbstractContextManager[None]:
    """Each build has a lock of its own, so that two lanes can make different ones at once."""
    return lock(f"{BUILD.name}-{directory.name}")


def meson(title: str, directory: Path, options: list[str], targets: Sequence[str] = ()) -> None:
    """Configure if the options are new, then build."""
    stamp = directory / f"configured-{digest(options)}"
    if not stamp.exists():
        shutil.rmtree(directory, ignore_errors=True)
        step(f"configuring {title}", ["meson", "setup", "--werror", *options, directory, SOURCE])
        stamp.touch()
    step(f"building {title}", ["ninja", "-k", "0", "-C", directory, *targets])


def _install(directory: Path, destination: Path) -> None:
    command = ["meson", "install", "--no-rebuild", "--only-changed", "--quiet", "--destdir"]
    step("installing", [*command, destination, "-C", directory])


@functools.cache
def for_pc() -> None:
    """Build natively and install under /usr/local, which is private to this checkout."""
    with locked(NATIVE):
        meson("for the PC", NATIVE, NATIVE_OPTIONS)
        _install(NATIVE, Path("/"))


def pc_program(target: str) -> Path:
    """Build just one program natively; return where it is."""
    with locked(NATIVE):
        meson(target, NATIVE, NATIVE_OPTIONS, [target])
    return NATIVE / target


@functools.cache
def _cross_build(target: Target) -> None:
    target.need_tools()
    directory = cross_directory(target)
    options = [f"--cross-file={target.cross_file}", "--prefix=/usr", "--libdir=lib", "-Dlab=true"]
    with locked(directory):
        meson(f"for {target.name} guests", directory, options)
        _install(directory, stage_directory(target))


def for_guest(target: Target = ARM64) -> Path:
    """Cross-build the programs; return a tree with them installed."""
    _cross_build(target)
    return stage_directory(target)


def modules_directory(kernel: Kernel) -> Path:
    return BUILD / f"modules-{kernel.name}{kernel.target.suffix}"


@functools.cache
def modules(kernel: Kernel) -> Path:
    """Cross-build the kernel modules; return a tree with them installed."""
    directory = modules_directory(kernel)
    cross_file = f"--cross-file={kernel.target.cross_file}"
    options = [cross_file, "--prefix=/usr", "-Dprograms=false", "-Dlab=true"]
    # Debug information is about a seventh of the compiler's work, and changes no instruction.
    if kernel.name not in KERNELS_TO_DEBUG_ON:
        options.append("-Ddebug=false")
    with locked(directory):
        meson(f"modules for {kernel.release}", directory, [*options, f"-Dkernel={kernel.headers}"])
        _install(directory, directory / "stage")
    return directory / "stage"
