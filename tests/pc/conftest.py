# SPDX-License-Identifier: MIT
"""Tests on the PC need the linters and the programs installed in the build root."""

import pytest
from labkit import build, checks


@pytest.fixture(scope="session", autouse=True)
def installed():
    checks.prepare()
    build.for_pc()
