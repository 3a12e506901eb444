# SPDX-License-Identifier: MIT
"""Linux's TLB flushes miss a held hart, so it must catch up before it uses what Linux hands it."""

from boards import on

# Linux reuses freed addresses only after a purge, which the unloading of a module forces.
PURGE = "modprobe offlet_debounce; rmmod offlet_debounce"


@on("rv-virt")
def test_a_hart_that_never_changes_tables_sees_reused_addresses_afresh(vm, board):
    """QEMU empties its TLB at each change of table or of privilege, so no task has a hyplet."""
    vm("offletctl core hold 1")
    for number in range(12):
        # Its one row goes through the rings, which are among the addresses that Linux reuses.
        lines = ", ".join(f"in{line}: RIG{line}" for line in range(1 + number % 3))
        task = f"cpu: 1\nrate: 1kHz\nofflet: {{type: poller, inputs: {{{lines}}}}}"
        assert len(vm.run(task, "--for 20ms --format csv").rows) == 1
        vm(PURGE)
    vm("offletctl core release 1")
