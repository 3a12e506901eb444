# SPDX-License-Identifier: MIT
"""Instruction counts on RISC-V. They need guests of their own, so CI leaves them to torture."""

import pytest
from harness import guest
from labkit import partition_counts, riscv_counts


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


@pytest.mark.wide
@guest(machine="rv-partition")
def test_a_partitions_path_is_no_longer_than_a_held_harts(guests):
    guests.close()
    own, held = partition_counts.deadline_paths()
    print(own, held)
    assert own.least == own.most <= held.least
    assert own.with_firmware <= held.with_firmware
