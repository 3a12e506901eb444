# SPDX-License-Identifier: MIT
"""The PC's end of the serial line to guest/agent.c, which documents the frames."""

import socket
import struct
import time
from collections.abc import Callable

from .steps import LabError

Sink = Callable[[bytes], object]
HEADER = struct.Struct("<cI")
GREETING = HEADER.pack(b"R", 0)


class GuestGoneError(LabError):
    """The guest stopped, or ran out of time, with a command unfinished."""


class LinuxRestartedError(LabError):
    """A partition has restarted Linux, with a command unfinished. The new Linux takes commands."""

    def __init__(self) -> None:
        super().__init__("Linux was restarted before the command ended")


class Channel:
    def __init__(self, line: socket.socket, fatal: Callable[[], bool], restarts: bool) -> None:
        self._line = line
        self._fatal = fatal
        self._restarts = restarts
        self._pending = b""
        self._last_heard = b""
        line.settimeout(1)

    def _read(self, size: int, deadline: float) -> bytes:
        while len(self._pending) < size:
            if time.monotonic() > deadline:
                raise GuestGoneError("the guest ran out of time")
            try:
                data = self._line.recv(65536)
            except TimeoutError:
                # Linux may die in mid-frame, and then its successor's greeting seems part of that.
                if self._restarts and self._last_heard == GREETING:
                    self._greeted()
                    raise LinuxRestartedError from None
                if self._fatal():
                    raise GuestGoneError("the guest's kernel panicked") from None
                continue
            except ConnectionResetError:
                data = b""
            if not data:
                raise GuestGoneError("the guest stopped")
            self._pending += data
            self._last_heard = (self._last_heard + data)[-len(GREETING) :]
        data, self._pending = self._pending[:size], self._pending[size:]
        return data

    def _greeted(self) -> None:
        """The agent says nothing more until it has a command."""
        self._pending = self._last_heard = b""

    def _send(self, kind: bytes, payload: bytes, seconds: float) -> None:
        self._line.settimeout(min(seconds, 600))
        self._line.sendall(HEADER.pack(kind, len(payload)) + payload)
        self._line.settimeout(1)

    def wait_ready(self, seconds: float) -> None:
        """Skip whatever firmware wrote before the agent's greeting."""
        deadline = time.monotonic() + seconds
        seen = b""
        while seen != GREETING:
            seen = (seen + self._read(1, deadline))[-len(GREETING) :]
        self._greeted()

    def run(self, command: str, stdin: bytes, out: Sink, err: Sink, seconds: float) -> int:
        deadline = time.monotonic() + seconds
        self._send(b"I", stdin, seconds)
        self._send(b"C", command.encode(errors="surrogateescape"), seconds)
        while True:
            kind, size = HEADER.unpack(self._read(HEADER.size, deadline))
            payload = self._read(size, deadline)
            if kind == b"R":
                self._greeted()
                raise LinuxRestartedError
            if kind == b"X":
                return payload[0]
            (out if kind == b"O" else err)(payload)
