# SPDX-License-Identifier: MIT
"""What a partition's chores take, and whether they make a task late. All this is under --icount."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from statistics import mode

from . import build, machines, opensbi, partition, waypoints
from .circuit_counts import circuit
from .counts import LAB, task_command
from .ecall_counts import firmware_addresses, hart_of
from .guest import Guest
from .steps import LabError, lock
from .targets import RISCV64
from .waypoints import USER, Event, Log, returned

HART = 3
PAYLOAD_START = 0x90000000
# tests/bench/linux_stand_in.c has the last two addresses too.
DECLARATION = f"""
hart: {HART}
memory: {{address: {PAYLOAD_START:#x}, size: 16MiB}}
shared_page: 0x91000000
reports: {{address: 0x98000000, size: 128MiB}}
devices: [{machines.SIFIVE_GPIO}]
tasks: [bench.yaml]
allow_set: true
pmp_entries: 16
"""
PERIOD_NS = 50_000
MOST_MEMBERS = 32
PATIENCE_SECONDS = 240

ENTRY, SET_UP, ENGINE, PIN = "the payload's entry", "nanovisor_main", "engine_run", "set_level"
CHORES, PORT = "roster_chores", "port_alive"
ORDERS, NEWS = "page_orders_step", "task_news_publish"
STOP_LINUX, START_LINUX = "sbi_ipi_send_many", "sbi_hsm_hart_start"


def staged_lab() -> str:
    """Where the files are that a guest has in LAB"""
    return f"{build.for_guest(RISCV64)}{LAB}"


def allowed_for_engine(jobs: int) -> int:
    """CHORES_COST_NS, in kmod/engine/costs.h"""
    return 1000 + 50 * jobs


def allowed_for_port(jobs: int, standard_ecall: int) -> int:
    """port_chores_ns(), with the timer's cost as kmod/arch/riscv/clock_costs.c reckons it"""
    timer = standard_ecall * 3 // 2
    return 2000 + 100 * jobs + 2 * timer


def _hyplet(lab: str) -> str:
    return f"{{file: {lab}/most_variables.so, function: nothing}}"


def fast_task(lab: str) -> str:
    return f"rate: 20kHz\nofflet: {{type: timer, toggle: GPIO17}}\nhyplet: {_hyplet(lab)}"


def largest_circuit(lab: str) -> str:
    member = f"period: 10ms, budget: 5us, hyplet: {_hyplet(lab)}"
    return circuit(**{f"member{n}": member for n in range(MOST_MEMBERS)})


def declare(directory: Path, task: str) -> Path:
    """Write a partition's file, with just this task."""
    (directory / "bench.yaml").write_text(task)
    (directory / "board.yaml").write_text(DECLARATION)
    return directory / "board.yaml"


def _stand_in_board(directory: Path, task: str) -> list[str]:
    """QEMU's command for rv-partition, with no Linux"""
    qemu = [RISCV64.qemu, "-nodefaults", "-display", "none", "-machine", "sifive_u", "-m", "2048"]
    qemu += ["-smp", str(HART + 1), "-bios", str(opensbi.with_restarts())]
    tree = directory / "made/board.dtb"
    tree.parent.mkdir()
    machines.sifive_device_tree(qemu, tree)
    stand_in = build.cross_directory(RISCV64) / "tests/linux-stand-in.bin"
    # It reads neither its initrd nor its arguments.
    linux = partition.Linux(stand_in, initrd=tree, arguments="none")
    qemu += partition.load(declare(directory, task), tree, linux, icount=True)
    return [*qemu, "-serial", "stdio", "-icount", "shift=0,sleep=off"]


def _await_restart(qemu: list[str]) -> None:
    command = ["timeout", str(PATIENCE_SECONDS), *qemu]
    said = [""]
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    ) as process:
        try:
            for line in process.stdout or ():
                said.append(line)
                if "stand-in: " in line:
                    break
        finally:
            process.terminate()
    if "restarted" not in said[-1]:
        raise LabError("the stand-in for Linux wasn't restarted:\n" + "".join(said[-20:]))


def life_beside_stand_in(task: str) -> list[Event]:
    """The partition's hart, from the board's reset through each chore to a restart of Linux"""
    RISCV64.need_emulator()
    engine = build.cross_directory(RISCV64) / "kmod/partition/partition-engine"
    functions = waypoints.addresses(engine, SET_UP, ENGINE, PIN, CHORES, PORT, ORDERS, NEWS)
    functions |= firmware_addresses(STOP_LINUX, START_LINUX) | {ENTRY: PAYLOAD_START}
    with tempfile.TemporaryDirectory() as directory, waypoints.log(icount=True) as log:
        qemu = _stand_in_board(Path(directory), task)
        log.start(HART, functions)
        with lock("guest"):
            _await_restart([*qemu, *log.qemu])
        return log.stop()


def life_of_held_hart(guest: Guest, log: Log) -> list[Event]:
    guest.output("offletctl core hold 1")
    log.start(hart_of(guest, 1), {})
    guest.output(task_command(f"cpu: 1\n{fast_task(LAB)}", "--for 300ms"))
    return log.stop()


def _first(events: list[Event], place: str) -> int:
    return next(index for index, event in enumerate(events) if event.place == place)


def _lengths(events: list[Event], function: str) -> list[int]:
    calls = waypoints.spans(events, function, returned(function))
    return [call[-1].own - call[0].own for call in calls]


def _kind_of_round(events: list[Event]) -> str:
    places = {event.place for event in events}
    if STOP_LINUX in places:
        return "a stop of Linux"
    if START_LINUX in places:
        return "a start of Linux"
    return "orders and news" if NEWS in places else "a look at Linux"


@dataclass
class Chores:
    """The longest of each"""

    whole: int
    engine: int  # the whole less port_alive(), which is what a held hart runs too
    usual_engine: int  # the commonest, with no order to take in
    port: dict[str, int]  # port_alive(), for each kind of round
    orders: int
    news: int


def chores(events: list[Event]) -> Chores:
    port: dict[str, int] = {}
    for one in waypoints.spans(events, PORT, returned(PORT)):
        kind = _kind_of_round(one)
        port[kind] = max(port.get(kind, 0), one[-1].own - one[0].own)
    rounds = zip(_lengths(events, CHORES), _lengths(events, PORT), strict=False)
    engine = [whole - of_port for whole, of_port in rounds]
    return Chores(
        whole=max(_lengths(events, CHORES)),
        engine=max(engine),
        usual_engine=mode(engine),
        port=port,
        orders=max(_lengths(events, ORDERS)),
        news=max(_lengths(events, NEWS)),
    )


def since_engine_began(events: list[Event]) -> list[Event]:
    """Before that, outputs are set to their safe levels, and the payload's boot seems user code."""
    return events[_first(events, ENGINE) :]


def to_first_edge(events: list[Event], place: str) -> int:
    running = since_engine_began(events)
    return running[_first(running, returned(PIN))].own - events[_first(events, place)].own


def latest_end_of_chores(events: list[Event]) -> int:
    """In instructions after the hyplet's entry. It holds even if another hart has had a turn."""
    calls = [event for event in events if event.place in (USER, returned(CHORES))]
    pairs = zip(calls, calls[1:], strict=False)
    return max(end.own - call.own for call, end in pairs if call.place == USER != end.place)


@dataclass
class Lateness:
    worst_ns: int
    cycles: int
    left_out: int


def lateness(events: list[Event]) -> Lateness:
    """By the time that the hyplet is given. Another hart's turn stops this one and not the clock,
    so a cycle is left out if there was such a turn in the two periods before it."""
    calls = [event for event in events if event.place == USER]
    phase = mode(call.argument % PERIOD_NS for call in calls)
    found = []
    for earlier, previous, call in zip(calls, calls[1:], calls[2:], strict=False):
        if call.others == earlier.others:
            previous_deadline = previous.argument - (previous.argument - phase) % PERIOD_NS
            found.append(call.argument - previous_deadline - PERIOD_NS)
    return Lateness(max(found), len(found), len(calls) - len(found))
