# SPDX-License-Identifier: MIT
"""A real task's hyplet is told its period. The arithmetic itself is tested on the PC."""

import math

import pytest


@pytest.mark.parametrize("runtime", ["offline", "thread"])
def test_each_call_stands_for_one_exact_period_however_many_are_missed(vm, runtime):
    task = f"rate: 3kHz\nruntime: {runtime}\nofflet: timer\n"
    report = vm.run(task + "hyplet: {file: lowpass, params: {in: 1, hz: 1}}").json
    assert report["cycles"] > 0
    out = 1 - math.exp(-2 * math.pi * report["cycles"] / 3000)
    assert report["values"]["out"] == pytest.approx(out, rel=1e-10)
