# SPDX-License-Identifier: MIT
"""Instruction counts are exact, so CI holds them. docs/benchmark.md has the peers' beside them."""

from labkit import circuit_counts, counts

# As published. The futex's count differs from boot to boot, and this is a middling one.
FUTEX = 11_594
CYCLICTEST = 4_278


def test_the_hot_paths_stay_short(guests):
    guests.close()
    with counts.counting("stock") as counter:
        own = counts.own_paths(counter)
    print(own)
    assert own["hyplet_least"] == own["hyplet"] <= CYCLICTEST / 100
    assert own["pin"] <= 40
    assert own["poller"] <= 300
    assert own["linux"] == 0
    assert own["call"] <= FUTEX / 10
    assert own["mailbox"] <= FUTEX / 30


def test_the_way_from_an_interrupt_stays_short(guests):
    guests.close()
    with counts.counting("rt", counts.ISOLATED) as counter:
        assert max(counts.interrupt_paths(counter)) <= CYCLICTEST / 5


def test_sharing_a_core_is_cheap_and_moves_no_edge(guests):
    guests.close()
    own = circuit_counts.measure()
    print(own)
    assert own.shared.count == own.alone.count
    assert own.shared.share > 0.9  # without interruption, it would be 0.4
    assert own.interruption <= 300
    assert max(own.wires.values()) <= 25
    assert own.free > 0.5
