# SPDX-License-Identifier: MIT
"""Open-drain outputs, and the outputs that the members of a bus share."""

import pytest
from boards import on
from harness import LAB, START_DAEMON, hyplet_task, online_hyplet
from rig_devices import ADC_SELECT, DAC_SELECT, MISO, MOSI, RESET, SCK, seen, turn
from test_gpio_drivers import lookalike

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


@online_hyplet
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


def test_the_module_shares_no_line_that_a_task_file_could_not(vm):
    result = vm("pkill -x offletd; await '! pgrep -x offletd'; line_claims", None)
    vm(START_DAEMON)
    assert (result.status, result.err) == (0, "")


def test_a_driver_that_cant_change_direction_is_refused_with_the_two_pin_form(vm):
    i2c = "rate: 10Hz\nofflet: {type: i2c, address: 1, receive: 1, clock: 10kHz,\n  %s}"
    one_pin = i2c % "scl: {line: 'lookalike:0', drive: push-pull}, sda: 'lookalike:1'"
    with lookalike(vm, "driver=gpio-vf610"):
        refusal = vm.run("trust_gpio_driver: true\n" + one_pin, status=1).err
        assert refusal.startswith("task.yaml:4:54: error: line lookalike:1 can't be open-drain")
        assert "through a diode, and another that reads the wire as 'sda_in'" in refusal
        assert vm("offletctl check --lines task.yaml", status=1).err == refusal
        two_pins = one_pin.replace("sda:", "sda_in: 'lookalike:2', sda:")
        assert vm.run(two_pins).json["cycles"] > 0


@on("pi3")
def test_a_core_with_no_per_cpu_data_gets_a_crowded_lock(vm, board):
    """Lines 20 and 21 share a register. The hyplet's call is prepared before the edge is made."""
    toggle = "{type: timer, toggle: {line: 'pinctrl-bcm2835:20', drive: open-drain}}"
    vm.start("task", hyplet_task("features", "count", "rate: 5kHz", toggle))
    vm("modprobe offlet_crowd chip=pinctrl-bcm2835 line=21; sleep 2; rmmod offlet_crowd")
    report = vm.finish("task")
    assert report["state"] == "stopped"
    assert report["values"]["calls"] == report["cycles"]


@on("a53-rt", "imx8mp")
def test_a_real_driver_changes_its_direction_register(vm, board):
    """GPIO17 is the first bit of each bank. QEMU's monitor reads the register, with no driver."""
    register = {"a53-rt": "0x09030400", "imx8mp": "0x30220004"}[board]

    def is_output():
        command = {"command-line": f"xp /1wx {register}"}
        return int(vm.machine.monitor("human-monitor-command", command).split()[-1], 16) & 1

    offlet = "{type: poller, outputs: {out: {line: GPIO17, drive: open-drain, safe: active}}}"
    vm.start("task", hyplet_task("features", "mirror", HELD, offlet, "left: 0"))
    assert is_output()
    vm.finish("task")
    assert not is_output()
