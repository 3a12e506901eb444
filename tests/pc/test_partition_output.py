# SPDX-License-Identifier: MIT
"""What `offletctl partition` builds: both device trees, and the folder that it writes."""

import json
import struct
from pathlib import Path

import jsonschema
import pytest
import yaml
from harness import pc, source
from labkit import build
from labkit.checks import SCHEMA_PROGRAM
from made_up_board import OWN_PAYLOAD, STORE, partition, stock, write_files

DOMAINS = "/chosen/opensbi-domains"
WITH_STORE = f"{{{STORE}, image: Image, arguments: quiet, restart_after: 5s}}"
READ, WRITE, EXECUTE = 8, 16, 32
ALL = READ | WRITE | EXECUTE

AIA = """&soc {
    imsics@8000000 {
        compatible = "riscv,imsics"; reg = <0x8000000 0x4000>; interrupts-extended = <&local1 11>;
    };
    imsics@9000000 {
        compatible = "riscv,imsics"; reg = <0x9000000 0x4000>; interrupts-extended = <&local1 9>;
    };
};"""
FROM_RUNNING_BOARD = """/ {
    reserved-memory {
        #address-cells = <2>; #size-cells = <2>; ranges;
        mmode_resv0@80000000 { reg = <0 0x80000000 0 0x40000>; no-map; };
        screen@f0000000 { reg = <0 0xf0000000 0 0x1000>; };
    };
    chosen { opensbi-config { compatible = "opensbi,config"; heap-size = <65536>; }; };
};"""


class Tree:
    def __init__(self, name):
        self.path = f"out/{name}.dtb"

    def get(self, options, *words):
        return pc(f"fdtget {options} {self.path} {' '.join(words)}").out.split()

    def cells(self, node, name):
        return [int(word, 16) for word in self.get("-t x", node, name)]

    def number(self, node, name):
        high, low = self.cells(node, name)
        return high << 32 | low

    def children(self, node):
        return [f"{node.rstrip('/')}/{name}" for name in self.get("-l", node)]

    def properties(self, node):
        return self.get("-p", node)

    def status(self, node):
        return self.get("-t s -d okay", node, "status")[0]

    def phandles(self, *nodes):
        return [self.cells(node, "phandle")[0] for node in nodes]

    def access(self, domain):
        """What the domain may do in each of its regions, by the region's base and order"""
        regions = [node for node in self.children(DOMAINS) if "base" in self.properties(node)]
        by_phandle = dict(zip(self.phandles(*regions), regions, strict=True))
        cells = self.cells(f"{DOMAINS}/{domain}", "regions")
        listed = zip(map(by_phandle.get, cells[::2]), cells[1::2], strict=True)
        return {(self.number(at, "base"), *self.cells(at, "order")): may for at, may in listed}

    def unmapped(self):
        nodes = [at for at in self.children("/reserved-memory") if "no-map" in self.properties(at)]
        return {tuple(self.cells(node, "reg")[1::2]) for node in nodes}


FIRMWARE, LINUX = Tree("firmware"), Tree("linux")


def build_partition(tree="", **keys):
    write_files(tree, **keys)
    return json.loads(partition("--output out --json").out)


def folder():
    return {path.name: path.read_bytes() for path in Path("out").iterdir()}


def test_firmwares_tree_gives_the_partition_and_linux_their_harts_and_regions():
    report = build_partition(linux=WITH_STORE)
    assert FIRMWARE.access("partition") == {
        (0x90000000, 22): ALL,
        (0x90800000, 23): READ | WRITE,
        (0x90400000, 12): READ | WRITE,
        (0x10060000, 12): READ | WRITE,
    }
    assert FIRMWARE.access("linux") == {
        (0x90000000, 22): 0,
        (0x90800000, 23): READ,
        (0xA0000000, 26): READ | EXECUTE,
        (0x10060000, 12): 0,
        (0, 64): ALL,
    }
    assert report["pmp_entries"] == {"board": 8, "partition": 3 + 4, "linux": 3 + 5}
    assert "mmio" in FIRMWARE.properties(f"{DOMAINS}/devices-10060000")

    for name, harts, address in [("partition", [3], 0x90000000), ("linux", [1, 2], 0xA0000000)]:
        domain, cpus = f"{DOMAINS}/{name}", [f"/cpus/cpu@{hart}" for hart in harts]
        assert FIRMWARE.cells(domain, "possible-harts") == FIRMWARE.phandles(*cpus)
        assert FIRMWARE.cells(domain, "boot-hart") == FIRMWARE.phandles(cpus[0])
        assert FIRMWARE.number(domain, "next-addr") == address
        assert FIRMWARE.cells(domain, "next-mode") == [1]
        assert "system-reset-allowed" not in FIRMWARE.properties(domain)
        for cpu in cpus:
            assert FIRMWARE.cells(cpu, "opensbi-domain") == FIRMWARE.phandles(domain)
    cold_boot_harts = FIRMWARE.cells("/chosen/opensbi-config", "cold-boot-harts")
    assert cold_boot_harts == FIRMWARE.phandles("/cpus/cpu@1")
    assert FIRMWARE.number(f"{DOMAINS}/partition", "next-arg1") == 0x90400000


def test_firmware_keeps_a_way_to_reset_and_takes_it_from_the_partitions_linux():
    build_partition(linux="{boot_hart: 2}")
    taken = ["/restart", "/soc/gpio@60000"]
    assert [FIRMWARE.status(node) for node in taken] == ["okay", "okay"]
    assert FIRMWARE.cells(f"{DOMAINS}/memory-90000000", "devices") == FIRMWARE.phandles(*taken)
    # Firmware writes "disabled" over each, and must not move the list that it is reading.
    assert len(FIRMWARE.get("-t bx", "/restart", "status")) == len(b"disabled\0")
    assert "next-addr" not in FIRMWARE.properties(f"{DOMAINS}/linux")
    assert FIRMWARE.cells(f"{DOMAINS}/linux", "boot-hart") == FIRMWARE.phandles("/cpus/cpu@2")
    assert FIRMWARE.unmapped() == {(0x90400000, 4096), (0x90800000, 8 << 20)}


def test_linuxs_tree_of_a_partition_has_firmwares_fix_ups():
    report = build_partition(AIA, linux=WITH_STORE, pmp_entries=16)
    nodes = [*LINUX.children("/"), *LINUX.children("/cpus"), *LINUX.children("/soc")]
    assert {node for node in nodes if LINUX.status(node) != "okay"} == {
        "/cpus/cpu@0",
        "/cpus/cpu@3",
        "/restart",
        "/soc/gpio@60000",
        "/soc/imsics@8000000",
    }
    assert report["pmp_entries"]["linux"] == 4 + 5
    assert LINUX.unmapped() == {
        (0x80000000, 2 << 20),
        (0x90000000, 4 << 20),
        (0x90400000, 4096),
        (0x90800000, 8 << 20),
        (0xA0000000, 64 << 20),
    }
    none = 0xFFFFFFFF
    assert LINUX.cells("/soc/plic@4000000", "interrupts-extended")[1::2] == [none, none, 9, none, 9]
    assert LINUX.children("/chosen") == []
    assert "offlet,restarts-linux" in LINUX.properties("/partition@90400000")


@pytest.mark.parametrize(
    ("keys", "reports"), [({}, [0, 0x90800000, 0, 8 << 20]), (OWN_PAYLOAD, [])]
)
def test_both_trees_tell_linux_where_the_partition_is(keys, reports):
    build_partition(**keys)
    for tree in (FIRMWARE, LINUX):
        assert tree.get("", "/partition@90400000", "compatible") == ["offlet,partition"]
        assert tree.cells("/partition@90400000", "reg") == [0, 0x90400000, 0, 4096, *reports]
        assert tree.cells("/partition@90400000", "offlet,hart") == [3]
        assert "offlet,restarts-linux" not in tree.properties("/partition@90400000")


def test_a_partition_suits_a_root_with_one_cell():
    narrow = """
        / { #address-cells = <1>; #size-cells = <1>; };
        &ram { reg = <0x80000000 0x40000000>; };
        &soc { ranges = <0 0x10000000 0x10000000>; };
    """
    build_partition(narrow)
    assert LINUX.cells("/partition@90400000", "reg") == [0x90400000, 4096, 0x90800000, 8 << 20]
    assert LINUX.cells("/reserved-memory/offlet-memory@90000000", "reg") == [0x90000000, 4 << 20]
    assert (0x10060000, 12) in FIRMWARE.access("partition")


def test_a_partition_keeps_what_the_boards_tree_reserves_and_configures():
    build_partition(FROM_RUNNING_BOARD)
    for tree in (FIRMWARE, LINUX):
        reserved = tree.children("/reserved-memory")
        assert "/reserved-memory/screen@f0000000" in reserved
        assert "/reserved-memory/mmode_resv0@80000000" not in reserved
    assert FIRMWARE.cells("/chosen/opensbi-config", "heap-size") == [65536]
    assert "cold-boot-harts" in FIRMWARE.properties("/chosen/opensbi-config")
    assert LINUX.children("/chosen") == []


def test_a_partitions_neighbouring_devices_share_a_pmp_entry():
    leds = '/ { leds { compatible = "gpio-leds"; }; };'
    build_partition(leds, **OWN_PAYLOAD, devices="[/soc/pwm@21000, serial1, /soc/pwm@20000, /leds]")
    windows = {region for region in FIRMWARE.access("partition") if region[0] < 0x80000000}
    assert windows == {(0x10020000, 13), (0x10012000, 12)}
    assert LINUX.status("/leds") == "disabled"


@pytest.mark.parametrize(
    ("hart", "has_sstc"),
    [
        ("", 0),
        ('riscv,isa = "rv64gc_sstc";', 1),
        ('riscv,isa-extensions = "i", "m", "a", "f", "d", "c", "sstc";', 1),
    ],
)
def test_a_partitions_payload_has_the_files_settings_and_the_boards(hart, has_sstc):
    build_partition(f"&hart3 {{ {hart} }};", linux=WITH_STORE, allow_set=True, emulator_grace="1ms")
    regions = [0x90000000, 4 << 20, 0x90800000, 8 << 20, 0x90400000]
    numbers = [*regions, 3, 1_000_000, has_sstc, 0b11, 5 * 10**9, 10**6, 1]
    settings = struct.pack("<12Q64sQ", *numbers, b"10060000.gpio", 0x10060000)
    assert settings in folder()["payload.bin"]


def test_a_partition_says_what_to_load_where():
    report = build_partition(linux=WITH_STORE)
    sizes = {name: len(contents) for name, contents in folder().items()}
    assert sorted(sizes) == ["firmware.dtb", "linux-store.bin", "linux.dtb", "payload.bin"]
    assert report["load"] == [
        {"file": "payload.bin", "address": 0x90000000, "size": sizes["payload.bin"]},
        {"file": "linux-store.bin", "address": 0xA0000000, "size": sizes["linux-store.bin"]},
    ]
    words = " ".join(partition().out.split())
    assert "payload.bin at 0x90000000" in words and "linux-store.bin at 0xa0000000" in words


def test_a_partitions_folder_changes_all_at_once_or_not_at_all():
    build_partition(linux=WITH_STORE)
    first = folder()
    pc("rm -r out")
    build_partition(linux=WITH_STORE)
    assert folder() == first

    write_files(hart=1)
    partition("--output out", 1)
    partition("--output new", 1)
    assert folder() == first and not Path("new").exists()

    # The trees fit under this limit on a file's size, and the payload doesn't.
    write_files(hart=2)
    for name in ("out", "new"):
        command = f"offletctl partition board.yaml --stock {stock()} --output {name}"
        assert f"can't write in {name}" in pc(f"trap '' XFSZ; ulimit -f 32; {command}", 1).err
    assert folder() == first and not Path("new").exists()

    build_partition(**OWN_PAYLOAD)
    assert sorted(folder()) == ["firmware.dtb", "linux.dtb", "payload.bin"]
    assert folder()["payload.bin"] == Path("own.bin").read_bytes()


def test_a_partitions_output_never_replaces_the_boards_tree():
    write_files(board="linux.dtb")
    pc("cp board.dtb linux.dtb")
    assert "linux.dtb is the board's own tree" in partition("--output .", 1).err
    pc("cmp board.dtb linux.dtb")


def test_a_partitions_paths_count_from_its_file_however_that_was_saved():
    build_partition(linux=WITH_STORE)
    wanted = folder()
    text = Path("board.yaml").read_text().replace("\n", "\r\n").replace("hart: ", "Hart:\t")
    Path("board.yaml").write_bytes(text.encode("utf-16"))
    pc(f"cd out; rm *; offletctl partition ../board.yaml --stock {stock()} --output .")
    assert folder() == wanted


def test_a_circuit_builds_into_a_partition():
    circuit = """
        tasks:
          first: {rate: 1kHz, offlet: {type: poller, outputs: {out: GPIO17}}, hyplet: blink}
          second:
            rate: 1kHz
            offlet: {type: poller, outputs: {out: {line: GPIO4, drive: open-drain}}}
            hyplet: {file: blink, params: {every: first.toggles}}
    """
    build_partition(task=circuit)
    assert b"partition:second\0" in folder()["payload.bin"]


def test_the_example_partition_fits_in_8_entries_with_a_store():
    write_files()
    text = source("examples/partition/board.yaml").read_text()
    assert "pmp_entries" not in text
    Path("board.yaml").write_text(f"{text}linux: {WITH_STORE}\n".replace("@10060000", "@60000"))
    partition("--board board.dtb")


def test_the_example_partitions_task_toggles_as_often_as_it_is_set_to():
    task = source("examples/partition/partition.yaml")
    options = "--for 20ms --set 9500us:every=5 --pins pins.vcd --format csv"
    result = pc(f"offletctl simulate {task} {options}")
    assert [int(row["toggles"]) for row in result.rows] == [*range(1, 13)]
    assert result.err.count("blinking, with every=1") == 1
    times = [int(word[1:]) for word in Path("pins.vcd").read_text().split() if word[0] == "#"]
    per_ms = times[-1] // 20
    assert [time // per_ms for time in times[1:-1]] == [*range(1, 11), 15]


def keys_of(schema):
    for name, child in schema.get("properties", {}).items():
        yield name
        yield from keys_of(child)


def test_the_schema_and_the_manual_have_every_key_of_a_partition():
    text = source("docs/partition.schema.json").read_text()
    assert pc(f"{build.NATIVE / SCHEMA_PROGRAM} partition").out == text, "run `tools/lab format`"
    schema, manual = json.loads(text), source("docs/offlet-partition.5.scd").read_text()
    assert "restart_after" in keys_of(schema)
    assert [key for key in keys_of(schema) if f"*{key}*" not in manual] == []

    example = yaml.safe_load(source("examples/partition/board.yaml").read_text())
    jsonschema.validate(example, schema)
    jsonschema.validate(yaml.safe_load(manual.split("```\n")[1]), schema)
    for wrong in [{"payload": "own.bin"}, {"memory": {"size": "4MiB"}}, {"linux": {"image": "a"}}]:
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(example | wrong, schema)
