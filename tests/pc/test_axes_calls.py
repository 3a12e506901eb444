# SPDX-License-Identifier: MIT
"""What no simulation does to axes: calls that are late, and rows that are."""

from ctypes import c_long
from itertools import pairwise

from axes_model import times_of
from hosted import Hosted

MS = 1_000_000
START_NS = 10**9
DIR, PULSE = 1, 2


class Engine:
    """Calls axes once a millisecond and when it asks. Its edges are made on time."""

    def __init__(self):
        self.axes = Hosted("axes", x_dir=DIR, x_pulse=PULSE)
        self.edges, self.rows, self.taken_ns, self.dry_ns = [], [], [], []
        self.most_edges_in_a_call = 0
        self.next_ns = START_NS

    def word(self, name):
        return c_long.in_dll(self.axes.library, f"host_{name}")

    def call(self, now_ns):
        has_row, failed_takes = self.word("has_row"), self.word("failed_takes")
        has_row.value, failed_takes.value = len(self.rows), 0
        if self.rows:
            self.axes.wire(duration_ns=self.rows[0][0], x=self.rows[0][1])
        self.word("earlier_edges").value = sum(ns > now_ns for ns, _ in self.edges[-256:])
        self.axes.call(now_ns, is_extra=now_ns % MS != 0)
        if self.rows and not has_row.value:
            self.rows.pop(0)
            self.taken_ns.append(now_ns - START_NS)
        if failed_takes.value:
            self.dry_ns.append(now_ns - START_NS)
        assert all(ns >= now_ns for ns, _ in self.axes.edges())
        self.edges += self.axes.edges()
        self.most_edges_in_a_call = max(self.most_edges_in_a_call, len(self.axes.edges()))

    def run_until(self, ms):
        while self.next_ns < START_NS + ms * MS:
            now_ns = self.next_ns
            self.call(now_ns)
            self.next_ns = now_ns - now_ns % MS + MS
            if self.axes.next.value:
                self.next_ns = min(self.next_ns, max(self.axes.next.value, now_ns + 1000))

    def steps_ns(self):
        return times_of(
            [(ns - START_NS, int(bool(active & PULSE))) for ns, active in self.edges], 1
        )


def test_a_row_is_taken_just_ahead_of_time_and_missed_only_when_it_is_due():
    engine = Engine()
    engine.rows = [(10 * MS, 10), (10 * MS + 300_000, 20)]
    engine.run_until(21)
    assert engine.taken_ns == [0, 8 * MS]
    assert engine.dry_ns == [20 * MS + 300_000 + engine.axes["dir_hold_ns"]]
    assert (engine.axes["x_position"], engine.axes["moving"]) == (20, 0)


def test_a_row_that_comes_at_the_last_moment_is_no_underrun():
    engine = Engine()
    engine.rows = [(10 * MS, 10)]
    engine.run_until(10)
    engine.rows = [(10 * MS, 20)]
    engine.run_until(20)
    assert engine.steps_ns() == list(range(MS // 2, 20 * MS, MS))
    assert engine.dry_ns == []


def test_after_a_dry_spell_it_goes_on_from_where_it_stands_with_no_burst():
    engine = Engine()
    engine.rows = [(2 * MS, 2)]
    engine.run_until(50)
    engine.rows = [(3 * MS, 5)]
    engine.run_until(60)
    assert [ns / MS for ns in engine.steps_ns()] == [0.5, 1.5, 50.5, 51.5, 52.5]
    assert (engine.axes["x_position"], engine.axes["late_ns"]) == (5, 0)


def test_a_stall_puts_the_path_off_and_is_counted():
    engine = Engine()
    engine.rows = [(20 * MS, 200)]
    engine.run_until(5)
    engine.next_ns = START_NS + 12 * MS
    engine.run_until(40)
    steps = engine.steps_ns()
    gaps = sorted(after - before for before, after in pairwise(steps))
    assert len(steps) == 200 and set(gaps[:-1]) == {100_000}
    assert engine.axes["late_ns"] == gaps[-1] - 100_000 > 5 * MS


def test_a_call_queues_few_edges_even_at_the_top_speed():
    engine = Engine()
    engine.rows = [(10 * MS, 1000)]
    engine.run_until(11)
    assert engine.steps_ns() == list(range(5000, 10 * MS, 10_000))
    assert engine.most_edges_in_a_call == 8
