# SPDX-License-Identifier: MIT
"""Encrypted hyplets on a held core. A key lasts as long as its guest, so most of these share one."""

import itertools
import json
import math
import mmap
import re
import tempfile
from pathlib import Path

import pytest
from boards import on
from encrypted import (
    build_for_guest,
    built,
    encrypt,
    flipped,
    line_of,
    new_marker,
    with_right_checksum,
)
from harness import HYPLET_CC, LAB, OPERATOR, USUAL_GUEST, USUAL_TARGET, VISITOR, Vm, guest, pc
from labkit import build
from labkit.channel import GuestGoneError

TIMER = "rate: 200Hz\nofflet: timer\n"
SINE = math.sin(0.5)

# Prints the markers that a process's memory has. It can't read mappings of devices or of nothing.
SEARCH = """
import re, sys
found = set()
with open(f"/proc/{sys.argv[1]}/maps") as maps, open(f"/proc/{sys.argv[1]}/mem", "rb", 0) as memory:
    for start, end in re.findall(r"(?m)^(\\w+)-(\\w+) r", maps.read()):
        try:
            memory.seek(int(start, 16))
            data = memory.read(int(end, 16) - int(start, 16))
        except OSError:
            continue
        found |= {kind for kind in sys.argv[3:] if f"{kind}-{sys.argv[2]}".encode() in data}
print(*sorted(found))
"""
KINDS = ["Data", "constant", "data", "text"]  # the first is on the stack


@pytest.fixture(scope="module")
def key(tmp_path_factory):
    path = tmp_path_factory.mktemp("maker") / "maker.key"
    path.write_text(new_marker() * 2 + new_marker()[:16] + "\n")
    return path


@pytest.fixture(scope="module")
def keyed_guest(guests, key):
    vm = Vm(guests.get(USUAL_GUEST))
    vm("offletctl key load -", stdin=key.read_bytes())
    yield vm
    guests.close()


@pytest.fixture
def keyed(request, keyed_guest):
    failures = request.session.testsfailed
    yield keyed_guest
    if request.session.testsfailed != failures:
        keyed_guest("pkill -INT offletctl", None)
    keyed_guest.machine.check_kernel()
    keyed_guest.check_nothing_is_left()
    keyed_guest.remove_files()


def ship(vm, key, plain, name, function="step"):
    vm.put(f"{name}.hyp", encrypt(plain, f"{name}.hyp", function, key))


def encrypt_law(vm, key):
    """With libm the file is large, and quicker to make in the guest than to send there."""
    vm(f"offletctl encrypt {LAB}/secret.so --key - --output law.hyp", stdin=key.read_bytes())


def memory_has(vm, needles):
    """QEMU's own copy of all the guest's memory, which is what a probe or the kernel could see."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as directory:
        dump = Path(directory, "memory")
        vm.machine.save(dump)
        with dump.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as memory:
            return [memory.find(needle) >= 0 for needle in needles]


def markers_in_guest(vm, marker):
    found = memory_has(vm, [f"{kind}-{marker}".encode() for kind in KINDS])
    return list(itertools.compress(KINDS, found))


def markers_in_process_and_core(vm, hyplet, marker):
    vm.put("search.py", SEARCH)
    vm.put("law.yaml", f"{TIMER}hyplet: {hyplet}")
    lines = vm(
        f"""
        ulimit -c unlimited; rm -f core
        offletctl run law.yaml >/dev/null 2>&1 &
        await "grep '^law .* running [1-9]' /proc/offlet/tasks"
        python3 search.py $! {marker} {" ".join(KINDS)}
        kill -ABRT $!; wait $! || true
        grep -aoE '[Da-z]+-{marker}' core | grep -oE '({"|".join(KINDS)})-' | LC_ALL=C sort -u | tr -d -- '-' | xargs
        test -s core
        await 'offletctl reset law'
        """
    ).out.split("\n")
    return lines[0].split(), lines[1].split()


def test_the_plain_text_is_only_in_the_kernels_memory_and_only_while_it_runs(keyed, key):
    marker = new_marker()
    plain = build_for_guest("secret", f"-DMARKER='\"{marker}\"'")
    ship(keyed, key, plain, "law")
    assert Path(plain).read_bytes().count(marker.encode()) >= 3
    assert marker.encode() not in Path("law.hyp").read_bytes()

    keyed.start("law", f"{TIMER}hyplet: ./law.hyp")
    assert markers_in_guest(keyed, marker) == KINDS
    keyed.finish("law")
    assert markers_in_guest(keyed, marker) == []

    # From here on the guest knows the marker, since it searches for it.
    assert markers_in_process_and_core(keyed, "./law.hyp", marker) == ([], [])
    keyed.put("law.so", Path(plain).read_bytes())
    in_process, in_core = markers_in_process_and_core(keyed, "./law.so", marker)
    assert in_process == KINDS and {"Data", "data"} <= set(in_core)


def test_parameters_values_rows_and_prints_are_as_for_any_hyplet(keyed, key):
    encrypt_law(keyed, key)
    lines = "{type: poller, inputs: {a: GPIO4, a0: GPIO18}, outputs: {dir: GPIO22, out: GPIO17}}"
    task = f"rate: 300Hz\nofflet: {lines}\nhyplet: {{file: ./law.hyp, params: {{angle: ANGLE}}}}"
    keyed.start("law", task.replace("ANGLE", "1"), "--output rows.csv")
    report = keyed.status("law")
    assert report["budget_ns"] == 200_000 and report["params"] == {"mistake": 0, "angle": 1}
    assert (report["values"]["sine"], report["values"]["masks"]) == (math.sin(1), 1 << 8 | 2)
    assert keyed.edges()[-1][1] == 1

    assert "from -4 to 4" in keyed("offletctl set law angle=5", 1).err
    keyed("offletctl set law angle=2; await 'offletctl status law | grep 0.909'")
    keyed.put("law.yaml", task.replace("ANGLE", "3"))
    keyed("offletctl reload law.yaml; await 'offletctl status law | grep 0.1411'")
    encrypt_law(keyed, key)
    assert "never swapped in or out; restart the task" in keyed("offletctl reload law.yaml", 1).err

    # That is more than the ring of prints holds, so the module must have made room in it.
    keyed("await '[ $(wc -l <law.err) -gt 600 ]'")
    report = keyed.finish("law")
    calls = range(1, report["values"]["calls"] + 1)
    assert report["lost"] == 0 and keyed.edges()[-1][1] == 0
    assert keyed("cat law.err").out.splitlines() == [f"call {n} of law" for n in calls]
    assert [int(row["calls"]) for row in keyed("cat rows.csv").rows] == list(calls)


def test_a_circuit_wires_and_feeds_encrypted_members_beside_plain_ones(keyed, key):
    ship(keyed, key, built("tasks/player.so"), "player")
    encrypt_law(keyed, key)
    keyed.put("angles.csv", "value\n" + "0.25\n" * 20 + "9\n")
    circuit = """
        tasks:
          angles: {rate: 200Hz, hyplet: ./player.hyp, feed: {file: angles.csv}}
          law: {rate: 200Hz, hyplet: {file: ./law.hyp, params: {angle: angles.out}}}
          twice: {rate: 200Hz, hyplet: {file: mix, params: {a: law.sine, gain_a: 2}}}
        record: {rate: 200Hz, values: [angles.out, twice.out]}
        """
    keyed.start("machine", circuit, "--for 1h --output rows.csv")
    keyed("await 'grep ,9,- rows.csv'")
    report = keyed.finish("machine")
    assert [member["state"] for member in report["tasks"]] == ["stopped"] * 3
    seen = {
        (float(row["angles.out"]), float(row["twice.out"])) for row in keyed("cat rows.csv").rows
    }
    # The wire is clamped to the range that the encrypted file gives.
    assert seen - {(0, 0)} == {(0.25, 2 * math.sin(0.25)), (9, 2 * math.sin(4))}
    assert "law: call 1 of law\n" in keyed("cat machine.err").out


@pytest.mark.parametrize(
    ("mistake", "reason", "words", "function"),
    [
        (1, "memory", "the line of the store", "store_to"),
        (2, "assert", "assert(mistake", "step: assert(mistake != FAILS_ASSERT) failed"),
        (3, "runaway", "the line of the loop", "step"),
    ],
)
def test_only_the_maker_can_find_a_faults_line(keyed, key, mistake, reason, words, function):
    plain = build.stage_directory(USUAL_TARGET) / f"{LAB}/secret.so".lstrip("/")
    encrypt_law(keyed, key)
    task = f"{TIMER}hyplet: {{file: ./law.hyp, params: {{mistake: {mistake}}}}}"
    done = keyed.run(task, "--for 1h --json", status=1, name="law")
    fault = done.json["fault"]
    assert (fault["reason"], fault["pc"], fault["address"]) == (reason, "0x0", "0x0")
    assert [fault[name] for name in ("symbol", "file", "line", "assertion")] == [None] * 4
    assert re.search(r"(?m)^law .* failed .* 0x0 ", keyed("cat /proc/offlet/tasks").out)
    assert keyed.status("law")["fault"]["encrypted_place"] == fault["encrypted_place"]

    Path("report.json").write_text(done.out)
    place = re.search(r"encrypted place (\w+)", done.err)[1]
    for given in ("report.json", place):
        found = pc(f"offletctl locate {plain} {given} --key {key}").out
        assert found.endswith(f"secret.c:{line_of(words)}: in {function}\n")
    if mistake == 1:
        again = keyed.run(task, "--for 1h --json", status=1, name="law").json
        assert again["fault"]["encrypted_place"] != place
        other = f"offletctl locate {built('tasks/pid.so')} {place} --key {key}"
        assert "is not the build that has faulted" in pc(other, 1).err
        pc("offletctl key new other.key")
        assert "not under the key" in pc(f"offletctl locate {plain} {place} --key other.key", 1).err


def test_the_module_refuses_all_that_a_process_could_try(keyed, key):
    Path("small.c").write_text(
        "#include <offlet/hyplet.h>\nHYP_PARAM(long, gain, 2);\nHYP_RANGE(gain, 0, 9);\n"
        "HYP_VALUE(long, out);\nlong step(void) { out = 21 * gain; hyp_emit(); return 0; }\n"
    )
    pc(f"{HYPLET_CC} small.c -o small.so")
    ship(keyed, key, "small.so", "small")
    keyed.put("small.yaml", f"{TIMER}hyplet: ./small.hyp")
    done = keyed(
        f"{OPERATOR} env LD_PRELOAD={LAB}/meddler.so offletctl run small.yaml --for 300ms --format csv"
    )
    said = dict(line.split(": ", 1) for line in done.err.splitlines() if ": " in line)
    for what, words in {
        "an extra mapping": "takes no mapping, entry or stack from its process",
        "an entry": "takes no mapping",
        "a stack": "takes no mapping",
        "a parameter out of range": "outside its range",
        "writable rings": "Permission denied",
        "mprotect": "Permission denied",
        "a debugger's write": "Input/output error",
        "a cut file": "is cut short",
        "an empty file": "is cut short",
        "a huge file": "over its limit",
        "changed bits": f"{Path('small.hyp').stat().st_size - 32} tried, 0 allowed, 0 unexplained",
        "the last bit": "has been changed since it was encrypted",
        "a swap": "Invalid argument",
    }.items():
        assert words in said[what], said[what]
    assert {tuple(row.items())[2:] for row in done.rows} == {(("out", "42"),)}


def test_a_wrong_key_and_a_changed_file_are_refused_with_the_cause(keyed, key):
    allocations = "cat /proc/offlet/allocations"
    task = f"{TIMER}hyplet: ./law.hyp"
    keyed.put("law.hyp", encrypt(built("tasks/pid.so"), "law.hyp", key="other.key"))
    assert re.search(
        r"law.hyp: .* with the key \w{16}, but the loaded key is \w{16}",
        keyed.run(task, status=1).err,
    )
    before = keyed(allocations).out
    good = encrypt(built("tasks/pid.so"), "law.hyp", key=key)
    keyed.put("law.hyp", with_right_checksum(flipped(good, len(good) // 2)))
    assert "has been changed since it was encrypted" in keyed.run(task, status=1).err
    assert keyed(allocations).out == before


def test_a_failed_allocation_leaks_nothing(keyed, key):
    ship(keyed, key, built("tasks/player.so"), "player")
    keyed.put("player.yaml", f"{TIMER}hyplet: ./player.hyp")
    counts = keyed(
        """
        offletctl core hold 1
        for step in 1000 6 9 12 15 18 21 24 60 90 93 96 99 102 1000; do
            echo $step >/sys/module/hyplet/parameters/fail_step
            offletctl run player.yaml --for 1ms >/dev/null 2>&1 && echo -n 'ran ' || echo -n 'failed '
            cat /proc/offlet/allocations
        done
        echo 0 >/sys/module/hyplet/parameters/fail_step
        offletctl core release 1
        """
    ).out.splitlines()
    assert counts[0] == counts[-1] and counts[0].startswith("ran")
    assert sum(line.startswith("failed") for line in counts) >= 8


@pytest.mark.parametrize("spin_ns", [0, 20_000_000], ids=["after its return", "in mid-call"])
def test_a_neighbour_finds_nothing_in_the_vector_registers(keyed, key, spin_ns):
    ship(keyed, key, built("tests/registers.so"), "leave", "leave")

    def members(file):
        circuit = f"""
            tasks:
              look: {{rate: 500Hz, budget: 200us, grace: 1s,
                      hyplet: {{file: {LAB}/registers.so, function: look}}}}
              leave: {{period: 100ms, budget: 40ms, grace: 1s,
                       hyplet: {{file: {file}, function: leave, params: {{spin_ns: {spin_ns}}}}}}}
            """
        keyed.start("pair", circuit)
        keyed("await 'offletctl status pair:leave --json | jq -e \".values.calls > 2\"'")
        return [member["values"]["found"] for member in keyed.finish("pair")["tasks"]]

    assert members("./leave.hyp") == [0, 0]
    look, leave = members(f"{LAB}/registers.so")
    assert look > 0 and leave == 0


@guest(alone=True)
def test_the_key_is_loaded_once_and_stays(vm):
    vm(f"offletctl encrypt {LAB}/secret.so --output law.hyp --key <(printf %064d 7)")
    vm("printf %064d 7 >maker.key; offletctl key new other.key")
    task = f"{TIMER}hyplet: ./law.hyp"
    wanted = re.search(r"no key is loaded; load the key (\w+)", vm.run(task, status=1).err)[1]
    assert "only root can load" in vm(f"{OPERATOR} offletctl key load maker.key", 1).err

    assert wanted in vm("offletctl key load maker.key; offletctl key load maker.key").out
    assert "can't be replaced; reboot" in vm("offletctl key load other.key", 1).err
    assert vm(f"{VISITOR} cat /proc/offlet/key").out == f"{wanted}\n"
    vm("pkill offletd; await '! pgrep offletd'; offletd --release-all; test -e /proc/offlet/key")
    vm("rmmod hyplet", 1)
    vm("echo disk >/sys/power/state", 1)
    assert "refusing to hibernate" in vm("dmesg").out

    def secrets():
        checks = json.loads(vm("offletctl doctor --json", None).out)["checks"]
        return next(check for check in checks if check["check"] == "secrets")

    assert secrets()["verdict"] == "warn" and wanted in secrets()["reason"]
    vm("mount -t securityfs none /sys/kernel/security")
    vm("echo confidentiality >/sys/kernel/security/lockdown")
    assert "kexec" in secrets()["reason"]
    vm("echo 1 >/proc/sys/kernel/kexec_load_disabled")
    assert secrets()["verdict"] == "ok" and "from root" in secrets()["reason"]


@guest(alone="crashes")
def test_a_panic_wipes_the_key(vm):
    """The guest has the key's text, which can't be mistaken for its bytes."""
    digits = new_marker() * 2 + new_marker()[:16]
    vm("offletctl key load -", stdin=digits.encode())
    assert memory_has(vm, [bytes.fromhex(digits)]) == [True]
    with pytest.raises(GuestGoneError, match="panicked"):
        vm("echo c >/proc/sysrq-trigger; sleep 300")
    assert memory_has(vm, [bytes.fromhex(digits)]) == [False]


@on(
    "a76-gicv2-16k",
    "max-newest-maxcpus",
    "a76-vhe-6.1",
    "rv-virt-sv39",
    "rv-sifive-newest",
    alone=True,
)
def test_one_runs_on_other_kernels_and_sizes_of_page(vm, board, key):
    vm("offletctl key load -", stdin=key.read_bytes())
    encrypt_law(vm, key)
    vm.start("law", f"{TIMER}hyplet: ./law.hyp")
    assert vm.finish("law")["values"]["sine"] == SINE


@guest(systemd=True, alone=True)
def test_a_unit_loads_the_key_from_an_encrypted_credential(vm, key):
    encrypt_law(vm, key)
    vm.put("/etc/offlet/tasks/law.yaml", f"{TIMER}hyplet: law.hyp")
    vm(
        """
        mv law.hyp /etc/offlet/tasks/
        mkdir -p /etc/credstore.encrypted
        systemd-creds encrypt --with-key=host --name=offlet-key - /etc/credstore.encrypted/offlet-key
        # As at a boot, one transaction starts both, and only their units give the order.
        printf '[Unit]\\nWants=offlet@law.service offlet-key.service\\n' >/etc/systemd/system/both.target
        systemctl start both.target
        """,
        stdin=key.read_bytes(),
    )
    assert vm.status("law")["values"]["sine"] == SINE
    assert vm("find /run/credentials -name offlet-key").out == ""
    vm("systemd-analyze security --threshold=30 offlet-key.service")
