# SPDX-License-Identifier: MIT
"""Linux's TLB flushes miss a held hart, so it must catch up before it uses what Linux hands it."""

from boards import on

# Linux reuses freed addresses only after a purge, which the unloading of a module forces.
PURGE = "modprobe offlet_debounce; rmmod offlet_debounce"
TIMER = "cpu: 1\nrate: 1kHz\nofflet: timer"


@on("rv-virt")
def test_a_hart_that_never_changes_tables_sees_reused_addresses_afresh(vm, board):
    """QEMU empties its TLB at each change of table or of privilege, so no task has a hyplet."""
    vm.start("neighbour", TIMER)
    for _ in range(8):
        report = vm.run(TIMER, "--for 20ms --json").json
        assert report["cycles"] > 0 and report["cycles"] + report["missed"] == 20
        assert report["lateness_ns"]["samples"] == report["cycles"]
        vm(f"{PURGE}; offletctl stats neighbour --reset")
        vm("await 'offletctl stats neighbour --json | jq -e \".lateness_ns.samples > 0\"'")
    assert vm.finish("neighbour")["state"] == "stopped"
