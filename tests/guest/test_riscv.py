# SPDX-License-Identifier: MIT
"""CI's one RISC-V guest: each feature once, on the board with the least help from its hardware.

Most of these run a test of another file. `tools/lab torture riscv` runs nearly all of those.
"""

import json

import pytest
import rig_devices
import test_buses
import test_circuits
import test_events
import test_feed_queue
import test_hyplets
import test_spine
import test_torture
from harness import CPUS, LAB, guest, hyplet_task

BOARD = {"machine": "rv-sifive"}
pytestmark = guest(**BOARD)


def test_the_hart_leaves_linux_and_comes_back(vm):
    test_spine.test_the_core_leaves_linux_and_comes_back(vm)


def test_qemu_sees_the_timer_toggle_its_pin(vm):
    test_spine.test_qemu_sees_one_edge_for_each_cycle(vm)
    assert vm(f"cat {CPUS}/online").out == "0-1\n"


def test_doctor_passes_the_board_and_says_that_its_clock_is_slow(vm):
    checks = json.loads(vm("modprobe hyplet; offletctl doctor --json").out)["checks"]
    (clock,) = [check for check in checks if check["check"] == "clock"]
    assert clock["verdict"] == "warn" and "firmware" in clock["reason"]


@pytest.mark.parametrize(
    ("function", "reason"),
    [("endless", "runaway"), ("privileged", "instruction"), ("system_call", "syscall")],
)
def test_a_mistake_is_named_and_makes_the_output_safe(vm, function, reason):
    task = hyplet_task("mistakes", function, offlet=test_hyplets.OUTPUT)
    fault = vm.run(task, "--for 20s --json", 1).json["fault"]
    assert (fault["reason"], fault["symbol"]) == (reason, function)
    assert [level for _, level in vm.edges()[-2:]] == [1, 0]


def test_a_fault_has_its_function_and_line(vm):
    test_hyplets.test_a_fault_has_a_file_and_a_line_and_is_kept_across_restarts(vm)


def test_a_failed_assert_has_its_text_and_line(vm):
    test_hyplets.test_a_failed_assert_has_its_text_and_line(vm, "rate: 1kHz")


def test_floating_point_works(vm):
    test_hyplets.test_floating_point_libm_and_memcpy_work(vm)


def test_registers_survive_interruption_by_a_faster_task(vm):
    """The slower's calls take millions of instructions, so on any PC some are interrupted."""

    def member(period, budget, thousands, seed):
        params = {"thousands": thousands, "seed": seed, "bad_call": -1}
        hyplet = {"file": f"{LAB}/sharing.so", "function": "keep_registers", "params": params}
        return {"period": period, "budget": budget, "grace": "1s", "hyplet": hyplet}

    members = {"fast": member("1ms", "50us", 2, 1), "slow": member("100ms", "50ms", 40_000, 6)}
    test_circuits.start(vm, members)
    test_circuits.await_value(vm, "slow", "calls", "> 4")
    report = vm.finish("box")
    assert report["state"] == "stopped"
    assert [task["values"]["spoilt_calls"] for task in report["tasks"]] == [0, 0]

    fast, slow = (vm(f"offletctl trace box:{name} --format csv").rows for name in members)
    starts = [int(row["time_ns"]) for row in fast]
    calls = [(int(row["time_ns"]), int(row["call_ns"])) for row in slow]
    assert any(began < start < began + took for began, took in calls for start in starts)


def test_a_circuits_wires_and_conditions_reach_the_pins(vm):
    test_circuits.test_wires_and_safe_if_reach_the_pins_and_members_share_a_line(vm)


def test_an_adc_is_read_over_spi(vm):
    vm(rig_devices.RESET)
    test_buses.test_spi_reads_through_an_inverter_and_with_no_mosi(vm)


def test_a_feed_loses_no_row(vm):
    vm.start("fed", test_feed_queue.fed("rate: 100Hz", each_call=50) + "feed: {underrun: count}")
    vm("feeder fed put=1000 finish taken")
    assert vm.finish("fed")["values"] == {"rows": 1000, "wrong": 0, "span_ns": 0}


def test_a_program_runs_its_own_function_on_the_hart(vm):
    assert vm("embed periodic", seconds=120).out == "passed\n"


def test_a_bad_rpc_by_mailbox_fails_only_that_call(vm):
    assert vm("rpc faults held").out == "passed\n"


@pytest.mark.parametrize(
    ("interrupt", "reason"),
    [
        ("{timer: 1ms}", "can't run on a core that Linux uses"),
        ("{line: GPIO4}", "can't run on a core that Linux uses"),
        ("{device: 10040000.spi, acknowledge: {offset: 0, value: 1}}", "can't be routed"),
    ],
    ids=["timer", "line", "device"],
)
def test_an_interrupt_is_refused_with_the_reason_before_a_hart_is_unplugged(vm, interrupt, reason):
    unplugs = test_spine.unplugs(vm)
    task = f"interrupt: {interrupt}\nhyplet: {{file: {LAB}/handlers.so, function: nothing}}"
    assert reason in vm.run(task, status=1).err
    assert test_spine.unplugs(vm) == unplugs


def test_a_server_on_its_callers_core_is_refused_with_the_reason(vm):
    assert "can't run on a core that Linux uses" in vm("calculator", 1).err


def test_tasks_come_and_go_on_a_hart_that_stays_held(vm):
    test_torture.check_tasks_come_and_go(vm, rounds=2)


@guest(**BOARD, alone="crashes")
def test_a_panic_leaves_the_output_safe(vm):
    test_events.test_outputs_go_safe(vm, "echo c >/proc/sysrq-trigger")
