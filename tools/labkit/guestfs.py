# SPDX-License-Identifier: MIT
"""A guest's files: an initramfs of Debian, the kernel's modules, offlet and the lab's scripts."""

import shutil
import subprocess
from pathlib import Path

from . import apt, debian12
from .kernels import Kernel
from .paths import CACHE, KIT, digest
from .root import SUITE_OF_DEBIAN
from .steps import Command, cached, step
from .targets import ARM64, RISCV64, Target

PACKAGES = [
    "base-files",
    "bash",
    "dash",
    "coreutils",
    "diffutils",
    "findutils",
    "grep",
    "sed",
    "mawk",
    "tar",
    "gzip",
    "dpkg",
    "util-linux",
    "mount",
    "procps",
    "kmod",
    "libc-bin",
    "ncurses-base",
    "init-system-helpers",
    "busybox",
    "dbus",
    "systemd",
    "gpiod",
    "jq",
    "rt-tests",
    "kexec-tools",
    "python3",
    "python3-dbus",
    "libyaml-0-2",
    "libdw1t64",
    "libjansson4",
    "libcsv3",
    "libfdt1",
    "libsodium23",
    "libsmartcols1",
    "libstdc++6",
    "perl-base",
]
# A Debian 12 guest only tries the packages. It needs none of the tests' tools, and has libdw1.
NOT_IN_DEBIAN_12 = {"rt-tests", "kexec-tools", "python3-dbus", "libdw1t64"}
DEBIAN_12_PACKAGES = [name for name in PACKAGES if name not in NOT_IN_DEBIAN_12] + ["libdw1"]
NOT_FOR_RISCV64 = {"kexec-tools"}
# Links into /usr. Debian 12's packages have files in them, and leave them to the installer.
MERGED = ["bin", "lib", "sbin"]
UNUSED = [
    "usr/share/doc",
    "usr/share/man",
    "usr/share/info",
    "usr/share/locale",
    "usr/share/zoneinfo",
    "usr/share/bash-completion",
    "usr/share/zsh",
    "usr/share/lintian",
    "usr/lib/{triplet}/gconv/[!U]*.so",  # task files may be in UTF-16
    "usr/lib/python3*/test",
    "usr/lib/systemd/catalog",
]


def pack(tree: Path, archive: Path, mode: str = "wb") -> None:
    """Write a tree as a cpio archive. Linux unpacks several, end to end, as one."""
    with open(archive, mode) as file:
        script = "find . -print0 | sort -z | cpio -0 -o -H newc -R 0:0 --quiet"
        subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=tree, stdout=file, check=True)


def register(debs: list[Path], tree: Path, target: Target = ARM64) -> None:
    """Tell the guest's dpkg what it has, so that packages can be installed on top."""
    info = tree / "var/lib/dpkg/info"
    info.mkdir(parents=True, exist_ok=True)
    (info / "format").write_text("1\n")
    with open(tree / "var/lib/dpkg/status", "a") as status:
        for deb in debs:
            control = step("reading a package", ["dpkg-deb", "--field", deb]).rstrip()
            status.write(f"{control}\nStatus: install ok installed\n\n")
            name = deb.name.split("_")[0] + f":{target.name}" * ("Multi-Arch: same" in control)
            (info / f"{name}.list").write_text("/.\n")
    # dpkg would delete one of these links along with the last package that has files in it.
    (info / "base-files.list").write_text("".join(f"/{name}\n" for name in [".", *MERGED]))


def _compile_python(tree: Path, debian: int) -> None:
    """Each release's root has the same Python as its guests, and compiles much faster."""
    folders = [path.relative_to(tree) for path in tree.glob("usr/lib/python3*")]
    command: Command = ["python3", "-m", "compileall", "-qf", "-p", "/",
                        "--invalidation-mode=unchecked-hash", *folders]  # fmt: skip
    if debian == 12:
        command = debian12.inside(tree, command)
    step("compiling Python", command, tree)


def _unused(target: Target) -> list[str]:
    return [pattern.format(triplet=target.triplet) for pattern in UNUSED]


def _debian(directory: Path, debian: int, target: Target, packages: list[str]) -> None:
    tree = directory / "tree"
    for name in MERGED:
        (tree / "usr" / name).mkdir(parents=True)
        (tree / name).symlink_to(f"usr/{name}")
    with apt.archive(target.name, SUITE_OF_DEBIAN[debian]) as archive:
        debs = archive.download(packages, with_dependencies=True)
        apt.unpack(debs, tree)
        register(debs, tree, target)
    for pattern in _unused(target):
        for path in tree.glob(pattern):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
    (tree / "usr/bin/awk").symlink_to("mawk")
    _compile_python(tree, debian)
    pack(tree, directory / "debian.cpio")
    shutil.rmtree(tree)


def base(debian: int, extra: tuple[str, ...] = (), target: Target = ARM64) -> Path:
    """An archive of that release of Debian, with these extra packages. It is made on first use."""
    packages = [*PACKAGES, *extra]
    if debian == 12:
        packages = [*DEBIAN_12_PACKAGES, *extra]
    if target == RISCV64:
        packages = [name for name in packages if name not in NOT_FOR_RISCV64]
    home = CACHE / f"guest-{digest(packages, MERGED, _unused(target))}{target.suffix}"
    return cached(home, lambda to: _debian(to, debian, target, packages)) / "debian.cpio"


def make_initramfs(
    output: Path, kernel: Kernel, layers: list[Path], debian: int, extra: tuple[str, ...]
) -> None:
    """Debian, then the kernel's modules, the given trees and the lab's own files."""
    shutil.copyfile(base(debian, extra, kernel.target), output)

    tree = output.with_suffix(".tree")
    for layer in [kernel.tree / "guest", *layers, KIT / "guest/files"]:
        shutil.copytree(layer, tree, symlinks=True, dirs_exist_ok=True)
    (tree / "lib").symlink_to("usr/lib")
    step("indexing modules", ["depmod", "-b", tree, kernel.release])
    (tree / "lib").unlink()
    pack(tree, output, "ab")
    shutil.rmtree(tree)
