# SPDX-License-Identifier: MIT
"""Tests on the PC run the programs that the lab installs in the build root."""

import pytest
from labkit import build


@pytest.fixture(scope="session", autouse=True)
def installed():
    build.for_pc()
