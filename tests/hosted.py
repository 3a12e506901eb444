# SPDX-License-Identifier: MIT
"""A stock hyplet in the test's own process, with the services of programs/hyplet_host.c."""

import ctypes
import functools
import shutil
import tempfile
from ctypes import c_double, c_long

from harness import pc, source

LIBRARIES = tempfile.TemporaryDirectory(prefix="offlet-hosted-")


class Declaration(ctypes.Structure):
    _fields_ = (
        ("abi", ctypes.c_ushort),
        ("kind", ctypes.c_ubyte),
        ("is_double", ctypes.c_ubyte),
        ("order", ctypes.c_uint),
        ("name", ctypes.c_char * 32),
        ("address", ctypes.c_void_p),
    )


@functools.cache
def built(name):
    """An overflow, or a division by 0, ends the test run with a message."""
    library = f"{LIBRARIES.name}/{name}.so"
    pc(
        "cc -O1 -shared -fPIC -Wl,-Bsymbolic -fsanitize=undefined -fno-sanitize-recover=all"
        f" -I{source('libofflet/include')} {source(f'tasks/{name}.c')}"
        f" {source('tests/programs/hyplet_host.c')} -lm -o {library}"
    )
    return library


class Hosted:
    """hyplet["name"] is a parameter, a value or a line's mask. To assign one is what a wire does."""

    def __init__(self, name, period_ns=1e6, **variables):
        # Each instance has a file, and so variables, of its own.
        copy = shutil.copy(built(name), f"{tempfile.mkdtemp(dir=LIBRARIES.name)}/{name}.so")
        self.library = ctypes.CDLL(copy)
        self.library.host_find.restype = ctypes.POINTER(Declaration)
        self.library.step.argtypes = [c_long] * 4
        self.library.step.restype = c_long
        c_double.in_dll(self.library, "host_period_ns").value = period_ns
        self.next = c_long.in_dll(self.library, "host_next_ns")
        self.edge_count = c_long.in_dll(self.library, "host_edge_count")
        self.variables = {}
        self.period_ns, self.now_ns = period_ns, 10**9
        self.wire(**variables)

    def variable(self, name):
        if name not in self.variables:
            found = self.library.host_find(name.encode()).contents
            self.variables[name] = (c_double if found.is_double else c_long).from_address(
                found.address
            )
        return self.variables[name]

    def __getitem__(self, name):
        return self.variable(name).value

    def wire(self, **variables):
        for name, value in variables.items():
            self.variable(name).value = value

    def set(self, **variables):
        self.wire(**variables)
        c_long.in_dll(self.library, "host_last_set_ns").value = self.now_ns

    def call(self, at_ns, inputs=0, changed=0, is_extra=0):
        """Returns the active outputs. self.next.value is then what it asked of hyp_next(), or 0."""
        self.now_ns, self.next.value, self.edge_count.value = at_ns, 0, 0
        return self.library.step(at_ns, inputs, changed, is_extra)

    def edges(self):
        """What the last call queued: (time, active outputs) for each edge."""
        edges = (c_long * 2 * self.edge_count.value).in_dll(self.library, "host_edges")
        return [tuple(edge) for edge in edges]

    def cycle(self, shown="out", **wires):
        """Call it a period after the last time, and return one of its values."""
        self.wire(**wires)
        self.call(self.now_ns + round(self.period_ns))
        return self[shown]
