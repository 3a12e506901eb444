# SPDX-License-Identifier: MIT
"""The cmocka programs under ASan and UBSan, and a short, seeded run of each fuzz target."""

import pytest
from harness import pc, source
from labkit import fuzzing


@pytest.mark.parametrize(
    "name", sorted(path.stem for path in source("tests/unit").glob("test_*.c"))
)
def test_unit(name):
    assert "PASSED" in pc(f"{fuzzing.sanitized_build()}/tests/{name}").err


@pytest.mark.parametrize("target", fuzzing.TARGETS)
def test_fuzz(target):
    assert "Done 20000 runs" in fuzzing.fuzz(target, "-seed=1", "-runs=20000")
