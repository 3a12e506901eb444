# SPDX-License-Identifier: MIT
"""A held hart's instruction counts. They need a guest of their own, so CI leaves them to torture."""

import pytest
from harness import guest
from labkit import riscv_counts


@pytest.mark.wide
@guest(machine="rv-virt")
def test_a_harts_path_is_short_and_nothing_else_runs_there(guests):
    guests.close()
    own = riscv_counts.measure()
    print(own)
    assert own.hyplet_least == own.hyplet <= own.cyclictest / 100
    assert own.linux == own.firmware == 0
    # This misses its target. It mustn't get worse.
    assert own.mailbox <= 560
