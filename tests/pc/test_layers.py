# SPDX-License-Identifier: MIT
"""Which folder may include which, as docs/architecture.md describes it."""

import graphlib
import os
import re
from pathlib import PurePath

import pytest
from harness import source
from labkit.checks import sources

INTERFACES = ["kmod/uapi", "kmod/include"]
PUBLIC = ["libofflet/include"]
HYPLET_SIDE = [*INTERFACES, *PUBLIC, "kmod/encrypted", "kmod/services", "libofflet/hyplet"]


def common(*parts):
    return [f"libofflet/common/{part}" for part in parts]


SHARED_BY_ALL = [
    *HYPLET_SIDE,
    *common("util", "task", "machine", "bus", "print", "report", "thread", "feed", "client"),
]

# Each layer, and all the others that it may include. A file is in the layer with the longest path
# that it lies under.
MAY_INCLUDE = {
    "kmod/compat.h": [],
    "kmod/include": [],
    "kmod/uapi": ["kmod/include"],
    "kmod/example": ["kmod/include"],
    "kmod/support": INTERFACES,
    "kmod/services": INTERFACES,
    "kmod/encrypted": [*INTERFACES, "kmod/services"],
    "kmod/engine": [*INTERFACES, "kmod/engine/offlets"],
    "kmod/engine/offlets": [*INTERFACES, "kmod/engine"],
    "kmod/arch": [*INTERFACES, "kmod/support"],
    "kmod/nanovisor": [*INTERFACES, "kmod/engine", "kmod/engine/offlets", "kmod/arch"],
    "kmod/partition/protocol": [*INTERFACES, "kmod/encrypted", "kmod/engine"],
    "kmod/partition/firmware": ["kmod/partition/protocol"],
    "kmod/partition": [
        *INTERFACES,
        "kmod/encrypted",
        "kmod/engine",
        "kmod/arch",
        "kmod/nanovisor",
        "kmod/partition/protocol",
    ],
    "kmod/driver": [
        *INTERFACES,
        "kmod/support",
        "kmod/encrypted",
        "kmod/engine",
        "kmod/engine/offlets",
        "kmod/arch",
        "kmod/nanovisor",
    ],
    "libofflet/include": [],
    "libofflet/hyplet": [*INTERFACES, *PUBLIC, "kmod/services"],
    "libofflet/common/util": INTERFACES,
    "libofflet/common/task": [*INTERFACES, *common("util")],
    "libofflet/common/machine": [*INTERFACES, *common("util")],
    "libofflet/common/bus": [*INTERFACES, *common("util")],
    "libofflet/common/print": [*HYPLET_SIDE, *common("util")],
    "libofflet/common/report": [*INTERFACES, *common("util", "task", "machine")],
    "libofflet/common/thread": [*INTERFACES, *common("util", "machine", "bus")],
    "libofflet/common/feed": [*INTERFACES, *common("util", "bus", "report")],
    "libofflet/common/client": [*INTERFACES, *common("util", "thread")],
    "libofflet/common/hypfile": [*HYPLET_SIDE, *common("util")],
    "libofflet/common/loader": [*HYPLET_SIDE, *common("util", "hypfile")],
    "libofflet/common/taskfile": [*INTERFACES, "kmod/engine/offlets", *common("util", "task")],
    "libofflet/common/systemd": [*INTERFACES, *common("util", "bus", "report", "taskfile")],
    # Without the task reader, the installed library needs no libyaml.
    "libofflet/api": [*SHARED_BY_ALL, *common("hypfile", "loader")],
    # The daemon runs as root, so it never reads or loads a user's hyplet.
    # Of the engine it has only the readers of a recorder and of statistics.
    "offletd": [
        *SHARED_BY_ALL,
        *common("taskfile", "systemd"),
        "kmod/engine",
        "kmod/partition/protocol",
    ],
    "tools/offletctl": [
        *SHARED_BY_ALL,
        *common("taskfile", "hypfile", "loader", "systemd"),
        "kmod/engine",
        "kmod/engine/offlets",
        "kmod/partition/protocol",
    ],
    "tools/schema": common("taskfile", "util"),
    "tasks": PUBLIC,
    "examples": PUBLIC,
}

# Where the builds look for a header, after the including file's own folder
SEARCH_PATH = [
    "kmod",
    "kmod/arch",
    "kmod/arch/arm64",
    "kmod/arch/riscv",
    "kmod/nanovisor",
    "kmod/partition/protocol",
    "libofflet",
    "libofflet/include",
    "offletd",
    "tools/offletctl",
]

# The engine includes these by name, and each build supplies its own.
PORT_HEADERS = ("port.h", "port_types.h")


def product_files():
    files = sources(".c", ".h", ".S")
    return [name for name in files if not name.startswith(("tests/", "tools/labkit/"))]


def layer_of(path):
    layers = [layer for layer in MAY_INCLUDE if f"{path}/".startswith(f"{layer}/")]
    assert layers, f"{path} is in no layer; add its folder to MAY_INCLUDE and docs/architecture.md"
    return max(layers, key=len)


def included_by(path):
    """The checkout's own files that this one includes."""
    found = []
    for bracket, name in re.findall(r'(?m)^#\s*include ([<"])(.+?)[>"]', source(path).read_text()):
        if name in PORT_HEADERS and path.startswith("kmod/engine/"):
            continue
        folders = [os.path.dirname(path), *SEARCH_PATH] if bracket == '"' else SEARCH_PATH
        candidates = [os.path.normpath(f"{folder}/{name}") for folder in folders]
        headers = [candidate for candidate in candidates if source(candidate).is_file()]
        # A header that can't be found here would escape every check below.
        assert headers or bracket == "<", f"{path} includes {name}; add its folder to SEARCH_PATH"
        found += headers[:1]
    return found


def forbidden(includes):
    return [
        f"{path} includes {header}"
        for path, header in includes
        if layer_of(header) not in (layer_of(path), *MAY_INCLUDE[layer_of(path)])
    ]


def circle_in(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1]
    return []


def test_includes_point_down_the_layers():
    includes = [(path, header) for path in product_files() for header in included_by(path)]
    assert ("kmod/driver/task.h", "kmod/engine/setup.h") in includes
    assert forbidden(includes) == []


@pytest.mark.parametrize(
    ("path", "header"),
    [
        ("kmod/engine/engine.c", "kmod/driver/task.h"),
        ("libofflet/api/rpc_caller.c", "libofflet/common/taskfile/taskfile.h"),
        ("libofflet/hyplet/lock.c", "libofflet/common/util/util.h"),
        ("offletd/main.c", "libofflet/common/loader/loaded.h"),
    ],
)
def test_an_include_that_points_up_is_caught(path, header):
    assert forbidden([(path, header)]) == [f"{path} includes {header}"]


def test_the_layers_have_no_circle():
    # The built-in offlets are part of the engine. They are a layer only for the task reader's sake.
    graph = MAY_INCLUDE | {"kmod/engine/offlets": INTERFACES}
    assert circle_in(graph) == []


def test_the_drivers_files_have_no_circle():
    """NAME.c and NAME.h count as one."""

    def unit_of(path):
        return str(PurePath(path).with_suffix(""))

    graph = {}
    for path in product_files():
        if layer_of(path) == "kmod/driver":
            uses = graph.setdefault(unit_of(path), set())
            uses |= {unit_of(header) for header in included_by(path)} - {unit_of(path)}
    assert "kmod/driver/task_end" in graph["kmod/driver/monitor"]
    assert circle_in(graph) == []
