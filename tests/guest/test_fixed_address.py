# SPDX-License-Identifier: MIT
"""libofflet in a program that isn't position-independent, whose calls and constants differ."""


def test_a_program_at_a_fixed_address_is_analysed_and_bound(vm):
    assert vm("embed-fixed analyser", seconds=120).out == "passed\n"
