# SPDX-License-Identifier: MIT
"""Rules for the C that clang-format and clang-tidy can't hold."""

import re
from collections import defaultdict
from pathlib import PurePath

from harness import source
from labkit.checks import sources

# A program's entry, the engine's ports, and installed files whose names are public
SHARED_NAMES = (
    "main.c",
    "port.h",
    "port_types.h",
    "arch_state.h",
    "call.h",
    "offlet.h",
    "watchdog.c",
)

# The last have the names of Linux's headers.
NAMED_BY_OTHERS = ("tests/", "examples/", "kmod/partition/stand_ins/")

COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)


def c_texts():
    return {name: source(name).read_text() for name in sources(".c", ".h", ".S")}


def test_no_conditional_leaves_out_its_middle():
    """GNU C's form of it hides the order of steps, and clang-format can't lay it out."""
    assert [name for name, text in c_texts().items() if re.search(r"\s\?\s*:\s", text)] == []


def test_no_two_files_of_the_product_share_a_name():
    places = defaultdict(list)
    for path in sources(".c", ".h"):
        name = PurePath(path).name
        if not path.startswith(NAMED_BY_OTHERS) and name not in SHARED_NAMES:
            places[name].append(path)
    assert [paths for paths in places.values() if len(paths) > 1] == []


def test_each_barriers_partner_exists():
    """A barrier's comment names the function of its partner, which a rename must not leave behind."""
    texts = c_texts()
    code = "".join(COMMENT.sub("", text) for text in texts.values())
    functions = set(re.findall(r"(\w+)\(", code))
    partners = [
        (name, partner)
        for name, text in texts.items()
        for comment in COMMENT.findall(text)
        if "Pairs with" in comment
        for partner in re.findall(r"(\w+)\(\)", comment)
    ]
    assert partners
    assert [(name, partner) for name, partner in partners if partner not in functions] == []
