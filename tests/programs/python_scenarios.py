# SPDX-License-Identifier: MIT
"""The Python client against running tasks. tests/guest/test_python.py starts those, and this.

`job` runs tests/hyplets/supervised.c, and `fed` runs counted_feed.c. Python starts slowly in a
guest, so one process plays all the scenarios that its arguments name.
"""

import contextlib
import itertools
import math
import os
import pickle
import pwd
import select
import signal
import sys
import threading
import time

import offlet


@contextlib.contextmanager
def raises(kind, words=""):
    try:
        yield
    except kind as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"no {kind.__name__}")


def until(is_so):
    while not is_so():
        time.sleep(0.01)


def is_readable(task, timeout=0):
    return bool(select.select([task], [], [], timeout)[0])


def descriptors():
    return len(os.listdir("/proc/self/fd"))


def make_rows(job, count):
    """Returns the number of the first."""
    made = job.values()["made"]
    job.set({"rows": made + count, "rows_per_call": 50})
    until(lambda: job.values()["made"] == made + count)
    return made + 1


def numbers_arrive_exactly():
    with offlet.open("job") as job:
        for number in (2**63 - 1, -(2**63), 2**53 + 1, 1e18, True):
            job.set({"right": number})
            assert job.params()["right"] == number and type(job.params()["right"]) is int
        for number in (0.1 + 0.2, 5e-324, -0.0, sys.float_info.max, 2**70):
            job.set({"any": number})
            assert repr(job.params()["any"]) == repr(float(number))
        job.set({"left": 7, "right": 7})
        until(lambda: job.values()["seen"] == 7)

        before = job.params()
        for name, value, words in [
            ("right", 1.5, "has a fraction"),
            ("right", 2**64 + 7, "doesn't fit in 64 bits"),
            ("any", math.nan, "is not finite"),
            ("any", "1", "is not a real number"),
            ("gain", 2, "2 is out of range for parameter 'gain'; give a number from -1 to 1"),
            ("gian", 0, "unknown parameter 'gian'; did you mean 'gain'?"),
            ("gain\0x", 0, "is no name"),
        ]:
            with raises(offlet.BadValueError, words):
                job.set({"left": 8, name: value})
        assert job.params() == before == job.status()["params"]

        set_ns = job.values()["set_ns"]
        job.set({})
        until(lambda: job.values()["set_ns"] > set_ns)


def rows_come_once_and_in_order():
    with offlet.open("job") as job:
        assert job.columns == ["seen", "torn", "set_ns", "made"]
        rows = job.rows()
        first = make_rows(job, 200)
        seen = list(itertools.islice(rows, 3))
        assert list(seen[0]) == ["time_ns", "seq", *job.columns]
        seen.append(next(job.rows()))
        blocks = list(job.blocks(timeout=0, max_rows=150))
        assert [len(block) for block in blocks] == [150, 46]
        seen += itertools.chain(*blocks)
        assert [row["made"] for row in seen] == list(range(first, first + 200))
        assert job.lost_rows == 0 and not job.read(timeout=0.01)


def an_event_loop_never_waits():
    with offlet.open("job") as job:
        job.fileno()
        assert len(job.read(timeout=0)) == 0
        make_rows(job, 2)
        assert is_readable(job, 60) and len(job.read(timeout=0, max_rows=1)) == 1
        assert is_readable(job) and len(job.read(timeout=0)) == 1
        until(lambda: not job.read(timeout=0) and not is_readable(job))


def interrupt_soon(thread_id=None):
    """Ctrl-C, for that thread or else for one that isn't waiting. It shows that threads run, too."""

    def interrupt():
        signal.pthread_kill(thread_id or threading.get_ident(), signal.SIGINT)

    threading.Timer(0.05, interrupt).start()


def ctrl_c_ends_a_wait():
    with offlet.open("job") as job:
        for thread_id in (threading.get_ident(), None):
            with raises(KeyboardInterrupt):
                interrupt_soon(thread_id)
                job.read()

        # A handler that returns doesn't end the wait, and may use the task.
        signal.signal(signal.SIGALRM, lambda *_: make_rows(job, 1))
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        assert len(job.read()) == 1


def a_closed_task_is_only_an_error():
    before = descriptors()
    job = offlet.open("job")
    with raises(offlet.Error, "task job has been closed"):
        threading.Timer(0.05, job.close).start()
        job.read()
    assert job.closed and descriptors() == before
    job.close()
    for call in (job.values, job.status, job.fileno, job.rows, job.read):
        with raises(offlet.Error, "has been closed"):
            call()
    for call in (job.set, job.feed):
        with raises(offlet.Error, "has been closed"):
            call({})

    job = offlet.open("job")
    with raises(offlet.Error, "has been closed"):
        signal.signal(signal.SIGALRM, lambda *_: job.close())
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        job.read()
    assert offlet.open("job").running and descriptors() == before


def strangers_may_only_read():
    with raises(offlet.NoSuchTaskError, "nothing"):
        offlet.open("nothing")
    roots = offlet.open("job")
    if child := os.fork():
        assert os.waitpid(child, 0)[1] == 0
        return
    with raises(offlet.Error, "was opened before a fork"):
        roots.values()
    roots.close()
    visitor = pwd.getpwnam("visitor")
    os.setgroups([])
    os.setgid(visitor.pw_gid)
    os.setuid(visitor.pw_uid)
    with offlet.open("job") as job:
        assert job.status()["state"] == "running" and "seen" in job.values()
        for call in (lambda: job.set({"left": 1}), job.rows):
            with raises(offlet.AccessError, "root and the group offlet"):
                call()
    os._exit(0)


def the_last_rows_come_before_the_end():
    with offlet.open("job") as job:
        rows = job.rows()
        make_rows(job, 2)
        with open("/proc/offlet/stop", "w") as stop:
            stop.write("job")
        until(lambda: not job.running)
        assert is_readable(job, 60) and len([next(rows), next(rows)]) == 2
        for call in (lambda: next(rows), lambda: job.set({"left": 1}), job.values):
            with raises(offlet.TaskEndedError, "task job has ended"):
                call()
    assert offlet.status("job")["state"] == "stopped"


def feeds_arrive_whole_and_a_broken_one_is_an_underrun():
    def numbered(start, stop):
        return [(number, number / 2) for number in range(start, stop)]

    with offlet.open("fed") as fed:
        # A list is checked before any of it is sent.
        with raises(offlet.BadValueError, "row 2: 'number' is a long: 0.5 has a fraction"):
            fed.feed([(0, 0), (1, 0.5), (0.5, 0)])

        fed.set({"rows_per_call": 200})
        assert fed.feed({"half": half, "number": number} for number, half in numbered(0, 50)) == 50
        assert fed.values() == {"taken": 50, "wrong": 0}

        # More than the queue holds. At this pace it lasts over a second, so it doesn't run dry.
        fed.set({"rows_per_call": 2})
        stop = 50 + fed.status()["feed"]["capacity"] + 20
        assert fed.feed(numbered(50, stop)) == stop - 50
        assert fed.values() == {"taken": stop, "wrong": 0}

        fed.set({"rows_per_call": 0})
        with raises(KeyboardInterrupt):
            threading.Thread(target=interrupt_once_queued, args=[fed]).start()
            fed.feed(numbered(stop, stop + 5))
        fed.set({"rows_per_call": 200})
        until(lambda: fed.values()["taken"] == stop + 5)
        assert fed.status()["underruns"] == 0

        def breaks():
            yield from numbered(stop + 5, stop + 8)
            with raises(offlet.Error, "is already being fed"):
                fed.feed([])
            raise ZeroDivisionError

        with raises(ZeroDivisionError):
            fed.feed(breaks())
        until(lambda: not fed.running)
    report = offlet.status("fed")
    assert report["fault"]["reason"] == "underrun"
    assert report["values"] == {"taken": stop + 5, "wrong": 0}


def interrupt_once_queued(fed):
    until(lambda: fed.status()["feed"]["queued"] == 5)
    interrupt_soon()


def save_a_block_of_sonars():
    """For NumPy, which the guest lacks"""
    with offlet.open("sonars") as sonars:
        until(lambda: None not in map(sonars.values().get, ["wall.distance_mm", "void.status"]))
        for block in sonars.blocks():
            if len(block) > 1:
                print(pickle.dumps(block).hex(), list(block), sep="\n")
                return
            time.sleep(0.2)


# A command that a shell runs in the background starts with Ctrl-C ignored.
signal.signal(signal.SIGINT, signal.default_int_handler)
for scenario in sys.argv[1:]:
    globals()[scenario]()
