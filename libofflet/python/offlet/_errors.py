# SPDX-License-Identifier: MIT
"""The exceptions, and which of them stands for each of libofflet's errors."""

import errno


class Error(Exception):
    """Whatever offlet refuses. The message has the cause and the remedy."""


class NoSuchTaskError(Error, LookupError):
    """No task of that name is running."""


class AccessError(Error, PermissionError):
    """Only root and the group `offlet` may do that."""


class BadValueError(Error, ValueError):
    """A name, a number or a row doesn't suit the task."""


class TaskEndedError(Error):
    """The run that was opened has stopped, failed or been restarted."""


class DaemonError(Error):
    """The call needs offletd, which doesn't answer."""


class LibraryError(Error):
    """libofflet is missing or too old, or offlet's parts are of different versions."""


CLASS_OF_ERRNO: dict[int, type[Error]] = {
    errno.ESRCH: NoSuchTaskError,
    errno.EACCES: AccessError,
    errno.EPERM: AccessError,
    errno.EINVAL: BadValueError,
    errno.EDOM: BadValueError,
    errno.ESTALE: TaskEndedError,
    errno.EHOSTDOWN: DaemonError,
    errno.EOPNOTSUPP: LibraryError,
}
