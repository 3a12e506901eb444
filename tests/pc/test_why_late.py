# SPDX-License-Identifier: MIT
"""Call times and the worst cycles of saved reports, in words and in Prometheus."""

import pytest
from harness import pc
from test_circuit_exports import CIRCUIT, metrics, named, simulate
from test_circuit_exports import save as save_circuit
from test_exports import HOSTILE, save

CALLS = {"samples": 4, "min": 300, "mean": 500.0, "p99": 400, "max": 1100, "sum": 2000}


def late(ns, cause, behind=None, **more):
    return {"time_ns": 1, "lateness_ns": ns, "behind": behind, "cause": cause} | more


WORST = [late(15000, "call", "hog"), late(900, "chores"), late(800, "call", "hog")]


def test_the_text_has_the_calls_and_a_line_for_each_cause():
    save(call_ns=CALLS, budget_ns=5000, worst=WORST)
    assert (
        "  why       worst 15us, behind hog's call (2 of the worst 3)\n"
        "            then 900ns, behind the engine's chores (1 of the worst 3)\n"
        "  hyplet    calls: p99 400ns, max 1.1us, of 5us\n"
    ) in pc("offletctl stats report.json").out


@pytest.mark.parametrize(
    ("runtime", "cause", "behind", "words"),
    [
        ("offline", "step", "sonar", "behind sonar's offlet"),
        ("offline", "call", None, "behind another task's call"),
        ("offline", "overrun", None, "behind its own earlier work"),
        ("offline", "oversleep", None, "an oversleep: the core woke late"),
        ("offline", "stall", None, "a stall: firmware, a hypervisor"),
        ("thread", "oversleep", None, "an oversleep: Linux woke the thread late"),
        ("thread", "stall", None, "a stall: Linux took the core"),
        ("online", "linux", None, "behind Linux"),
        ("offline", None, None, "with nothing in its way"),
    ],
)
def test_each_cause_has_plain_words(runtime, cause, behind, words):
    save(runtime=runtime, worst=[late(15000, cause, behind)])
    assert f"worst 15us, {words}" in pc("offletctl stats report.json").out


def test_prometheus_has_the_calls_and_a_series_for_each_cause():
    save(call_ns=CALLS, budget_ns=5000, worst=WORST)
    save("old.json", name="old")
    samples = metrics("report.json old.json")
    assert {key: n for key, n in samples.items() if key.startswith("offlet_call")} == {
        'offlet_call_seconds{task="t",quantile="0.99"}': "4e-07",
        'offlet_call_seconds_sum{task="t"}': "2e-06",
        'offlet_call_seconds_count{task="t"}': "4",
        'offlet_call_min_seconds{task="t"}': "3e-07",
        'offlet_call_max_seconds{task="t"}': "1.1e-06",
        'offlet_call_budget_seconds{task="t"}': "5e-06",
    }
    assert named(samples, "worst_lateness_seconds") == {
        '{task="t",cause="call",behind="hog"}': "1.5e-05",
        '{task="t",cause="chores",behind=""}': "9e-07",
    }


def test_a_circuit_names_the_member_that_was_late_and_each_ones_calls():
    circuit = simulate(CIRCUIT) | {"runtime": "offline"}
    circuit["worst"] = [late(15000, "call", "rig:goal", task="rig:drive")]
    circuit["tasks"][1] |= {"runtime": "offline", "call_ns": CALLS, "budget_ns": 5000}
    save_circuit(circuit)
    text = pc("offletctl stats rig.json").out
    assert "worst 15us in rig:drive, behind rig:goal's call\n" in text
    assert "  hyplets   drive  calls: p99 400ns, max 1.1us, of 5us\n" in text


def test_a_simulation_claims_no_measurement():
    save(runtime="simulate", call_ns=CALLS, worst=WORST)
    for form in ("text", "svg"):
        text = pc(f"offletctl stats report.json --format {form}").out
        assert "calls:" not in text and "behind" not in text
    assert not [key for key in metrics("report.json") if "_call_" in key or "worst" in key]


def test_a_neighbours_name_stays_text():
    save(worst=[late(1, "call", HOSTILE), late(1, HOSTILE)])
    assert len(named(metrics("report.json"), "worst_lateness_seconds")) == 2
    assert "\033" not in pc("offletctl stats report.json").out


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"call_ns": CALLS | {"max": "1100"}}, "'call_ns.max' is not written as an integer"),
        ({"worst": [late(1, None), 5]}, "cycle 2 of 'worst' needs a number"),
    ],
)
def test_damage_is_refused(damage, message):
    save(**damage)
    assert message in pc("offletctl stats report.json", 1).err
