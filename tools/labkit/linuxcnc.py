# SPDX-License-Identifier: MIT
"""Debian's LinuxCNC, as a reference for the stock hyplets.

Installing it would bring hundreds of packages, so it is only unpacked. Its programs have their
paths built in, so each run lays it over /usr and /etc in a mount namespace of its own.
"""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from . import apt
from .paths import CACHE, digest
from .root import SUITE
from .steps import cached, step

PACKAGES = ["linuxcnc-uspace", "libedit2", "mount"]
NOBODY = 65534

# With no capability and a limit of 0, it can't get a real-time priority on the PC. The namespaces
# keep its shared memory apart from any other LinuxCNC's, and end its daemon with it.
ISOLATED = ["unshare", "--mount", "--ipc", "--pid", "--fork", "--kill-child", "--mount-proc"]
ISOLATED += ["--propagation=unchanged"]  # the lab's mounts are private already, and / is not one
SCRIPT = f"""
for top in usr etc; do
    "$1/usr/bin/mount" -t overlay -o "lowerdir=$1/$top:/$top" linuxcnc "/$top"
done
exec prlimit --rtprio=0 setpriv --reuid={NOBODY} --regid={NOBODY} --clear-groups --no-new-privs \\
    timeout 120 halrun -f commands.hal
"""


def _unpack(tree: Path) -> None:
    with apt.archive("amd64") as archive:
        apt.unpack(archive.download(PACKAGES), tree)
    # The package makes this setuid root, to get real-time priority.
    (tree / "usr/bin/rtapi_app").chmod(0o755)
    for unused in ("usr/share", "usr/lib/python3"):
        shutil.rmtree(tree / unused)


def halrun(commands: str, files: Mapping[str, str]) -> str:
    """Run HAL commands in a directory that holds `files`, and return all that they print."""
    tree = cached(CACHE / f"linuxcnc-{digest(SUITE, PACKAGES)}", _unpack)
    with tempfile.TemporaryDirectory(prefix="offlet-hal-", dir="/tmp") as name:
        home = Path(name)
        for file, text in {**files, "commands.hal": commands}.items():
            (home / file).write_text(text)
        for path in (home, *home.iterdir()):
            shutil.chown(path, NOBODY, NOBODY)
        command: list[str | Path] = [*ISOLATED, "sh", "-ec", SCRIPT, "-", tree]
        return step("running halrun", command, home, {"HOME": name, "PATH": "/usr/bin:/usr/sbin"})
