# SPDX-License-Identifier: MIT
"""The Debian 13 build root: making it, and running the lab again inside it."""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

from .paths import BUILD, CACHE, CACHE_INSIDE, KIT, SOURCE, digest
from .steps import LabError, cached, say, step

SUITE = "trixie"
OLD_SUITE = "bookworm"
SUITE_OF_DEBIAN = {12: OLD_SUITE, 13: SUITE}
MIRROR = os.environ.get("OFFLET_LAB_MIRROR", "http://deb.debian.org/debian")
KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")

CERTIFICATES = Path("/etc/ssl/certs/ca-certificates.crt")

LIBRARIES = [
    "libc6-dev",
    "libyaml-dev",
    "libgpiod-dev",
    "libsystemd-dev",
    "libelf-dev",
    "libdw-dev",
    "libkmod-dev",
    "libsmartcols-dev",
    "libjansson-dev",
    "libcsv-dev",
    "libfdt-dev",
    "libsodium-dev",
]
TOOLS = [
    "build-essential",
    "crossbuild-essential-arm64",
    "meson",
    "pkgconf",
    "scdoc",
    "systemd-dev",
    "libcmocka-dev",
    "qemu-system-arm",
    "device-tree-compiler",
    "cpio",
    "kmod",
    "xz-utils",
    "zstd",
    "python3",
    "ca-certificates",
    "debian-archive-keyring",
    "git",
    "jq",
    "procps",
]
SYSTEM_DIRECTORIES = {"bin", "dev", "etc", "lab", "lib", "lib64", "proc", "sbin", "sys", "usr"}


def _host_packages() -> None:
    missing = [] if KEYRING.exists() else ["debian-archive-keyring"]
    if not shutil.which("mmdebstrap"):
        missing.append("mmdebstrap")
    if os.geteuid() and not shutil.which("newuidmap"):
        missing.append("uidmap")
    if not missing:
        return
    if os.geteuid():
        raise LabError(f"install these first: sudo apt install {' '.join(missing)}")
    step("updating package lists", ["apt-get", "update"])
    step(
        f"installing {', '.join(missing)}",
        ["apt-get", "install", "-y", "--no-install-recommends", *missing],
        env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"},
    )


def _apt_settings() -> list[str]:
    """The PC's own proxy and date settings, which the build root needs as much as it does."""
    wanted = ("Acquire::http::", "Acquire::https::", "Acquire::Check-")
    dump = subprocess.run(["apt-config", "dump"], capture_output=True, text=True, check=True)
    settings = [line for line in dump.stdout.splitlines() if line.startswith(wanted)]
    return [*settings, 'Acquire::Retries "3";', 'APT::Sandbox::User "root";']


def bootstrap(title: str, directory: Path, suite: str, tools: list[str]) -> None:
    """Install a Debian for the PC in a directory, with these tools and arm64's LIBRARIES."""
    packages = tools + [f"{name}:arm64" for name in LIBRARIES]
    step(
        title,
        [
            "mmdebstrap",
            "--mode=root",
            "--variant=apt",
            "--architectures=amd64,arm64",
            f"--keyring={KEYRING}",
            "--skip=setup/mknod",
            "--dpkgopt=force-unsafe-io",
            "--dpkgopt=path-exclude=/usr/share/locale/*",
            *(f"--aptopt={setting}" for setting in _apt_settings()),
            f"--include={','.join(packages)}",
            suite,
            directory,
            f"deb {MIRROR} {suite} main",
        ],
    )


def _make(directory: Path) -> None:
    say("making the Debian 13 build root; this happens once")
    bootstrap("making the build root", directory, SUITE, TOOLS + LIBRARIES)


def _bind(source: Path, root: Path, target: Path) -> None:
    point = root / target.relative_to("/")
    point.mkdir(parents=True, exist_ok=True)
    subprocess.run(["mount", "--rbind", source, point], check=True)


def _shared(directories: list[Path]) -> list[Path]:
    """The PC's directories that keep their paths inside, outermost first."""
    for directory in directories:
        if len(directory.parts) < 2 or directory.parts[1] in SYSTEM_DIRECTORIES - {"usr", "dev"}:
            raise LabError(f"{directory} is a system directory; run the lab from another one")
    return sorted({Path("/tmp"), SOURCE, *directories}, key=lambda path: len(path.parts))


def _history() -> list[Path]:
    """Where git keeps the history, if that is outside the checkout, as it is for a worktree."""
    pointer = SOURCE / ".git"
    if not pointer.is_file():
        return []
    own = SOURCE / pointer.read_text().removeprefix("gitdir:").strip()
    common = own / "commondir"
    if common.exists():
        return [(own / common.read_text().strip()).resolve()]
    return [own.resolve()] if own.exists() else []


def _unshare() -> NoReturn:
    if platform.machine() != "x86_64":
        raise LabError("the lab needs an x86-64 PC; on a board, see docs/install.md")
    _host_packages()
    command = ["unshare", "--mount"]
    if os.geteuid():
        command += ["--map-root-user", "--map-auto"]
    trial = subprocess.run([*command, "true"], capture_output=True, text=True, check=False)
    if trial.returncode:
        raise LabError(
            f"can't make a private mount namespace: {trial.stderr.strip()}\n"
            "Allow user namespaces and give your user a range in /etc/subuid, or use sudo."
        )
    os.environ.update(OFFLET_LAB_UNSHARED="1", OFFLET_LAB_CACHE=str(CACHE))
    os.execvp("unshare", [*command, str(SOURCE / "tools/lab"), *sys.argv[1:]])


def enter(also_share: list[Path]) -> NoReturn:
    """Replace this process by the same command line, run in the build root."""
    cwd = Path.cwd()
    shared = _shared([cwd, *_history(), *also_share])
    if not os.environ.pop("OFFLET_LAB_UNSHARED", None):
        _unshare()

    root = cached(CACHE / f"root-{digest(SUITE, TOOLS, LIBRARIES)}", _make)
    (BUILD / "local").mkdir(parents=True, exist_ok=True)
    _bind(BUILD / "local", root, Path("/usr/local"))
    for directory in [Path("/dev"), Path("/proc"), Path("/sys"), *shared]:
        _bind(directory, root, directory)
    _bind(CACHE, root, CACHE_INSIDE)
    for name in ("resolv.conf", "hosts"):
        if Path("/etc", name).exists():
            shutil.copyfile(Path("/etc", name), root / "etc" / name)
    if CERTIFICATES.exists():
        shutil.copyfile(CERTIFICATES, root / CERTIFICATES.relative_to("/"))

    kept = ("TERM", "NO_COLOR", "CI", "http_proxy", "https_proxy", "no_proxy", "PIP_INDEX_URL")
    env = {k: v for k, v in os.environ.items() if k in kept or k.startswith("OFFLET_")}
    env |= {
        "OFFLET_LAB_INSIDE": "1",
        "PIP_CERT": str(CERTIFICATES),
        "HOME": "/root",
        "LANG": "C.UTF-8",
        "PATH": f"{KIT}/bin:/usr/local/bin:/usr/local/sbin:/usr/bin:/usr/sbin",
        "LD_LIBRARY_PATH": "/usr/local/lib",
        "PYTHONDONTWRITEBYTECODE": "1",
    }
    os.chroot(root)
    os.chdir(cwd)
    os.execve(SOURCE / "tools/lab", ["lab", *sys.argv[1:]], env)
