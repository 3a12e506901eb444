# SPDX-License-Identifier: MIT
"""What `offletctl partition` refuses: each with its place, and a remedy that works."""

import re
from pathlib import Path

import pytest
from harness import pc, source
from made_up_board import OWN_PAYLOAD, STORE, errors, partition, stock, write_files

LEDS = """/ { leds {
    compatible = "gpio-leds";
    heartbeat { gpios = <&gpio 4 0>; };
    disk { gpios = <&gpio 5 0>; };
}; };"""
INITRD = "&{/chosen} { linux,initrd-start = <0x8ff00000>; linux,initrd-end = <0x90000001>; };"
SPI = "&soc { spi@30000 { reg = <0x30000 0x1000>; cs-gpios = <0>, <&gpio 3 1>; }; };"
BUTTON = "&soc { button { interrupt-parent = <&gpio>; interrupts = <3 1>; }; };"
NEIGHBOUR = "&soc { rtc@60800 { reg = <0x60800 0x10>; }; };"
SHARES_RESET = "&soc { i2c@30000 { reg = <0x30000 0x1000>; resets = <&clocks 7 &clocks 2>; }; };"
RESERVED = """/ { reserved-memory {
    #address-cells = <2>; #size-cells = <2>; ranges;
    screen@90100000 { reg = <0 0x90100000 0 0x1000>; };
}; };"""
OTHER_CHIP = """&soc { gpio@70000 {
    compatible = "%s"; reg = <0x70000 0x1000>; gpio-controller; gpio-line-names = "FAR", "GPIO22";
}; };"""
ONLY_HART_3 = '&hart1 { status = "disabled"; }; &hart2 { status = "disabled"; };'
HIGH_RAM = "&ram { reg = <0 0x80000000 0 0x80000000>, <0x40 0 1 0>; };"


def region(address, size):
    return f"{{address: {address:#x}, size: {size}}}"


def devices(*more):
    return f"[{', '.join(['/soc/gpio@60000', *more])}]"


def with_store(keys="", store=STORE):
    return {"linux": f"{{{store}, image: Image{keys}}}"}


def assert_only_error(file, place, message, options=""):
    [(its_file, its_place, its_message)] = errors(options)
    assert (its_file, its_place[: len(place)]) == (file, place), its_message
    assert re.search(message, its_message), its_message


# Each has the changes to the file and the tree, the text at the error, and its message.
WRONG_KEYS = [
    ({"shard_page": 1}, "shard_page", "did you mean 'shared_page'"),
    ({"hart": None}, "board:", "has no 'hart'; add one"),
    ({"board": None}, "hart:", "has no 'board'; .* --board"),
    ({"reports": None}, "board:", "has no 'reports'; add one"),
    ({"tasks": None}, "board:", "nothing to run; add 'tasks"),
    ({"tasks": "[]"}, "[]", "is empty; list"),
    ({"payload": "own.bin"}, "own.bin", "both 'tasks' and 'payload'"),
    (OWN_PAYLOAD | {"allow_set": "true"}, "true", "only for offlet's own payload; remove"),
    ({"memory": "4MiB"}, "4MiB", "needs 'address' and 'size'; write it like"),
    ({"memory": "{size: 4MiB}"}, "{size", "needs 'address' and 'size'"),
    ({"memory": region(0x90000000, "4MB")}, "4MB", "MiB"),
    ({"shared_page": "-4096"}, "-4096", "no physical address"),
    ({"devices": "{gpio: yes}"}, "{gpio", "a list of paths"),
    ({"linux": "{restart_after: 5s}"}, "5s", "needs a store; add one"),
    ({"linux": f"{{{STORE}}}"}, "{address", "no kernel to keep; add 'image'"),
    (with_store(", restart_after: 1s"), "1s", "from 2s to"),
]
WRONG_BOARDS = [
    ({"board": "none.dtb"}, "none.dtb", "can't open none.dtb"),
    ({"board": "own.bin"}, "own.bin", "not a device tree; give the .dtb"),
    ({"tree": "/delete-node/ &ram;"}, "board.dtb", "no RAM.*; add a /memory node"),
    ({"tree": "&{/cpus} { /delete-property/ timebase-frequency; };"}, "board.dtb", "timebase"),
    ({"tree": '&hart1 { riscv,isa = "rv32imac"; };'}, "board.dtb", "no riscv64 hart"),
    ({"tree": "/ { reserved-memory { }; };"}, "board.dtb", "Linux would ignore /reserved-memory"),
]
WRONG_HARTS = [
    ({"hart": 1}, "1", "the boot hart, .*; use one of the harts 2, 3, or"),
    ({"linux": "{boot_hart: 3}"}, "3", "the boot hart, .*; use one of the harts 1, 2, or"),
    ({"hart": 0}, "0", "no MMU.*; use one of the harts 2, 3$"),
    ({"hart": 4}, "4", "not in the board's device tree; use one of the harts 2, 3$"),
    ({"tree": '&hart3 { status = "disabled"; };'}, "3", "is disabled .*; use hart 2$"),
    ({"tree": '&hart3 { riscv,isa = "rv64imafc_zdinx"; };'}, "3", "lacks the extension 'd'"),
    ({"tree": ONLY_HART_3}, "3", "Linux would have none"),
    ({"linux": "{boot_hart: 0}"}, "0}", "no MMU.*; use one of the harts 1, 2$"),
]
WRONG_REGIONS = [
    ({"memory": region(0x90000000, "3MiB")}, "3MiB", "power of two.*; use 'size: 4MiB'"),
    ({"memory": region(0x90000000, "5MiB")}, "5MiB", "use {address: 0x8f800000, size: 8MiB}"),
    ({"memory": region(0x90000000, "1KiB")}, "1KiB", "4KiB or more.*; use 'size: 4KiB'"),
    ({"memory": region(0x8FF00000, "4MiB")}, "0x8ff", "not aligned.* works is 0x90000000"),
    ({"shared_page": "0x90400010"}, "0x904", "not aligned.* works is 0x90400000"),
    ({"memory": region(0x40000000, "4MiB")}, "0x400", "RAM .0x80000000 to 0xffffffff.*0x84000000"),
    ({"memory": region(0, "4GiB")}, "0x0", "RAM has no free 4GiB"),
    ({"shared_page": "0x903ff000"}, "0x903", "overlaps 'memory'.* works is 0x90400000"),
    ({"shared_page": "0x801ff000"}, "0x801", "overlaps the firmware.* works is 0x84000000"),
    ({"memory": region(0x82000000, "4MiB")}, "0x820", "kernel is loaded.* works is 0x84000000"),
    ({"tree": INITRD}, "0x900", "overlaps the initrd of /chosen.* works is 0x8f800000"),
    ({"tree": RESERVED}, "0x900", "overlaps /reserved-memory/screen@90100000.* is 0x8fc00000"),
    (with_store(store=f"store: {region(0x90C00000, '4MiB')}"), "0x90c", "overlaps 'reports'"),
    (
        {"tree": HIGH_RAM, "shared_page": "0x4000000000"},
        "0x40",
        "past the 25.GiB.* works is 0xfffff000",
    ),
    ({"memory": region(0x90000000, "64KiB")}, "64KiB", r"needs \d+KiB; use 'size: \w+'"),
    ({"reports": region(0x90800000, "64KiB")}, "64KiB", r"needs \d+KiB; use 'size: 2MiB'"),
    (with_store(store=f"store: {region(0xA0000000, '8KiB')}"), "8KiB", "; use 'size: 16KiB'"),
    (with_store(", initrd: none.img"), "none.img", "can't open none.img"),
]
WRONG_DEVICES = [
    ({"devices": "[/soc/gpio]"}, "/soc/gpio]", "did you mean /soc/gpio@60000"),
    ({"devices": devices("pwm")}, "pwm", "one of /soc/pwm@20000, /soc/pwm@21000"),
    ({"devices": devices("nothing")}, "nothing", "a whole path or an alias"),
    ({"devices": devices("/cpus/cpu@2")}, "/cpus", "not a device"),
    ({"devices": devices("serial1", "/soc/serial@12000")}, "/soc/serial", "listed twice"),
    ({"devices": devices("serial0")}, "serial0", "the console of firmware and Linux; remove it"),
    ({"devices": devices("/soc/plic@4000000")}, "/soc/plic", "the interrupt controller"),
    ({"devices": devices("/soc/clint@2000000")}, "/soc/clint", "times and wakes every hart"),
    ({"devices": devices("/soc/clocks@0")}, "/soc/clocks", "'clocks' of /soc/serial@10000; remove"),
    ({"tree": LEDS}, "/soc/gpio", "'gpios' of /leds/heartbeat; add /leds to 'devices'"),
    ({"tree": SPI}, "/soc/gpio", "'cs-gpios' of /soc/spi@30000; add /soc/spi@30000"),
    ({"tree": BUTTON}, "/soc/gpio", "'interrupts' of /soc/button"),
    ({"tree": "&console { rts-gpios = <&gpio 2 0>; };"}, "/soc/gpio", "serial@10000; remove it$"),
    ({"tree": NEIGHBOUR}, "/soc/gpio", "4KiB from 0x10060000, where Linux has /soc/rtc@60800"),
    (
        {"tree": SHARES_RESET, "devices": devices("serial1")},
        "serial1",
        "shares a reset line with /soc/i2c@30000, .*; add /soc/i2c@30000",
    ),
    (
        with_store() | {"devices": devices("serial1")},
        "[/soc/gpio",
        r"need 9 PMP entries \(3 for firmware \+ 1 for 'memory' \+ 1 for 'reports' \+ 2 for "
        r"'devices' \+ 1 for 'store' \+ 1 for all that Linux keeps\), and have 8; ",
    ),
    ({"pmp_entries": 6}, "6", "need 7 PMP entries"),
]
WRONG_PAYLOADS = [
    (OWN_PAYLOAD | {"payload": "none.bin"}, "none.bin", "can't open none.bin"),
    (OWN_PAYLOAD | {"payload": "/dev/null"}, "/dev/null", "is empty"),
    (OWN_PAYLOAD | {"payload": "/bin/true"}, "/bin/true", "ELF file.*0x90000000.*objcopy -O bin"),
    ({"tasks": "[partition.yaml, none.yaml]"}, "none.yaml", "can't open none.yaml"),
    ({"tasks": "[partition.yaml, ./partition.yaml]"}, "./", "already a task named partition"),
]


@pytest.mark.parametrize(
    ("changes", "place", "message"),
    WRONG_KEYS + WRONG_BOARDS + WRONG_HARTS + WRONG_REGIONS + WRONG_DEVICES + WRONG_PAYLOADS,
)
def test_a_wrong_partition_gets_its_place_and_remedy(changes, place, message):
    write_files(**changes)
    assert_only_error("board.yaml", place, message)


def toggler(line, more=""):
    return f"rate: 1kHz\nofflet: {{type: timer, toggle: {line}}}\n{more}"


def poller(line):
    return f"rate: 1kHz\nofflet: {{type: poller, inputs: {{a: {line}}}}}\n"


ON_CONTROLLER = "rate: 1kHz\nofflet: {type: i2c, bus: i2c1, address: 0x40, receive: 1}"

WRONG_TASKS = [
    (toggler("10060000.gpio:10"), "1006", "the reset line of /restart, .*; use another line"),
    (toggler("10060000.gpio:16"), "1006", "past the 16 lines of /soc/gpio@60000"),
    (toggler("gpio17"), "gpio17", "did you mean GPIO17"),
    (toggler("gpiochip0:1"), "gpiochip0", "unknown line.*write 10060000.gpio:OFFSET"),
    (poller("{line: GPIO4, bias: pull-down}"), "GPIO4", "no pull-down.*; fit a resistor"),
    (poller("GPIO4, b: '10060000.gpio:1'"), "'1006", "is also used for 'a'"),
    (toggler("GPIO17", "cpu: 3"), "3", "one hart; remove 'cpu'"),
    (toggler("GPIO17", "runtime: thread"), "thread", "remove 'runtime'"),
    ("rate: 1kHz\nofflet: {type: mine}", "mine", "unknown offlet type 'mine'; use timer"),
    (ON_CONTROLLER, "i2c1", "no driver for a bus controller; put the bus on GPIO lines"),
    (poller("GPIO4") + "hyplet: blinc", "blinc", "no stock hyplet 'blinc'; did you mean 'blink'"),
    (source("tasks/player.yaml").read_text(), "", "takes a feed, and a partition has none"),
    ("rate: 1kHz\nofflet: timer\nbudgte: 1us", "budgte", "did you mean 'budget'"),
]


@pytest.mark.parametrize(("task", "place", "message"), WRONG_TASKS, ids=range(len(WRONG_TASKS)))
def test_a_wrong_task_gets_the_error_in_its_own_file(task, place, message):
    write_files(task=task)
    assert_only_error("partition.yaml", place, message)


def test_an_interrupt_is_refused_in_a_partition():
    Path("step.c").write_text("long step(void) { return 0; }")
    pc("hyplet-cc --guest=riscv64 step.c -o step.so")
    write_files(task="interrupt: {device: 10012000.serial}\nhyplet: step.so")
    assert_only_error(
        "partition.yaml", "step.so", "can't run on an interrupt; give the task a 'rate'"
    )


def test_a_partition_takes_only_plain_hyplets_for_riscv64():
    Path("step.c").write_text("long step(void) { return 0; }")
    pc(f"hyplet-cc step.c -o step.so; offletctl key new key; cp {stock()}/blink.so .")
    pc("offletctl encrypt blink.so --key key")
    write_files(task="rate: 1kHz\nhyplet: step.so")
    assert_only_error("partition.yaml", "step.so", "for x86-64, .*; build it with riscv64-linux")
    write_files(task="rate: 1kHz\nhyplet: blink.hyp\nofflet: {type: poller, outputs: {out: GPIO4}}")
    assert_only_error("partition.yaml", "blink.hyp", "is encrypted, .*; give the plain hyplet")


@pytest.mark.parametrize(
    ("compatible", "line", "message"),
    [
        ("sifive,gpio0", "FAR", "/soc/gpio@70000, which Linux keeps; add it to 'devices' in board"),
        ("other,gpio", "FAR", "a driver only for sifive,gpio0"),
        ("sifive,gpio0", "GPIO22", "write 10060000.gpio:4 or 10070000.gpio:1"),
    ],
)
def test_a_line_must_be_on_a_chip_of_the_partition(compatible, line, message):
    write_files(OTHER_CHIP % compatible, toggler(line))
    assert_only_error("partition.yaml", line, message)


def test_two_files_of_a_partition_share_no_line_under_any_name():
    write_files(tasks="[partition.yaml, second.yaml]")
    Path("second.yaml").write_text(poller("'10060000.gpio:0'"))
    assert_only_error("second.yaml", "'1006", "task partition has line 10060000.gpio:0 too")


def test_all_files_are_admitted_on_the_partitions_one_hart():
    task = source("examples/partition/partition.yaml").read_text().replace("50us", "600us")
    write_files(task=task)
    partition()
    Path("second.yaml").write_text(task.replace("GPIO17", "GPIO4"))
    write_files(task=task, tasks="[partition.yaml, second.yaml]")
    [(_, place, message)] = errors()
    assert place.startswith(("600us", "1kHz")) and "second" in message


def test_a_partition_has_room_for_so_many_parts():
    members = "".join(f"  m{n}: {{rate: 1Hz, offlet: timer}}\n" for n in range(24))
    write_files(task=f"tasks:\n{members}", tasks="[partition.yaml, second.yaml]")
    pc("cp partition.yaml second.yaml")
    assert_only_error("board.yaml", "[partition", "these are 50 tasks, .* a hart takes 48")


def test_a_partition_with_a_store_may_lie_where_a_boot_stage_would_load_linux():
    write_files(INITRD, **with_store(), shared_page="0x82000000")
    partition()


def test_a_users_payload_must_fit_in_the_partition():
    write_files(**OWN_PAYLOAD, memory=region(0x90000000, "4KiB"))
    Path("own.bin").write_bytes(bytes(9000))
    assert_only_error("board.yaml", "4KiB", "own.bin needs 9KiB; use 'size: 16KiB'")


def test_a_tree_that_is_no_boards_own_is_refused_for_a_partition():
    write_files()
    partition("--output out")
    pc("dtc -q -o board.dts board.dtb; head -c 500 board.dtb >cut.dtb")
    for name, message in [
        ("board.dts", "source; compile it with `dtc -O dtb -o board.dtb board.dts`"),
        ("cut.dtb", "is damaged"),
        ("out/firmware.dtb", "already divided into domains"),
        ("out/linux.dtb", "already divided into domains"),
    ]:
        assert_only_error("board.yaml", "board.dtb", message, f"--board {name}")


def test_a_pc_with_no_riscv64_files_is_told_where_a_partition_gets_them():
    write_files()
    assert_only_error("board.yaml", "[partition", "dpkg-deb -x .* give --stock", "--stock .")
    write_files(**OWN_PAYLOAD)
    partition("--stock .")


def test_a_partitions_error_is_shown_as_a_task_files_is():
    write_files(hart=0)
    result = partition(status=1)
    assert not result.out
    assert "board.yaml:2:7: error: hart 0 has no MMU" in result.err
    assert "    2 | hart: 0\n      |       ^\nhint: use one of the harts 2, 3\n" in result.err


def test_a_partitions_file_and_a_tasks_each_point_to_their_own_verb():
    write_files()
    for verb in ("check", "run"):
        assert "with `offletctl partition`" in pc(f"offletctl {verb} board.yaml", 1).err
    assert "list it under 'tasks'" in pc("offletctl partition partition.yaml", 1).err


def test_a_partition_is_warned_of_a_reset_line_that_linux_keeps():
    write_files(**OWN_PAYLOAD, devices="[serial1]")
    assert "Linux keeps /soc/gpio@60000, whose line 10 is the board's gpio-r" in partition().err
    write_files()
    assert not partition().err


def test_a_partition_may_list_the_users_of_its_device_to_take_them_from_linux():
    write_files(LEDS + SPI, devices=devices("/leds", "/soc/spi@30000"))
    partition()
    write_files(LEDS + '&{/leds} { status = "disabled"; };')
    partition()
