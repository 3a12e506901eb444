# SPDX-License-Identifier: MIT
"""Circuits as people write them, and what `check` says of their mistakes."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml
from harness import pc, source

CIRCUIT = """\
tasks:
  front:
    period: 60ms
    offlet: {type: ultrasonic, trigger: T, echo: E}
  wheel:
    rate: 20kHz
    offlet: {type: poller, inputs: {a: {line: A, bias: pull-up}, b: B}}
    hyplet: quadrature
  loop:
    rate: 1kHz
    hyplet: {file: pid, params: {command: 0, feedback: wheel.speed}}
  drive:
    rate: 10kHz
    offlet: {type: poller, outputs: {out: OUT, dir: DIR}}
    hyplet: {file: motor, params: {duty: loop.out}}
    safe_if: [front.distance_mm < 300]
record: {rate: 100Hz, values: [wheel.position, loop.error]}
"""
LONE = "rate: 1kHz\nhyplet: {file: mix, params: {a: 1}}\n"


def changed(old, new):
    assert old in CIRCUIT
    return CIRCUIT.replace(old, new, 1)


def with_member(member):
    return changed("record:", f"  {member}\nrecord:")


def with_condition(condition):
    return changed("front.distance_mm < 300", condition)


def timers(count):
    return "".join(f"  t{n}: {{rate: 10Hz, offlet: timer}}\n" for n in range(count))


def with_columns(count, last):
    """The record has `count` different values, and then `last`."""
    inputs = ", ".join(f"n{n:02}: N{n}" for n in range(count))
    values = "".join(f"many.n{n:02}, " for n in range(count))
    text = with_member(f"many: {{rate: 1kHz, offlet: {{type: poller, inputs: {{{inputs}}}}}}}")
    return text.replace("wheel.position, loop.error", values + last)


def verdict(text, status):
    Path("task.yaml").write_text(text)
    return pc("offletctl check --json task.yaml", status).json["files"][0]


def reader_of(line):
    return f"spy: {{rate: 1kHz, offlet: {{type: poller, inputs: {{in: {line}}}}}}}"


def driver_of(line):
    return f"lamp: {{rate: 1Hz, offlet: {{type: timer, toggle: {line}}}}}"


ONLINE = "irq: {interrupt: {irq: 3}, offlet: {type: poller, outputs: {out: X}}, hyplet: pwm}"


def online_reader(params):
    return with_member(f"irq: {{interrupt: {{irq: 3}}, hyplet: {{file: {params}}}}}")


def on_interrupts(first, second):
    members = (
        f"p: {{interrupt: {first}, hyplet: latch}}\n  q: {{interrupt: {second}, hyplet: latch}}"
    )
    return with_member(members)


# In each file, @ marks the place of its one error.
MISTAKES = [
    (changed("wheel.speed", "@whel.speed"), "unknown member 'whel'", "did you mean 'wheel'?"),
    (changed("wheel.speed", "@x.speed"), "unknown member 'x'", "has front, wheel, loop, drive"),
    (changed("wheel.speed", "@wheel.sped"), "unknown value 'sped'", "mean 'wheel.speed'?"),
    (changed("wheel.speed", "@front.x"), "unknown value 'x'", "status, echo_ns, distance_mm"),
    (changed("wheel.speed", "@wheel"), "names no member's value", "MEMBER.VALUE"),
    (changed("wheel.speed", "@wheel." + "s" * 32), "too long", "under 32 bytes"),
    (changed("wheel.speed", "@1.5ms"), "not a plain, finite number", "a double"),
    (changed("wheel.speed", "@-wheel.speed"), "'-wheel.speed' has arithmetic", "mix"),
    (changed("wheel.speed", "@wheel.speed * 2"), "a wire only carries a value", "mix"),
    (changed("feedback", "@fedback"), "unknown parameter", "'feedback'"),
    (changed("loop.error", "@loop.command"), "unknown value 'command'", "it has out, error"),
    (with_condition("@loop.limit > 1"), "unknown value 'limit'", "that is a parameter"),
    (changed("wheel.speed", "@speed"), "'speed' is not a number", "MEMBER.VALUE"),
    (changed("wheel.speed", "@wheel:speed"), "'wheel:speed' is not a number", "MEMBER.VALUE"),
    (
        changed("motor, params: {duty: ", "pwm, params: {width_ns: @"),
        "can't feed 'width_ns'",
        "the stock hyplet duty",
    ),
    (changed("    safe_if", "  @safe_if"), "'safe_if' stands where", "its member's other keys"),
    (changed("record:", "  @record:"), "'record' stands where", "no further than 'tasks'"),
    (
        changed("  loop:\n", "  loop:\n    @params: {p: 1}\n"),
        "a key of the hyplet",
        "write it like",
    ),
    (CIRCUIT.split("record:")[0] + "record: @[loop.out]", "has no 'values'", "{rate: 100Hz"),
    (LONE + "@members: {}", "unknown key 'members'", "go under 'tasks'"),
    (with_condition("@wheel.a > 0 || wheel.b"), "can't read the condition", "list the conditions"),
    (
        changed("quadrature", "{file: quadrature, params: {window_ns: @loop.out}}"),
        "loop.out is a double, so it can't feed 'window_ns'",
        "wire a long",
    ),
    (
        changed("quadrature", "{file: quadrature, params: {window_ns: @front.distance_mm}}"),
        "front.distance_mm is a double",
        "wire a long",
    ),
    (changed("quadrature", "@quad"), "no stock hyplet", "quadrature"),
    (changed("file: motor", "file: @moter"), "hyplet 'moter'", "did you mean 'motor'"),
    (f"@```yaml\n{CIRCUIT}```\n", "Markdown's code fence", "remove the lines"),
    (changed("    period", "@\tperiod"), "indented with a tab", "spaces"),
    (with_condition("@wheel.a\u00a0> 0"), "a no-break space", "type its spaces again"),
    (changed("duty: loop.out", "duty: @2"), "out of range", "from -1 to 1"),
    (with_member(driver_of("@OUT")), "OUT is an output of both 'drive' and 'lamp'", "its own"),
    (
        with_member("@twin: *drive").replace("  drive:", "  drive: &drive"),
        "an output of both 'drive' and 'twin'",
        "its own",
    ),
    (with_member(driver_of("@B")), "an output of 'lamp', so 'wheel' can't read", "a wire"),
    (with_member(reader_of("@OUT")), "an output of 'drive', so 'spy' can't read", "a wire"),
    (with_member(reader_of("{line: @A, bias: pull-down}")), "one bias in 'wheel'", "the same"),
    (with_condition("@front.distance_mm = 3"), "'= 3' is not a comparison", "<, <=, >"),
    (with_condition("@front.distance_mm <"), "no number follows '<'", "and a number"),
    (with_condition("@front.distance_mm < 30cm"), "not a plain, finite", "and a number"),
    (with_condition("@front.distance_mm < loop.out"), "is not a number", "and a number"),
    (with_condition("@front.status or wheel.a"), "not a comparison", "list the conditions"),
    (with_condition("@300 > front.distance_mm"), "doesn't start with MEMBER.VALUE", "as in"),
    (with_condition("@!wheel.a "), "'!' starts a tag", "MEMBER.VALUE == 0"),
    (with_condition("@! wheel.a"), "a task file has no tags", "MEMBER.VALUE == 0"),
    (with_condition("@'!wheel.a'"), "condition '!wheel.a'", "MEMBER.VALUE == 0"),
    (with_condition("@not wheel.a"), "condition 'not wheel.a'", "MEMBER.VALUE == 0"),
    (with_condition("@front.distance < 300"), "unknown value", "'front.distance_mm'?"),
    (with_condition("@{front.status: 1}"), "each entry of 'safe_if'", "write it like"),
    (with_condition("wheel.a, " * 16 + "@wheel.b"), "at most 16 entries", "remove some"),
    (changed("  loop:\n", "  loop:\n    safe_if: @wheel.a\n"), "'loop' has no outputs", "move"),
    (
        "tasks:\n" + timers(32) + "  @last: {rate: 1Hz, offlet: timer}\n",
        "at most 32 members, and this one has 33",
        "split it",
    ),
    ("tasks: @{}\n", "needs a name for each member", "write it like"),
    ("tasks: @[a, b]\nrecord: {rate: 1Hz, values: a.b}", "a name for each member", "like"),
    (with_member("odd: @timer"), "a member needs keys and values", "key: value"),
    (with_member("odd: @{rate: 1Hz}"), "no offlet and no hyplet", "add one"),
    (with_member("@a.b: {rate: 1Hz, offlet: timer}"), "can't be a member's name", "letters"),
    (with_member("@'a:b': {rate: 1Hz, offlet: timer}"), "can't be a member's name", "letters"),
    (with_member("@Wheel: {rate: 1Hz, offlet: timer}"), "repeated", "line 5"),
    (with_member(f"@{'n' * 59}: {{rate: 1Hz, offlet: timer}}"), "over 63 bytes", "shorten"),
    ("@rate: 1kHz\n" + CIRCUIT, "a key of a member, not of the circuit", "move it"),
    (changed("  loop:\n", "  loop:\n    @tasks: {}\n"), "can't be nested", "list every member"),
    (changed("  loop:\n", "  loop:\n    @record: {}\n"), "a key of the circuit", "to the top"),
    (changed("  loop:\n", "  loop:\n    runtime: @thread\n"), "'loop' has the runtime", "one"),
    (changed("  front:\n", "  front:\n    runtime: @thread\n"), "'front' has thread", "one"),
    (f"tasks:\n  @{ONLINE}\n", "a circuit needs a held core", "'rate'"),
    ("runtime: @thread\n" + with_member(ONLINE), "takes no interrupts", "remove 'runtime'"),
    (with_member(ONLINE[:-1] + ", safe_if: @wheel.a}"), "safe between them", "a 'rate'"),
    (online_reader("mix, params: {a: @wheel.position}"), "wheel.position would have", "a long"),
    (online_reader("mix, params: {a: @front.distance_mm}"), "no floating point", "a 'rate'"),
    (on_interrupts("{line: K}", "{line: @K}"), "the interrupt of both 'p' and 'q'", "let one"),
    (on_interrupts("{device: a}", "{device: @b}"), "one device's interrupt", "task:q another"),
    (changed("{rate: 100Hz, ", "@{"), "'record' has no rate", "100Hz"),
    (changed("100Hz", "100Hz, period: @1s"), "both 'rate' and 'period'", "keep one"),
    (changed("100Hz", "@max"), "'max' is not a number", "offlet-task(5)"),
    (
        changed("{rate: 100Hz, values: [wheel.position, loop.error]}", "@{rate: 1}"),
        "no 'values'",
        "like",
    ),
    (changed("[wheel.position, loop.error]", "@[]"), "nothing to record", "remove 'record'"),
    (changed("loop.error", "@Wheel.Position"), "wheel.position is recorded twice", "keep one"),
    (with_columns(32, "@wheel.a"), "at most 32 entries", "remove some"),
    (LONE.replace("a: 1", "a: @wheel.speed"), "only a circuit has wires", "under 'tasks'"),
    (LONE + "safe_if: @[a.b]", "only for a member of a circuit", "under 'tasks'"),
    (LONE + "@record: {rate: 1Hz}", "only for a circuit", "under 'tasks'"),
    (LONE + "@task: {}", "unknown key 'task'", "did you mean 'tasks'?"),
]


@pytest.mark.parametrize(("marked", "cause", "remedy"), MISTAKES, ids=[row[1] for row in MISTAKES])
def test_a_mistake_has_its_place_and_a_remedy(marked, cause, remedy):
    before = marked[: marked.index("@")].split("\n")
    errors = verdict(marked.replace("@", ""), 1)["errors"]
    assert {(error["line"], error["column"]) for error in errors} == {
        (len(before), len(before[-1]) + 1)
    }
    said, _, hint = errors[0]["message"].rpartition("; ")
    assert cause in said and remedy in hint


def test_a_mistake_that_members_share_is_reported_once():
    text = "tasks:\n  left: &wheel {rate: 1kHz, budgt: 1us, hyplet: mix}\n  right: *wheel\n"
    assert len(verdict(text, 1)["errors"]) == 1


VALID = {
    "plain": CIRCUIT,
    "one condition": changed("[front.distance_mm < 300]", "front.distance_mm<300"),
    "no-break spaces in a list": changed(
        " [front.distance_mm < 300]", "\n\u00a0\u00a0\u00a0\u00a0-\u00a0wheel.a"
    ),
    "no conditions": with_condition(""),
    "one column": changed(
        "rate: 100Hz, values: [wheel.position, loop.error]", "period: 1s, values: loop.out"
    ),
    "a long into a double": changed("wheel.speed", "front.status"),
    "a shared input": with_member(reader_of("A")),
    "one runtime on every member": "tasks:\n" + timers(2).replace("{", "{runtime: thread, "),
    "an online member": "cpu: 3\n" + with_member(ONLINE),
    "a long into an online member": online_reader("watchdog, params: {timeout_ns: wheel.position}"),
    "two devices on two cores": on_interrupts("{device: a}", "{device: b}, cpu: 2"),
    "a record beside a free runner": (
        "tasks:\n  spin: {rate: max, hyplet: mix}\n  slow: {rate: 1Hz, cpu: 2, offlet: timer}\n"
        "record: {rate: 1Hz, values: spin.out}\n"
    ),
    "32 members": "tasks:\n" + timers(32),
    "32 columns": with_columns(31, "wheel.a"),
    "odd names": CIRCUIT.replace("wheel", "1-колесо"),
    "a lone hyplet": LONE,
}


@pytest.mark.parametrize("name", VALID)
def test_check_and_the_schema_take_a_valid_file(name):
    assert verdict(VALID[name], 0)["warnings"] == []
    schema = json.loads(source("docs/task.schema.json").read_text())
    jsonschema.validate(yaml.safe_load(VALID[name].replace("\u00a0", " ")), schema)


def test_the_schema_refuses_keys_in_the_wrong_place():
    validator = jsonschema.Draft202012Validator(
        json.loads(source("docs/task.schema.json").read_text())
    )
    for text in [
        "rate: 1kHz\n" + CIRCUIT,
        changed("  loop:\n", "  loop:\n    tasks: {a: {rate: 1, offlet: timer}}\n"),
        changed("    rate: 1kHz\n", ""),
        with_condition("front"),
        "tasks:\n" + timers(33),
        LONE + "safe_if: [a.b]",
        LONE + "record: {rate: 1Hz, values: [a.b]}",
    ]:
        assert not validator.is_valid(yaml.safe_load(text)), text
