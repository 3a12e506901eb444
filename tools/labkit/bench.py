# SPDX-License-Identifier: MIT
"""`lab bench`: offlet beside its peers. docs/benchmark.md gives the method."""

import json

from . import (
    attestation_counts,
    bench_clock,
    bench_counts,
    bench_pauses,
    bench_simulation,
    build,
    encrypted_counts,
    linuxcnc_counts,
    partition_counts,
    riscv_counts,
)
from .bench_rows import markdown
from .paths import BUILD, SOURCE
from .steps import step

PLOTTED = ["rt-offline-20000-loaded.json", "rt-thread-20000-loaded.json"]


def run(as_json: bool, only: str | None, plot: bool) -> int:
    saved = BUILD / "bench"
    saved.mkdir(parents=True, exist_ok=True)
    rows = bench_counts.rows() if only in (None, "counts") else []
    rows += riscv_counts.rows() if only in (None, "riscv") else []
    rows += partition_counts.rows() if only in (None, "partition") else []
    rows += encrypted_counts.rows() if only in (None, "encrypted") else []
    rows += linuxcnc_counts.rows() if only in (None, "linuxcnc") else []
    rows += bench_clock.rows(saved) if only in (None, "clock") else []
    rows += bench_pauses.rows() if only in (None, "clock", "pauses") else []
    rows += bench_simulation.rows() if only in (None, "simulator") else []
    rows += attestation_counts.rows() if only in (None, "attestation") else []
    print(json.dumps(rows, indent=2) if as_json else markdown(rows))
    if plot:
        build.for_pc()
        step(
            "plotting",
            ["offletctl", "stats", *PLOTTED, "--output", SOURCE / "docs/jitter.svg"],
            saved,
        )
    return 0
