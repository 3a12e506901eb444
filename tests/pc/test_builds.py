# SPDX-License-Identifier: MIT
"""The builds that guests need. These run first, so that each is ready before its guest's turn."""

import pytest
from harness import pc
from labkit import build, kernels, packages, releases

pytestmark = [pytest.mark.slow, pytest.mark.early]


def test_the_last_release_builds():
    version = list(releases.RELEASES)[-1]
    assert (releases.programs(version) / "offletd").exists()
    assert (releases.modules(version, kernels.fetch("stock")) / "hyplet.ko").exists()


@pytest.mark.parametrize("kernel", ["16k", "newest", "rt"])
def test_the_module_builds(kernel):
    assert list(build.modules(kernels.fetch(kernel)).rglob("hyplet.ko"))


def test_the_packaged_rover_has_its_plant():
    listing = pc(f"dpkg --contents {packages.of_last_commit()}/offlet_*.deb").out
    for name in ("rover.yaml", "wheel.yaml", "rover-plant.yaml", "rover-plant.c"):
        assert f"/usr/share/offlet/examples/{name}\n" in listing
    assert "/offlet/rover-plant.so\n" in listing


def test_lintian_finds_no_error():
    directory = packages.of_last_commit()
    assert [deb.name.split("_")[0] for deb in sorted(directory.iterdir())] == [
        "libofflet-dev",
        "libofflet1",
        "offlet-dkms",
        "offlet",
    ]
    pc(f"lintian --fail-on error {directory}/*.deb")
