# SPDX-License-Identifier: MIT
"""A made-up riscv64 board, and the running of `offletctl partition` on it."""

import json
import shutil
import struct
from functools import cache
from pathlib import Path

from harness import pc, source
from labkit import build
from labkit.targets import RISCV64

HART = """
hart{0}: cpu@{0} {{
    device_type = "cpu";
    reg = <{0}>;
    {1}
    local{0}: interrupt-controller {{
        compatible = "riscv,cpu-intc";
        interrupt-controller;
        #interrupt-cells = <1>;
    }};
}};
"""
SMALL = 'riscv,isa = "rv64imac";'
LARGE = 'riscv,isa = "rv64imafdc_zicsr"; mmu-type = "riscv,sv39";'

# The devices are behind a bus with one cell and an offset, so each address has to be translated.
BOARD = """
/dts-v1/;
/ {
    #address-cells = <2>;
    #size-cells = <2>;
    aliases { serial0 = &console; serial1 = &spare; };
    cpus {
        #address-cells = <1>;
        #size-cells = <0>;
        timebase-frequency = <1000000>;
        HARTS
    };
    ram: memory@80000000 { device_type = "memory"; reg = <0 0x80000000 0 0x80000000>; };
    restart { compatible = "gpio-restart"; gpios = <&gpio 10 1>; };
    soc: soc {
        compatible = "simple-bus";
        #address-cells = <1>;
        #size-cells = <1>;
        ranges = <0 0 0x10000000 0x10000000>;
        interrupt-parent = <&plic>;
        clocks: clocks@0 { reg = <0 0x1000>; #clock-cells = <1>; #reset-cells = <1>; };
        console: serial@10000 {
            compatible = "sifive,uart0";
            reg = <0x10000 0x1000>;
            clocks = <&clocks 1>;
            resets = <&clocks 1>;
            interrupts = <1>;
        };
        spare: serial@12000 { reg = <0x12000 0x100>; resets = <&clocks 2>; };
        pwm@20000 { reg = <0x20000 0x1000>; };
        pwm@21000 { reg = <0x21000 0x1000>; };
        gpio: gpio@60000 {
            compatible = "sifive,gpio0";
            reg = <0x60000 0x1000>;
            gpio-controller;
            #gpio-cells = <2>;
            interrupt-controller;
            #interrupt-cells = <2>;
            gpio-line-names = "GPIO17", "GPIO4", "GPIO18", "GPIO27", "GPIO22";
        };
        clint@2000000 {
            compatible = "riscv,clint0";
            reg = <0x2000000 0x10000>;
            interrupts-extended = <&local1 3 &local1 7>;
        };
        plic: plic@4000000 {
            compatible = "sifive,plic-1.0.0";
            reg = <0x4000000 0x4000000>;
            riscv,ndev = <31>;
            interrupt-controller;
            #interrupt-cells = <1>;
            interrupts-extended = <&local0 11 &local1 11 &local1 9 &local2 11 &local2 9>;
        };
    };
    chosen { stdout-path = "serial0:115200n8"; };
};
""".replace("HARTS", "".join(HART.format(n, LARGE if n else SMALL) for n in range(4)))

KEYS = {
    "board": "board.dtb",
    "hart": "3",
    "memory": "{address: 0x90000000, size: 4MiB}",
    "reports": "{address: 0x90800000, size: 8MiB}",
    "shared_page": "0x90400000",
    "devices": "[/soc/gpio@60000]",
    "tasks": "[partition.yaml]",
}
OWN_PAYLOAD = {"tasks": None, "reports": None, "payload": "own.bin"}
STORE = "store: {address: 0xa0000000, size: 64MiB}"


@cache
def stock():
    return build.for_guest(RISCV64) / "usr/lib/offlet"


def write_kernel(path):
    """Only the header of a riscv64 Image: its offset in RAM, its size there, and both magics."""
    header = struct.pack("<8xQQ8xI12x8s4s4x", 2 << 20, 1 << 20, 2, b"RISCV", b"RSC\x05")
    Path(path).write_bytes(header.ljust(4096, b"\0"))


def write_files(tree="", task=None, **keys):
    """The board with these changes to its tree, and board.yaml with these to its keys."""
    pc("dtc -q -o board.dtb", input=(BOARD + tree).encode())
    lines = (f"{key}: {value}\n" for key, value in (KEYS | keys).items() if value is not None)
    Path("board.yaml").write_text("".join(lines))
    shutil.copy(source("examples/partition/partition.yaml"), ".")
    if task:
        Path("partition.yaml").write_text(task)
    Path("own.bin").write_bytes(b"\x73\x00\x50\x10")
    write_kernel("Image")


def partition(options="", status=0):
    return pc(f"offletctl partition board.yaml --stock {stock()} {options}", status)


def errors(options=""):
    """Each is the file, its text from the error's place to the end of the line, and the message."""
    report = json.loads(partition(f"--json {options}", 1).out)
    assert not report["ok"] and "load" not in report
    found = []
    for file in report["files"]:
        lines = Path(file["file"]).read_text().splitlines() or [""]
        for error in file["errors"]:
            place = lines[error["line"] - 1][error["column"] - 1 :]
            found.append((file["file"], place, error["message"]))
    return found
