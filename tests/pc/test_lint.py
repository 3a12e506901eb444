# SPDX-License-Identifier: MIT
"""Formatters, linters and type checkers."""

import json
import re
import shlex
from pathlib import Path

import pytest
from harness import pc, source
from labkit import build, fuzzing, kernels, mutants, opensbi
from labkit.checks import RUFF, sources
from labkit.paths import BUILD, SOURCE
from labkit.targets import ARM64, RISCV64, TARGETS

KERNEL_ONLY = (
    "kmod/encrypted/module_services.c",
    "kmod/arch",
    "kmod/driver",
    "kmod/nanovisor",
    "kmod/support",
    "kmod/example",
    "tests/rig",
)


# The rest of the C is the same for both architectures, so clang-tidy reads it only for arm64.
DIFFERS_ON_RISCV = re.compile(
    r"__riscv|CONFIG_RISCV|CONFIG_ARM64|rig_cpu\.h|marker\.h|arch/processor\.h"
)
each_target = pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)


RISCV_ONLY = ("kmod/arch/riscv/", "kmod/partition/", "tests/rig/offlet_trespass.c")
RISCV_ONLY += ("tests/rig/offlet_ecalls.c", "tests/bench/linux_stand_in.c")


def c_files_for(target):
    if target == ARM64:
        return [name for name in sources(".c") if not name.startswith(RISCV_ONLY)]
    return [
        name
        for name in sources(".c")
        if name.startswith(RISCV_ONLY)
        or (not name.startswith("kmod/arch/") and DIFFERS_ON_RISCV.search(source(name).read_text()))
    ]


def in_checkout(command):
    return pc(command, cwd=SOURCE)


def shell_scripts():
    files = (path for path in SOURCE.rglob("*") if path.is_file() and ".git" not in path.parts)
    scripts = [path for path in files if re.match(rb"#!/bin/(ba)?sh", path.read_bytes()[:20])]
    return [*map(str, scripts), *sources(".bash", ".dkms")]


def test_clang_format():
    in_checkout(f"clang-format --dry-run -Werror {shlex.join(sources('.c', '.h'))}")


@pytest.mark.slow
@each_target
def test_clang_tidy_on_programs(target):
    build.for_guest(target)
    builds = str(build.cross_directory(target))
    if target == ARM64:
        # Some files are built only for the PC.
        builds += f" {build.NATIVE} {fuzzing.sanitized_build()}"
    files = [name for name in c_files_for(target) if not name.startswith(KERNEL_ONLY)]
    files = [name for name in files if source(name) != opensbi.ADDED_FILE]
    in_checkout(f"{SOURCE}/tools/labkit/bin/tidy {builds} -- {shlex.join(files)}")


@pytest.mark.slow
@each_target
def test_clang_tidy_on_modules(target):
    kernel = kernels.fetch("stock", target)
    build.modules(kernel)
    files = [name for name in c_files_for(target) if name.startswith(KERNEL_ONLY)]
    in_checkout(
        f"{SOURCE}/tools/labkit/bin/tidy {build.modules_directory(kernel)} -- {shlex.join(files)}"
    )


@pytest.mark.slow
def test_clang_tidy_on_the_firmwares_file():
    includes = f"-I{opensbi.source()}/include -I{opensbi.CALLS.parent}"
    commands = [{"file": str(opensbi.ADDED_FILE), "command": f"{RISCV64.tool('gcc')} {includes}"}]
    Path("compile_commands.json").write_text(json.dumps(commands))
    pc(f"{SOURCE}/tools/labkit/bin/tidy . -- {opensbi.ADDED_FILE}")


def test_clang_tidy_finds_faults_in_headers_and_along_paths():
    Path("kmod").mkdir()
    Path("kmod/a.h").write_text("static inline int twice(int a) { return a > 1 || a > 1; }\n")
    Path("kmod/a.c").write_text('#include "a.h"\nint f(int a) { int z = 0; return a / z; }\n')
    commands = [{"file": "kmod/a.c", "command": "cc kmod/a.c"}]
    Path("compile_commands.json").write_text(json.dumps(commands))
    said = pc(f"{SOURCE}/tools/labkit/bin/tidy . -- kmod/a.c", status=1).out
    assert re.findall(r"(a\.[ch]):.* error: .*\[([\w.-]+)", said) == [
        ("a.c", "clang-analyzer-core.DivideZero"),
        ("a.h", "misc-redundant-expression"),
    ]


def is_about_a_file_in(directory, diagnostic):
    """A note that says through which of our files a header came is no finding of its own."""
    return diagnostic.startswith(f"{directory}/") or ": note: in included file" in diagnostic


def kbuild_again(kernel, arguments, status=0):
    """It runs in the lab's own build, with the same flags, so that nothing is compiled again."""
    build.modules(kernel)
    directory = build.modules_directory(kernel)
    work = directory / "kmod/hyplet.ko.p"
    command = f"{source('kmod/build')} {kernel.headers} {work} . {source('kmod')}"
    with build.locked(directory):
        return pc(f"{command} {arguments} W=1 KCFLAGS=-Werror HYPLET_LAB=1", status=status).err


@pytest.mark.slow
def test_a_held_cores_call_into_linux_fails_the_build():
    nm = Path("nm")
    nm.write_text("#!/bin/sh\necho U schedule\n")
    nm.chmod(0o755)
    said = kbuild_again(kernels.fetch("stock"), "NM=$PWD/nm", status=2)
    assert "code for a held core refers to schedule" in said


@pytest.mark.slow
@each_target
def test_sparse(target):
    kernel = kernels.fetch("stock", target)
    said = kbuild_again(kernel, "C=2").splitlines()
    # Only what is plainly about Linux's own headers is let off, however Kbuild spells our paths.
    assert [line for line in said if not is_about_a_file_in(kernel.tree, line)] == []


def test_ruff():
    in_checkout(f"{RUFF} check --no-cache && {RUFF} format --no-cache --check")


def test_mypy():
    in_checkout(f"mypy --cache-dir {BUILD}/mypy tools/labkit tools/labkit/bin/tidy")


def test_mypy_on_the_python_client():
    """For the oldest Python that it supports"""
    files = "libofflet/python/offlet examples/rover-supervisor.py"
    in_checkout(f"mypy --cache-dir {BUILD}/mypy --python-version 3.11 {files}")


def test_shellcheck():
    in_checkout(f"shellcheck {shlex.join(shell_scripts())}")


@pytest.mark.parametrize("suffixes", [(".c", ".h", ".S"), (".py",)])
def test_sources_name_their_licence(suffixes):
    assert [
        name for name in sources(*suffixes) if "SPDX" not in source(name).read_text()[:80]
    ] == []


def test_each_mutant_still_has_one_place_to_go():
    places = {m.name: source(m.file).read_text().count(m.old) for m in mutants.load()}
    assert places == dict.fromkeys(places, 1)
