# SPDX-License-Identifier: MIT
"""<offlet/client.h> for ctypes, which lets other threads run during each call."""

import ctypes
import functools
import weakref
from ctypes import POINTER, c_char_p, c_int, c_long, c_size_t, c_uint64, c_void_p
from typing import Any

from ._errors import CLASS_OF_ERRNO, BadValueError, Error, LibraryError

SONAME = "libofflet.so.1"

# enum hyp_type
TYPE_LONG, TYPE_DOUBLE, TYPE_STATUS = range(3)


class Number(ctypes.Union):
    _fields_ = (("as_long", c_long), ("as_double", ctypes.c_double))


class Variable(ctypes.Structure):
    _fields_ = (("name", c_char_p), ("type", c_int), ("is_missing", c_int), ("value", Number))


_WITH_VARIABLES = (c_int, c_void_p, POINTER(Variable), c_size_t)

# Each function's result, and then its arguments
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "hyp_error": (c_char_p,),
    "hyp_reading_name": (c_char_p, c_long),
    "hyp_task_open": (c_int, c_char_p, POINTER(c_void_p)),
    "hyp_task_close": (None, c_void_p),
    "hyp_task_name": (c_char_p, c_void_p),
    "hyp_task_fd": (c_int, c_void_p),
    "hyp_task_check": (c_int, c_void_p),
    "hyp_task_status": (c_int, c_void_p, POINTER(c_void_p)),
    "hyp_task_status_by_name": (c_int, c_char_p, POINTER(c_void_p)),
    "hyp_task_values": _WITH_VARIABLES,
    "hyp_task_params": _WITH_VARIABLES,
    "hyp_task_set": _WITH_VARIABLES,
    "hyp_task_columns": _WITH_VARIABLES,
    "hyp_task_follow": (c_int, c_void_p),
    "hyp_task_read_rows": (c_int, c_void_p, c_void_p, c_size_t, c_int),
    "hyp_task_lost_rows": (c_uint64, c_void_p),
    "hyp_task_feed_columns": _WITH_VARIABLES,
    "hyp_task_feed": (c_int, c_void_p, c_void_p, c_size_t, c_int),
    "hyp_task_feed_finish": (c_int, c_void_p),
    "hyp_task_feed_drain": (c_int, c_void_p, c_int),
    "hyp_task_feed_abandon": (None, c_void_p),
}


@functools.cache
def library() -> ctypes.CDLL:
    """It is loaded on first use, so a program's own tests can import this package anywhere."""
    remedy = "install the package libofflet1, 0.2.0 or later, or build offlet from source"
    try:
        loaded = ctypes.CDLL(SONAME)
    except OSError as error:
        raise LibraryError(f"can't load libofflet: {error}; {remedy}") from None
    for name, (result, *arguments) in PROTOTYPES.items():
        if not hasattr(loaded, name):
            raise LibraryError(f"{SONAME} is too old, and lacks {name}(); {remedy}")
        function = getattr(loaded, name)
        function.restype, function.argtypes = result, arguments
    return loaded


def check(result: int) -> int:
    """Raise the error that a negative result stands for, with this thread's message."""
    if result < 0:
        message = library().hyp_error().decode(errors="replace")
        raise CLASS_OF_ERRNO.get(-result, Error)(message)
    return result


def to_c(name: object) -> bytes:
    # C would see only what comes before a NUL, which may be the name of something else.
    if not isinstance(name, str) or "\0" in name:
        raise BadValueError(f"{name!r} is no name; give a string, with no NUL in it")
    return name.encode(errors="backslashreplace")


def from_c(name: bytes) -> str:
    return name.decode(errors="replace")


def take_string(pointer: c_void_p) -> bytes:
    """Copy a string that the caller must free, and free it."""
    try:
        return ctypes.string_at(pointer)
    finally:
        ctypes.CDLL(None).free(pointer)


@functools.cache
def reading_name(status: int) -> str | int:
    """Such as "no_echo". One that is newer than the library stays a number."""
    name = library().hyp_reading_name(status)
    return from_c(name) if name else status


class Handle:
    """A struct hyp_task, which is closed when the last reference to this goes.

    A call holds a reference to its arguments. So neither another thread nor a signal's handler can
    free a handle that is in use, and there is no lock for a handler or a forked child to hang on.
    """

    def __init__(self, name: str) -> None:
        self._as_parameter_ = c_void_p()
        closer = weakref.finalize(self, library().hyp_task_close, self._as_parameter_)
        # At exit, a daemon thread may still be in a call.
        closer.atexit = False
        check(library().hyp_task_open(to_c(name), ctypes.byref(self._as_parameter_)))
