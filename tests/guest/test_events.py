# SPDX-License-Identifier: MIT
"""What happens to Linux while a task drives an output."""

import time

import pytest
from harness import CPUS, HIGH, ON_RISCV, SPAWN_DAEMON, START_DAEMON, arm64_only, guest, hyplet_task
from labkit import kernels
from labkit.channel import GuestGoneError


def test_suspend_is_refused(vm):
    vm.start("high", HIGH)
    assert "busy" in vm("echo freeze >/sys/power/state", 1).err
    assert vm.finish("high")["state"] == "stopped"


def await_safe_output(vm):
    for _ in range(1200):
        if vm.edges()[-1][1] == 0:
            return
        time.sleep(0.1)
    pytest.fail("the output stayed live")


@guest(alone="crashes")
@pytest.mark.parametrize(
    "event",
    [
        "busybox reboot -f",
        "busybox poweroff -f",
        "busybox halt -f",
        "echo c >/proc/sysrq-trigger",
        "modprobe offlet_misfit; echo 1 >/sys/module/offlet_misfit/parameters/hang_linux",
    ],
    ids=["reboot", "poweroff", "halt", "panic", "hang"],
)
def test_outputs_go_safe(vm, event):
    vm.start("high", HIGH)
    assert vm.edges()[-1][1] == 1
    with pytest.raises(GuestGoneError):
        vm(f"{event}; sleep 100", seconds=3)
    await_safe_output(vm)


# A GICv3 keeps its tables of LPIs through a kexec, and without UEFI the new kernel may land on them.
NO_LPI = "irqchip.gicv3_nolpi=1"
KEXEC_ARGUMENTS = f"console=ttyAMA0 earlycon loglevel=7 {NO_LPI}"


def load_next_kernel(vm):
    vm(f"kexec -c -i -l {kernels.fetch('stock').image} --append '{KEXEC_ARGUMENTS}'")


@guest(share=kernels.home("stock"), append=NO_LPI, alone="crashes")
@arm64_only("Debian 13 has no kexec-tools for riscv64")
def test_kexec_makes_outputs_safe(vm):
    load_next_kernel(vm)
    vm.start("high", HIGH)
    with pytest.raises(GuestGoneError, match="panicked"):
        vm("kexec -e; sleep 300")  # The new kernel has no root, so it can only end in a panic.
    assert vm.edges()[-1][1] == 0
    assert "Booting Linux" in vm.machine.console()


@pytest.mark.wide
@guest(share=kernels.home("stock"), append=f"maxcpus=1 {NO_LPI}", alone="crashes")
@pytest.mark.parametrize("command", ["kexec -e", "busybox reboot -f"])
@arm64_only("Debian 13 has no kexec-tools for riscv64")
def test_only_kexec_powers_a_waiting_core_off(vm, command):
    load_next_kernel(vm)
    vm("offletctl core hold 1; offletctl core release 1; echo 8 >/proc/sys/kernel/printk")
    with pytest.raises(GuestGoneError):
        vm(f"{command}; sleep 300", seconds=120)
    for words in ("powering off waiting CPU 1", "CPU1: Booted secondary processor"):
        assert (words in vm.machine.console()) == ("kexec" in command), vm.machine.last_words()


def test_unbinding_the_gpio_chip_fails_its_task(vm):
    vm.start("rigged", HIGH.replace("GPIO17", "RIG0"))
    vm("echo offlet-rig >/sys/bus/platform/drivers/offlet-rig/unbind")
    assert vm.status("rigged")["fault"]["reason"] == "device"
    assert vm.rig("RIG0")[0] == 0
    vm("echo offlet-rig >/sys/bus/platform/drivers/offlet-rig/bind")


@guest(alone=True)
@arm64_only("its kprobe is on the PL061's driver")
def test_a_kprobe_on_the_gpio_driver_fails_the_task_and_nothing_else(vm):
    # A timer or a poller would write this chip's registers, and never call the driver.
    vm.start("sonar", "period: 60ms\nofflet: {type: ultrasonic, trigger: GPIO17, echo: GPIO4}")
    vm("mount -t tracefs none /sys/kernel/tracing; cd /sys/kernel/tracing\n"
       "echo 'p:probe pl061_set_value+12' >kprobe_events; echo 1 >events/kprobes/enable")  # fmt: skip
    vm("await 'grep \"^sonar 1 failed\" /proc/offlet/tasks'")
    assert vm.status("sonar")["fault"]["reason"] == "offlet"
    assert vm.edges()[-1][1] == 0
    assert "kprobes are set" in vm("offletctl doctor").out
    assert vm.offline() == ""


@guest(alone=True)
def test_a_kprobe_on_an_inputs_driver_brings_a_high_output_down(vm):
    """The sonar's trigger above is low anyway."""
    offlet = "{type: poller, inputs: {a: RIG27}, outputs: {out: GPIO17}}"
    vm.start("high", hyplet_task("features", "mirror", offlet=offlet))
    assert vm.edges()[-1][1] == 1
    vm("mount -t tracefs none /sys/kernel/tracing; cd /sys/kernel/tracing\n"
       "echo 'p:probe offlet_rig:rig_get+12' >kprobe_events; echo 1 >events/kprobes/enable")  # fmt: skip
    vm("await 'grep \"^high 1 failed\" /proc/offlet/tasks'")
    assert vm.status("high")["fault"]["reason"] == "offlet"
    assert vm.edges()[-1][1] == 0


@guest(alone=True)
def test_kprobes_show_that_rcu_is_hurried_only_while_a_core_changes_hands(vm):
    tracing = "/sys/kernel/tracing"
    # On RISC-V a function's first 8 bytes are ftrace's, and can't have a kprobe.
    past = "+8" * ON_RISCV
    vm(
        f"mount -t tracefs none {tracing}; cd {tracing}\n"
        f"printf 'p:on rcu_expedite_gp{past}\\np:off rcu_unexpedite_gp{past}\\n' >kprobe_events\n"
        "echo 1 >events/kprobes/enable"
    )

    def starts_and_ends():
        return vm(f"awk '{{ print $2 }}' {tracing}/kprobe_profile").out.split()

    vm("offletctl core hold 1")
    assert starts_and_ends() == ["1", "1"]
    vm("offletctl core release 1")
    assert starts_and_ends() == ["2", "2"]

    # The daemon sticks on opening a FIFO, halfway through a hold, and is killed there.
    vm(
        f"mkfifo stuck; mount --bind stuck {CPUS}/cpu1/online\n"
        "offletctl core hold 1 >/dev/null 2>&1 & await 'grep \"^1 \" /proc/offlet/cores'"
    )
    assert starts_and_ends() == ["3", "2"]
    vm(f"pkill -KILL offletd; await '! pgrep offletd'; umount -l {CPUS}/cpu1/online")
    assert starts_and_ends() == ["3", "3"]
    vm(START_DAEMON)
    vm.check_nothing_is_left()
    assert vm.offline() == ""


@guest(alone=True)
@arm64_only("its kprobe is on the module's calls of PSCI")
def test_a_core_that_never_reports_is_stranded_when_a_kprobe_loses_its_start(vm):
    vm("modprobe -a hyplet offlet_misfit; echo 1 >/sys/module/offlet_misfit/parameters/lose_cores")
    assert "never reported" in vm.run(HIGH, status=1).err
    assert all(level == 0 for _, level in vm.edges())
    assert [core["state"] for core in vm.status()["cores"]] == ["stranded"]
    # It may yet arrive, so Linux can't have it, and the code that it would run stays.
    vm(f"echo 1 >{CPUS}/cpu1/online", 1)
    vm("pkill offletd; await '! pgrep offletd'")
    vm("rmmod hyplet", 1)


@guest(alone=True)
@arm64_only("its kprobe is on the module's calls of PSCI")
def test_a_core_starts_elsewhere_when_a_kprobe_refuses_its_first_page(vm):
    vm("modprobe -a hyplet offlet_misfit")
    vm("echo 1 >/sys/module/offlet_misfit/parameters/refuse_entries")
    for _ in range(2):
        assert vm.run(HIGH).json["cycles"] > 0
        vm.check_nothing_is_left()
    assert vm("cat /sys/module/offlet_misfit/parameters/refusals").out == "1\n"


def test_a_core_that_linux_cannot_restart_shows_as_stranded(vm):
    vm("offletctl core hold 1; mount --bind /proc/version /sys/devices/system/cpu/cpu1/online")
    assert "stranded" in vm("offletctl core release 1", 1).err
    assert "Linux can't bring it online" in vm("offletctl status", 1).out
    vm("umount /sys/devices/system/cpu/cpu1/online; offletctl core release 1")
    assert vm.offline() == ""


@arm64_only("a Pi is an arm64 board")
def test_a_stock_pi5_is_never_unplugged(vm):
    restart = f"pkill offletd; await '! pgrep offletd'; {SPAWN_DAEMON} await 'offletctl status'"
    vm(
        f"printf 'brcm,bcm2712\\0' >compatible; mount --bind compatible /sys/firmware/devicetree/base/compatible; {restart}"
    )
    assert "maxcpus=3" in vm.run(HIGH, status=1).err
    vm(f"umount /sys/firmware/devicetree/base/compatible; {restart}")
