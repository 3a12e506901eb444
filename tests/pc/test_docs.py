# SPDX-License-Identifier: MIT
"""The manual, the schema and the tutorial say what the code does."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
import yaml
from harness import pc, source
from labkit import build
from labkit.checks import SCHEMA_PROGRAM

SCHEMA = json.loads(source("docs/task.schema.json").read_text())
TASKS = [*sorted(source("tasks").glob("*.yaml")), *sorted(source("examples").glob("*.yaml"))]
TASKS.append(source("examples/partition/partition.yaml"))

# Where offlet-task(5) describes the keys of each map
HEADINGS = {
    (): "THE TASK",
    ("any line",): "LINES",
    ("offlet",): "OFFLETS",
    ("hyplet",): "THE HYPLET",
    ("feed",): "THE FEED",
    ("interrupt",): "INTERRUPTS",
}


def fresh_schema():
    return pc(f"{build.NATIVE / SCHEMA_PROGRAM}").out


def test_every_built_in_offlet_is_listed():
    folder = source("kmod/engine/offlets")
    listed = re.findall(r"(?m)^OFFLET\((\w+)\)", (folder / "list.h").read_text())
    for path in folder.glob("*.c"):
        if path.stem != "builtin":
            assert path.stem in listed, f"add OFFLET({path.stem}) to kmod/engine/offlets/list.h"


def test_the_schema_is_up_to_date():
    assert fresh_schema() == source("docs/task.schema.json").read_text(), (
        "docs/task.schema.json is stale; run `tools/lab format` and commit the result"
    )


def test_the_schema_takes_good_files_and_not_bad_ones():
    for path in TASKS:
        jsonschema.validate(yaml.safe_load(path.read_text()), SCHEMA)
    for text in [
        "{period: 50, offlet: timer}",
        "{rate: 1mhz, offlet: timer}",
        "{rate: 1, period: 1s, offlet: timer}",
        "{rate: 1, offlet: {type: timer, echo: A}}",
        "{rate: 1, offlet: {type: ultrasonic, trigger: A}}",
    ]:
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(yaml.safe_load(text), SCHEMA)


def schema_keys(node, path=()):
    """Each key's path. An offlet's keys are below its type: ("offlet", "timer", "toggle")."""
    for choice in node.get("anyOf", []):
        yield from schema_keys(choice, path)
    keys = dict(node.get("properties", {}))
    if path == ("offlet",) and keys:
        yield ("offlet", "type")
        path = ("offlet", keys.pop("type").get("const", "Offlets of other modules"))
        yield path
    for name, child in keys.items():
        yield (*path, name)
        yield from schema_keys(child, (*path, name))


def under_headings(name):
    page = source(f"docs/{name}.scd").read_text().replace("\\_", "_")
    parts = re.split(r"^##? (.*)\n", page, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2], strict=True))


def manual_entry(path):
    """The part of the manual that has to describe the keys of the map at `path`."""
    if path in (("offlet", "spi"), ("offlet", "i2c")):
        under = under_headings("offlet-bus.5")
        return under[path[-1].upper()] + under["KEYS OF BOTH"]
    under = under_headings("offlet-task.5")
    if path in HEADINGS:
        return under[HEADINGS[path]]
    if path[:-1] == ("offlet",):
        return under.get(path[-1], "")
    # A map with no heading is described in the paragraph that names it.
    paragraphs = manual_entry(path[:-1]).split("\n\n")
    return "\n\n".join(text for text in paragraphs if f"*{path[-1]}*" in text)


def is_in_the_manual(path):
    if path[:-1] == ("offlet",) and path[-1] != "type":
        return bool(manual_entry(path))
    return f"*{path[-1]}*" in manual_entry(path[:-1])


def test_every_key_is_in_the_man_page():
    schema = json.loads(fresh_schema())
    paths = {*schema_keys(schema), *schema_keys(schema["$defs"]["line"], ("any line",))}
    assert {("offlet", "ultrasonic", "range"), ("any line", "bias")} <= paths
    circuit_page = source("docs/offlet-circuit.5.scd").read_text()
    of_record = {path for path in paths if path[:-1] == ("record",)}
    assert of_record and all(f"*{key}*" in circuit_page for _, key in of_record)
    missing = sorted(".".join(path) for path in paths - of_record if not is_in_the_manual(path))
    assert missing == [], (
        f"docs/offlet-task.5.scd lacks {', '.join(missing)}; name each key as *key*, in the section"
        " of the map that holds it; an offlet's section is '## TYPE'"
    )


def test_the_bus_page_has_each_key_of_a_field_and_valid_examples():
    spi = next(
        choice["properties"]
        for choice in SCHEMA["properties"]["offlet"]["anyOf"]
        if "mosi" in choice.get("properties", {})
    )
    keys = spi["fields"]["additionalProperties"]["properties"]
    assert [key for key in keys if f"*{key}*" not in under_headings("offlet-bus.5")["FIELDS"]] == []

    examples = source("docs/offlet-bus.5.scd").read_text().split("```\n")[1::2]
    assert len(examples) == 3
    for text in examples:
        Path("task.yaml").write_text(text)
        assert pc("offletctl check task.yaml").err == ""


@pytest.mark.parametrize(
    "path",
    [("timeout",), ("offlet", "timer", "range"), ("interrupt", "acknowledge", "limit")],
    ids=".".join,
)
def test_a_key_in_another_part_of_the_man_page_does_not_count(path):
    assert not is_in_the_manual(path)


def section(page, heading):
    return source(page).read_text().split(f"# {heading}\n")[1].split("\n## ")[0]


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def run_host_command(block):
    """Run what a block of commands gives to `tools/lab host`, beside a copy of the examples."""
    command = re.search(r"lab host '(.*?)'", block, re.DOTALL)[1]
    return pc(f"set -e; cp -r {source('examples')} .; {command}").out


def test_the_readme_shows_the_wheel_and_what_it_does():
    text = section("README.md", "offlet")
    assert blocks(text, "yaml") == [source("examples/wheel.yaml").read_text()]
    rows = re.findall(r"(?m)^ *(\d+) +\d+ +(\d+) ", run_host_command(blocks(text, "sh")[1]))
    speeds = {int(time_ns) / 1e9: int(speed) for time_ns, speed in rows}
    assert [speeds[1], speeds[10.5], speeds[12]] == pytest.approx([1000, 1000, 0], rel=0.02)


def test_the_tutorial_tunes_the_wheel_with_its_real_figures_and_plot():
    text = section("docs/tutorial.md", "Tune a loop")
    assert blocks(text, "yaml")[0] in source("examples/wheel.yaml").read_text()
    simulate, plot = blocks(text, "sh")[:2]
    run_host_command(simulate)
    table = re.findall(r"(?m)^\| ([\d.]+) \| (\d+) \| (\d+) \|", text)
    assert len(table) == 3
    for gain, highest, last in table:
        speeds = [int(row["encoder.speed"]) for row in pc(f"cat examples/wheel-{gain}.csv").rows]
        assert (max(speeds), speeds[-1]) == (int(highest), int(last))

    run_host_command(plot)
    drawn, shown = Path("examples/wheel.svg").read_text(), source("docs/tuning.svg").read_text()
    assert drawn == shown, "docs/tuning.svg is stale; copy the tutorial's examples/wheel.svg to it"


def test_the_tutorial_shows_the_example_and_its_real_output():
    text = section("docs/tutorial.md", "A first hyplet")
    assert blocks(text, "c")[0] in source("examples/spindle.c").read_text()
    assert blocks(text, "yaml")[0] == source("examples/spindle.yaml").read_text()
    assert blocks(text, "csv")[0] in run_host_command(blocks(text, "sh")[0])


def test_the_tutorial_plays_its_waveform():
    text = section("docs/tutorial.md", "Play a waveform")
    Path("tasks").symlink_to(source("tasks"))
    assert blocks(text, "csv")[0] == run_host_command(blocks(text, "sh")[0])


def test_links_lead_somewhere():
    for page in [source("README.md"), *source("docs").glob("*.md")]:
        targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
        assert [target for target in targets if not (page.parent / target).exists()] == []
