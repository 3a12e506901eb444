# SPDX-License-Identifier: MIT
"""What `offletctl partition` puts in Linux's store, read back as the entry stub reads it."""

import gzip
import lzma
import struct
from pathlib import Path
from types import SimpleNamespace

import pytest
from harness import pc
from made_up_board import OWN_PAYLOAD, STORE, errors, partition, write_files

pytestmark = pytest.mark.slow

MIB = 1 << 20
RAM, STORE_ADDRESS = 0x80000000, 0xA0000000
TABLE_OFFSET = 32
TABLE = struct.Struct("<Q40x2Q3Q128IQ32Q9Q")  # struct linux_entry_table


def kernel(text_offset=2 * MIB, size=MIB):
    return struct.pack("<8xQQ32x4s4x", text_offset, size, b"RSC\x05") + b"its code"


def write_board(image=None, initrd=None, more="", tree="", **keys):
    if initrd is not None:
        Path("initrd").write_bytes(initrd)
        more += ", initrd: initrd"
    write_files(tree, linux=f"{{{STORE}, image: Image{more}}}", **keys)
    Path("Image").write_bytes(kernel() if image is None else image)


def make_store(**settings):
    write_board(**settings)
    partition("--output boot")
    store = Path("boot/linux-store.bin").read_bytes()
    stack, reports, patience, plic, sources, context_count, *rest = TABLE.unpack_from(
        store, TABLE_OFFSET
    )
    contexts, uart_count, uarts, copies = rest[:128], rest[128], rest[129:161], rest[161:]
    files = {}
    for index, name in enumerate(["image", "tree", "initrd"]):
        start, to, blocks = copies[3 * index : 3 * index + 3]
        contents = store[start - STORE_ADDRESS :][: 64 * blocks]
        files[name] = SimpleNamespace(to=to, contents=contents)
    Path("stored.dtb").write_bytes(files["tree"].contents)
    return SimpleNamespace(
        stack=stack,
        wait=(reports, patience),
        plic=(plic, sources, contexts[:context_count]),
        uarts=dict(zip(uarts[: 2 * uart_count : 2], uarts[1::2], strict=False)),
        **files,
    )


def chosen(name, kind="s"):
    return pc(f"fdtget -t {kind} stored.dtb /chosen {name}").out.strip()


def test_the_copies_are_whole_and_chosen_points_at_them():
    stale = '&{/chosen} { bootargs = "old"; rng-seed = <1 2>; linux,initrd-start = <4>; };'
    store = make_store(initrd=b"x" * 100, more=", arguments: quiet é", tree=stale)
    assert (store.image.to, store.image.contents.rstrip(b"\0")) == (RAM + 2 * MIB, kernel())
    assert (store.initrd.to, store.initrd.contents.rstrip(b"\0")) == (RAM + 4 * MIB, b"x" * 100)
    assert store.initrd.to < store.tree.to < store.stack
    assert pc("fdtget -t r stored.dtb /chosen bootargs").out == "quiet é\0\n"
    assert chosen("linux,initrd-start", "x") == "0 80400000"
    assert chosen("linux,initrd-end", "x") == "0 80400064"
    assert "rng-seed" not in pc("fdtget -p stored.dtb /chosen").out
    assert store.wait == (0x90800000, 5_000_000)


def test_the_trees_own_arguments_stay_but_not_its_initrd_and_no_own_payload_is_awaited():
    old = '&{/chosen} { bootargs = "old"; linux,initrd-start = <4>; linux,initrd-end = <8>; };'
    store = make_store(tree=old, **OWN_PAYLOAD)
    assert chosen("bootargs") == "old" and "initrd" not in pc("fdtget -p stored.dtb /chosen").out
    assert (store.wait[0], store.initrd.contents) == (0, b"")


def test_the_copies_keep_clear_of_the_regions_and_of_what_the_tree_reserves():
    reserved = """/ { reserved-memory {
        #address-cells = <2>; #size-cells = <2>; ranges;
        screen@81000000 { reg = <0 0x81000000 0 0x1000>; };
    }; };"""
    assert make_store(image=kernel(size=20 * MIB), tree=reserved).image.to == 0x81200000
    # The partition's regions end at 0x91000000, and then come 240 MiB and the store.
    assert make_store(image=kernel(size=255 * MIB)).image.to == STORE_ADDRESS + 64 * MIB


def test_only_linuxs_own_contexts_and_uarts_are_quieted():
    uarts = """&soc {
        serial@30000 { compatible = "ns16550a"; reg = <0x30000 0x100>; };
        serial@31000 {
            compatible = "maker,uart", "snps,dw-apb-uart";
            reg = <0x31000 0x100>; reg-shift = <2>; reg-io-width = <4>;
        };
        serial@32000 { compatible = "ns16550a"; reg = <0x32000 0x100>; status = "disabled"; };
    };
    &plic { interrupts-extended = <&local0 11 &local1 11 &local1 9 &local3 9 &local2 9>; };"""
    store = make_store(tree=uarts)
    assert store.plic == (0x14000000, 31, [2, 4])
    assert store.uarts == {0x10010010: 4, 0x10030001: 1, 0x10031004: 4}


def test_a_flat_boot_loader_goes_where_it_is_linked_with_room_for_its_variables():
    store = make_store(image=b"\x6f\0\0\0")
    assert store.image.to == RAM + 2 * MIB and store.tree.to > RAM + 18 * MIB


LOW_MEMORY = {"memory": "{address: 0x80800000, size: 4MiB}"}
REFUSALS = {
    "gzip": ({"image": gzip.compress(kernel())}, "Image", "with gzip; unpack it"),
    "xz": ({"image": lzma.compress(kernel())}, "Image", "with xz; unpack it"),
    "efi": ({"image": b"MZ\0\0zimg"}, "Image", "inside an EFI program; unpack it"),
    "elf": ({"image": b"\x7fELF"}, "Image", "an ELF file; give the kernel's"),
    "arm64": ({"image": bytes(56) + b"ARM\x64"}, "Image", "for arm64; give one for riscv64"),
    "empty": ({"image": b""}, "Image", "is empty; give"),
    "huge": ({"image": kernel(size=2**64 - 1)}, "Image", "no such room; make"),
    "far": ({"image": kernel(text_offset=2**64 - 1)}, "Image", "is damaged; copy"),
    "displaced": ({"image": b"\x6f\0\0\0", **LOW_MEMORY}, "Image", "at 0x80200000, which aren't"),
    "initrd": ({"initrd": b""}, "initrd", "is empty; make it again"),
    "plic": ({"tree": "&plic { riscv,ndev = <1024>; };"}, "board.dtb", "no usable reg, riscv,ndev"),
}


@pytest.mark.parametrize(("settings", "place", "words"), REFUSALS.values(), ids=REFUSALS)
def test_a_refusal_points_at_the_input_and_leaves_nothing(settings, place, words):
    write_board(**settings)
    ((_, text, message),) = errors("--output boot")
    assert text.startswith(place) and words in message
    assert not Path("boot").exists()
