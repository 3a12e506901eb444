# SPDX-License-Identifier: MIT
"""offletctl key, encrypt and locate, and what `check` and `doctor` say, with no module."""

import ctypes
import hashlib
import re
import struct
from pathlib import Path

import pytest
from encrypted import KEY, build_for_guest, built, encrypt, flipped, with_right_checksum
from harness import pc, source
from sysfs import board, examine

TIMER = "rate: 1kHz\nofflet: timer\n"
DIGITS = "00112233445566778899aabbccddeeff" * 2
INCLUDE = "#include <offlet/hyplet.h>\n"


def check(text, status=0):
    Path("task.yaml").write_text(text)
    return pc("offletctl check task.yaml", status).err


def decrypt(data, key):
    """As kmod/encrypted/format.h describes it, with offsets of the test's own."""
    (variable_count,) = struct.unpack_from("<I", data, 212)
    clear_size = 728 + 80 * variable_count
    clear, secret = data[:clear_size], data[clear_size:-32]
    plain = ctypes.create_string_buffer(len(secret) - 16)
    sizes = [ctypes.c_ulonglong(len(part)) for part in (secret, clear)]
    failed = ctypes.CDLL("libsodium.so").crypto_aead_xchacha20poly1305_ietf_decrypt(
        plain, None, None, secret, sizes[0], clear, sizes[1], data[32:56], key
    )
    assert not failed
    return plain.raw


def test_format_1_stays_as_it_is():
    """Users' files have it. Anything new needs another format."""
    Path(KEY).write_text(DIGITS)
    plain = build_for_guest("secret")
    data = encrypt(plain, "law.hyp")
    key = bytes.fromhex(DIGITS)
    assert data == with_right_checksum(data)
    assert struct.unpack_from("<8sIIQ8s", data) == (
        b"\x89hyplet\0",
        1,
        183,
        len(data) - 32,
        hashlib.blake2b(key, digest_size=32).digest()[:8],
    )
    assert data[56:61] == b"step\0"
    entry, budget_ns, flags, services, segment_count, count = struct.unpack_from("<QQ4I", data, 184)
    assert (budget_ns, flags, services) == (200_000, 0, 20)

    segments = list(struct.iter_unpack("<4Q", data[216:][: 32 * segment_count]))
    assert [kind for *_, kind in segments] == [0, 1, 2] * 2  # the hyplet's, and then libm's
    assert segments[0][0] == 0x1000_0000 < entry < sum(segments[0][:2])
    contents = decrypt(data, key)
    assert contents[:8] == hashlib.blake2b(Path(plain).read_bytes(), digest_size=32).digest()[:8]
    assert len(contents) == 8 + sum(stored for _, _, stored, _ in segments)
    assert contents[8:12] == b"\x7fELF" and b"text-marker" in contents

    variables = {
        name.rstrip(b"\0").decode(): (kind, flags, initial, least, most)
        for name, kind, flags, _, _, initial, least, most in struct.iter_unpack(
            "<32sIIQQddd", data[728:][: 80 * count]
        )
    }
    assert variables["angle"] == (2, 3, 0.5, -4, 4)
    kinds_and_flags = [variables[name][:2] for name in ("a", "out", "sine", "hyp_services")]
    assert kinds_and_flags == [(0, 4), (1, 4), (3, 1), (5, 0)]


RISCV_LIBM = "/usr/riscv64-linux-gnu/lib/libm.so.6"


def encrypt_for_riscv(code, flags=""):
    Path(KEY).write_text(DIGITS)
    Path("law.c").write_text(INCLUDE + code)
    pc(f"hyplet-cc --guest=riscv64 law.c {flags} -o law.so")
    return encrypt("law.so", "law.hyp")


def segments_of(data):
    """Each as its start, its kind and its stored bytes."""
    (count,) = struct.unpack_from("<I", data, 208)
    contents, segments = decrypt(data, bytes.fromhex(DIGITS))[8:], []
    for start, _, stored, kind in struct.iter_unpack("<4Q", data[216:][: 32 * count]):
        segments.append((start, kind, contents[:stored]))
        contents = contents[stored:]
    return segments


def word_at(segments, address):
    (word,) = (
        struct.unpack_from("<Q", stored, address - start)[0]
        for start, _, stored in segments
        if start <= address < start + len(stored)
    )
    return word


def listed_by_readelf(path, pattern):
    """The hexadecimal number that @pattern finds among a file's relocations and symbols."""
    listing = pc(f"riscv64-linux-gnu-readelf --wide --relocs --syms {path}").out
    return int(re.search(pattern, listing, re.MULTILINE)[1], 16)


def test_a_riscv_hyplet_is_linked_with_its_own_libm():
    data = encrypt_for_riscv(
        "#include <math.h>\n"
        "static double angle = 1; double *volatile own = &angle; double (*volatile far)(double) = cos;"
        "long step(void) { return (long)far(sin(*own += 1)); }"
    )
    assert struct.unpack_from("<I", data, 12) == (243,)
    segments = segments_of(data)
    assert [kind for _, kind, _ in segments] == [0, 1, 2] * 2
    base, libm_base = segments[0][0], segments[3][0]

    def symbol(path, name):
        return listed_by_readelf(path, rf"^ *\d+: (\w+) .* {name}(@@.*)?$")

    slot = base + listed_by_readelf("law.so", r"^(\w+) .*JUMP_SLOT .* sin@")
    assert word_at(segments, slot) == libm_base + symbol(RISCV_LIBM, "sin")
    assert word_at(segments, base + symbol("law.so", "far")) == libm_base + symbol(
        RISCV_LIBM, "cos"
    )
    assert word_at(segments, base + symbol("law.so", "own")) == base + symbol("law.so", "angle")
    errno = libm_base + listed_by_readelf(RISCV_LIBM, r"^(\w+) .*TPREL64 .* errno@")
    assert word_at(segments, errno) == 16
    assert check(f"{TIMER}hyplet: law.hyp") == ""


def with_entry_moved(data, distance):
    (entry,) = struct.unpack_from("<Q", data, 184)
    return with_right_checksum(data[:184] + struct.pack("<Q", entry + distance) + data[192:])


def test_only_on_riscv_may_a_function_start_in_the_middle_of_a_word():
    riscv = encrypt_for_riscv("long step(void) { return 1; }")
    arm64 = encrypt(built("tasks/latch.so"), "law.hyp")
    for data, distance, status in [(riscv, 0, 0), (riscv, 2, 0), (riscv, 1, 1), (arm64, 2, 1)]:
        Path("law.hyp").write_bytes(with_entry_moved(data, distance))
        assert ("is damaged" in check(f"{TIMER}hyplet: law.hyp", status)) == bool(status)


def test_no_two_files_are_alike_and_none_has_a_symbol():
    plain = built("tests/secret.so")
    first, second = encrypt(plain, "first.hyp"), encrypt(plain, "second.hyp")
    assert first[32:56] != second[32:56] and first[-100:-50] != second[-100:-50]
    for word in (b"store_to", b"secret.c", b"marker", b"call %ld"):
        assert word in plain.read_bytes() and word not in first


@pytest.mark.parametrize("path", sorted(source("tasks").glob("*.c")), ids=lambda path: path.stem)
def test_check_says_of_each_stock_hyplet_what_it_says_of_the_plain_one(path):
    plain = built(f"tasks/{path.stem}.so")
    encrypt(plain, "own.hyp")
    Path(KEY).unlink()

    def verdict(file):
        member = f"{{rate: 1kHz, hyplet: {{file: {file}, params: {{PARAMS}}}}, offlet: OFFLET}}"
        found = []
        for params, offlet in [
            ("", "timer"),
            ("nonsense: 1", "{type: poller, outputs: {x_pulse: GPIO4, out: GPIO5}}"),
            ("limit: -1, duty: 2, hz: x", "{type: poller, inputs: {a: GPIO4}}"),
        ]:
            text = member.replace("PARAMS", params).replace("OFFLET", offlet)
            Path("task.yaml").write_text(f"tasks:\n  one: {text}")
            result = pc("offletctl check --json task.yaml", None).json["files"][0]
            found.append(([error["message"] for error in result["errors"]], result.get("circuit")))
        return found

    assert verdict("./own.hyp") == verdict(plain)


def test_check_finds_any_changed_bit_and_any_cut():
    good = encrypt(built("tasks/latch.so"), "good.hyp")
    places = [*range(64), *range(64, len(good), 53), *range(len(good) - 48, len(good))]
    files = {f"bit{at}": flipped(good, at, at % 8) for at in places}
    cuts = {f"cut{size}": good[:size] for size in (0, 5, 8, 727, 800, len(good) - 1)}
    for name, data in (files | cuts).items():
        Path(f"{name}.hyp").write_bytes(data)
        Path(f"{name}.yaml").write_text(f"{TIMER}hyplet: {name}.hyp")
    verdicts = pc("offletctl check --json *.yaml", 1).json["files"]
    assert len(verdicts) == len(files | cuts)
    for verdict in verdicts:
        (error,) = verdict["errors"]
        cause = "is cut short" if verdict["file"].startswith("cut") else "is damaged"
        assert cause in error["message"], verdict


@pytest.mark.parametrize(
    ("offset", "words"),
    [(8, "made by a later offlet"), (12, "foreign architecture"), (205, "made by a later offlet")],
)
def test_a_whole_file_that_does_not_suit_is_refused(offset, words):
    good = encrypt(built("tasks/latch.so"), "law.hyp")
    Path("law.hyp").write_bytes(with_right_checksum(flipped(good, offset, 1)))
    assert words in check(f"{TIMER}hyplet: law.hyp", 1)


def test_only_a_held_core_runs_one():
    encrypt(built("tasks/latch.so"), "law.hyp")
    task = f"{TIMER}hyplet: law.hyp\n"
    assert check(task) == ""
    in_the_clear = "is encrypted, and a thread or a simulation would need it in the clear"
    assert in_the_clear in pc("offletctl simulate task.yaml --for 1ms", 1).err
    for runtime in ("thread", "simulate"):
        assert in_the_clear in check(f"{task}runtime: {runtime}", 1)
        assert in_the_clear in pc("offletctl run task.yaml --for 1ms", 1).err
    assert in_the_clear in check("runtime: thread\ntasks: {a: {rate: 1kHz, hyplet: law.hyp}}", 1)
    assert "only on a held core" in check("interrupt: {timer: 1ms}\nhyplet: law.hyp", 1)


def test_a_file_has_one_function():
    encrypt(built("tests/registers.so"), "look.hyp", "look")
    assert check(f"{TIMER}hyplet: {{file: look.hyp, function: look}}") == ""
    assert "for the function 'look'" in check(f"{TIMER}hyplet: look.hyp", 1)


@pytest.mark.parametrize(
    ("code", "flags", "words"),
    [
        ('int puts(const char *); long step(void) { return puts("x"); }', "", "use hyp_print()"),
        ('long step(void) { __asm__("svc 0"); return 0; }', "", "makes a system call"),
        ("long stop(void) { return 0; }", "", "no function 'step'; did you mean 'stop'?"),
        ("long step(void) { return 0; }", "-s", "is stripped"),
        ("long step(void) { return 0; }", "-Wl,-z,max-page-size=4096", "linked for small pages"),
        ("long step(void) { return 0; }", "-Wl,-init,step", "has the constructor step"),
        ("long step(void) { return 0; }", "--coverage", "--coverage"),
        (
            "long n; __attribute__((constructor)) void prime(void) { n = hyp_gettime(); }"
            "long step(void) { return n; }",
            "",
            "has the constructor prime",
        ),
        (
            "static long one(void) { return 1; } static void *pick(void) { return one; }"
            'static long any(void) __attribute__((ifunc("pick"))); long step(void) { return any(); }',
            "",
            "without ifunc",
        ),
    ],
)
def test_encrypt_refuses_what_could_not_run(code, flags, words):
    Path("law.c").write_text(INCLUDE + code)
    pc(f"offletctl key new {KEY}; hyplet-cc --guest law.c {flags} -o law.so")
    assert words in pc(f"offletctl encrypt law.so --key {KEY}", 1).err
    assert not Path("law.hyp").exists()


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ('long step(void) { __asm__("ecall"); return 0; }', "makes a system call"),
        (
            "long n; __attribute__((constructor)) void prime(void) { n = hyp_gettime(); }"
            "long step(void) { return n; }",
            "has the constructor prime",
        ),
        (
            "static long one(void) { return 1; } static void *pick(void) { return one; }"
            'static long any(void) __attribute__((ifunc("pick"))); long step(void) { return any(); }',
            "without ifunc",
        ),
    ],
    ids=["ecall", "constructor", "ifunc"],
)
def test_encrypt_refuses_what_could_not_run_on_riscv(code, words):
    Path("law.c").write_text(INCLUDE + code)
    pc(f"offletctl key new {KEY}; hyplet-cc --guest=riscv64 law.c -o law.so")
    assert words in pc(f"offletctl encrypt law.so --key {KEY}", 1).err
    assert not Path("law.hyp").exists()


def test_encrypt_harms_none_of_its_inputs():
    plain = build_for_guest("secret")
    before = Path(plain).read_bytes()
    pc(f"offletctl key new {KEY}; offletctl encrypt {plain} --key {KEY}")
    for arguments, words in {
        f"{plain} --key {KEY} --output {plain}": "also one of the inputs",
        f"{plain} --key {KEY} --output ./{KEY}": "also one of the inputs",
        f"{plain} --key {KEY} --output -": "a regular file",
        f"{plain} --key {KEY} --output nowhere/law.hyp": "can't write",
        f"{plain}": "a key is needed",
        f"{plain} --key {plain}": "give a file from `offletctl key new`",
        f"secret.hyp --key {KEY}": "encrypted already",
        f"{KEY} --key {KEY}": "not an ELF file",
        f"/usr/local/lib/offlet/pid.so --key {KEY} --output pid.hyp": "is not for arm64",
    }.items():
        assert words in pc(f"offletctl encrypt {arguments}", 1).err
    assert Path(plain).read_bytes() == before and len(Path(KEY).read_text()) == 65


def test_a_new_key_is_private_and_never_overwrites_a_file():
    pc("umask 0; offletctl key new one.key; offletctl key new other.key")
    key = Path("one.key").read_text()
    assert key != Path("other.key").read_text()
    assert Path("one.key").stat().st_mode & 0o777 == 0o600
    assert "exists" in pc("offletctl key new one.key", 1).err
    assert Path("one.key").read_text() == key


@pytest.mark.parametrize(
    "data",
    [
        DIGITS.upper().encode(),
        f"\ufeff{DIGITS}\r\n\r\n".encode(),
        f" {DIGITS[:32]}\n\t{DIGITS[32:]} \n".encode(),
        f"{DIGITS}\r\n".encode("utf-16"),
    ],
    ids=["capitals", "notepad", "folded", "powershell"],
)
def test_a_key_is_read_as_people_save_it(data):
    Path(KEY).write_bytes(data)
    decrypt(encrypt(built("tasks/latch.so"), "law.hyp"), bytes.fromhex(DIGITS))


@pytest.mark.parametrize("text", ["", DIGITS[:-1], DIGITS[:-2], DIGITS + "00", DIGITS + "\0x"])
def test_a_bad_key_is_refused_and_not_quoted(text):
    Path(KEY).write_text(text)
    said = pc(f"offletctl encrypt law.so --key {KEY}", 1).err
    assert "is not a key, which is 64 hexadecimal digits" in said and DIGITS[:8] not in said


def test_locate_refuses_what_is_no_place():
    Path(KEY).write_text(DIGITS)
    Path("clean.json").write_text('{"fault": null}')
    for given, words in {
        "ab" * 71: "has 144 hexadecimal digits",
        "ab" * 72: "not under the key",
        "clean.json": "has no fault with an encrypted place",
        KEY: "give a report that was saved with --json",
    }.items():
        assert words in pc(f"offletctl locate law.so {given} --key {KEY}", 1).err


LOADED = {"proc/offlet/key": "0123456789abcdef"}
LOCKDOWN = "sys/kernel/security/lockdown"
KEXEC_DISABLED = "proc/sys/kernel/kexec_load_disabled"
LOCKED = LOADED | {LOCKDOWN: "none integrity [confidentiality]", KEXEC_DISABLED: "1"}
UNIT = "etc/systemd/system/multi-user.target.wants/offlet-key.service"


@pytest.mark.parametrize(
    ("files", "words", "remedy"),
    [
        ({}, "no key is loaded. An encrypted hyplet would be hidden from ordinary users", None),
        (LOADED, "not from root or the group offlet", "lockdown=confidentiality"),
        (LOADED | {LOCKDOWN: "none [integrity]"}, "not from root,", "lockdown=confidentiality"),
        (LOCKED | {KEXEC_DISABLED: "0"}, "through kexec or kdump", "kexec_load_disabled=1"),
        (LOCKED | {"sys/kernel/kexec_crash_loaded": "1"}, "kdump", "kexec_load_disabled=1"),
        (LOCKED | {UNIT: ""}, "who can decrypt the credential", "initramfs"),
        (LOCKED, "from root if the boot is verified", None),
        ({"proc/offlet/key": "unsupported"}, "lacks CONFIG_CRYPTO_LIB_CHACHA20POLY1305", None),
    ],
)
def test_doctor_says_against_whom_the_secret_holds(files, words, remedy):
    found = examine(board("fsl,imx8mm", "psci", "gpio-mxc") | files)["secrets"]
    assert words in found["reason"]
    if remedy:
        assert found["verdict"] == "warn" and remedy in found["remedy"]
    else:
        assert (found["verdict"], found["remedy"]) == ("ok", None)
