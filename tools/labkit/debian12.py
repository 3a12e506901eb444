# SPDX-License-Identifier: MIT
"""A second, small root, in which Debian 12's own tools and libraries build for arm64."""

from pathlib import Path

from . import apt, root
from .paths import CACHE, digest
from .steps import Command, cached

# Nothing here is C++, but that compiler brings the demangler, and Meson's helper looks for it.
TOOLS = [
    "g++-aarch64-linux-gnu",
    "debhelper",
    "dh-dkms",
    "dh-python",
    "meson",
    "pkgconf:arm64",
    "scdoc",
]


def _make(directory: Path) -> None:
    root.bootstrap("making the Debian 12 root", directory, root.OLD_SUITE, TOOLS)


def _tree() -> Path:
    """The root's directory, made on first use."""
    apt.need(["mmdebstrap", "mount"])
    return cached(CACHE / f"root-{digest(root.OLD_SUITE, TOOLS, root.LIBRARIES)}", _make)


def inside(directory: Path, command: Command) -> Command:
    """A command line that runs the command in that root, in a directory that the two roots share."""
    script = """
        root=$1 directory=$2
        shift 2
        mkdir -p "$root/build"
        mount --rbind /dev "$root/dev"
        mount --rbind /proc "$root/proc"
        mount --bind "$directory" "$root/build"
        exec chroot "$root" env --chdir=/build PATH=/usr/bin:/usr/sbin "$@"
    """
    # The mounts end with the command. The build root is no mount point, so its own stay as they are.
    private = ["unshare", "--mount", "--propagation=unchanged"]
    return [*private, "sh", "-ec", script, "-", _tree(), directory, *command]
