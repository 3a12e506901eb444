# SPDX-License-Identifier: MIT
"""The builds that guests need. These run first, so that each is ready before its guest's turn."""

import re

import pytest
from harness import pc, source
from labkit import build, built_kernels, guestfs, kernels, opensbi, packages, releases
from labkit.targets import RISCV64

pytestmark = [pytest.mark.slow, pytest.mark.early]


def test_the_last_release_builds():
    version = list(releases.RELEASES)[-1]
    assert (releases.programs(version) / "offletd").exists()
    assert (releases.modules(version, kernels.fetch("stock")) / "hyplet.ko").exists()


@pytest.mark.parametrize("kernel", ["16k", "6.1", "newest", "rt"])
def test_the_module_builds(kernel):
    assert list(build.modules(kernels.fetch(kernel)).rglob("hyplet.ko"))


def compile_module(headers, *arguments):
    """The symbols that the module needs of the kernel, when it is built without HYPLET_LAB."""
    # Headers alone may not say what their kernel exports, so the link can only warn.
    settings = " ".join(["KCFLAGS='-Werror -g0'", "KBUILD_MODPOST_WARN=1", *arguments])
    pc(f"{source('kmod/build')} {headers} work . {source('kmod')} {settings}")
    return pc("aarch64-linux-gnu-nm --undefined-only --just-symbols hyplet.ko").out.split()


def test_the_module_needs_no_tracepoints_of_a_defconfig_kernel():
    headers = built_kernels.defconfig_headers()
    assert "CONFIG_TRACEPOINTS" not in (headers / ".config").read_text()
    needed = compile_module(headers, "W=1")
    assert "gpiod_to_chip" in needed
    assert [name for name in needed if "tracepoint" in name] == []


@pytest.mark.wide
def test_the_module_brings_its_own_guards_to_an_early_6_1():
    assert "mutex_unlock" in compile_module(
        kernels.fetch("6.1").headers, "CFLAGS_MODULE=-UHAVE_GUARDS"
    )


@pytest.mark.wide
def test_held_code_escapes_the_instrumentation_of_ubuntus_kernels():
    """The build itself fails if held code calls a sanitizer's handler or the tracer of MMIO."""
    needed = compile_module(
        kernels.fetch("6.1").headers,
        "CONFIG_UBSAN=y CONFIG_UBSAN_SANITIZE_ALL=y CFLAGS_UBSAN=-fsanitize=shift",
        "CFLAGS_MODULE=-DCONFIG_TRACE_MMIO_ACCESS=1",
    )
    assert "__ubsan_handle_shift_out_of_bounds" in needed


def test_the_packaged_rover_has_its_plant():
    listing = pc(f"dpkg --contents {packages.of_last_commit()}/offlet_*.deb").out
    for name in ("rover.yaml", "wheel.yaml", "rover-plant.yaml", "rover-plant.c"):
        assert f"/usr/share/offlet/examples/{name}\n" in listing
    assert "/offlet/rover-plant.so\n" in listing


def test_the_python_package_has_the_supervisor_and_metadata_for_pip():
    listing = pc(f"dpkg --contents {packages.of_last_commit()}/python3-offlet_*.deb").out
    assert re.search(r"-rwxr-xr-x .*/usr/share/offlet/examples/rover-supervisor.py\n", listing)
    assert re.search(r"/dist-packages/offlet-[\d.]+dist-info/METADATA\n", listing)


@pytest.mark.parametrize("debian", [13, 12])
def test_lintian_finds_no_error(debian):
    directory = packages.of_last_commit(debian)
    assert [deb.name.split("_")[0] for deb in sorted(directory.iterdir())] == [
        "libofflet-dev",
        "libofflet1",
        "offlet-dkms",
        "offlet",
        "python3-offlet",
    ]
    # This lintian is Debian 13's, and refuses the /lib where Debian 12 wants its units.
    allowed = "--suppress-tags aliased-location" * (debian == 12)
    pc(f"lintian --fail-on error {allowed} {directory}/*.deb")


def field(debian, name):
    return pc(f"dpkg-deb --field {packages.of_last_commit(debian)}/offlet_*.deb {name}").out.strip()


def test_debian_12s_packages_have_its_libgpiod_and_upgrade_to_debian_13s():
    assert "libgpiod2 (>= 1." in field(12, "Depends") and "libgpiod3" in field(13, "Depends")
    pc(f"dpkg --compare-versions {field(12, 'Version')} lt {field(13, 'Version')}")


def test_all_that_the_riscv_guest_needs_is_fetched_and_built():
    RISCV64.need_emulator()
    assert guestfs.base(13, target=RISCV64).exists()
    assert (build.for_guest(RISCV64) / "usr/bin/offletctl").exists()
    assert list(build.modules(kernels.fetch("stock", RISCV64)).rglob("hyplet.ko"))


def test_opensbi_builds_with_one_added_file_by_the_recipe_that_it_gives():
    recipe = opensbi.ADDED_FILE.read_text().partition("*/")[0].replace("'", "")
    assert [word for word in opensbi.RECIPE if word not in recipe] == []
    assert b"IPI_OFFLET_STOP" in opensbi.with_restarts().read_bytes()


@pytest.mark.wide
def test_lintian_finds_no_error_in_the_packages_for_riscv64():
    directory = packages.of_last_commit(13, RISCV64)
    assert len(list(directory.glob("*_riscv64.deb"))) == 3
    pc(f"lintian --fail-on error {directory}/*.deb")
