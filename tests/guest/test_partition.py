# SPDX-License-Identifier: MIT
"""A RISC-V partition, judged from outside by QEMU's trace of the pins.

CI boots Linux on two boards, with offlet's firmware and with Debian's. On three more, whose
payloads are the tests' own or can't run, it doesn't wait for Linux.
"""

import json
import math
import re
import time

import pytest
from harness import CPUS, LAB, TRACE, guest, hyplet_task, pc, source
from labkit import build, opensbi, partition, pin_trace
from labkit.channel import LinuxRestartedError
from labkit.guest import Options, boot
from labkit.paths import BUILD
from labkit.targets import RISCV64

FILES = BUILD / "test-partition"
MEMORY, SHARED_PAGE, REPORTS, STORE = 0x90000000, 0x90800000, 0x92000000, 0xA0000000
GPIO_OUTPUT = 0x1006000C
HART = 3
PINS = {"GPIO17": 0, "GPIO4": 1, "GPIO18": 2, "GPIO27": 4}
NEVER = 10**12  # as a count of calls before a mistake
SERVICE, ROOT = "org.offlet.Offlet1", "/org/offlet/Offlet1"

# Without iomem=relaxed, Linux itself would keep /dev/mem from what a driver has claimed.
BOARD = {"machine": "rv-partition", "append": "iomem=relaxed"}
OURS = BOARD | {"partition_file": FILES / "open.yaml"}
DEBIANS = BOARD | {"partition_file": FILES / "locked.yaml", "firmware": "debian", "store": False}
DEBIANS_WITH_STORE = OURS | {"firmware": "debian"}

pytestmark = guest(**OURS)
on_both_firmwares = pytest.mark.parametrize(
    "firmware",
    [
        pytest.param("offlet", marks=guest(**OURS)),
        pytest.param("debian", marks=guest(**DEBIANS)),
        pytest.param("debian-store", marks=[guest(**DEBIANS_WITH_STORE), pytest.mark.wide]),
    ],
)


def task(file, function, output=None, rate="100Hz", **params):
    hyplet = build.stage_directory(RISCV64) / f"{LAB[1:]}/{file}.so"
    keys = {"rate": rate, "budget": "50us"}
    if output:
        keys["offlet"] = {"type": "poller", "outputs": {"out": output}}
    return keys | {"hyplet": {"file": str(hyplet), "function": function, "params": params}}


@pytest.fixture(scope="module", autouse=True)
def partitions_files():
    """The shipped example's task, and beside it one for each thing that the tests look at."""
    lamp = task("features", "mirror", "GPIO27", left="knob.shown") | {"safe_if": ["brake.shown"]}
    tasks = {
        "runaway": task("mistakes", "endless", "GPIO4", after=NEVER),
        "checked": task("asserts", "step", "GPIO18"),
        "maths": task("features", "maths", rate="20Hz"),
        "talker": task("features", "greet", rate="20Hz", left=10, right=NEVER),
        "rows": task("features", "emit", rate="20Hz"),
        "box": {
            "tasks": {
                "lamp": lamp,
                "knob": task("pattern", "step"),
                "brake": task("pattern", "step"),
            }
        },
    }
    common = {
        "hart": HART,
        "memory": {"address": MEMORY, "size": "8MiB"},
        "shared_page": SHARED_PAGE,
        "devices": ["/soc/gpio@10060000"],
    }
    locked = common | {
        "reports": {"address": REPORTS, "size": "32MiB"},
        "tasks": [str(partition.EXAMPLE.with_name("partition.yaml"))]
        + [f"{name}.yaml" for name in tasks],
    }
    boards = {
        "locked": locked,
        "open": locked | {"allow_set": True},
        "own": common | {"payload": "own.bin"},
    }
    FILES.mkdir(parents=True, exist_ok=True)
    for name, keys in (tasks | boards).items():
        (FILES / f"{name}.yaml").write_text(json.dumps(keys))


def levels(line="GPIO17"):
    return [level for _, level in pin_trace.sifive_edges(TRACE.read_text(), PINS[line])]


def await_trace(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "QEMU's trace never showed it"
        time.sleep(0.1)


def await_more_edges():
    so_far = len(levels())
    await_trace(lambda: len(levels()) > so_far + 100)


def starts_of_linux():
    return pin_trace.before_each_start_of_linux(TRACE.read_text())


# With its histograms a task's status has 100 KB, which take seconds to cross the serial line.
BRIEFLY = "{name, runtime, hart, state, started_ns, cycles, faults, fault, params, values}"


def whole_status(vm):
    return vm(
        f"offletctl status --json | jq -c '{{partition, tasks: .tasks | map({BRIEFLY})}}'"
    ).json


def status_of(vm, name):
    return vm(f"offletctl status {name} --json | jq -c '{BRIEFLY}'").json


def task_in(status, name="partition"):
    (found,) = [task for task in status["tasks"] if task["name"] == name]
    return found


def check_that_each_cycle_made_an_edge(vm):
    """It holds until `every` is first set."""
    before = len(levels())
    report = status_of(vm, "partition")
    assert (report["state"], report["faults"]) == ("running", 0)
    # A cycle may be counted while its call is unfinished.
    assert report["cycles"] - report["values"]["toggles"] in (0, 1)
    # The report is as old as one round of the tasks' turns.
    assert before - 100 <= report["cycles"] <= len(levels())


def test_the_pin_toggles_before_linuxs_first_instruction(vm):
    assert starts_of_linux()[0] >= 1


@on_both_firmwares
def test_status_shows_the_task_whose_edges_qemu_sees(vm, firmware):
    status = whole_status(vm)
    assert (task_in(status)["runtime"], task_in(status)["hart"]) == ("partition", HART)
    summary = status["partition"]
    assert (summary["state"], summary["hart"]) == ("running", HART)
    assert summary["can_restart_linux"] == (firmware == "offlet")
    assert re.search(r"(?m)^partition .*running", vm("offletctl status", None).out)
    check_that_each_cycle_made_an_edge(vm)


def faults(vm, *accesses):
    """Which of these fault. Each is an address to read, or that and a value to write."""
    script = ""
    for access in accesses:
        address, *value = access
        script += (
            f"busybox devmem {address:#x} 32 {' '.join(map(str, value))} >&2 && echo 0 || echo $?\n"
        )
    killed_by_sigsegv = {"0": False, "139": True}
    return [killed_by_sigsegv[status] for status in vm(script).out.split()]


@on_both_firmwares
def test_linux_cant_touch_the_partitions_memory_or_gpio_nor_write_its_reports(vm, firmware):
    near_end = MEMORY + (8 << 20) - 64
    walls = [[MEMORY], [MEMORY, 0], [near_end, 0], [GPIO_OUTPUT], [GPIO_OUTPUT, 0], [REPORTS, 0]]
    doors = [[REPORTS], [SHARED_PAGE + 0x800], [SHARED_PAGE + 0x800, 0]]
    if firmware != "debian":
        walls.append([STORE, 0])
        doors.append([STORE])
    assert faults(vm, *walls, *doors) == [True] * len(walls) + [False] * len(doors)
    await_more_edges()


def firmwares_errors(vm, *calls):
    """Each call is an extension, a function and two arguments."""
    script = "modprobe offlet_trespass; cd /sys/module/offlet_trespass/parameters\n"
    for call in calls:
        script += f"echo {' '.join(f'{number:x}' for number in call)} >call; cat last_error\n"
    return [int(error) for error in vm(script).out.split()]


@on_both_firmwares
def test_linux_cant_restart_itself_or_the_partition(vm, firmware):
    restarts, hart_states = 0x0A4F4646, 0x48534D
    not_supported, invalid, denied = -2, -3, -4
    errors = firmwares_errors(
        vm,
        (restarts, 0, 0, 0),  # the null call
        (restarts, 1, 0, 0),  # stop Linux
        (restarts, 2, 0, 0),  # start Linux
        (hart_states, 0, HART, partition.LINUX_START),  # start a hart
        (hart_states, 2, HART, 0),  # a hart's state
        (hart_states, 2, 1, 0),
    )
    assert errors[:3] == ([0, denied, denied] if firmware == "offlet" else [not_supported] * 3)
    assert errors[3:] == [invalid, invalid, 0]
    await_more_edges()


def test_offletctl_refuses_to_stop_or_reload_the_task(vm):
    for verb in ("stop", "restart", "reload"):
        assert "the partition" in vm(f"offletctl {verb} partition", 1).err
    await_more_edges()


def test_nonsense_in_the_shared_page_changes_no_edge(vm):
    before = whole_status(vm)
    assert vm(f"page_nonsense {SHARED_PAGE} {REPORTS}").out == "passed\n"
    after = whole_status(vm)
    assert after["partition"]["linux_restarts"] == before["partition"]["linux_restarts"]
    for key in ("name", "state", "params"):
        assert [task[key] for task in after["tasks"]] == [task[key] for task in before["tasks"]]
    check_that_each_cycle_made_an_edge(vm)


@on_both_firmwares
def test_a_hart_can_be_held_from_linux_beside_it(vm, firmware):
    vm.start("held", hyplet_task("features", "count", "rate: 100Hz"))
    assert vm.offline() == "1"
    await_more_edges()
    report = vm.finish("held")
    assert (report["runtime"], report["state"]) == ("offline", "stopped")
    assert report["values"]["calls"] > 0
    vm(f"await 'grep -x 0-1 {CPUS}/online'")


def check_restart(vm, command, cause):
    """The pin goes on, and the next Linux finds the same task with every edge counted."""
    before = whole_status(vm)
    edges_before, starts_before = len(levels()), starts_of_linux()
    with pytest.raises(LinuxRestartedError):
        vm(f"{command}\nsleep 300")
    *earlier_starts, edges_at_restart = starts_of_linux()
    assert earlier_starts == starts_before
    assert edges_before < edges_at_restart < len(levels())

    after = whole_status(vm)
    assert after["partition"]["linux_restarts"] == before["partition"]["linux_restarts"] + 1
    assert after["partition"]["restart_cause"] == cause
    assert task_in(after)["started_ns"] == task_in(before)["started_ns"]
    assert vm(f"cat {CPUS}/online").out == "0-1\n"
    check_that_each_cycle_made_an_edge(vm)


# Leaves the PLIC as a panic in the handler of the agent's UART, which is source 5, would. Linux's
# contexts are deafened, and the interrupt is claimed through that of hart 0, which Linux lacks.
CLAIM_THE_AGENTS_INTERRUPT = """
poke() { busybox devmem $1 32 $2; }
poke 0xc202000 7; poke 0xc204000 7; poke 0xc002000 32; poke 0xc200000 0
poke 0x10011010 1
echo "<0>claimed $(($(busybox devmem 0xc200004)))" >/dev/kmsg
poke 0xc002000 0
"""


def test_a_panic_restarts_linux_even_with_an_interrupt_claimed(vm):
    check_restart(vm, f"{CLAIM_THE_AGENTS_INTERRUPT}echo c >/proc/sysrq-trigger", "panic")
    assert "claimed 5" in vm.machine.console()


def test_reboot_restarts_only_linux(vm):
    check_restart(vm, "busybox reboot -f", "reboot")


HANG = "modprobe offlet_trespass; echo 1 >/sys/module/offlet_trespass/parameters/hang"


def test_a_lost_heartbeat_restarts_linux_while_its_harts_wait_for_each_other(vm):
    check_restart(vm, HANG, "silence")


@pytest.mark.wide
@pytest.mark.parametrize(
    ("command", "cause"),
    [("echo c >/proc/sysrq-trigger", "panic"), ("busybox reboot -f", "reboot"), (HANG, "silence")],
    ids=["panic", "reboot", "silence"],
)
def test_a_restart_takes_a_held_hart_back(vm, command, cause):
    vm.start("held", hyplet_task("features", "count", "rate: 100Hz"))
    check_restart(vm, command, cause)


# Linux's one CPU then takes interrupts but runs no ordinary thread, for less than restart_after.
STARVE = """
mount -t debugfs debugfs /sys/kernel/debug
echo -1 >/proc/sys/kernel/sched_rt_runtime_us
echo 0 >/sys/kernel/debug/sched/fair_server/cpu0/runtime
chrt -f 90 timeout 2.5 chrt -f 50 sh -c 'while :; do :; done'
"""


@pytest.mark.wide
@guest(**OURS, alone="starves")
def test_a_held_task_fails_before_a_starved_linux_would_be_restarted(vm):
    vm("echo 1000 >/sys/module/hyplet/parameters/heartbeat_ms")
    vm.start("held", hyplet_task("features", "count", "rate: 100Hz"))
    vm(STARVE, None)
    vm("await 'offletctl status held | grep failed'")
    assert status_of(vm, "held")["fault"]["reason"] == "linux"
    vm("offletctl reset held")
    check_that_each_cycle_made_an_edge(vm)


@pytest.mark.wide
@guest(**OURS, systemd=True)
def test_systemds_reboot_restarts_only_linux(vm):
    """The agent is stopped first, or it might report the end of the shell that systemd kills."""
    check_restart(vm, "kill -STOP $PPID; systemctl reboot", "reboot")


@on_both_firmwares
def test_libm_prints_and_rows_work(vm, firmware):
    values = status_of(vm, "maths")["values"]
    expected = math.sin(0.5) * math.exp(0.5) + 0.5**1.5 + math.atan2(0.5, 2)
    assert values["real"] == pytest.approx(expected, rel=1e-14)
    assert (values["seen"], values["wrong"]) == (51, 0)

    vm("await 'offletctl logs talker | grep cycle'")
    assert re.search(r"cycle \d+0: 0.50    ok 0xff z ", vm("offletctl logs talker").out)

    calls = [int(row["calls"]) for row in vm("offletctl watch rows --format csv | head -4").rows]
    assert calls == [calls[0], calls[0] + 1, calls[0] + 2]


def test_a_failed_assert_has_its_text_and_makes_the_output_safe(vm):
    report = status_of(vm, "checked")
    assert (report["state"], report["values"]["calls"]) == ("failed", 10)
    fault = report["fault"]
    assert (fault["reason"], fault["assertion"], fault["line"]) == ("assert", "calls < 10", 10)
    assert levels("GPIO18") == [1, 0]


@on_both_firmwares
def test_d_bus_shows_the_task(vm, firmware):
    get = f"busctl --json=short get-property {SERVICE} {ROOT}/task/partition {SERVICE}.Task"
    shown = [json.loads(line)["data"] for line in vm(f"{get} Runtime State Hart").out.splitlines()]
    assert shown == ["partition", "running", HART]


def test_statistics_can_be_cleared_and_the_count_goes_on(vm):
    briefly = "--json | jq -c '{runtime, cycles, samples: .lateness_ns.samples}'"
    before = vm(f"offletctl stats partition --reset {briefly}").json
    after = vm(f"offletctl stats partition {briefly}").json
    assert after["runtime"] == "partition" and after["cycles"] > before["cycles"]
    # Only the cycles since the reset have their lateness counted.
    assert 0 < after["samples"] <= after["cycles"] - before["cycles"] + 1


def test_a_circuits_wire_and_condition_reach_the_pin(vm):
    assert levels("GPIO27") == []
    for change, expected in [
        ("knob.outputs=1", [1]),
        ("brake.outputs=1", [1, 0]),
        ("brake.outputs=0", [1, 0, 1]),
    ]:
        vm(f"offletctl set box {change}")
        await_trace(lambda expected=expected: levels("GPIO27") == expected)


def test_a_runaways_output_goes_safe_and_its_neighbours_run_on(vm):
    assert levels("GPIO4") == [1]
    vm("offletctl set runaway after=0")
    await_trace(lambda: levels("GPIO4") == [1, 0])
    vm("await 'offletctl status runaway | grep failed'")
    status = whole_status(vm)
    assert task_in(status, "runaway")["fault"]["reason"] == "runaway"
    failed = {task["name"] for task in status["tasks"] if task["state"] != "running"}
    assert failed == {"runaway", "checked"}
    await_more_edges()
    check_that_each_cycle_made_an_edge(vm)


def test_set_holds_the_pin_and_then_the_count_is_exactly_qemus(vm):
    """This is the last test of its guest, since the task's cycles now outnumber its edges."""
    assert "every" in vm("offletctl set partition every=0", 1).err
    vm("offletctl set partition every=1000000")
    vm(
        "await \"offletctl status partition --json | jq -e '.cycles > .values.toggles + 3'\"",
    )
    assert status_of(vm, "partition")["values"]["toggles"] == len(levels())
    vm("offletctl set partition every=1")
    await_more_edges()


@guest(**DEBIANS)
def test_set_is_refused_unless_the_file_allows_it(vm):
    assert "allow_set" in vm("offletctl set partition every=10", 1).err
    assert status_of(vm, "partition")["params"]["every"] == 1
    check_that_each_cycle_made_an_edge(vm)


@guest(**DEBIANS, alone="crashes")
def test_on_debians_firmware_the_pin_outlives_a_panic(vm):
    vm("(sleep 0.2; echo c >/proc/sysrq-trigger) >/dev/null 2>&1 &")
    await_trace(lambda: "end Kernel panic" in vm.machine.console())
    await_more_edges()


def test_a_users_own_payload_moves_the_pin_restarts_linux_and_cant_touch_it(guests, tmp_path):
    guests.close()
    RISCV64.need_tools()
    program = source("tests/programs/own_payload.S")
    pc(f"{RISCV64.tool('gcc')} -nostdlib -static -I{opensbi.CALLS.parent} -o own {program}")
    pc(f"{RISCV64.tool('objcopy')} -O binary -j .text own {FILES}/own.bin")
    # Until QEMU has started, the usual trace would still be the last guest's.
    trace = tmp_path / "pins.log"
    trace.touch()
    options = Options(machine="rv-partition", partition_file=FILES / "own.yaml", trace_gpio=trace)
    with boot(options, wait_for_linux=False):
        await_trace(lambda: len(pin_trace.LINUX_START.findall(trace.read_text())) >= 2)
    log = trace.read_text()

    first_start, second_start, *_ = pin_trace.before_each_start_of_linux(log)
    assert 0 < first_start < second_start
    causes = [int(cause, 16) for cause in re.findall(r"offset 0x14 value (\w+)", log)]
    allowed, load_and_store_fault, fetch_fault = [0, 0], [5, 7], [1]
    # Its memory and the shared page; Linux's memory, the store, firmware, a UART and the PLIC
    assert causes == allowed * 2 + load_and_store_fault * 5 + fetch_fault


def state_in_reports(board):
    """The third word, read through QEMU's monitor so that no Linux is needed"""
    line = board.monitor("human-monitor-command", {"command-line": f"xp /1gx {REPORTS + 16:#x}"})
    return int(line.split()[-1], 16)


BOOTING, DAMAGED, TOO_SLOW = 0, 2, 4  # of enum partition_state


def load_all_but_the_last_pages(file, board, *others, load=partition.load):
    options = load(file, board, *others)
    payload = board.with_name("partition") / "payload.bin"
    payload.write_bytes(payload.read_bytes()[: -4 * 4096])
    return options


@pytest.mark.parametrize("trouble", [DAMAGED, TOO_SLOW], ids=["damaged", "too-slow"])
def test_a_payload_that_cant_run_its_tasks_says_why(guests, tmp_path, monkeypatch, trouble):
    """The two tasks fit if firmware takes no time, and `offletctl partition` can't know that."""
    guests.close()
    for name, output in {"one": {"line": "GPIO17", "safe": "active"}, "other": None}.items():
        tight = task("pattern", "step", output, rate="20kHz") | {"budget": "20us"}
        (tmp_path / f"{name}.yaml").write_text(json.dumps(tight))
    keys = json.loads((FILES / "open.yaml").read_text()) | {"tasks": ["one.yaml", "other.yaml"]}
    (tmp_path / "board.yaml").write_text(json.dumps(keys))
    if trouble == DAMAGED:
        monkeypatch.setattr(partition, "load", load_all_but_the_last_pages)
    trace = tmp_path / "pins.log"
    options = Options(
        machine="rv-partition",
        partition_file=tmp_path / "board.yaml",
        trace_gpio=trace,
        icount=True,
        store=False,
    )
    with boot(options, wait_for_linux=False) as board:
        await_trace(lambda: state_in_reports(board) != BOOTING)
        assert state_in_reports(board) == trouble
    # The output goes to its safe level and stays there. A damaged file can't say what that is.
    expected = [] if trouble == DAMAGED else [1]
    assert [level for _, level in pin_trace.sifive_edges(trace.read_text(), 0)] == expected
