# SPDX-License-Identifier: MIT
"""What offletctl says of a partition with no daemon. tests/unit has the daemon's reading of one."""

import json
from pathlib import Path

from harness import pc
from sysfs import TREE, examine, riscv_board

BOARD = riscv_board("sifive_gpio")


def test_doctor_has_no_line_for_a_partition_that_is_not_there():
    assert "partition" not in examine(BOARD | {f"{TREE}/soc/compatible": b"simple-bus\0"})


def test_doctor_does_not_call_a_partition_well_that_it_cannot_see():
    node = {f"{TREE}/partition@90400000/compatible": b"offlet,partition\0"}
    check = examine(BOARD | node)["partition"]
    assert check["verdict"] == "warn" and "restart offletd" in check["remedy"]


def test_a_task_file_cannot_ask_for_the_partitions_runtime():
    Path("task.yaml").write_text("rate: 1kHz\nofflet: timer\nruntime: partition\n")
    refusal = pc("offletctl check task.yaml", 1).err
    assert "task.yaml:3:10: error" in refusal and "offline, thread, simulate" in refusal


def test_a_saved_report_gives_the_hart_and_no_cpu():
    Path("task.yaml").write_text("rate: 1kHz\nofflet: timer\n")
    report = pc("offletctl simulate task.yaml --for 10ms --json").json
    report |= {"runtime": "partition", "cpu": None, "hart": 3}
    Path("saved.json").write_text(json.dumps(report))
    heading = pc("offletctl stats saved.json").out.splitlines()[0]
    assert heading.endswith("runtime partition on hart 3, every 1ms")
