# SPDX-License-Identifier: MIT
"""Seeded abuse. CI runs it briefly, and `tools/lab torture` at length."""

import random

import pytest
from boards import on
from harness import CPUS, HIGH, LAB, LONG, ON_RISCV, START_DAEMON, TASKS, TIMER, guest, hyplet_task

HOURS = 4 * 3600
# On arm64 the module keeps an empty page table for as long as it is loaded.
OWN_ALLOCATIONS = 0 if ON_RISCV else 1
STEPS_OF_LOADING = 7 + OWN_ALLOCATIONS

# malloc's caches let a heap creep with no leak, and its spare room hides a small one.
EXACT_HEAP = ":".join(
    f"glibc.malloc.{name}=0" for name in ("tcache_count", "mxfast", "top_pad", "trim_threshold")
)

# Like HIGH, it drives GPIO17 high for as long as it runs, but through a wire and an interlock.
HIGH_CIRCUIT = f"""
tasks:
  knob:
    rate: 200Hz
    budget: 100us
    hyplet: {{file: {LAB}/features.so, function: pair, params: {{left: 1, right: 1}}}}
  drive:
    rate: 1kHz
    budget: 100us
    offlet: {{type: poller, outputs: {{out: GPIO17}}}}
    hyplet: {{file: {LAB}/features.so, function: mirror, params: {{left: knob.calls}}}}
    safe_if: [knob.wrong]
record: {{rate: 100Hz, values: [knob.calls]}}
"""

# Two values of one call cross from core to core, and the judge counts each time that they differ.
ACROSS_CORES = f"""
tasks:
  twins:
    cpu: 1
    rate: 2kHz
    budget: 5us
    hyplet: {{file: {LAB}/features.so, function: twins}}
  judge:
    cpu: 2
    rate: 1900Hz
    budget: 5us
    hyplet:
      file: {LAB}/features.so
      function: pair
      params: {{left: twins.calls, right: twins.seen}}
"""


def footprint(vm):
    """With every task forgotten: the module's allocations, and the daemon's descriptors and data."""
    vm.check_nothing_is_left()
    vm(
        "for task in $(awk 'NR > 1 && $1 !~ /:/ { print $1 }' /proc/offlet/tasks); do"
        " offletctl reset $task; done"
    )
    vm(f"offletctl status; await 'grep -x {OWN_ALLOCATIONS} /proc/offlet/allocations'")
    assert vm(f"cat {CPUS}/offline").out == "\n"
    out = vm("cd /proc/$(pgrep offletd); ls fd | wc -l; grep VmData status").out
    descriptors, _, data_kib, _ = out.split()
    return int(descriptors), int(data_kib)


def test_many_holds_and_many_tasks_under_load_leave_memory_flat(vm):
    vm.put("high.yaml", HIGH)
    vm.put("circuit.yaml", HIGH_CIRCUIT)
    vm("pkill offletd; await '! pgrep offletd'")
    vm(f"export GLIBC_TUNABLES={EXACT_HEAP}; {START_DAEMON}")
    # Each run takes the core, starts and stops the task, and returns the core.
    cycle = (
        "for file in high.yaml circuit.yaml; do offletctl run $file --for 5ms >/dev/null;"
        f" read cpus <{CPUS}/online; [ $cpus = 0-1 ]; done"
    )
    vm(f"{cycle}; {cycle}")
    descriptors, data_kib = footprint(vm)
    vm(
        f"load start; for _ in $(seq {500 if LONG else 3}); do {cycle}; done; load stop",
        seconds=HOURS,
    )
    descriptors_after, data_kib_after = footprint(vm)
    assert descriptors_after == descriptors
    # The heap's top may rise by a page, with where its last block happens to lie. A fall is no leak.
    assert data_kib_after <= data_kib + 4
    assert vm.edges()[-1][1] == 0


# Each is of another size than the last, so memory that one task has freed holds something else of
# the next. A hart with a stale mapping would run the wrong code, or count in the wrong place.
CHANGING_TASKS = {
    "count": hyplet_task("features", "count", "cpu: 1\nrate: 1kHz\nbudget: 100us"),
    "circuit": HIGH_CIRCUIT.replace("    rate:", "    cpu: 1\n    rate:"),
    "stray": hyplet_task("mistakes", "stray_store", "cpu: 1\nrate: 1kHz\nbudget: 100us"),
}


def check_count(report):
    assert (report["state"], report["values"]["wrong"]) == ("stopped", 0)
    assert report["values"]["calls"] == report["cycles"] > 0


def run_changing_tasks(vm):
    check_count(vm.run(CHANGING_TASKS["count"], "--for 20ms --json").json)
    assert (
        vm.run(CHANGING_TASKS["circuit"], "--for 20ms --json", name="box").json["state"]
        == "stopped"
    )
    report = vm.run(CHANGING_TASKS["stray"], "--for 1h --json", 1, name="stray").json
    assert (report["cycles"], report["fault"]["symbol"]) == (11, "stray_store")
    vm("offletctl reset stray")


def check_tasks_come_and_go(vm, rounds):
    """Linux's TLB flushes miss a held hart, which meanwhile sees its addresses freed and reused."""
    vm.start("neighbour", CHANGING_TASKS["count"])
    vm(f"cp {LAB}/rebuilt1.so built.so")
    vm.start("built", "cpu: 1\nrate: 100Hz\nbudget: 100us\nofflet: timer\nhyplet: ./built.so")
    for number in range(rounds):
        run_changing_tasks(vm)
        build = 2 - number % 2
        vm(f"rm built.so; cp {LAB}/rebuilt{build}.so built.so; offletctl reload built.yaml")
        vm(f"await 'offletctl status built --json | jq -e \".values.build == {build}\"'")
        # An outside offlet's code comes and goes too.
        vm("modprobe offlet_debounce")
        offlet = "{type: debounce, inputs: {button: RIG1}, settings: [3]}"
        assert vm.run(f"cpu: 1\nrate: 1kHz\nofflet: {offlet}", "--for 20ms --json").json["cycles"]
        vm("offletctl reset task; await 'rmmod offlet_debounce'")
    assert vm.finish("built")["state"] == "stopped"
    check_count(vm.finish("neighbour"))


@on("rv-virt", "rv-sifive")
def test_tasks_come_and_go_under_load_on_a_hart_that_stays_held(vm, board):
    vm("load start")
    check_tasks_come_and_go(vm, rounds=20 if ON_RISCV else 2)
    vm("load stop")


@on("rv-virt")
def test_a_hart_is_held_and_returned_under_load_while_the_module_is_reloaded(vm, board):
    vm("load start")
    for number in range(200 if ON_RISCV else 10):
        check_count(vm.run(CHANGING_TASKS["count"], "--for 20ms --json").json)
        assert vm(f"cat {CPUS}/online; taskset 2 cut -d' ' -f39 /proc/self/stat").out == "0-1\n1\n"
        if number % 5 == 4:
            vm("offletctl reset task; await 'rmmod hyplet'")
    vm("load stop")


def test_signals_at_random_moments(vm):
    chance = random.Random(7)
    for attempt in range(100 if LONG else 10):
        vm.put("high.yaml", HIGH_CIRCUIT if attempt % 2 else HIGH)
        victim = chance.choice(["$task", "$task", "$(pgrep offletd)", "$client"])
        signal = chance.choice(["KILL", "KILL", "STOP"])
        vm(
            "offletctl run high.yaml --for 200ms >/dev/null 2>&1 & task=$!\n"
            "{ offletctl core hold 1; offletctl stop high; } >/dev/null 2>&1 & client=$!\n"
            f"sleep {chance.uniform(0, 1.5):.2f}; victim={victim}; kill -{signal} $victim 2>/dev/null || true\n"
            "sleep 0.2; kill -CONT $victim 2>/dev/null || true; wait; await '! pgrep offletctl'\n"
            f"{START_DAEMON}; offletctl core release 1 2>/dev/null || true"
        )
        vm.check_nothing_is_left()
        assert all(level == 0 for _, level in vm.edges()[-1:])
    footprint(vm)


def test_senders_killed_at_random_moments(vm):
    """Each sender numbers its rows on from the last that was taken, so any gap or repeat shows."""
    chance = random.Random(17)
    for runtime in ("offline", "thread"):
        head = f"runtime: {runtime}\nrate: 100Hz\nfeed: {{underrun: count}}"
        vm.start("fed", hyplet_task("fed", "step", head, params="each_call: 2000"))
        breaks = rows = 0
        for _ in range(100 if LONG else 2):
            # It is ready once it has filled the queue, so that its feed has begun.
            vm(
                f"feeder fed from={rows} put=32768 say=ready put={10**12} >sender.out & sender=$!\n"
                f"await 'grep ready sender.out'; sleep {chance.uniform(0, 0.3):.2f}\n"
                "kill -KILL $sender; wait $sender || true; rm sender.out\n"
                # The next sender is admitted only once the task has run dry.
                "await 'feeder fed'; await 'offletctl status fed | grep \"broken.* queued 0 \"'"
            )
            breaks += 1
            report = vm.status("fed")
            assert report["feed"]["taken"] > rows
            rows = report["feed"]["taken"]
        report = vm.finish("fed")
        assert report["values"] == {"rows": rows, "wrong": 0, "span_ns": 0}
        assert report["state"] == "stopped" and report["underruns"] >= breaks
    footprint(vm)


def count_refusals(vm, text, first, stride):
    """Run the task again and again, while one step after another of its set-up fails."""
    vm.put("high.yaml", text)
    script = """
        knob=/sys/module/hyplet/parameters/fail_step
        for ((step = FIRST; ; step += (step < 22 ? 1 : STRIDE))); do
            echo $step >$knob
            offletctl run high.yaml --for 1ms >/dev/null 2>&1 || echo refused
            left=$(cat $knob); echo 0 >$knob
            await '! grep -E " (starting|running) " /proc/offlet/tasks'
            [ $left = 0 ] || break
        done
        offletctl status >/dev/null || true
    """
    return vm(f"FIRST={first} STRIDE={stride}; {script}", seconds=HOURS).out.count("refused")


def test_each_allocation_and_firmware_call_fails_in_turn(vm):
    assert count_refusals(vm, HIGH, first=1, stride=1 if LONG else 17) > 10
    # The first steps take the core, and are the same for a circuit.
    assert count_refusals(vm, HIGH_CIRCUIT, first=22, stride=1 if LONG else 23) > 2
    footprint(vm)
    assert vm.edges()[-1][1] == 0
    vm(
        f"rmmod hyplet; for step in $(seq {STEPS_OF_LOADING}); do if modprobe hyplet fail_step=$step 2>/dev/null; then exit 1; fi; done; modprobe hyplet"
    )


def test_nonsense_in_requests_and_shared_memory(vm):
    vm.start("neighbour", "cpu: 1\nrate: 100Hz\nofflet: timer")
    started = vm(f"pkill offletd; nonsense 1 {10000 if LONG else 400}", seconds=HOURS).out
    vm(START_DAEMON)
    tasks, circuits, feeds = map(int, started.split())
    assert tasks > 10 and circuits > 10 and feeds > 10
    assert vm.finish("neighbour")["state"] == "stopped"
    footprint(vm)


@pytest.mark.wide
@guest(cpus=3)
@pytest.mark.parametrize("seconds", [1800 if LONG else 3])
def test_a_soak_on_two_held_cores(vm, seconds):
    names = {"pwm": 1, "stepper": 1, "ultrasonic": 1, "nec": 2, "infrared": 2}
    for name, cpu in names.items():
        text = vm(f"cat {TASKS}/{name}.yaml").out
        vm.start(name, f"cpu: {cpu}\n{text}" + "budget: 5us\n" * ("budget" not in text))
    vm.start("timer", "cpu: 2\n" + vm(f"cat {TIMER}").out)
    vm.start("across", ACROSS_CORES)
    vm(
        f"end=$((SECONDS + {seconds}))\n"
        "while ((SECONDS < end)); do offletctl set across twins.left=$SECONDS; sleep 1; done",
        seconds=HOURS,
    )
    across = vm.finish("across")
    judged = across["tasks"][1]["values"]
    assert across["state"] == "stopped" and judged["calls"] > 0 and judged["wrong"] == 0
    for name in [*names, "timer"]:
        report = vm.finish(name)
        print(name, report["cycles"], "cycles")
        assert (report["state"], report["runaways"], report["faults"], report["lost"]) == (
            "stopped",
            0,
            0,
            0,
        )
