# SPDX-License-Identifier: MIT
"""What a start makes of saved values. The stores here are also the record of their format."""

import json
import os
from pathlib import Path

import pytest
from harness import pc
from test_thread_circuits import NO_REAL_TIME

# Other checkouts share the build root, and may run these tests at the same time.
NAME = f"knobs{os.getpid()}"
STORE = Path(f"/var/lib/offlet/saved/{NAME}.json")

HYPLET = """#include <offlet/hyplet.h>
HYP_PARAM(long, steps, 1);
HYP_PARAM(double, gain, 0.5);
HYP_RANGE(gain, 0, 2);
HYP_VALUE(long, first_steps);

long step(long now_ns, long a, long b, long c)
{
    if (!first_steps)
        first_steps = steps;
    hyp_fail();
    return 0;
}
"""
LONE = "runtime: thread\nrate: 100Hz\nofflet: timer\nhyplet: {file: ./knobs.so, params: {steps: 2}}"
CIRCUIT = """runtime: thread
tasks:
  a: {rate: 100Hz, hyplet: {file: ./knobs.so}}
  b: {rate: 100Hz, hyplet: {file: ./knobs.so, params: {steps: a.first_steps}}}
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("knobs")
    pc(f"hyplet-cc -o {folder}/knobs.so -x c - -x none", input=HYPLET.encode())
    pc(f"cc -shared -fPIC -o {folder}/no_real_time.so -x c -", input=NO_REAL_TIME.encode())
    return folder


@pytest.fixture(autouse=True)
def hyplet_is_here(own_directory, built):
    pc(f"cp {built}/*.so .; mkdir -p {STORE.parent}")
    yield
    STORE.unlink()


def store(values, **changes):
    params = {
        key: {"type": "long" if isinstance(value, int) else "double", "value": value}
        for key, value in values.items()
    }
    origin = str(Path(f"{NAME}.yaml").resolve())
    return json.dumps({"version": 1, "origin": origin, "params": params} | changes)


def run(task, stored, verb="run"):
    """The hyplet gives up in its first call, which ends the run."""
    Path(f"{NAME}.yaml").write_text(task)
    STORE.write_text(stored)
    result = pc(
        "unshare --net env DBUS_SYSTEM_BUS_ADDRESS=unix:path=$PWD/no-bus LD_PRELOAD=$PWD/no_real_time.so "
        f"offletctl {verb} {NAME}.yaml --for 1h --json",
        1,
    )
    assert "gave_up" in result.err
    return result


def test_the_first_call_has_the_saved_values_exactly():
    saved = {"steps": -(2**63), "gain": 0.1 + 0.2}
    result = run(LONE, store(saved))
    assert result.json["params"] == result.json["saved_params"] == saved
    assert result.json["values"]["first_steps"] == saved["steps"]
    assert f"using the saved steps={saved['steps']} in place of 2\n" in result.err


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("a.gone", 3, "the task no longer has that parameter"),
        ("c.steps", 3, "the task no longer has that parameter"),
        ("a.steps", 3.0, "it is a double, and the parameter is now a long"),
        ("a.gain", 1, "it is a long, and the parameter is now a double"),
        ("a.gain", 2.5, "the parameter's range is now 0 to 2"),
        ("b.steps", 3, "a wire now feeds that parameter"),
    ],
)
def test_a_misfit_is_named_and_the_rest_is_used(key, value, cause):
    result = run(CIRCUIT, store({key: value, "b.gain": 1.5}))
    assert f"warning: the saved {key}={value:g} is not used, since {cause};" in result.err
    params = result.json["params"]
    assert (params["a.steps"], params["a.gain"], params["b.gain"]) == (1, 0.5, 1.5)


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        (lambda: "", "is damaged"),
        (lambda: store({"steps": 9})[:-9], "is damaged"),
        (lambda: "[9]", "is damaged"),
        (lambda: store({"steps": 9, "gain": "high"}), "is damaged: 'gain'"),
        (lambda: store({"steps": 9}, version=2), "only a later offlet reads"),
        (lambda: store({"steps": 9}, origin="/opt/knobs.yaml"), "belong to the file /opt/knobs"),
    ],
    ids=["empty", "cut", "list", "text", "later", "namesake"],
)
def test_a_store_that_cannot_be_used_is_named_and_the_task_starts(stored, cause):
    result = run(LONE, stored())
    assert cause in result.err and f"offletctl unsave {NAME}" in result.err
    assert (result.json["params"], result.json["saved_params"]) == ({"steps": 2, "gain": 0.5}, {})


@pytest.mark.parametrize(("verb", "runtime"), [("simulate", "thread"), ("run", "simulate")])
def test_a_simulation_goes_by_the_file_alone(verb, runtime):
    result = run(LONE.replace("thread", runtime), store({"steps": 9}), verb)
    assert result.json["params"]["steps"] == 2 and "saved" not in result.err
