# SPDX-License-Identifier: MIT
"""A guest that runs by the wall clock, with CPU 1 alone on a core of the PC."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

from .counts import UNTHROTTLE
from .guest import Guest, Options, boot
from .steps import LabError


def thread_of_cpu_1(guest: Guest) -> int:
    cpus: Any = guest.monitor("query-cpus-fast")
    return int(cpus[1]["thread-id"])


@contextmanager
def pinned(options: Options) -> Iterator[Guest]:
    cores = os.sched_getaffinity(0)
    *others, own = sorted(cores)
    if not others:
        raise LabError("the benchmark needs a PC with two cores")
    with boot(options) as guest, ExitStack() as stack:
        stack.callback(os.sched_setaffinity, 0, cores)
        os.sched_setaffinity(0, others)
        for thread in Path(f"/proc/{guest.process.pid}/task").iterdir():
            os.sched_setaffinity(int(thread.name), others)
        os.sched_setaffinity(thread_of_cpu_1(guest), [own])
        guest.output(UNTHROTTLE)
        yield guest
        guest.check_kernel()
