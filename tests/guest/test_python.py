# SPDX-License-Identifier: MIT
"""The Python client, with tasks on a held core. tests/programs/python_scenarios.py has the checks."""

import ast
import math
import pickle

from harness import LAB, import_numpy, source


def play(vm, *scenarios):
    program = source("tests/programs/python_scenarios.py").read_bytes()
    command = f"cat >scenarios.py; python3 -X faulthandler scenarios.py {' '.join(scenarios)}"
    result = vm(command, stdin=program, seconds=180)
    # That is where another thread's exception goes.
    assert result.err == ""
    return result.out


def test_python_sets_reads_waits_and_closes(vm):
    vm.start("job", f"rate: 500Hz\nofflet: timer\nhyplet: {LAB}/supervised.so")
    play(
        vm,
        "numbers_arrive_exactly",
        "rows_come_once_and_in_order",
        "an_event_loop_never_waits",
        "ctrl_c_ends_a_wait",
        "a_closed_task_is_only_an_error",
        "strangers_may_only_read",
        "the_last_rows_come_before_the_end",
    )


def test_python_feeds(vm):
    vm.start(
        "fed", f"rate: 100Hz\nofflet: timer\nhyplet: {LAB}/counted_feed.so\nfeed: {{queue: 256}}"
    )
    play(vm, "feeds_arrive_whole_and_a_broken_one_is_an_underrun")


def test_numpy_takes_a_block_that_python_read_from_a_held_core(vm):
    vm.wire("RIG2 level 0")
    vm.start(
        "sonars",
        """
        tasks:
          wall: {period: 100ms, offlet: {type: ultrasonic, trigger: GPIO23, echo: GPIO24}}
          void: {period: 100ms, offlet: {type: ultrasonic, trigger: RIG3, echo: RIG2}}
        record: {rate: 20Hz, values: [wall.distance_mm, void.status, void.distance_mm]}
        """,
    )
    said = play(vm, "save_a_block_of_sonars").splitlines()
    vm.finish("sonars")
    rows = import_numpy().asarray(pickle.loads(bytes.fromhex(said[0])))
    assert len(rows) > 1 and set(rows["seq"][1:] - rows["seq"][:-1]) == {1}
    assert all(map(math.isnan, rows["void.distance_mm"])) and all(rows["missing"] & 0b100)
    as_dicts = ast.literal_eval(said[1])
    assert rows["time_ns"].tolist() == [row["time_ns"] for row in as_dicts]
    walls = [None if math.isnan(mm) else mm for mm in rows["wall.distance_mm"].tolist()]
    assert walls == [row["wall.distance_mm"] for row in as_dicts]
    assert {row["void.distance_mm"] for row in as_dicts} == {None}
    assert {row["void.status"] for row in as_dicts} <= {"no_echo", "held"}
