# SPDX-License-Identifier: MIT
"""What tells one task from another: its name and its fingerprint."""

import os
from pathlib import Path

import pytest
from harness import pc

TASK = "rate: 1kHz\nofflet: timer\n"
SIMULATE = 'offletctl simulate --for 1ms --json -- "$FILE"'


def report_of(path, text=TASK):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)
    return pc(SIMULATE, env=os.environ | {"FILE": path}).json


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("left arm.YAML", "left_arm"),
        ("a.yaml.yml", "a.yaml"),
        ("x" * 70 + ".yaml", "x" * 63),
        ("мотор.yaml", "мотор"),
        ("voilà.yaml", "voilà"),
    ],
)
def test_a_task_is_named_after_its_file(file, name):
    assert report_of(file)["name"] == name


def test_files_with_other_letters_never_share_a_name():
    stems = ["мотор", "насос", "мотор 1", "мотор_1", "мотор+1", "я" * 40 + "1", "я" * 40 + "2"]
    stems += ["a\u202eb", "a\u202db", os.fsdecode(b"\xe9"), os.fsdecode(b"\xe8")]
    names = [report_of(f"{stem}.yaml")["name"] for stem in stems]
    assert len(set(names)) == len(stems)
    assert all(name.isprintable() and " " not in name for name in names)
    assert [report_of(f"{name}.yaml")["name"] for name in names] == names


def test_the_fingerprint_follows_the_task_and_not_the_release():
    """A running task outlives an upgrade, and `reload` then compares its number with a new one."""
    poller = "rate: 1kHz\nofflet: {type: poller, outputs: {%s}}\n"
    outputs = ["a: X", "b: X", "a: Y", "a: X, b: Y", "a: Y, b: X"]
    outputs += ["a: {line: X, safe: active}", "a: {line: X, active: low}"]
    texts = [TASK, TASK + "cpu: 1\n", TASK.replace("1kHz", "2kHz")]
    texts += [poller % lines for lines in outputs]
    fingerprints = [report_of("task.yaml", text)["fingerprint"] for text in texts]
    assert len(set(fingerprints)) == len(texts)
    assert report_of("other.yaml", TASK + "description: any\n")["fingerprint"] == 2015167063
