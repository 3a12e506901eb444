# SPDX-License-Identifier: MIT
"""Instruction counts are exact, so CI holds them. docs/benchmark.md has the peers' beside them."""

from labkit import counts


def test_the_hot_paths_stay_short(guests):
    guests.close()
    with counts.counting("stock") as counter:
        own = counts.own_paths(counter)
    print(own)
    assert own["hyplet_least"] == own["hyplet"] <= 44
    assert own["pin"] <= 40
    assert own["poller"] <= 300
    assert own["linux"] == 0
    assert own["call"] <= own["futex"] / 10
    assert own["mailbox"] <= own["futex"] / 30
