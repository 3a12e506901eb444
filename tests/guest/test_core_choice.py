# SPDX-License-Identifier: MIT
"""Which core offletd takes, when it takes none, and what a core gets back when it returns."""

from contextlib import contextmanager

import pytest
from harness import CPUS, ON_RISCV, START_DAEMON, guest

pytestmark = guest(cpus=3)

TASK = "rate: 100Hz\nofflet: timer\n"
CIRCUIT = "tasks: {a: {rate: 100Hz, offlet: timer}}\n"
RECORDS = "/run/offletd/irq-affinity.json"


@contextmanager
def made_up(vm, folder, files):
    """Hide a folder of the guest's sysfs behind one with these files."""
    vm(f"mount -t tmpfs none {folder}")
    try:
        for name, text in files.items():
            vm(f"cd {folder}; mkdir -p $(dirname {name}); echo {text} >{name}")
        yield
    finally:
        vm(f"umount {folder}")


def test_auto_takes_the_last_core_of_a_cluster_only_when_it_must(vm):
    policies = {"policy0/related_cpus": "0 1", "policy2/related_cpus": "2"}
    with made_up(vm, f"{CPUS}/cpufreq", policies):
        vm.start("first", TASK)
        assert vm.offline() == "1"
        assert vm.run(TASK).json["cpu"] == 2
        vm.finish("first")


def test_no_core_is_taken_while_the_dram_clock_may_change(vm):
    switch = "imx_busfreq/busfreq/enable"
    drivers = "/sys/bus/platform/drivers"
    with made_up(vm, drivers, {switch: "Bus frequency scaling is enabled"}):
        refusals = [vm.run(text, status=1) for text in (TASK, f"cpu: 1\n{TASK}", CIRCUIT)]
        for refusal in [*refusals, vm("offletctl core hold 1", 1)]:
            assert "DRAM's clock" in refusal.err and f"0 to {drivers}/{switch}" in refusal.err
        assert vm.offline() == ""
        vm(f"echo Bus frequency scaling is disabled >{drivers}/{switch}")
        assert vm.run(TASK).json["cycles"] > 0


class Interrupt:
    """One that a driver of the guest has started, since Linux moves no other."""

    def __init__(self, vm, name):
        number = vm(f"grep -m1 {name} /proc/interrupts").out.split(":")[0].strip()
        self.vm, self.path = vm, f"/proc/irq/{number}/smp_affinity_list"

    def pin(self, cores):
        self.vm(f"echo {cores} >{self.path}")

    def cores(self):
        return self.vm(f"cat {self.path}").out.strip()


@pytest.fixture
def irq(vm):
    interrupt = Interrupt(vm, "ttyS" if ON_RISCV else "uart-pl011")
    at_first = interrupt.cores()
    yield interrupt
    interrupt.pin(at_first)
    vm(f"test ! -e {RECORDS}")


def cores(vm, *steps):
    vm("; ".join(f"offletctl core {step}" for step in steps))


@pytest.mark.parametrize(("first", "second"), [(1, 2), (2, 1)])
def test_pinned_interrupts_return_with_their_cores_in_either_order(vm, irq, first, second):
    irq.pin("1-2")
    cores(vm, "hold 1", "hold 2")
    assert irq.cores() == "0"
    cores(vm, f"release {first}")
    assert irq.cores() == "1-2"

    irq.pin(first)
    cores(vm, f"hold {first}", f"release {second}")
    assert irq.cores() == "0"
    cores(vm, f"release {first}")
    assert irq.cores() == str(first)


def test_a_pinned_interrupt_returns_after_two_moves(vm, irq):
    irq.pin(2)
    cores(vm, "hold 1", "hold 2", "release 1", "hold 0")
    assert irq.cores() == "1"
    cores(vm, "release 0", "release 2")
    assert irq.cores() == "2"


def test_an_interrupt_that_was_pinned_anew_stays_so(vm, irq):
    irq.pin(2)
    cores(vm, "hold 2")
    irq.pin(1)
    cores(vm, "release 2")
    assert irq.cores() == "1"

    # The later choice is also the one that comes back, if its own core is taken meanwhile.
    cores(vm, "hold 1")
    irq.pin(2)
    cores(vm, "hold 2", "release 1", "release 2")
    assert irq.cores() == "2"


def test_release_all_returns_pinned_interrupts_that_a_dead_daemon_took(vm, irq):
    irq.pin(2)
    cores(vm, "hold 2")
    vm("kill -KILL $(pgrep -x offletd); await '! pgrep -x offletd'; offletd --release-all")
    vm(START_DAEMON)
    assert irq.cores() == "2"


@guest(systemd=True)
def test_pinned_interrupts_return_from_inside_the_unit_and_after_its_stop(vm, irq):
    irq.pin(1)
    cores(vm, "hold 1")
    assert irq.cores() == "0"
    vm("systemctl reset-failed; systemctl stop offletd; systemctl start offletd")
    cores(vm, "release 1")
    assert irq.cores() == "1"
