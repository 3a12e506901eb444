# SPDX-License-Identifier: MIT
"""hypISR and hypRPC."""

import pytest
from boards import on
from harness import CPUS, LAB, LONG, guest, online_hyplet, routed_interrupt

BOARDS = ["a53-stock", "a53-rt", "a76-gicv2-16k", "a76-vhe", "a76-vhe-6.1", "max-scs"]
everywhere = on(*BOARDS)

DEVICE = "{device: 9010000.pl031, acknowledge: {offset: 0x1c, value: 1}}"
RTC_DRIVER = "/sys/bus/amba/drivers/rtc-pl031"
BIND_RTC = f"modprobe rtc-pl031; [ -e {RTC_DRIVER}/9010000.pl031 ] || echo 9010000.pl031 >{RTC_DRIVER}/bind"
UNBIND_RTC = f"{BIND_RTC}; echo 9010000.pl031 >{RTC_DRIVER}/unbind"
ENABLE_ALARM = "busybox devmem 0x9010010 32 1"
# The next second, since the present one may pass between the read and the write.
RAISE_ALARM = "busybox devmem 0x9010004 32 $(($(busybox devmem 0x9010000) + 1))"
RTC_COUNT = "awk '/GIC.* 34 / { for (i = 2; $i ~ /^[0-9]+$/; i++) n += $i } END { print n }' /proc/interrupts"

# The same RTC, as tests/rig/offlet_gates.c offers it
GATED = DEVICE.replace("9010000.pl031", "gated-rtc")
GATES = "/sys/module/offlet_gates/parameters"


def task(interrupt, file="handlers", function="count"):
    return f"interrupt: {interrupt}\nhyplet: {{file: {LAB}/{file}.so, function: {function}}}"


def await_calls(vm, calls):
    vm(f"await 'grep \"^isr .* running {calls} \" /proc/offlet/tasks'")


@everywhere
def test_the_power_key_reaches_the_hyplet_once_for_each_press(vm, board):
    vm.start("isr", task("{line: POWER_KEY, edge: both}"))
    assert vm.offline() == ""
    for press in (1, 2, 3):
        vm.machine.monitor("system_powerdown")
        await_calls(vm, 2 * press)
    report = vm.finish("isr")
    assert (report["runtime"], report["cycles"], report["values"]["calls"]) == ("online", 6, 6)
    assert vm("cat isr.err").out.endswith("interrupt 6\n")


@everywhere
def test_a_hyplet_runs_before_the_drivers_own_handler(vm, board):
    vm(BIND_RTC)
    irq = int(vm("grep rtc-pl031 /proc/interrupts").out.split(":")[0])
    before = int(vm(RTC_COUNT).out)
    vm.start("isr", task(f"{{irq: {irq}}}"))
    for alarm in (1, 2):
        vm(
            "echo +2 >$(echo /sys/class/rtc/*)/wakealarm; await '! grep . $(echo /sys/class/rtc/*)/wakealarm'"
        )
        await_calls(vm, alarm)
    assert vm.finish("isr")["cycles"] == int(vm(RTC_COUNT).out) - before == 2


@on("a53-untraced")
def test_without_tracepoints_only_a_drivers_interrupt_is_refused(vm, board):
    vm(BIND_RTC)
    irq = int(vm("grep rtc-pl031 /proc/interrupts").out.split(":")[0])
    assert "has no tracepoints" in vm.run(task(f"{{irq: {irq}}}"), status=1).err
    assert vm.run(task("{timer: 1ms}")).json["values"]["calls"] > 0
    vm.start("isr", task("{line: POWER_KEY, edge: both}"))
    vm.machine.monitor("system_powerdown")
    await_calls(vm, 2)
    vm.finish("isr")


@on("a53-scs")
def test_software_pan_rules_out_only_online_cores(vm, board):
    assert "software PAN" in vm.run(task("{timer: 1ms}"), status=1).err


@on(*BOARDS, "a72-gicv2")
def test_a_routed_interrupt_bypasses_linux_and_comes_back(vm, board):
    vm(BIND_RTC)
    assert "unbind it" in vm.run(task(DEVICE), status=1).err
    before = int(vm(RTC_COUNT).out)
    vm(f"{UNBIND_RTC}; {ENABLE_ALARM}")
    vm.start("isr", task(DEVICE))
    assert vm.offline() == "1"
    for alarm in (1, 2, 3):
        vm(RAISE_ALARM)
        await_calls(vm, alarm)
    assert int(vm(RTC_COUNT).out) == before
    assert vm.finish("isr")["values"]["calls"] == 3
    assert vm("embed device", seconds=120).out == "passed\n"

    vm(f"{BIND_RTC}; echo +2 >$(echo /sys/class/rtc/*)/wakealarm")
    vm("await '! grep . $(echo /sys/class/rtc/*)/wakealarm'")
    assert int(vm(RTC_COUNT).out) == before + 1


@guest(cpus=3)
@routed_interrupt
def test_a_routed_interrupt_stays_routed_when_another_core_is_unplugged(vm):
    vm(f"{UNBIND_RTC}; {ENABLE_ALARM}")
    vm.start("isr", task(DEVICE))
    vm(f"echo 0 >{CPUS}/cpu1/online; echo 1 >{CPUS}/cpu1/online")
    vm(RAISE_ALARM)
    await_calls(vm, 1)
    assert int(vm(RTC_COUNT).out) == 0
    assert vm.finish("isr")["cycles"] == 1


def gates(vm):
    """The gates that are on, and Linux's own count of the clock's users."""
    *names, count = vm(
        "mountpoint -q /sys/kernel/debug || mount -t debugfs none /sys/kernel/debug\n"
        f"cat {GATES}/on /sys/kernel/debug/clk/offlet-gate/clk_enable_count"
    ).out.split()
    return names, int(count)


def check_switched_off(vm):
    vm.check_nothing_is_left()
    assert gates(vm) == ([], 0)
    assert "offlet-power" not in vm("ls /sys/devices").out


@on("a76-gicv2-16k", "a53-rt")
def test_a_routed_device_has_power_and_clocks_for_as_long_as_its_task(vm, board):
    vm(f"{UNBIND_RTC}; modprobe offlet_gates")
    check_switched_off(vm)
    for signal in ("INT", "KILL"):
        vm.start("isr", task(GATED))
        assert gates(vm) == (["bus", "domain0", "domain1", "clock"], 1)
        vm(f"{ENABLE_ALARM}; {RAISE_ALARM}")
        await_calls(vm, 1)
        vm.signal("isr", signal)
        check_switched_off(vm)
    vm("rmmod offlet_gates")


@on("a76-gicv2-16k")
def test_a_routed_device_that_cannot_be_switched_on_is_refused_and_left_off(vm, board):
    vm(UNBIND_RTC)
    for parameter, cause in [
        ("stuck=bus", "offlet-gated-bus, which won't wake"),
        ("stuck=domain1", "power domain 1 of gated-rtc won't come on"),
        ("stuck=clock", "a clock of gated-rtc won't start"),
        ("missing=domains", "load the driver of its power controller"),
        ("missing=clock", "load the driver of its clock controller"),
    ]:
        vm(f"modprobe offlet_gates {parameter}")
        assert cause in vm.run(task(GATED), status=1).err
        check_switched_off(vm)
        vm("rmmod offlet_gates")


@routed_interrupt
def test_a_storm_on_a_held_core_is_throttled_and_counted(vm):
    vm(f"{UNBIND_RTC}; {ENABLE_ALARM}")
    vm.start(
        "isr",
        task(
            "{device: 9010000.pl031, acknowledge: {offset: 0x1c, value: 0}, limit: 100Hz}",
            function="nothing",
        ),
    )
    vm(RAISE_ALARM)
    await_calls(vm, "[0-9][0-9][0-9]*")
    vm("busybox devmem 0x901001c 32 1")
    report = vm.finish("isr")
    assert 0 < report["throttled"] < report["cycles"] <= report["elapsed_ns"] // 10_000_000 + 1


@online_hyplet
def test_a_storm_on_an_online_core_is_throttled_and_counted(vm):
    irq = int(vm("grep arch_timer /proc/interrupts").out.split(":")[0])
    report = vm.run(task(f"{{irq: {irq}, limit: 10Hz}}"), "--for 1s --json").json
    assert (
        report["throttled"] > 0 and 0 < report["cycles"] <= report["elapsed_ns"] // 100_000_000 + 1
    )


@pytest.mark.parametrize(("period", "deadlines"), [("10us", 50_000), ("1ms", 500), ("50ms", 10)])
@online_hyplet
def test_a_timer_serves_or_misses_each_deadline_of_its_run(vm, period, deadlines):
    report = vm.run(task(f"{{timer: {period}}}", function="nothing"), "--for 500ms --json").json
    assert (report["state"], report["throttled"]) == ("stopped", 0)
    assert report["cycles"] > 0 and report["cycles"] + report["missed"] == deadlines


@online_hyplet
def test_a_pulse_that_no_call_would_end_fails_its_task(vm):
    text = "interrupt: {timer: 20ms}\nofflet: {type: poller, outputs: {out: GPIO17}}\n"
    before = vm.edges()
    result = vm.run(
        text + "hyplet: {file: pwm, params: {width_ns: 1000000}}", "--for 20s --json", 1
    )
    assert result.json["fault"]["reason"] == "unsupported" and "held core" in result.err
    assert all(level == 0 for _, level in vm.edges()[len(before) :])


@guest(cpus=3)
@online_hyplet
def test_a_timer_moves_when_its_core_is_unplugged(vm):
    vm.put("isr.yaml", task("{timer: 1ms}", function="nothing"))
    vm("taskset 4 offletctl run isr.yaml --json >isr.json & echo $! >isr.pid")
    await_calls(vm, "[1-9][0-9]*")
    vm(f"echo 0 >{CPUS}/cpu2/online")
    cycles = vm.status("isr")["cycles"]
    vm(f"await '[ $(offletctl status isr --json | jq .cycles) -gt {cycles + 100} ]'")
    vm(f"echo 1 >{CPUS}/cpu2/online")
    assert vm.finish("isr")["state"] == "stopped"


@everywhere
def test_an_endless_handler_is_stopped_from_another_core(vm, board):
    assert vm("embed timer", seconds=120).out == "passed\n"
    for function in ("endless", "wfe_loop"):
        text = (
            task("{timer: 1ms}", "mistakes", function)
            + "\nofflet: {type: poller, outputs: {out: GPIO17}}"
        )
        report = vm.run(text, "--json", 1, name=function).json
        assert (report["runaways"], report["fault"]["symbol"], report["cycles"]) == (
            1,
            function,
            11,
        )
        assert [level for _, level in vm.edges()[-2:]] == [1, 0]
        vm(f"offletctl reset {function}")


@online_hyplet
def test_a_budget_needs_a_second_core_unless_that_is_waived(vm):
    vm.start("isr", task("{timer: 10ms}"))
    vm(f"echo 0 >{CPUS}/cpu1/online", 1)
    vm.finish("isr")
    vm(f"echo 0 >{CPUS}/cpu1/online")
    assert "unguarded" in vm.run(task("{timer: 10ms}"), status=1).err
    assert vm.run(task("{timer: 10ms, unguarded: true}")).json["cycles"] > 0
    vm(f"echo 1 >{CPUS}/cpu1/online")


@on(*BOARDS, "rv-virt")
@pytest.mark.parametrize("where", [pytest.param("same", marks=online_hyplet), "held"])
def test_a_bad_rpc_fails_only_that_call(vm, board, where):
    assert vm(f"rpc faults {where}").out == "passed\n"


@on(*BOARDS, "rv-virt")
@pytest.mark.parametrize("where", [pytest.param("same", marks=online_hyplet), "held"])
def test_a_crowd_of_rpc_calls_survives_replacement_and_the_servers_death(vm, board, where):
    calls = 1_000_000 if LONG else 50_000
    assert vm(f"CALLS={calls} rpc crowd {where}", seconds=1200).out == "passed\n"


@online_hyplet
def test_the_examples_run(vm):
    vm("calculator >/dev/null 2>&1 & await 'calculator 1 1'")
    assert vm("calculator 6 7; pkill calculator").out == "42\n"
    vm("button POWER_KEY >button.out & await 'grep \"^button.* running\" /proc/offlet/tasks'")
    vm.machine.monitor("system_powerdown")
    vm("await 'grep pressed button.out'")
