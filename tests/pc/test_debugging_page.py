# SPDX-License-Identifier: MIT
"""The recipes of docs/debugging.md, run as they stand there."""

import re
from pathlib import Path

import pytest
from harness import pc, source

PAGE = source("docs/debugging.md").read_text()


def save_the_files():
    files = re.findall(r"as `([\w.]+)`:\n\n```\w+\n(.*?)```", PAGE, re.DOTALL)
    assert len(files) == 4
    for name, text in files:
        Path(name).write_text(text)


def follow(heading, status, prepare=""):
    """Each line that the page shows must be in the output. There, ... stands for anything."""
    section = PAGE.split(f"## {heading}\n")[1].split("\n## ")[0]
    commands, shown = re.search(
        r"```sh\n(.*?)```\n\n```text\n(.*?)```", section, re.DOTALL
    ).groups()
    save_the_files()
    output = pc(f"exec 2>&1 </dev/null; set -e; {prepare}\n{commands}", status).out
    for line in shown.splitlines():
        assert re.search(".*".join(map(re.escape, line.split("..."))), output), (line, output)


RECIPES = {"assert()": 1, "gdb": 0, "Sanitizers": 1, "Coverage": 0, "Unit tests": 0, "C++": 0}


@pytest.mark.parametrize("heading", RECIPES)
def test_a_recipe_for_authors_does_what_the_page_shows(heading):
    follow(heading, RECIPES[heading])


@pytest.mark.parametrize("heading", ["Sanitizers", "Unit tests"])
def test_a_recipe_for_authors_suits_clang_too(heading):
    follow(heading, RECIPES[heading], 'cc() { clang "$@"; }')


def test_no_recipe_for_authors_is_left_out():
    assert PAGE.count("```sh") == len(RECIPES)
