# SPDX-License-Identifier: MIT
"""Debian's LinuxCNC for arm64, in a guest that is already up.

It is sent after the boot, so that no guest's image has to carry it.
"""

import io
import shutil
import tarfile
from pathlib import Path

from . import apt
from .guest import Guest
from .paths import CACHE, digest
from .root import SUITE
from .steps import LabError, cached

PACKAGES = ["linuxcnc-uspace", "libedit2", "libbsd0"]
COMPONENTS = ["hal_lib", "threads", "encoder", "pid", "pwmgen"]
FILES = [
    "usr/bin/halcmd",
    "usr/bin/rtapi_app",
    "usr/lib/liblinuxcnchal.so.*",
    "usr/lib/liblinuxcncini.so.*",
    "usr/lib/aarch64-linux-gnu/lib*.so.*",
    *(f"usr/lib/linuxcnc/modules/{name}.so" for name in COMPONENTS),
]
# LinuxCNC refuses root. rtapi_app is setuid, which is how it gets its real-time priority.
AS_USER = "HOME=/tmp setpriv --reuid=visitor --regid=visitor --clear-groups"


def _pack(directory: Path) -> None:
    tree = directory / "tree"
    tree.mkdir()
    with apt.archive("arm64") as archive:
        apt.unpack(archive.download(PACKAGES), tree)
    with tarfile.open(directory / "files.tar.gz", "w:gz") as tar:
        for pattern in FILES:
            for path in tree.glob(pattern):
                tar.add(path, path.relative_to(tree))
    shutil.rmtree(tree)


def install(guest: Guest) -> None:
    home = cached(CACHE / f"linuxcnc-arm64-{digest(SUITE, PACKAGES, FILES)}", _pack)
    files, said = (home / "files.tar.gz").read_bytes(), io.BytesIO()
    if guest.run("tar -xzp -C /", said.write, said.write, stdin=files):
        raise LabError(f"can't install LinuxCNC in the guest: {said.getvalue().decode()}")


def halcmd(guest: Guest, commands: str) -> str:
    """Run HAL commands, and return all that they print. What they start goes on running."""
    # rtapi_app stays behind with halcmd's output open, so that can't be the lab's pipe.
    run = f"{AS_USER} halcmd -f >/tmp/hal.$$ 2>&1 <<'END'\n{commands}\nEND\n"
    return guest.output(run + "[ $? = 0 ] && cat /tmp/hal.$$ || ! cat /tmp/hal.$$ >&2")
