# SPDX-License-Identifier: MIT
"""Every machine and every kernel: the timer, a runaway and a fault, and the core's return."""

from boards import BOARDS, RISCV, on
from harness import CPUS, HIGH, hyplet_task

# Its first three bits are the lab's GPIO17, GPIO4 and GPIO18.
IMX_BANK_DATA = "0x30220000"


def is_reserved(board):
    return board.startswith("pi") or "maxcpus" in board


def check_riscv_board(vm, board):
    """A later QEMU or kernel might quietly give each board the same paging or timer."""
    paging = "sv57"
    if "sv48" in board:
        paging = "sv48"
    if "sv39" in board or "sifive" in board:
        paging = "sv39"
    has_sstc = "sbi" not in board and "sifive" not in board
    described = vm("cat /proc/cpuinfo").out
    assert (paging in described, "_sstc" in described) == (True, has_sstc)


@on(*BOARDS)
def test_timer_runaway_and_fault(vm, board):
    online = vm(f"cat {CPUS}/online").out
    if board in RISCV:
        check_riscv_board(vm, board)
    # Under ACPI the virt board has no GPIO chip of its own.
    line = "RIG0" if "acpi" in board else "GPIO17"
    report = vm.run(f"rate: 20kHz\nofflet: {{type: timer, toggle: {line}}}").json
    assert report["cycles"] > 0 and report["cycles"] + report["missed"] == 4000
    assert report["cpu"] == (3 if board.startswith("pi") else 1)

    for function, reason in [
        ("endless", "runaway"),
        ("stray_store", "memory"),
        ("privileged", "instruction"),
    ]:
        fault = vm.run(hyplet_task("mistakes", function), "--json", 1).json["fault"]
        assert (fault["reason"], fault["symbol"]) == (reason, function)
    assert vm(f"cat {CPUS}/online").out == online
    if not is_reserved(board):
        assert vm("taskset 2 cut -d' ' -f39 /proc/self/stat").out == "1\n"


@on(*filter(is_reserved, BOARDS))
def test_a_reserved_core_is_found_again_after_a_reload(vm, board):
    for _ in range(2):
        vm("offletctl core hold 3" if board.startswith("pi") else "offletctl core hold 1")
        core = vm.status()["cores"][0]
        assert core["reserved"]
        assert vm.run(hyplet_task("features", "count")).json["values"]["calls"] > 0
        vm(f"offletctl core release {core['cpu']}; rmmod hyplet")


@on("a76-gicv2-16k-maxcpus", "a53-maxcpus")
def test_a_waiting_core_outlasts_a_suspend(vm, board):
    vm("offletctl core hold 1; offletctl core release 1")
    vm(
        "modprobe rtc-pl031; echo +5 >$(echo /sys/class/rtc/*)/wakealarm; echo freeze >/sys/power/state"
    )
    report = vm.run(hyplet_task("features", "count")).json
    assert report["cycles"] > 0 and report["cycles"] + report["missed"] == 200


@on("pi3")
def test_a_pi_refuses_to_unplug(vm, board):
    assert "nr_cpus=3" in vm("offletctl core hold 2", 1).err
    assert "CPU 3 is reserved" in vm("offletctl doctor").out


@on("a53-stock", "a76-gicv2-16k", "a76-vhe")
def test_kvm_lives_beside_a_held_core(vm, board):
    vm.start("timer", "rate: 1kHz\nofflet: timer")
    assert vm("kvm").out == "42\n"
    vm.finish("timer")
    assert vm("taskset 2 kvm").out == "42\n"


@on("a76-gicv2-16k", "a76-vhe-6.1")
def test_a_hyplet_has_its_process_speculation(vm, board):
    held = hyplet_task("handlers", "store_bypass")
    online = f"interrupt: {{timer: 1ms}}\n{held.splitlines()[-1]}"
    for text in (held, online):
        report = vm.run(text).json
        assert report["values"]["calls"] == report["cycles"] > 0


@on("imx8mp")
def test_a_held_core_shares_a_banks_lock_with_linux(vm, board):
    """One register holds the whole bank, so a write outside the lock would undo another line's."""

    def levels():
        command = {"command-line": f"xp /1wx {IMX_BANK_DATA}"}
        return int(vm.machine.monitor("human-monitor-command", command).split()[-1], 16)

    assert "driver gpio-mxc: shares a raw spinlock" in vm("offletctl doctor").out
    vm.start("high", f"cpu: 1\n{HIGH}")
    vm.start("timer", "cpu: 1\nrate: 20kHz\nofflet: {type: timer, toggle: GPIO18}")
    vm("timeout 2 gpioset --toggle 1us GPIO4=1", 124)
    assert levels() & 0b001
    assert vm.finish("timer")["state"] == vm.finish("high")["state"] == "stopped"
    assert not levels() & 0b101
