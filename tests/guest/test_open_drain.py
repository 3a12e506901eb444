# SPDX-License-Identifier: MIT
"""Open-drain outputs, and the outputs that the members of a bus share."""

import pytest
from harness import LAB, hyplet_task
from rig_devices import ADC_SELECT, DAC_SELECT, MISO, MOSI, RESET, SCK, seen, turn

WIRE = "RIG76"
HELD, THREAD, ONLINE = "rate: 100Hz", "rate: 100Hz\nruntime: thread", "interrupt: {timer: 10ms}"
runtimes = pytest.mark.parametrize("head", [HELD, THREAD], ids=["held", "thread"])


def poller(keys="drive: open-drain", reads=True):
    inputs = f", inputs: {{wire: {WIRE}}}" if reads else ""
    return f"{{type: poller, outputs: {{out: {{line: {WIRE}, {keys}}}}}{inputs}}}"


def failing(head, offlet):
    """Its output is active for a cycle, and then its hyplet faults."""
    return hyplet_task("mistakes", "stray_store", head, offlet, "after: 1")


def pin(vm):
    """What the wire's pin does now, and how often it has been driven high."""
    state = seen(vm)[WIRE]
    if not state["output"]:
        return "lets go", state["driven_high"]
    return "drives high" if state["level"] else "pulls low", state["driven_high"]


def await_reading(level):
    return f'await \'offletctl status task --json | grep -E "\\"seen\\": ?{level}"\'\n'


@runtimes
def test_an_open_drain_output_reads_its_wire_and_is_safe_after_a_kill(vm, head):
    vm(RESET)
    vm.start("task", hyplet_task("features", "mirror", head, poller()))
    vm(await_reading(1) + turn(bare_held_low=1) + await_reading(0))
    assert pin(vm) == ("lets go", 0)
    vm(turn(bare_held_low=0) + await_reading(1) + "offletctl set task left=0\n" + await_reading(0))
    assert pin(vm) == ("pulls low", 0)
    vm("offletctl set task left=1\n" + await_reading(1))
    vm.signal("task", "KILL")
    vm("await 'offletctl status task | grep failed'")
    assert pin(vm) == ("pulls low", 0)
    vm(f"gpioinfo {WIRE} | grep offlet:task; offletctl reset task")
    assert pin(vm)[1] == 0


def test_an_online_task_has_open_drain_outputs_too(vm):
    vm(RESET)
    toggle = f"{{type: timer, toggle: {{line: {WIRE}, drive: open-drain, safe: active}}}}"
    cycles = vm.run(hyplet_task("handlers", "nothing", ONLINE, toggle)).json["cycles"]
    assert vm.rig(WIRE)[1] >= cycles - 1 > 0
    assert pin(vm) == ("lets go", 0)


@runtimes
def test_a_rerun_takes_over_an_open_drain_output_without_driving_it(vm, head):
    vm(RESET)
    vm.run(failing(head, poller("drive: open-drain, safe: hold")), status=1)
    assert pin(vm) == ("lets go", 0)

    # A line that holds its level stays let go, even if something else has its wire low.
    vm(turn(bare_held_low=1))
    edges = vm.rig(WIRE)[1]
    at_once = hyplet_task("mistakes", "stray_store", head, "%s", "after: 0")
    vm.run(at_once % poller("drive: open-drain, safe: hold"), status=1)
    assert (pin(vm), vm.rig(WIRE)[1]) == (("lets go", 0), edges)
    vm(turn(bare_held_low=0))

    # The level is held across a change of drive, too.
    vm.run(at_once % poller("safe: hold", reads=False), status=1)
    state, driven_high = pin(vm)
    assert state == "drives high"
    vm.run(at_once % poller("drive: open-drain, safe: hold"), status=1)
    assert (pin(vm), vm.rig(WIRE)[1]) == (("lets go", driven_high), edges)

    vm.run(hyplet_task("features", "mirror", head, poller("drive: open-drain, active: low")))
    assert pin(vm) == ("lets go", driven_high)
    vm("offletctl reset task")


def test_one_line_by_two_names_is_read_back_only_from_an_open_drain_output(vm):
    task = (
        "%s\nofflet: {type: poller, inputs: {wire: 'offlet-rig-buses:12'},"
        f" outputs: {{out: {{line: {WIRE}, drive: push-pull}}}}}}\n"
        f"hyplet: {{file: {LAB}/features.so, function: mirror}}\n"
    )
    refusal = "give each its own, or give the output 'drive: open-drain'"
    for head in (HELD, THREAD):
        assert refusal in vm.run(task % head, status=1).err
    assert refusal in vm("offletctl check --lines task.yaml", status=1).err


@pytest.mark.parametrize("runtime", ["offline", "thread"])
def test_members_of_a_bus_share_its_outputs_and_keep_them_after_a_kill(vm, runtime):
    bus = f"type: spi, sck: {SCK}, mosi: {MOSI}, clock: 100kHz"
    adc = f"{bus}, miso: {MISO}, select: {ADC_SELECT}, send: [6, 0, 0]"
    circuit = f"""
        runtime: {runtime}
        tasks:
          adc: {{rate: 20Hz, offlet: {{{adc}}}}}
          same_adc: {{rate: 20Hz, offlet: {{{adc}, mode: 3}}}}
          dac: {{rate: 20Hz, offlet: {{{bus}, select: {DAC_SELECT}, send: [0x31, 0x23]}}}}
        record: {{rate: 20Hz, values: [adc.status]}}
        """
    vm(RESET)
    vm.put("task.yaml", circuit)
    vm("offletctl run task.yaml >/dev/null 2>task.err & echo $! >task.pid")
    vm("await 'grep -E \"words.: .[0-9]\" /proc/offlet_devices'")
    vm("await 'grep -E \"conversions.: [0-9]{2}\" /proc/offlet_devices'")
    vm.signal("task", "KILL")
    vm("await 'offletctl status task | grep failed'")
    devices = seen(vm)
    assert set(devices["dac"]["words"]) == {0x3123}
    assert devices[ADC_SELECT]["level"] == devices[DAC_SELECT]["level"] == 1
    assert vm(f"gpioinfo {SCK} {MOSI} {ADC_SELECT} {DAC_SELECT}").out.count("offlet:task") == 4

    # The next run borrows each line once.
    assert vm.run(circuit).json["state"] == "stopped"
    assert seen(vm)["adc"]["frames"] > devices["adc"]["frames"]
    vm("offletctl reset task")
