# SPDX-License-Identifier: MIT
"""The engine's promises to a hyplet, on the simulated clock: its calls, its pulses and its grace."""

import pytest
from harness import pc, source
from test_simulate import capture, pulses, simulate

# Two pulses in every 20 ms. Each call asks for the next edge's time.
SERVOS = """#include <offlet/hyplet.h>
HYP_OUTPUT(a);
HYP_OUTPUT(b);
HYP_PARAM(long, b_from_ns, 0);
HYP_PARAM(long, b_to_ns, 1800000);
static const long a_to_ns = 1200000;
long step(long now_ns, long inputs, long changed, long extra)
{
    long into_ns = now_ns % 20000000, began_ns = now_ns - into_ns;
    long edges_ns[] = { a_to_ns, b_from_ns, b_to_ns }, next_ns = 20000000;
    for (int i = 0; i < 3; i++)
        if (edges_ns[i] > into_ns && edges_ns[i] < next_ns)
            next_ns = edges_ns[i];
    hyp_next(began_ns + next_ns);
    return (into_ns < a_to_ns ? a : 0) | (into_ns >= b_from_ns && into_ns < b_to_ns ? b : 0);
}
"""


def pwm(period, width_us):
    offlet = "{type: poller, outputs: {out: P}}"
    hyplet = f"{{file: pwm, params: {{width_ns: {width_us * 1000}}}}}"
    return f"period: {period}\nofflet: {offlet}\nhyplet: {hyplet}\n"


def handler(function, head, params="", offlet="timer"):
    pc(f"hyplet-cc -o own.so {source('tests/hyplets/handlers.c')}")
    hyplet = f"{{file: ./own.so, function: {function}, params: {{{params}}}}}"
    return f"{head}\nofflet: {offlet}\nhyplet: {hyplet}\n"


def run_for(task, duration):
    return simulate(task, options=f"--for {duration} --json --pins pins.vcd").json


@pytest.mark.parametrize(
    ("width_us", "for_us", "last_us"),
    [(1500, 100_100, 1500), (29_000, 100_001, 29_000), (90_000, 165_000, 90_000)]
    + [(90_000, 155_000, 55_000)],
)
def test_a_stop_waits_for_a_pulse_that_ends_within_30ms(width_us, for_us, last_us):
    report = run_for(pwm("100ms", width_us), f"{for_us}us")
    assert pulses("out") == [(0, width_us), (100_000, last_us)]
    assert (report["cycles"], report["elapsed_ns"]) == (2, (100_000 + last_us) * 1000)


@pytest.mark.parametrize("rate", ["50Hz", "1kHz"])
@pytest.mark.parametrize(
    ("b_us", "for_us", "last_b"),
    [((0, 1800), 20_100, (20_000, 1800)), ((500, 900), 20_600, (20_500, 400))]
    + [((500, 1800), 20_200, (500, 1300))],
    ids=["together", "one within the other", "one yet to begin"],
)
def test_a_stop_cuts_neither_of_two_servos(rate, b_us, for_us, last_b):
    pc("hyplet-cc -o own.so -x c - -x none", input=SERVOS.encode())
    hyplet = (
        f"{{file: ./own.so, params: {{b_from_ns: {b_us[0] * 1000}, b_to_ns: {b_us[1] * 1000}}}}}"
    )
    offlet = "{type: poller, outputs: {a: A, b: B}}"
    run_for(f"rate: {rate}\nofflet: {offlet}\nhyplet: {hyplet}", f"{for_us}us")
    assert (pulses("a")[-1], pulses("b")[-1]) == ((20_000, 1200), last_b)


def test_a_stop_waits_for_a_timers_half_wave():
    report = run_for("period: 10ms\nofflet: {type: timer, toggle: T}", "21ms")
    assert (report["cycles"], pulses("toggle")) == (3, [(0, 10_000), (20_000, 10_000)])


@pytest.mark.parametrize("for_us", [3, 7, 10, 12, 104, 107, 1000, 1006])
def test_a_stopped_stepper_knows_its_position_and_begins_no_step(for_us):
    task = """rate: 1kHz
offlet: {type: poller, inputs: {limit: L}, outputs: {pulse: P, dir: D}}
hyplet: {file: stepper, params: {target: 1000, speed: 10000}}"""
    options = f"--for {for_us}us --json --pins pins.vcd"
    report = simulate(task, capture(["L"], [(0, 0, 0)], 5000), options).json
    steps = pulses("pulse")
    assert steps == [(start, 5) for start in range(5, for_us, 100)]
    assert report["values"]["position"] == len(steps)


def test_extra_calls_and_edges_are_counted():
    report = run_for(pwm("1ms", 600), "50ms")
    assert (report["cycles"], report["timed_edges"], report["extra_calls"]) == (50, 50, 0)
    pc("hyplet-cc -o own.so -x c - -x none", input=SERVOS.encode())
    offlet = "{type: poller, outputs: {a: A, b: B}}"
    report = run_for(f"rate: 50Hz\nofflet: {offlet}\nhyplet: ./own.so", "100ms")
    assert (report["cycles"], report["extra_calls"], report["overruns"]) == (5, 10, 0)


def test_an_offlet_that_can_make_no_extra_call_fails_the_task():
    task = handler("ask_again", "period: 10ms", offlet="{type: infrared, emitter: E, receiver: R}")
    report = simulate(task, capture(["R"], [(0, 0, 0)], 50_000), "--json", status=1).json
    assert (report["cycles"], report["fault"]["reason"]) == (1, "unsupported")


@pytest.mark.parametrize(
    ("keys", "busy_us", "over_budget", "runaways"),
    [
        ("budget: 5us", 4, 0, 0),
        ("budget: 5us", 24, 1, 0),
        ("budget: 5us", 26, 1, 1),
        ("budget: 100us", 199, 1, 0),
        ("budget: 100us", 201, 1, 1),
        ("budget: 5us\ngrace: 0us", 6, 1, 1),
        ("budget: 5us\ngrace: 300us", 304, 1, 0),
    ],
)
def test_a_call_is_counted_at_its_budget_and_cut_after_its_grace(
    keys, busy_us, over_budget, runaways
):
    task = handler("linger", f"rate: 1kHz\n{keys}", f"busy_ns: {busy_us * 1000}")
    report = simulate(task, options="--for 10ms --json", status=runaways).json
    assert (report["over_budget"], report["runaways"]) == (over_budget, runaways)


def test_too_much_grace_is_refused():
    task = handler("linger", "rate: 1kHz\ngrace: 2s")
    error = simulate(task, options="--for 1ms", status=1).err
    assert "2:8: error: grace 2s is out of range" in error and "up to 1s" in error
