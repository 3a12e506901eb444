# SPDX-License-Identifier: MIT
"""What `check` works out with no board: a circuit's order and delays, and who fits on a core."""

import random
import re
from pathlib import Path

import frozen_builds
import yaml
from harness import pc, source

FAST = "rate: 20kHz, budget: 10us, hyplet: mix"


def write(members, name="task", **top):
    Path(f"{name}.yaml").write_text(yaml.safe_dump({**top, "tasks": members}, sort_keys=False))


def plan(members, **top):
    write(members, **top)
    return pc("offletctl check --json task.yaml").json["files"][0]["circuit"]


def mix(*sources, rate="1kHz", **keys):
    params = {param: f"{name}.out" for param, name in zip("ab", sources, strict=False)}
    return {"rate": rate, "hyplet": {"file": "mix", "params": params}, **keys}


def order(result):
    return [member["name"] for member in result["members"]]


def delays(result):
    return [(delay["source"], delay["reader"]) for delay in result["delays"]]


def test_sources_go_first_within_a_rate_and_faster_rates_before_slower():
    result = plan({"a": mix("b"), "b": mix("c", "slow"), "slow": mix(rate="10Hz"), "c": mix()})
    assert (order(result), delays(result)) == (["c", "b", "a", "slow"], [])


def test_a_loop_is_delayed_once_and_what_it_feeds_is_not():
    result = plan({"after": mix("z"), "z": mix("y"), "y": mix("x"), "x": mix("z")})
    assert (order(result), delays(result)) == (["x", "y", "z", "after"], [("z", "x")])
    line = result["delays"][0]["line"]
    assert "a: z.out" in Path("task.yaml").read_text().splitlines()[line - 1]
    out = pc("offletctl check task.yaml").out
    assert f"one cycle of delay where x.a reads z.out (line {line})\n" in out
    assert re.search(r"(?m)^ +4  after +auto +1ms +2us +[0-9.]+us$", out)


def test_a_loop_delays_a_wire_rather_than_a_condition():
    drive = mix(offlet={"type": "poller", "outputs": {"out": "A"}}, safe_if="guard.out")
    assert delays(plan({"drive": drive, "guard": mix("drive")})) == [("drive", "guard")]


def test_loops_across_rates_and_within_one_member_are_named_too():
    result = plan({"slow": mix("fast", rate="10Hz"), "fast": mix("slow", "fast")})
    assert delays(result) == [("slow", "fast"), ("fast", "fast")]


def upstream(sources, name):
    found, waiting = set(), list(sources[name])
    while waiting:
        if (other := waiting.pop()) not in found:
            found.add(other)
            waiting += sources[other]
    return found


def test_the_order_of_keys_never_matters_and_only_loops_are_delayed():
    for seed in range(20):
        chance = random.Random(seed)
        names = [f"m{n}" for n in range(chance.randint(2, 32))]
        sources = {name: chance.sample(names, chance.randint(0, 2)) for name in names}
        first = plan({name: mix(*sources[name]) for name in names})
        chance.shuffle(names)
        second = plan({name: mix(*sources[name]) for name in names})
        assert (order(first), delays(first)) == (order(second), delays(second))

        place = order(first).index
        links = [(other, name) for name in names for other in sources[name]]
        backwards = {link for link in links if place(link[0]) >= place(link[1])}
        assert backwards == set(delays(first))
        assert all(reader in upstream(sources, other) for other, reader in backwards)


def test_members_take_the_circuits_core_unless_they_name_one():
    edge = {"interrupt": {"irq": 3}, "offlet": {"type": "poller", "outputs": {"out": "A"}}}
    members = {"a": mix(), "b": mix(cpu=1), "c": mix(cpu="auto"), "d": {**edge, "hyplet": "pwm"}}
    cpus = {member["name"]: member["cpu"] for member in plan(members, cpu=2)["members"]}
    assert cpus == {"a": 2, "b": 1, "c": "auto", "d": "online"}


def test_a_slow_member_waits_for_a_fast_one_and_not_the_reverse():
    result = plan({"slow": mix(budget="600us"), "fast": mix(rate="20kHz", budget="5us")})
    fast, slow = (member["response_ns"] for member in result["members"])
    assert 5_000 < fast < 20_000
    assert 600_000 + 13 * 5_000 < slow <= 1_000_000


def test_a_refusal_has_room_for_the_longest_names_and_its_remedy():
    members = {f"{'m' * 56}{n:02}": mix(rate="400kHz") for n in range(32)}
    write(members)
    error = pc("offletctl check task.yaml", 1).err
    assert f"task:{'m' * 56}01 " in error
    assert "lower its budget and the fastest rates, or use another cpu" in error


def test_a_circuit_that_does_not_fit_shows_the_sum_at_the_culprit():
    text = f"tasks:\n  fast: {{{FAST}}}\n  slow: {{rate: 1kHz, budget: 900us, hyplet: mix}}\n"
    Path("task.yaml").write_text(text)
    error = pc("offletctl check task.yaml", 1).err
    assert error.startswith("task.yaml:3:30: error: ") and "task:slow takes the most" in error
    terms, total = re.search(r": (task:fast .*) = (\d+) ns", error).groups()
    products = re.findall(r"(?:(\d+) x )?(\d+) ns", terms)
    assert sum(int(count or 1) * int(ns) for count, ns in products) == int(total) > 1_000_000

    pc("offletctl simulate task.yaml --for 1ms")
    for fits in [text.replace("900us,", "900us, cpu: 1,"), text + "runtime: simulate\n"]:
        Path("task.yaml").write_text(fits)
        pc("offletctl check task.yaml")


def lone(name, keys):
    Path(f"{name}.yaml").write_text(f"{{{keys}}}\n")


def test_files_that_name_one_core_are_admitted_together():
    lone("fast", f"cpu: 3, {FAST}")
    for cpu, budget, status in [
        (3, "400us", 0),
        (2, "900us", 0),
        ("auto", "900us", 0),
        (3, "900us", 1),
    ]:
        lone("slow", f"budget: {budget}, cpu: {cpu}, rate: 1kHz, hyplet: mix")
        result = pc("offletctl check slow.yaml fast.yaml fast.yaml", status)
    assert result.err.startswith("slow.yaml:1:10: error: the worst case doesn't fit on CPU 3")
    slow, fast = pc("offletctl check --json slow.yaml fast.yaml", 1).json["files"]
    assert (slow["ok"], fast["ok"], slow["errors"][0]["column"]) == (False, True, 10)


def test_a_neighbour_in_another_file_lengthens_a_members_response():
    alone = plan({"a": mix(budget="300us"), "b": mix()}, cpu=3)["members"][0]["response_ns"]
    lone("fast", f"cpu: 3, {FAST}")
    beside = pc("offletctl check --json task.yaml fast.yaml").json["files"][0]["circuit"]
    assert beside["members"][0]["response_ns"] > alone + 6 * 10_000


def test_some_tasks_share_a_core_with_nobody():
    lone("first", "cpu: 3, rate: 1Hz, offlet: timer")
    for keys, place, cause in [
        ("cpu: 3, rate: max, offlet: timer", "1:16", "free-running"),
        ("cpu: 3, rate: 1Hz, offlet: timer, runtime: thread", "1:7", "a thread shares its core"),
    ]:
        lone("second", keys)
        error = pc("offletctl check first.yaml second.yaml", 1).err
        assert error.startswith(f"second.yaml:{place}: error: ") and cause in error


def test_the_task_that_is_one_too_many_is_named():
    for n in range(49):
        lone(f"t{n:02}", "cpu: 3, rate: 1Hz, offlet: timer")
    assert pc("offletctl check t*.yaml", 1).err.startswith("t48.yaml:1:7: error: CPU 3 already")
    pc("rm t48.yaml && offletctl check t*.yaml")


def test_a_line_in_two_files_is_a_warning_unless_they_look_unrelated():
    lone("a", "rate: 1Hz, offlet: {type: timer, toggle: LED}")
    lone("b", "rate: 1Hz, offlet: {type: timer, toggle: LED}")
    assert pc("offletctl check a.yaml b.yaml").err == ""
    lone("b", "rate: 1Hz, offlet: {type: timer, toggle: LED}, cpu: 1")
    warning = pc("offletctl check a.yaml b.yaml").err
    assert warning.startswith("b.yaml:1:43: warning: a.yaml uses line LED too")


def test_only_a_hyplet_that_may_ask_for_extra_calls_is_counted_twice():
    def calls():
        own = {"rate": "1kHz", "budget": "100us", "hyplet": "./own.so"}
        return plan({"a": own, "b": mix()})["members"][0]["response_ns"] // 100_000

    for body, expected in [("hyp_emit();", 1), ("hyp_next(0);", 2)]:
        Path("own.c").write_text(f"#include <offlet/hyplet.h>\nvoid step(void) {{ {body} }}\n")
        pc("hyplet-cc -ffunction-sections -fdata-sections -Wl,--gc-sections -s -o own.so own.c")
        assert calls() == expected

    # The release's runtime leaves no way to tell.
    Path("own.c").write_text("#include <offlet/hyplet.h>\nvoid step(void) { hyp_emit(); }\n")
    frozen_builds.hyplet("0.1.0", Path("own.c"), frozen_builds.PC)
    assert calls() == 2


def test_members_with_no_budget_share_half_of_their_core():
    for name, body in [("plain", ""), ("asks", "hyp_next(0);")]:
        code = f"#include <offlet/hyplet.h>\nvoid step(void) {{ {body} }}\n"
        pc(f"hyplet-cc -o {name}.so -x c - -x none", input=code.encode())

    def budgets_us(**members):
        listed = {one["name"]: one["budget_ns"] for one in plan(members)["members"]}
        return [listed[name] / 1000 for name in members]

    own = {"rate": "1kHz", "hyplet": "./plain.so"}
    asks = {**own, "hyplet": "./asks.so"}
    assert budgets_us(a=own, b=mix()) == [500, 2]
    assert budgets_us(a=own, b=own) == [250, 250]
    assert budgets_us(a=own, b={**own, "rate": "10kHz"}) == [250, 25]
    assert budgets_us(a=own, b={**own, "cpu": 1}, c={**own, "budget": "9us"}) == [500, 500, 9]
    assert budgets_us(a=asks, b=mix()) == [250, 2]
    assert budgets_us(a=asks, b=own, c=own) == [125] * 3
    assert budgets_us(**{f"m{n}": own for n in range(32)}) == [15.625] * 32


def test_a_refusal_says_when_the_budget_to_lower_is_not_in_the_file():
    write({"a": mix(rate="400kHz"), "b": mix()})
    assert "(it has no 'budget' key, and so gets 2us)" in pc("offletctl check task.yaml", 1).err
    write({"a": mix(rate="400kHz", budget="2us"), "b": mix()})
    assert "'budget' key" not in pc("offletctl check task.yaml", 1).err


def test_the_manuals_circuits_are_valid():
    page = source("docs/offlet-circuit.5.scd").read_text()
    circuits = [text for text in page.split("```")[1::2] if "tasks:" in text]
    assert len(circuits) == 2
    for text in circuits:
        Path("task.yaml").write_text(text)
        pc("offletctl check task.yaml")


def test_the_example_circuits_are_valid_beside_their_plant():
    for name in ["rover", "wheel"]:
        result = pc(f"offletctl check {name}.yaml rover-plant.yaml", cwd=source("examples"))
        assert result.err == ""
