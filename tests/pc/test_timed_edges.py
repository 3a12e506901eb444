# SPDX-License-Identifier: MIT
"""hyp_output_at() and its companions, on the simulated clock. tests/unit has the late edges."""

import json
from pathlib import Path

import pytest
from harness import pc
from test_simulate import capture, pulses, simulate

HEAD = """#include <offlet/hyplet.h>
#define US 1000L
HYP_OUTPUT(a);
HYP_OUTPUT(b);
HYP_VALUE(long, seen);
static long calls;
long step(long now_ns, long inputs, long changed, long is_extra)
"""
POLLER = "{type: poller, outputs: {a: A, b: B}}"

# 100 pulses of 50 us on a, from the first cycle, with b active throughout
TRAIN = """
    for (long i = 0; !calls && i < 200; i++)
        hyp_output_at(now_ns + (10 + 50 * i) * US, b | (i % 2 ? 0 : a));
"""


def task(body, rate="1kHz", offlet=POLLER):
    pc("hyplet-cc -o own.so -x c - -x none", input=f"{HEAD}{{ {body} }}".encode())
    return f"rate: {rate}\nofflet: {offlet}\nhyplet: ./own.so\n"


def run(body, options, status=0, **keys):
    return simulate(task(body, **keys), None, f"{options} --json --pins pins.vcd", status).json


def train(count):
    return [(10 + 100 * i, 50) for i in range(count)]


@pytest.mark.parametrize("rate", ["10Hz", "3kHz", "100kHz", "max"])
def test_edges_are_made_at_their_times_whatever_later_calls_return(rate):
    report = run(f"{TRAIN} calls++; return 0;", "--for 9990us", rate=rate)
    assert pulses("a") == train(100) and len(pulses("b")) == 1
    assert (report["timed_edges"], report["extra_calls"], report["missed"]) == (200, 0, 0)


def test_the_result_counts_again_once_no_edge_waits():
    run(f"{TRAIN} calls++; return 0;", "--for 20ms")
    assert pulses("b") == [(10, 9990)]


def test_a_full_queue_refuses_an_edge_and_keeps_the_others():
    body = """
        while (!calls && !hyp_output_at(now_ns + (seen + 1) * US, seen % 2 ? 0 : a))
            seen++;
        calls++;
        return 0;"""
    assert run(body, "--for 2ms")["values"]["seen"] == 256
    assert pulses("a") == [(1 + 2 * i, 1) for i in range(128)]


@pytest.mark.parametrize("past", ["0", "-1", "(-__LONG_MAX__ - 1)", "now_ns"])
def test_a_time_that_has_passed_means_at_once(past):
    run(f"hyp_output_at({past}, a); hyp_output_at(now_ns + 5 * US, 0); return 0;", "--for 3ms")
    assert pulses("a") == [(0, 5), (1000, 5), (2000, 5)]


def test_an_edge_that_never_comes_delays_no_cycle_and_no_stop():
    report = run("if (!calls++) hyp_output_at(__LONG_MAX__, 0); return a;", "--for 5ms")
    assert (report["cycles"], pulses("a")) == (5, [(0, 5000)])


def test_dropped_edges_are_never_made_and_that_calls_result_is():
    run(f"{TRAIN} if (++calls == 3) hyp_drop_edges(); return 0;", "--for 20ms")
    assert (pulses("a"), pulses("b")) == (train(20), [(10, 1990)])


@pytest.mark.parametrize(("for_us", "count", "waiting"), [(2020, 21, 159), (2070, 21, 158)])
def test_a_stop_ends_the_pulse_begins_no_other_and_tells_the_last_call(for_us, count, waiting):
    last_call = "if (is_extra == HYP_LAST_CALL) { seen = hyp_edges_waiting(); return a; }"
    body = f"{last_call} hyp_want_last_call(); {TRAIN} calls++; return 0;"
    report = run(body, f"--for {for_us}us")
    assert (pulses("a"), pulses("b")) == (train(count), [(10, max(for_us, 2060) - 10)])
    assert (report["values"]["seen"], report["extra_calls"]) == (waiting, 0)


def test_a_stop_ends_overlapping_pulses_without_beginning_one_between_them():
    plan = [(10, "a"), (30, "a | b"), (60, "b"), (70, "a | b"), (80, "a"), (90, "0")]
    body = "".join(f"hyp_output_at(now_ns + {us} * US, {active});" for us, active in plan)
    run(f"{body} return 0;", "--for 40us")
    assert (pulses("a"), pulses("b")) == ([(10, 50)], [(30, 50)])


def test_a_hyplet_that_gives_up_makes_no_more_edges():
    body = f'{TRAIN} if (++calls == 3) {{ hyp_print("too hot"); hyp_fail(); }} return 0;'
    result = simulate(task(body), None, "--for 20ms --json --pins pins.vcd", status=1)
    assert (pulses("a"), pulses("b")) == (train(20), [(10, 1990)])
    assert (result.json["fault"]["reason"], result.json["faults"]) == ("gave_up", 1)
    assert "too hot" in result.err


def test_the_result_of_a_call_that_gives_up_is_ignored():
    run("hyp_fail(); return a;", "--for 2ms", status=1)
    assert pulses("a") == []


def test_an_offlet_that_makes_no_edges_fails_the_task():
    code = "#include <offlet/hyplet.h>\nlong step(long now) { return hyp_output_at(now, 1); }"
    pc("hyplet-cc -o own.so -x c - -x none", input=code.encode())
    result = simulate("rate: 1kHz\nofflet: timer\nhyplet: ./own.so", None, "--for 5ms --json", 1)
    assert (result.json["cycles"], result.json["fault"]["reason"]) == (1, "unsupported")
    assert "needs a poller" in result.err


def test_safe_if_cuts_a_pulse_at_once_and_gives_back_no_sliver():
    task(f"hyp_least_width(50 * US); {TRAIN} calls++; return 0;")
    circuit = f"""tasks:
  guard: {{rate: 100kHz, offlet: {{type: poller, inputs: {{stop: STOP}}}}}}
  train: {{rate: 1kHz, phase: 55us, offlet: {POLLER}, hyplet: ./own.so, safe_if: [guard.stop]}}
"""
    stop = capture(["STOP"], [(0, 0, 0), (2290, 0, 1), (4500, 0, 0)], 9000)
    simulate(circuit, stop, "--json --pins pins.vcd")
    widths = dict(pulses("train.a"))
    assert widths.pop(2265) == 25
    assert not [start for start in widths if 2290 <= start < 4500]
    assert min(widths.values()) >= 50 and max(widths) > 8000


def test_admission_counts_an_edge_and_not_a_second_call():
    def response_ns(body):
        task(body)
        member = f"{{rate: 1kHz, budget: 100us, offlet: {POLLER}, hyplet: ./own.so}}"
        Path("pair.yaml").write_text(f"tasks:\n  a: {member}\n  b: {{rate: 1kHz, hyplet: mix}}\n")
        plan = json.loads(pc("offletctl check pair.yaml --json").out)
        return plan["files"][0]["circuit"]["members"][1]["response_ns"]

    plain = response_ns("return 0;")
    assert plain + 500 < response_ns("return hyp_output_at(1, 0);") < plain + 5000
