# SPDX-License-Identifier: MIT
"""Builds from a release's files in tests/frozen, with its flags, into the test's own directory."""

from pathlib import Path

from harness import pc, source
from labkit import build, kernels
from labkit.paths import BUILD

PC, GUEST = "gcc", "aarch64-linux-gnu-gcc"

# How the release built libofflet-hyplet.a, and what its offlet-hyplet.pc said
RUNTIME_FLAGS = (
    "-O2 -g -fPIC -fvisibility=hidden -fno-stack-protector -fno-builtin -U_FORTIFY_SOURCE"
    " -fno-tree-loop-distribute-patterns -DHYP_NO_STAMP"
)
HYPLET_LIBS = (
    "-Wl,-u,hyp_services,-u,memcpy -lofflet-hyplet -Wl,-Bsymbolic -Wl,-z,now -Wl,--as-needed -lm"
)


def frozen(release, path=""):
    return source("tests/frozen") / release / path


def hyplet(release, file, compiler):
    output = Path(file.stem + ".so")
    runtime, include = frozen(release, "runtime"), frozen(release, "include")
    integers = "-mgeneral-regs-only" if compiler == GUEST else ""
    pc(
        f"""set -e
        {compiler} -c -I{include} {RUNTIME_FLAGS} {integers} {runtime}/stubs.c {runtime}/support.c
        {compiler} -c -I{include} {RUNTIME_FLAGS} {runtime}/print_stub.c
        {compiler}-ar rcs libofflet-hyplet.a stubs.o support.o print_stub.o
        {compiler} -O2 -g -shared -fPIC -I{include} -o {output} {file} -L. {HYPLET_LIBS}"""
    )
    return output


def program(release):
    """tests/programs/released.c, for a guest."""
    pc(
        f"{GUEST} -O2 -I{frozen(release, 'include')} -o released {source('tests/programs/released.c')}"
        f" -L{build.for_guest()}/usr/lib -lofflet"
    )
    return Path("released")


def outside_offlet(release, kernel_name):
    kernel = kernels.fetch(kernel_name)
    build.modules(kernel)
    symbols = BUILD / f"modules-{kernel_name}/kmod/hyplet.ko.p/Module.symvers"
    pc(
        f"{source('kmod/build')} {kernel.headers} work . {frozen(release, 'offlet')}"
        f" OFFLET_INCLUDE={frozen(release, 'include/offlet/kernel')} KBUILD_EXTRA_SYMBOLS={symbols}"
    )
    pc("aarch64-linux-gnu-strip --strip-debug offlet_debounce.ko")
    return Path("offlet_debounce.ko")
