# SPDX-License-Identifier: MIT
"""Set, read and feed a task or a circuit that offlet is running.

    with offlet.open("rover") as rover:
        rover.set({"left.target": 500})
        for row in rover.rows():
            print(row["left_wheel.speed"])

This is a thin layer over libofflet's <offlet/client.h>. The manual is docs/clients.md.
"""

from ._block import Block, Row
from ._errors import (
    AccessError,
    BadValueError,
    DaemonError,
    Error,
    LibraryError,
    NoSuchTaskError,
    TaskEndedError,
)
from ._task import Task, open, status

__all__ = [
    "AccessError",
    "BadValueError",
    "Block",
    "DaemonError",
    "Error",
    "LibraryError",
    "NoSuchTaskError",
    "Row",
    "Task",
    "TaskEndedError",
    "open",
    "status",
]

# A traceback then gives the name by which to catch it.
for _error in (Error, *Error.__subclasses__()):
    _error.__module__ = __name__
