# SPDX-License-Identifier: MIT
"""What hyp_take() costs, and whether a file keeps a fast feed supplied."""

import json

from .bench_rows import Row, at_most
from .counts import LAB, Counter, Span, task_command
from .guest import Guest
from .steps import LabError

MARK_INSTRUCTIONS = 2

# The last 32,768 are queued when the sender finishes, so it must keep up for over 10 s.
FILE_ROWS = 240_000


def _start(guest: Guest, text: str) -> None:
    guest.output(
        f"{task_command(text, '', 'fed')} >/tmp/fed.json 2>&1 & echo $! >/tmp/fed.pid\n"
        "until grep -q '^fed .* running [1-9]' /proc/offlet/tasks; do kill -0 $! || exit; sleep 0.1; done"
    )


def _stop(guest: Guest) -> None:
    guest.output(
        "pid=$(cat /tmp/fed.pid); kill -INT $pid 2>/dev/null; while kill -0 $pid 2>/dev/null; do sleep 0.1; done"
    )


def take(counter: Counter) -> int:
    """One row of five columns, from the hyplet's call of hyp_take() to its return.

    The sender is suspended once the feed has begun. So each row makes a new least, which is the
    longest way through.
    """
    guest = counter.guest
    _start(guest, f"cpu: 1\nrate: 500Hz\nofflet: timer\nhyplet: {LAB}/takes.so")
    guest.output(
        "feeder fed put=32768 say=full pause >/tmp/fed.out 2>&1 & echo $! >/tmp/feeder.pid\n"
        "until grep -qs full /tmp/fed.out; do kill -0 $! || exit; sleep 0.1; done"
    )
    spans = counter.during("sleep 0.3").samples(Span.MARK_TO_MARK)
    feed = json.loads(guest.output("offletctl status fed --json"))["feed"]
    _stop(guest)
    guest.output("kill $(cat /tmp/feeder.pid)")
    if feed["state"] != "flowing" or not feed["queued"] or not spans:
        raise LabError(f"no rows were taken while the instructions were counted: {feed}")
    # Every second span is the rest of a cycle, which is longer.
    return spans[len(spans) // 4] - MARK_INSTRUCTIONS


def _rate_row(guest: Guest, how: str) -> Row:
    hyplet = f"hyplet: {{file: {LAB}/fed.so, function: paced}}"
    _start(guest, f"cpu: 1\nrate: 20kHz\nofflet: timer\n{hyplet}\nfeed: {{underrun: count}}")
    guest.output("offletctl feed fed /tmp/fed.csv")
    guest.output("until offletctl status fed | grep -q 'queued 0 '; do sleep 0.1; done")
    report = json.loads(guest.output("offletctl status fed --json"))
    _stop(guest)
    values, feed = report["values"], report["feed"]
    if (values["rows"], values["wrong"]) != (FILE_ROWS, 0):
        raise LabError(f"the feed lost or changed rows: {values}")
    note = (
        f"{FILE_ROWS:,} rows in {values['span_ns'] / 1e9:.2f} s; "
        f"at least {feed['least']:,} of {feed['capacity']:,} were queued"
    )
    name = f"Underruns of 20,000 rows a second from a file, {how}"
    return at_most(name, report["underruns"], None, 0, note)


def rate_rows(guest: Guest) -> list[Row]:
    guest.output(
        f"""awk 'BEGIN {{ print "n,triple"; for (n = 0; n < {FILE_ROWS}; n++) print n "," 3 * n }}' >/tmp/fed.csv"""
    )
    rows = [_rate_row(guest, "idle")]
    guest.output("load start")
    rows.append(_rate_row(guest, "under load"))
    guest.output("load stop")
    return rows
