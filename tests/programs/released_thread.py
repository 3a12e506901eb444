# SPDX-License-Identifier: MIT
"""Speaks to the daemon as release 0.1.0's thread runtime does, for a task "old" on CPU 1."""

import os
import socket
import struct

import dbus

# That release's struct thread_memory: the rings, a version, and then the status
STATUS = 1311616 + 8
STATUS_SIZE = 46856
STATE, STARTED_NS, CYCLES, PARAMS, NAME, CPU = 4, 16, 40, 2056, 3600, 3960
FIRST_PARAM_BITS = PARAMS + 48
RUNNING, STOPPED = 1, 2
ORDER = struct.Struct("QII32q")
SET = 1

memory = os.memfd_create("offlet-task")
os.ftruncate(memory, STATUS + STATUS_SIZE)


def put(offset, layout, *values):
    os.pwrite(memory, struct.pack(layout, *values), STATUS + offset)


put(STATE, "I", RUNNING)
put(STARTED_NS, "Q", 1)
put(CYCLES, "Q", 77)
put(PARAMS, "Q32s", 1, b"speed")
put(NAME, "64s", b"old")
put(CPU, "i", 1)

orders, daemons_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
manager = dbus.SystemBus().get_object("org.offlet.Offlet1", "/org/offlet/Offlet1")
manager.RegisterThreadTask(
    dbus.types.UnixFd(daemons_end),
    dbus.types.UnixFd(memory),
    dbus_interface="org.offlet.Offlet1.Manager",
)
while True:
    verb, _, _, first, *_ = ORDER.unpack(orders.recv(1024))
    if verb != SET:
        break
    put(FIRST_PARAM_BITS, "q", first)
put(STATE, "I", STOPPED)
