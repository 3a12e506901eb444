# SPDX-License-Identifier: MIT
"""What takes time on a board and none in QEMU: bus accesses, cold lines and pages, shared lines.

The held core's cold and shared lines need a guest under --icount, with that core already held.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

from .bench_rows import Row, at_most
from .circuit_counts import circuit
from .counts import BANK, CYCLICTEST, LAB, NOTHING, TOGGLE, bank_poller, task_command
from .guest import Guest
from .steps import LabError
from .touches import OFF, ON, ColdPath, Goal, SharedLine, Touches, Unit, watch, watch_each

HELD_CPU = 1
UNITS: tuple[Unit, ...] = ("line", "page")

PIN = "offlet: {type: timer, toggle: GPIO17}"
ENCODER = "offlet: {type: poller, inputs: {a: GPIO4, b: GPIO18}}\nhyplet: quadrature"

# This starts no program, each of which would keep a spinning core waiting under --icount.
AWAIT_RUNNING = """
exec 3<> <(:)
until [[ $(</proc/offlet/tasks) == *running* ]]; do
    kill -0 $task
    read -t 0.005 -u 3 || true
done
"""


def _while_running(text: str, command: str, wait: str = AWAIT_RUNNING) -> str:
    """A script that watches a command, and nothing of the task's start or end"""
    start = f"{task_command(text, '')} >/dev/null & task=$!\n{wait}\nsleep 0.01"
    return f"{start}\n{ON}\n{command}\n{OFF}\nkill -INT $task; wait $task"


@dataclass
class BusAccesses:
    """How many cycles had each number of them"""

    reads: Counter[int]
    writes: Counter[int]


def bus_accesses(
    guest: Guest, lines: Sequence[str] = BANK, cpu: int = HELD_CPU, duration: str = "2ms"
) -> dict[str, BusAccesses]:
    """A poller has the lines as its "inputs", and then as "outputs" that change in each cycle."""

    def poll(key: str) -> str:
        return task_command(f"cpu: {cpu}\n{bank_poller(key, lines)}", f"--for {duration}")

    def tally(run: Touches) -> BusAccesses:
        reads, writes = zip(*run.cycles, strict=True)
        return BusAccesses(Counter(reads), Counter(writes))

    inputs, outputs = watch_each(guest, [poll("inputs"), poll("outputs")], cpu)
    return {"inputs": tally(inputs), "outputs": tally(outputs)}


@dataclass(frozen=True)
class ColdCase:
    text: str
    goal: Goal
    duration: str
    naps: bool = False


SIXTEEN = {f"t{n}": f"period: 850us, phase: {50 * n}us, budget: 5us, {NOTHING}" for n in range(16)}

# No long period keeps in step with a tick of Linux's, which would disturb the same cycles each time.
COLD_CASES = {
    "the pin": ColdCase(f"rate: 20kHz\n{PIN}", "pin", "5ms"),
    "the hyplet": ColdCase(f"rate: 20kHz\n{NOTHING}", "user", "5ms"),
    "a poller's hyplet": ColdCase(f"rate: 10kHz\n{ENCODER}", "user", "5ms"),
    "the hyplet after an edge": ColdCase(f"rate: 20kHz\n{PIN}\n{NOTHING}", "user", "3ms"),
    "the pin after a nap": ColdCase(f"rate: 97Hz\n{PIN}", "pin", "70ms", naps=True),
    "the hyplet after a nap": ColdCase(f"rate: 97Hz\n{NOTHING}", "user", "70ms", naps=True),
    "a poller's hyplet after a nap": ColdCase(f"rate: 97Hz\n{ENCODER}", "user", "70ms", naps=True),
    "the hyplet with 16 tasks": ColdCase(circuit(**SIXTEEN), "user", "8ms"),
}


def _undisturbed_waits(case: ColdCase, run: Touches) -> list[ColdPath]:
    """A turn of Linux's just before a deadline takes time from the core, as none does on a board."""
    paths = run.between("spin", case.goal)
    if case.goal == "pin":
        # The core also spins for the end of the run, and then makes the pin safe.
        paths = paths[:-1]
    paths = [path for path in paths if not path.was_paused]
    if len(paths) < 3 or (case.naps and not all(path.follows_nap for path in paths[1:])):
        raise LabError(f"too few of these cycles waited as they should:\n{case.text}")
    return paths


def cold_paths(guest: Guest, cases: dict[str, ColdCase] = COLD_CASES) -> dict[str, list[ColdPath]]:
    """For each case, a path for each cycle that waited for its deadline"""
    commands = (task_command(case.text, f"--for {case.duration}") for case in cases.values())
    runs = zip(cases, watch_each(guest, commands, HELD_CPU), strict=True)
    return {name: _undisturbed_waits(cases[name], run) for name, run in runs}


def worst(paths: list[ColdPath]) -> dict[Unit, int]:
    return {unit: max(path.count(unit) for path in paths) for unit in UNITS}


def typical(paths: list[ColdPath]) -> dict[Unit, int]:
    return {unit: median_low(path.count(unit) for path in paths) for unit in UNITS}


def linux_wakeups(guest: Guest) -> list[ColdPath]:
    """CPU 0's, from the end of WFI to user code"""
    return watch(guest, f"{ON}; sleep 0.01; {OFF}", cpu=0).between("sleep", "user")


@dataclass
class Peers:
    cyclictest: list[ColdPath]  # from the end of WFI to user code
    thread: list[ColdPath]  # from its last look to the pin


def peers(guest: Guest) -> Peers:
    """The guest has PREEMPT_RT and an isolated CPU 1, and no --icount."""
    wakeups = watch(guest, f"{ON}; {CYCLICTEST} -i 5000 -l 200", HELD_CPU)
    wait = "until offletctl status | grep -q running; do kill -0 $task; done"
    edges = watch(guest, _while_running(f"runtime: thread\n{TOGGLE}", "sleep 1", wait), HELD_CPU)
    return Peers(wakeups.between("sleep", "user"), edges.between("spin", "pin"))


WIRED = circuit(
    source=f"rate: 10kHz, hyplet: {{file: {LAB}/sockets.so}}",
    reader=f"rate: 10kHz, hyplet: {{file: {LAB}/sockets.so, params: {{plain: source.real}}}}",
)


@dataclass(frozen=True)
class SharingCase:
    text: str
    members: int = 1


SHARING_CASES = {
    "a timer's hyplet": SharingCase(f"rate: 10kHz\n{NOTHING}"),
    "a poller": SharingCase(f"rate: 10kHz\n{ENCODER}"),
    "a circuit with a wire": SharingCase(WIRED, members=2),
}

# The monitor ticks every 10 ms, and its worker looks at each core every 250 ms.
SOME_TICKS, A_WHOLE_CHECK = "sleep 0.03", "sleep 0.27"


def shared_lines(guest: Guest, case: SharingCase, command: str = SOME_TICKS) -> list[SharedLine]:
    """Those that half of some member's cycles write, and that Linux uses while the command runs"""
    touches = watch(guest, _while_running(case.text, command), HELD_CPU, sharing=True)
    cycles = len(touches.cycles) / case.members
    if cycles < 20:
        raise LabError(f"this ran for too few cycles:\n{case.text}")
    return [line for line in touches.shared if line.cycles >= cycles / 2]


def rows(guest: Guest, others: Peers) -> list[Row]:
    bus = bus_accesses(guest)
    reads, writes = max(bus["inputs"].reads), max(bus["outputs"].writes)
    found = [
        at_most(f"Bus reads in a cycle, for a bank's {len(BANK)} inputs", reads, None, 1),
        at_most(f"Bus writes in a cycle, for a bank's {len(BANK)} outputs", writes, None, 2),
    ]
    peer_of = {"pin": ("thread", others.thread), "user": ("cyclictest", others.cyclictest)}
    for name, paths in cold_paths(guest).items():
        peer, peer_paths = peer_of[COLD_CASES[name].goal]
        for unit, count in worst(paths).items():
            title = f"Deadline to {name}, cold {unit}s (peer: {peer})"
            found.append(at_most(title, count, typical(peer_paths)[unit], 0))
    for name, task in SHARING_CASES.items():
        count = len(shared_lines(guest, task, A_WHOLE_CHECK))
        found.append(
            at_most(f"Cache lines that {name} writes in each cycle and Linux uses", count, None, 0)
        )
    return found
