# SPDX-License-Identifier: MIT
"""Built-in and outside offlets on the rig, and tasks that share a core."""

import re

import pytest
from boards import on
from harness import TASKS, arm64_only, guest, hyplet_task, online_hyplet, source

SONAR = "period: 120ms\nofflet: {type: ultrasonic, trigger: RIG0, echo: RIG1}"
MISFIT = "rate: 1kHz\nofflet: {type: %s, outputs: {out: GPIO17}}"


@pytest.mark.parametrize("path", sorted(source("tasks").glob("*.yaml")), ids=lambda path: path.stem)
def test_every_ready_task_runs_unchanged(vm, path):
    report = vm(f"offletctl run {TASKS}/{path.name} --for 300ms --json").json
    assert report["state"] == "stopped" and report["cycles"] > 0


@pytest.mark.parametrize("runtime", ["offline", "thread"])
def test_a_poller_has_32_inputs_and_32_outputs(vm, runtime):
    vm.wire(*(f"RIG{32 + i} follow RIG{i} 0" for i in range(32)))
    outputs = ", ".join(
        f"o{i:02}: {{line: RIG{i}, safe: {['inactive', 'active', 'hold'][i % 3]}}}"
        for i in range(32)
    )
    inputs = ", ".join(
        f"i{i:02}: {{line: RIG{32 + i}, active: {'low' if i == 0 else 'high'}}}"
        for i in reversed(range(32))
    )
    offlet = f"{{type: poller, inputs: {{{inputs}}}, outputs: {{{outputs}}}}}"
    report = vm.run(
        hyplet_task(
            "features", "mirror", f"rate: 100Hz\nruntime: {runtime}", offlet, "left: 0x8000000d"
        )
    ).json
    assert (report["runtime"], report["values"]["seen"]) == (runtime, 0x8000000C)
    assert [vm.rig(f"RIG{i}")[0] for i in range(6)] == [0, 1, 1, 0, 1, 0]


@pytest.mark.parametrize("rate", ["1MHz", "max"])
def test_a_fast_poller_writes_a_row_for_each_change(vm, rate):
    vm.wire("RIG1 level 0")
    vm.start(
        "fast", f"rate: {rate}\nofflet: {{type: poller, inputs: {{x: RIG1}}}}", "--output fast.csv"
    )
    for level in (1, 0, 1):
        vm.wire(f"RIG1 level {level}")
        vm(f"await 'tail -1 fast.csv | grep ,{level}$'")
    report = vm.finish("fast")
    assert [(row["seq"], row["x"]) for row in vm("cat fast.csv").rows] == [
        ("0", "0"),
        ("1", "1"),
        ("2", "0"),
        ("3", "1"),
    ]
    assert report["max_gap_ns"] > 0 and report["values"] == {"x": 1}


@guest(icount=True)
@pytest.mark.parametrize(
    ("wire", "status"),
    [
        ("sonar RIG0 0", "no_echo"),
        ("sonar RIG0 38000000", "out_of_range"),
        ("level 1", "stuck_high"),
        ("sonar RIG0 55000000", "stuck_high"),
    ],
)
def test_a_failed_echo_gives_a_status_and_no_distance(vm, wire, status):
    vm.wire(f"RIG1 {wire}")
    report = vm.run(SONAR, "--for 100ms --json").json
    assert (report["state"], report["values"]) == (
        "stopped",
        {"status": status, "echo_ns": None, "distance_mm": None},
    )


def test_a_blocked_light_gate_times_out(vm):
    vm.wire("RIG1 level 0")
    rows = vm.run(
        "period: 10ms\nofflet: {type: infrared, emitter: RIG0, receiver: RIG1}",
        "--for 50ms --format csv",
    ).rows
    assert {(row["status"], row["delay_ns"]) for row in rows} == {("timeout", "")}


def test_a_stepper_makes_exactly_its_steps_and_stops_at_its_limit(vm):
    vm.wire("RIG2 level 0")
    edges = vm.rig("RIG0")[1]
    offlet = "{type: poller, inputs: {limit: RIG2}, outputs: {pulse: RIG0, dir: RIG1}}"
    vm.start(
        "motor",
        f"rate: 1kHz\nofflet: {offlet}\nhyplet: {{file: stepper, params: {{target: 137, speed: 5000}}}}",
    )
    vm("await 'offletctl status motor | grep position=137'")
    vm.wire("RIG2 level 1")
    vm("offletctl set motor target=500; await 'offletctl status motor | grep blocked=1'")
    vm("offletctl set motor target=100; await 'offletctl status motor | grep position=100'")
    vm.finish("motor")
    assert vm.rig("RIG0")[1] - edges == 2 * (137 + 37)


@pytest.mark.parametrize(
    "head",
    [
        "rate: 1kHz",
        "rate: 1kHz\nruntime: thread",
        pytest.param("interrupt: {timer: 1ms}", marks=online_hyplet),
    ],
)
def test_a_debounced_input_passes_only_the_level_that_lasts(vm, head):
    vm.wire("RIG1 level 0", "RIG2 level 0")
    offlet = "{type: poller, inputs: {a: {line: RIG1, debounce: 1s}, b: RIG2}}"
    vm.start("task", f"{head}\nofflet: {offlet}\nhyplet: quadrature", "--output rows.csv")
    vm("await 'offletctl status task | grep \"cycles  *[1-9]\"'")
    vm.wire("RIG1 square 30000000 2000000 0")
    vm("sleep 0.5")
    vm.wire("RIG1 level 1")
    vm("await 'grep ^[0-9] rows.csv'")
    vm.finish("task")
    assert [row["position"] for row in vm("cat rows.csv").rows] == ["1"]


def test_three_sonars_share_a_core_with_a_fast_poller(vm):
    vm.start(
        "poller",
        "cpu: 1\nrate: 20kHz\nbudget: 5us\nofflet: {type: poller, inputs: {a: GPIO5, b: GPIO6}}\nhyplet: quadrature",
    )
    for i in range(3):
        vm.wire(f"RIG{10 + i} sonar RIG{i} 10000000")
        offlet = f"{{type: ultrasonic, trigger: RIG{i}, echo: RIG{10 + i}}}"
        vm.start(
            f"sonar{i}",
            f"cpu: 1\nperiod: 180ms\nphase: {60 * i}ms\nofflet: {offlet}",
            f"--output sonar{i}.csv",
        )
    vm('for i in 0 1 2; do await "grep ,ok, sonar$i.csv"; done')
    assert len(vm.status()["cores"][0]["tasks"]) == 4
    for i in range(3):
        assert (
            abs((vm.finish(f"sonar{i}")["started_ns"] + 100) % 180_000_000 - 60_000_000 * i) < 200
        )
    assert vm.finish("poller")["state"] == "stopped"


TOO_SLOW = (
    r"fast 20 x (\d+) ns \+ task (\d+) ns \+ switching and chores (\d+) ns = (\d+) ns, "
    r"against task's period of 1000000 ns; task takes the most, so lower its budget"
)


def test_a_task_that_does_not_fit_is_refused_with_the_arithmetic(vm):
    vm.start("fast", hyplet_task("features", "count", "cpu: 1\nrate: 20kHz\nbudget: 20us"))
    slow = "cpu: 1\nrate: 1kHz\nbudget: {}"
    assert vm.run(hyplet_task("features", "count", slow.format("300us"))).json["cycles"] > 0
    err = vm.run(hyplet_task("features", "count", slow.format("700us")), status=1).err
    fast_ns, own_ns, rest_ns, sum_ns = map(int, re.search(TOO_SLOW, err).groups())
    assert fast_ns >= 20_000 and own_ns >= 700_000
    assert 20 * fast_ns + own_ns + rest_ns == sum_ns > 1_000_000
    assert (
        "already running" in vm.run("cpu: 1\nrate: 1Hz\nofflet: timer", status=1, name="fast").err
    )
    vm.finish("fast")


@pytest.mark.parametrize("held_first", [False, True])
def test_an_outside_offlet_runs(vm, held_first):
    text = "rate: 1kHz\nofflet: {type: debounce, inputs: {button: RIG1}, settings: [3]}"
    assert "unknown offlet type 'debounce'" in vm.run(text, status=1).err
    vm.wire("RIG1 level 0")
    vm("offletctl core hold 1\n" * held_first + "modprobe offlet_debounce")
    vm.start("button", text)
    vm.wire("RIG1 level 1")
    vm("await 'offletctl status button | grep presses=1'")
    vm("rmmod offlet_debounce", 1)
    assert vm.finish("button")["values"] == {"level": 1, "presses": 1}
    assert "refuses these lines or settings" in vm.run(text.replace("[3]", "[0]"), status=1).err
    vm("rmmod offlet_debounce\n" + "offletctl core release 1" * held_first)


@on("a53-stock", "a53-scs", "rv-virt")
def test_an_outside_offlet_that_faults_fails_its_task_alone(vm, board):
    vm("modprobe offlet_misfit")
    vm.start("neighbour", "cpu: 1\nrate: 1kHz\nofflet: timer")
    assert vm.run("cpu: 1\n" + MISFIT % "faulting", status=1).json["fault"]["reason"] == "offlet"
    assert vm.edges()[-1][1] == 0
    assert vm.finish("neighbour")["state"] == "stopped"
    assert "two columns named x" in vm.run(MISFIT % "twins", status=1).err
    vm("rmmod offlet_misfit")


@arm64_only("RISC-V has no SError")
def test_an_serror_fails_every_task_of_its_core_and_leaves_the_core_usable(vm):
    vm("modprobe offlet_misfit; offletctl core hold 1")
    vm.start("neighbour", "cpu: 1\nrate: 1kHz\nofflet: timer")
    report = vm.run("cpu: 1\n" + MISFIT % "erring", "--json", 1).json
    assert (report["fault"]["reason"], report["faults"]) == ("bus", 0)
    assert vm.edges()[-1][1] == 0
    assert vm.status("neighbour")["fault"]["reason"] == "bus"
    # Were it still pending, this task would fail too.
    assert vm.run("cpu: 1\nrate: 1kHz\nofflet: timer", name="next").json["state"] == "stopped"
    vm("offletctl core release 1; rmmod offlet_misfit")


@guest(alone=True)
def test_an_outside_offlet_that_never_returns_strands_its_core(vm):
    vm("modprobe offlet_misfit")
    assert vm.run(MISFIT % "hanging", "--json", 1).json["fault"]["reason"] == "core"
    assert vm.edges()[-1][1] == 0
    assert "stranded" in vm("offletctl status", 1).out
    assert "stopped reporting" in vm("offletctl core release 1", 1).err
    assert "reboot" in vm("offletctl reset task", 1).err
    vm("rmmod offlet_misfit", 1)
