# SPDX-License-Identifier: MIT
"""The manual, the schema and the tutorial say what the code does."""

import json
import re

import jsonschema
import pytest
import yaml
from harness import pc, source
from labkit import build

SCHEMA = json.loads(source("docs/task.schema.json").read_text())
TASKS = [*sorted(source("tasks").glob("*.yaml")), source("examples/spindle.yaml")]


def reader_keys():
    return set(pc(f"{build.NATIVE}/tests/list_keys").out.split())


def schema_keys(node, path=()):
    if "$ref" in node:
        yield from schema_keys(SCHEMA["$defs"][node["$ref"].split("/")[-1]], path)
    for choice in node.get("anyOf", []):
        yield from schema_keys(choice, path)
    children = dict(node.get("properties", {}))
    if "$ref" in (node.get("additionalProperties") or {}):
        children["*"] = node["additionalProperties"]
    for name, child in children.items():
        yield ".".join((*path, name))
        yield from schema_keys(child, (*path, name))


def test_the_schema_has_the_readers_keys():
    assert set(schema_keys(SCHEMA)) == reader_keys()


def test_the_schema_takes_good_files_and_not_bad_ones():
    for path in TASKS:
        jsonschema.validate(yaml.safe_load(path.read_text()), SCHEMA)
    for text in [
        "{period: 50, offlet: timer}",
        "{rate: 1mhz, offlet: timer}",
        "{rate: 1, period: 1s, offlet: timer}",
    ]:
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(yaml.safe_load(text), SCHEMA)


def test_every_key_is_in_the_man_page():
    page = source("docs/offlet-task.5.scd").read_text().replace("\\_", "_")
    assert [
        key for key in reader_keys() if f"*{key.split('.')[-1]}*" not in page and key[-1] != "*"
    ] == []


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", source(page).read_text(), re.DOTALL)


def test_the_tutorial_shows_the_example_and_its_real_output():
    assert blocks("docs/tutorial.md", "c")[0] in source("examples/spindle.c").read_text()
    assert blocks("docs/tutorial.md", "yaml")[0] == source("examples/spindle.yaml").read_text()
    command = re.search(r"lab host '(.*?)'", blocks("docs/tutorial.md", "sh")[0], re.DOTALL)[1]
    out = pc(f"cp -r {source('examples')} . && {command}").out
    assert blocks("docs/tutorial.md", "csv")[0] in out


def test_links_lead_somewhere():
    for page in [source("README.md"), *source("docs").glob("*.md")]:
        targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
        assert [target for target in targets if not (page.parent / target).exists()] == []
