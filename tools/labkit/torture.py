# SPDX-License-Identifier: MIT
"""`lab torture`: the long forms of the tests that CI runs briefly, and some that it leaves out."""

import re
from collections.abc import Callable

from . import checks, fuzzing, mutants
from .steps import LabError

FUZZ_SECONDS = 600
# The debug kernel has no cgroups, so it can't boot systemd for a test of a unit. Nor has it the
# lockdown and the hibernation that the test of the key needs.
DEBUG_TESTS = (
    "(test_spine or test_hyplets or test_library or test_offlets or test_interrupts or test_events"
    " or test_circuits or test_encrypted or test_torture)"
    " and not (kexec or kprobe or crowd or is_one_unit or credential or loaded_once)"
)
# The tests of kexec start the stock kernel.
OLDEST_TESTS = (
    "(test_spine or test_hyplets or test_library or test_offlets or test_interrupts or test_events"
    " or test_circuits or test_outputs or test_stopping or test_torture or test_matrix) and not kexec"
)
PROPERTY_TESTS = "(test_unit and (test_admission or test_sharing or test_transfers or test_wires))"


def _wide() -> int:
    """Every test, on every board, with none of the short cuts that CI takes."""
    return checks.run_pytest([], {"OFFLET_TORTURE": "wide"})


def _fuzz() -> int:
    for target in fuzzing.TARGETS:
        output = fuzzing.fuzz(target, f"-max_total_time={FUZZ_SECONDS}")
        print(target, *re.findall(r"^Done .*", output, re.MULTILINE), flush=True)
    return 0


def _long() -> int:
    return checks.run_pytest(
        ["-k", f"test_torture or crowd or test_dkms or {PROPERTY_TESTS}"],
        {"OFFLET_TORTURE": "long", "OFFLET_ROUNDS_TIMES": "30"},
    )


def _upgrade() -> int:
    return checks.run_pytest(["-k", "test_upgraded_packages"], {"OFFLET_TORTURE": "long"})


def _debug() -> int:
    return checks.run_pytest(["-k", DEBUG_TESTS], {"OFFLET_TORTURE": "debug"})


def _oldest() -> int:
    return checks.run_pytest(["-k", OLDEST_TESTS], {"OFFLET_TORTURE": "oldest"})


def _configs() -> int:
    """The boards whose kernels the lab builds, with shadow call stacks and without tracepoints."""
    return checks.run_pytest(["-k", "scs or untraced"], {"OFFLET_TORTURE": "wide"})


def _riscv(pattern: str | None = None) -> int:
    """The guests' tests on rv-virt in place of the usual board, and those of RISC-V's boards."""
    selection = ["-k", pattern] if pattern else []
    return checks.run_pytest(selection, {"OFFLET_TORTURE": "riscv"})


PARTS: dict[str, Callable[[], int]] = {
    "wide": _wide,
    "fuzz": _fuzz,
    "long": _long,
    "upgrade": _upgrade,
    "debug": _debug,
    "oldest": _oldest,
    "configs": _configs,
    "riscv": _riscv,
    "mutants": mutants.run,
}


def run(part: str | None, pattern: str | None = None) -> int:
    if pattern and part != "riscv":
        raise LabError(f"only `torture riscv` takes a pattern; try `tools/lab test '{pattern}'`")
    checks.prepare()
    if pattern:
        return _riscv(pattern)
    failures = [PARTS[name]() for name in ([part] if part else PARTS)]
    return int(any(failures))
