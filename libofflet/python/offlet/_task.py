# SPDX-License-Identifier: MIT
"""One run of a task, a circuit or a member."""

import contextlib
import ctypes
import errno
import json
import math
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

from ._block import WORD_SIZE, Block, Row, row_size, to_python
from ._errors import BadValueError, Error, TaskEndedError
from ._feed_rows import batches
from ._library import (
    TYPE_DOUBLE,
    TYPE_LONG,
    Handle,
    Number,
    Variable,
    check,
    from_c,
    library,
    take_string,
    to_c,
)
from ._numbers import to_double, to_long

# No wait in C is longer. So close() is noticed, and so is a signal that another thread was given.
SLICE_MS = 100
BLOCK_ROWS = 4096


class Task:
    """What offlet.open() gives. Threads may share it. To close it leaves the task running."""

    def __init__(self, name: str) -> None:
        self._library = library()
        self._handle: Handle | None = Handle(name)
        self.name = from_c(self._library.hyp_task_name(self._handle))
        self._columns = self._types(self._library.hyp_task_columns)
        self._param_types: dict[str, int] | None = None
        self._feeding = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<offlet.Task {self.name!r}{', closed' if self.closed else ''}>"

    def __reduce__(self) -> str:
        raise TypeError("an offlet.Task can't be copied or pickled; open the task again by name")

    def close(self) -> None:
        """A call that waits in another thread raises Error. An unfinished feed is abandoned."""
        self._handle = None

    @property
    def closed(self) -> bool:
        return self._handle is None

    @property
    def running(self) -> bool:
        """Whether the run that was opened goes on."""
        try:
            check(self._library.hyp_task_check(self._open_handle()))
        except TaskEndedError:
            return False
        return True

    @property
    def columns(self) -> list[str]:
        """The names of a row's values, which follow its time_ns and seq."""
        return list(self._columns)

    @property
    def lost_rows(self) -> int:
        """How many rows were overwritten before they were read. They leave gaps in seq."""
        return int(self._library.hyp_task_lost_rows(self._open_handle()))

    def status(self) -> dict[str, Any]:
        """The report of `offletctl status NAME --json`."""
        text = ctypes.c_void_p()
        check(self._library.hyp_task_status(self._open_handle(), ctypes.byref(text)))
        return dict(json.loads(take_string(text)))

    def values(self) -> dict[str, Any]:
        """The latest values. They may be of different cycles, while a row's are of one."""
        return {name: value for name, _, value in self._variables(self._library.hyp_task_values)}

    def params(self) -> dict[str, Any]:
        """The parameters, as they are now."""
        return {name: value for name, _, value in self._variables(self._library.hyp_task_params)}

    def set(self, params: Mapping[str, Any]) -> None:
        """Change parameters: all between the same two cycles, or none.

        A later set replaces an earlier one, even if no cycle has seen that. Each feeds a dead
        man's switch, even with no parameters.
        """
        if self._param_types is None:
            self._param_types = self._types(self._library.hyp_task_params)
        variables = []
        for name, value in params.items():
            variable = Variable(name=to_c(name), type=TYPE_LONG)
            if self._param_types.get(name) == TYPE_DOUBLE:
                variable.type = TYPE_DOUBLE
                variable.value = Number(as_double=to_double(name, value))
            elif name in self._param_types:
                variable.value = Number(as_long=to_long(name, value))
            else:
                # libofflet will refuse the name, and suggest another. Should it know another
                # spelling of a parameter, it must not set that to a number that nobody gave.
                variable.type = TYPE_DOUBLE
                variable.value = Number(as_double=math.nan)
            variables.append(variable)
        array = (Variable * len(variables))(*variables)
        check(self._library.hyp_task_set(self._open_handle(), array, len(array)))

    def fileno(self) -> int:
        """A descriptor that is readable while there are rows to read(), and once the run has ended.

        Rows are kept from now on. Take the descriptor out of an event loop before close().
        """
        # One who may not have rows, or whose circuit makes none, can still wait for the end.
        self._library.hyp_task_follow(self._open_handle())
        return int(self._library.hyp_task_fd(self._open_handle()))

    def read(self, timeout: float | None = None, max_rows: int = BLOCK_ROWS) -> Block:
        """The rows that have come. It waits for the first, and is empty after `timeout` seconds.

        Rows are kept from the first call of this, rows(), blocks() or fileno(). TaskEndedError
        comes only once the last has been read.
        """
        if max_rows < 1:
            raise BadValueError(f"max_rows is {max_rows}; give 1 or more")
        size = row_size(self._columns)
        words = (ctypes.c_uint64 * (max_rows * size // WORD_SIZE))()
        count = self._wait(self._library.hyp_task_read_rows, timeout, words, ctypes.sizeof(words))
        return Block(bytearray(memoryview(words).cast("B")[: count * size]), self._columns)

    def blocks(self, timeout: float | None = None, max_rows: int = BLOCK_ROWS) -> Iterator[Block]:
        """Each read(), until no row has come for `timeout` seconds or TaskEndedError is raised."""
        check(self._library.hyp_task_follow(self._open_handle()))

        def until_empty() -> Iterator[Block]:
            while block := self.read(timeout, max_rows):
                yield block

        return until_empty()

    def rows(self, timeout: float | None = None) -> Iterator[Row]:
        """The same as dicts. A loop that is left early loses no row: the next one gets it."""
        return (row for block in self.blocks(timeout, max_rows=1) for row in block)

    def feed(self, rows: Iterable[Any], wait: bool = True) -> int:
        """Send a whole feed, waiting while its queue is full. Returns how many rows it had.

        A row is a dict, a sequence in the order of the hyplet's columns, or for one column a
        number. `rows` may also be a NumPy array. With `wait`, this returns once the task has taken
        the last row, and otherwise once that is queued.

        After any exception the feed is unfinished, as if this process had died. The task takes
        what was queued only if that had filled the queue. Either way it then has an underrun.
        """
        if not self._feeding.acquire(blocking=False):
            raise Error(f"task {self.name} is already being fed; wait for that feed() to return")
        try:
            columns = self._types(self._library.hyp_task_feed_columns)
            count = sum(self._queue(words, len(columns)) for words in batches(rows, columns))
            if wait:
                self._wait(self._library.hyp_task_feed_drain, None)
            else:
                check(self._library.hyp_task_feed_finish(self._open_handle()))
            return count
        finally:
            # It does nothing after a finish, and close() has done it already.
            with contextlib.suppress(Error):
                self._library.hyp_task_feed_abandon(self._open_handle())
            self._feeding.release()

    def _queue(self, words: bytes, column_count: int) -> int:
        size = column_count * WORD_SIZE
        aligned = (ctypes.c_uint64 * (len(words) // WORD_SIZE)).from_buffer_copy(words)
        count, done = len(words) // size, 0
        while done < count:
            rest = ctypes.byref(aligned, done * size)
            done += self._wait(self._library.hyp_task_feed, None, rest, count - done)
        return count

    def _open_handle(self) -> Handle:
        """Pass it straight to C. A variable that held it would keep it open in a traceback."""
        handle = self._handle
        if handle is None:
            raise Error(f"task {self.name} has been closed; open it again")
        return handle

    def _wait(self, function: Any, timeout: float | None, *arguments: Any) -> int:
        """Call a function whose last argument is timeout_ms, until it gives more than 0."""
        if timeout is not None and not timeout >= 0:
            raise BadValueError(f"the timeout is {timeout}; give 0 or more seconds, or None")
        deadline = time.monotonic() + (math.inf if timeout is None else timeout)
        while True:
            left_ms = max(0.0, deadline - time.monotonic()) * 1000
            result = function(self._open_handle(), *arguments, math.ceil(min(left_ms, SLICE_MS)))
            # After a signal, Python runs its handler here. That of Ctrl-C raises.
            if result == -errno.EINTR:
                continue
            if result or left_ms <= SLICE_MS:
                return check(result)

    def _variables(self, function: Any) -> list[tuple[str, int, Any]]:
        """The name, type and value of each. The names lie in the handle, which must outlast this."""
        handle = self._open_handle()
        try:
            variables = (Variable * check(function(handle, None, 0)))()
            check(function(handle, variables, len(variables)))
            return [(from_c(each.name), each.type, _value_of(each)) for each in variables]
        finally:
            del handle

    def _types(self, function: Any) -> dict[str, int]:
        return {name: c_type for name, c_type, _ in self._variables(function)}


def _value_of(variable: Variable) -> Any:
    number = variable.value.as_double if variable.type == TYPE_DOUBLE else variable.value.as_long
    return to_python(number, variable.type, variable.is_missing)


def open(name: str) -> Task:
    """Open a running task or circuit, such as "rover", or a member, such as "rover:wheel"."""
    return Task(name)


def status(name: str) -> dict[str, Any]:
    """The report of a task's latest run, even if that has stopped or failed."""
    text = ctypes.c_void_p()
    check(library().hyp_task_status_by_name(to_c(name), ctypes.byref(text)))
    return dict(json.loads(take_string(text)))
