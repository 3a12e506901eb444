# SPDX-License-Identifier: MIT
"""Whole banks on each real driver that QEMU has a chip for. Its monitor reads the registers."""

from dataclasses import dataclass

from boards import on
from harness import hyplet_task


@dataclass
class Bank:
    chip: str
    register: int  # shows the outputs' levels
    lines: list[int]  # out of order, as people wire them
    spare: int


PI_LINES = [21, 5, 27, 12, 6, 20, 13, 26, 16, 19, 17, 25, 18, 24, 22]
BANKS = {
    "a53-stock": Bank("9030000.pl061", 0x090303FC, [6, 0, 4, 7, 1, 5], 2),
    "pi3": Bank("pinctrl-bcm2835", 0x3F200034, PI_LINES, 23),
    "pi4": Bank("pinctrl-bcm2711", 0xFE200034, PI_LINES, 23),
    "imx8mp": Bank("30220000.gpio", 0x30220000, [9, 0, 7, 2, 5, 1], 4),
    "rv-sifive": Bank("10060000.gpio", 0x1006000C, [9, 0, 7, 2, 5, 1], 4),
}


def is_active_low(index):
    return index % 3 == 1


def wiring(bank, extra=""):
    pins = []
    for index, line in enumerate(bank.lines):
        level = "low" if is_active_low(index) else "high"
        pins.append(f"p{index:02}: {{line: '{bank.chip}:{line}', active: {level}{extra}}}")
    return "{" + ", ".join(pins) + "}"


def levels(vm, bank):
    command = {"command-line": f"xp /1wx {bank.register:#x}"}
    return int(vm.machine.monitor("human-monitor-command", command).split()[-1], 16)


def active(vm, bank):
    high = levels(vm, bank)
    return sum(
        (high >> line & 1 ^ is_active_low(index)) << index for index, line in enumerate(bank.lines)
    )


def after_cycles(vm, name):
    """Wait until some cycles have begun and ended."""
    cycles = f"$(awk '$1 == \"{name}\" {{ print $4 }}' /proc/offlet/tasks)"
    vm(f"enough=$(({cycles} + 4)); cycles() {{ echo {cycles}; }}; await '(($(cycles) > enough))'")


def driving(bank, params="", extra=""):
    offlet = f"{{type: poller, outputs: {wiring(bank, extra)}}}"
    return hyplet_task("pattern", "step", offlet=offlet, params=params)


@on(*BANKS)
def test_a_bank_of_outputs_leaves_linuxs_line_alone(vm, board):
    bank = BANKS[board]
    every = 2 ** len(bank.lines) - 1
    device = vm(f"gpiodetect | grep -F '[{bank.chip}]'").out.split()[0]
    vm(f"gpioset -c {device} {bank.spare}=1 >/dev/null 2>&1 & await 'gpioinfo | grep gpioset'")
    vm.start("bank", driving(bank))
    for pattern in (0x2D35 & every, ~0x2D35 & every, ~0x2D34 & every, every):
        vm(f"offletctl set bank outputs={pattern}")
        after_cycles(vm, "bank")
        assert active(vm, bank) == pattern
        assert levels(vm, bank) >> bank.spare & 1
    vm.finish("bank")
    assert active(vm, bank) == 0
    assert levels(vm, bank) >> bank.spare & 1
    vm("pkill gpioset; await '! pgrep gpioset'")


@on("a53-stock", "pi3", "pi4")
def test_a_bank_of_inputs_reads_as_linux_does(vm, board):
    """Nothing drives these inputs, so each keeps the level that it had as an output."""
    bank = BANKS[board]
    pattern = 0x2D35 % 2 ** len(bank.lines)
    vm.run(driving(bank, f"outputs: {pattern}", ", safe: hold"), "--for 20ms")
    for extra in ("", ", debounce: 1ms"):
        offlet = f"{{type: poller, inputs: {wiring(bank, extra)}}}"
        report = vm.run(hyplet_task("pattern", "step", offlet=offlet), "--for 20ms --json").json
        assert report["values"]["inputs"] == active(vm, bank) == pattern


@on("a53-stock", "rv-sifive")
def test_a_trace_has_a_banks_inputs_and_outputs(vm, board):
    offlet = "{type: poller, inputs: {a: GPIO4, b: GPIO18}, outputs: {x: GPIO17, y: GPIO27}}"
    vm.start("bank", hyplet_task("pattern", "step", offlet=offlet, params="outputs: 2"))
    after_cycles(vm, "bank")
    row = vm("offletctl trace bank --format csv").rows[-1]
    vm.finish("bank")
    assert (row["x"], row["y"]) == ("0", "1")
    assert int(row["a"]) + 2 * int(row["b"]) == int(row["inputs"])


@on("a53-stock", "rv-sifive")
def test_a_safe_if_holds_a_bank(vm, board):
    bank = BANKS[board]
    member = ", ".join(driving(bank, "outputs: 63").splitlines())
    door = ", ".join(hyplet_task("pattern", "step", params="outputs: 1").splitlines())
    toggle = f"rate: 1kHz, offlet: {{type: timer, toggle: '{bank.chip}:{bank.spare}'}}"
    vm.start(
        "cell",
        f"tasks:\n  door: {{{door}}}\n  bank: {{{member}, safe_if: door.shown}}\n"
        f"  clock: {{{toggle}, safe_if: door.shown}}",
    )
    # One line by itself takes another way than several do.
    for is_open, wanted in [(1, 62), (1, 63), (0, 63), (0, 21), (0, 20), (1, 43), (0, 43)]:
        vm(f"offletctl set cell door.outputs={is_open} bank.outputs={wanted}")
        after_cycles(vm, "cell:bank")
        assert active(vm, bank) == (0 if is_open else wanted)
        if is_open:
            assert not any(levels(vm, bank) >> bank.spare & 1 for _ in range(20))
    vm.finish("cell")
