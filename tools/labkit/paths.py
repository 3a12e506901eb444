# SPDX-License-Identifier: MIT
"""Where the lab keeps things. The build root sees the cache at a fixed path."""

import hashlib
import os
from pathlib import Path

INSIDE = os.environ.get("OFFLET_LAB_INSIDE") == "1"
KIT = Path(__file__).resolve().parent
SOURCE = KIT.parent.parent
CACHE_INSIDE = Path("/lab")


def _cache() -> Path:
    if INSIDE:
        return CACHE_INSIDE
    if chosen := os.environ.get("OFFLET_LAB_CACHE"):
        return Path(chosen).resolve()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "offlet"


def digest(*parts: object) -> str:
    """A short name that changes when any of the parts does."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


CACHE = _cache()
BUILD = CACHE / "build" / digest(str(SOURCE))
