# SPDX-License-Identifier: MIT
"""A speed loop's instructions, on a held core and in LinuxCNC: an encoder, a PID and a PWM.

Both run under --icount, since by the wall clock the emulator is too slow for 20 kHz.
"""

import json
import math
import re
from dataclasses import dataclass

from . import linuxcnc_guest
from .bench_rows import Row, at_most
from .circuit_counts import circuit
from .counts import ISOLATED, UNTHROTTLE, Counter, Span, counting, task_command
from .guest import Guest
from .steps import LabError, say

FAST_KHZ = 20
PWM_KHZ = 1
USER_SPACE = range(1 << 55)

# The encoder stands still, so the error is the command. The duty starts at 0.4 and creeps up.
COMMAND, P_GAIN, I_GAIN = 1000, 0.0004, 0.00001

OUR_RUN_MS = 40
SHORT_MS, LONG_MS = 20, 320

# pwmgen moves its pin only in the base thread, so even 1 kHz leaves it just 20 steps of duty.
HAL = f"""
loadrt threads name1=base period1={10**6 // FAST_KHZ} fp1=0 name2=servo period2={10**6}
loadrt encoder num_chan=1
loadrt pid num_chan=1
loadrt pwmgen output_type=1
addf encoder.update-counters base
addf pwmgen.make-pulses base
addf encoder.capture-position servo
addf pid.0.do-pid-calcs servo
addf pwmgen.update servo
net speed encoder.0.velocity pid.0.feedback
net duty pid.0.output pwmgen.0.value
setp pid.0.command {COMMAND}
setp pid.0.Pgain {P_GAIN:f}
setp pid.0.Igain {I_GAIN:f}
setp pid.0.maxoutput 1
setp pid.0.enable 1
setp pwmgen.0.pwm-freq {PWM_KHZ * 1000}
setp pwmgen.0.enable 1
start
"""

# nohz_full and page-table isolation each add to every wake-up, so LinuxCNC also runs without them.
PEER_KERNEL_ARGUMENTS = [ISOLATED, "isolcpus=1 kpti=0"]


@dataclass(frozen=True)
class Cost:
    """Instructions for each millisecond of control"""

    whole: int  # all that the core runs, apart from waiting
    arithmetic: int  # inside the three hyplets, or the three components


def members(pwm_khz: int) -> dict[str, str]:
    gains = f"command: {COMMAND}, p: {P_GAIN:f}, i: {I_GAIN:f}, limit: 1"
    return {
        "wheel": f"rate: {FAST_KHZ}kHz, hyplet: quadrature, "
        "offlet: {type: poller, inputs: {a: GPIO4, b: GPIO18}}",
        "loop": f"rate: 1kHz, hyplet: {{file: pid, params: {{feedback: wheel.speed, {gains}}}}}",
        "drive": f"rate: {pwm_khz}kHz, hyplet: {{file: motor, params: {{duty: loop.out}}}}, "
        "offlet: {type: poller, outputs: {out: GPIO17, dir: GPIO27}}",
    }


def own_cost(counter: Counter, pwm_khz: int = PWM_KHZ) -> Cost:
    """offlet's figure. It needs a guest under --icount."""
    command = task_command(circuit(**members(pwm_khz)), f"--for {OUR_RUN_MS}ms")
    counts = counter.watching(USER_SPACE, f"{command} >/tmp/report.json")
    *_, drive = json.loads(counter.guest.output("cat /tmp/report.json"))["tasks"]
    if drive["timed_edges"] < pwm_khz * OUR_RUN_MS // 2:
        raise LabError(f"only {drive['timed_edges']} pulses were made, which would look cheap")

    # Linux shares the clock and costs some cycles, so go by the calls that were made.
    calls_a_ms = FAST_KHZ + 1 + pwm_khz
    # The longest is the first, which has all that the core did before the run.
    whole = counts.samples(Span.WHOLE_CYCLE)[:-1]
    arithmetic = counts.samples(Span.CYCLE_IN_RIG)
    return Cost(*(round(calls_a_ms * sum(calls) / len(calls)) for calls in (whole, arithmetic)))


def _start_linuxcnc(guest: Guest) -> None:
    guest.output(UNTHROTTLE)
    linuxcnc_guest.install(guest)
    said = linuxcnc_guest.halcmd(guest, HAL)
    if "Using POSIX realtime" not in said:
        raise LabError(f"LinuxCNC doesn't run in real time:\n{said}")


def _real_time_threads(guest: Guest) -> list[str]:
    """The ids of the base thread and the servo thread"""
    threads = guest.output("ps -Lo tid=,cls=,psr= -p $(pgrep -x rtapi_app)")
    found = re.findall(r"(\d+) +FF +1$", threads, re.MULTILINE)
    if len(found) != 2:
        raise LabError(f"LinuxCNC's two threads aren't at SCHED_FIFO on CPU 1:\n{threads}")
    return found


def _code_of(guest: Guest, component: str) -> range:
    line = guest.output(f"grep 'r-xp.*/{component}.so' /proc/$(pgrep -x rtapi_app)/maps")
    start, end = line.split()[0].split("-")
    return range(int(start, 16), int(end, 16))


def _check_work(guest: Guest) -> None:
    """Each thread sleeps once in each of its cycles, which shows its rate by the guest's clock."""
    look = "grep -h ^voluntary $threads; echo $EPOCHREALTIME"
    threads = " ".join(f"/proc/{tid}/status" for tid in _real_time_threads(guest))
    said = guest.output(f"threads='{threads}'; {look}; sleep {LONG_MS / 1000}; {look}")
    numbers = [float(line.split()[-1]) for line in said.splitlines()]
    looks = zip(numbers[:3], numbers[3:], strict=True)
    base, servo, seconds = (after - before for before, after in looks)
    for cycles, hz in ((base, FAST_KHZ * 1000), (servo, 1000)):
        if not math.isclose(cycles / seconds, hz, rel_tol=0.05):
            raise LabError(f"LinuxCNC's thread of {hz} Hz ran at {cycles / seconds:.0f}")
    duty = float(linuxcnc_guest.halcmd(guest, "getp pwmgen.0.curr-dc"))
    if not 0.3 < duty < 0.7:
        raise LabError(f"LinuxCNC's duty is {duty}, so it didn't do the same work")


def _a_ms(counter: Counter, code: range, with_linux: bool = False) -> int:
    """Two lengths of time have the same ragged ends, so their difference has none."""

    def total(ms: int) -> int:
        counts = counter.watching(code, f"sleep {ms / 1000}")
        return sum(counts.samples(Span.CYCLE_IN_RIG)) + (counts.in_linux if with_linux else 0)

    return round((total(LONG_MS) - total(SHORT_MS)) / (LONG_MS - SHORT_MS))


def peer_cost(counter: Counter) -> Cost:
    """LinuxCNC's figure, with no GPIO: Debian's package has no driver for the PL061."""
    guest = counter.guest
    _start_linuxcnc(guest)
    _check_work(guest)
    components = [_code_of(guest, name) for name in ("encoder", "pid", "pwmgen")]
    return Cost(
        whole=_a_ms(counter, USER_SPACE, with_linux=True),
        arithmetic=sum(_a_ms(counter, code) for code in components),
    )


def rows() -> list[Row]:
    say("counting a speed loop's instructions, on a held core and in LinuxCNC")
    with counting("stock", icount=True) as counter:
        # The first makes the same pulses as LinuxCNC. The second has the rate of its base thread.
        ours = {pwm_khz: own_cost(counter, pwm_khz) for pwm_khz in (PWM_KHZ, FAST_KHZ)}
    peers = {}
    for arguments in PEER_KERNEL_ARGUMENTS:
        with counting("rt", arguments, icount=True, may_hold=False) as counter:
            peers[arguments] = peer_cost(counter)
    peer = min(peers.values(), key=lambda cost: cost.whole)
    note = "; ".join(f"{cost.whole:,} with {arguments}" for arguments, cost in peers.items())

    table = []
    for pwm_khz, own in ours.items():
        what = f"our PWM at {pwm_khz} kHz, instructions a ms (peer: LinuxCNC)"
        table += [
            at_most(
                f"An encoder, a PID and a PWM, {what}", own.whole, peer.whole, peer.whole / 10, note
            ),
            at_most(
                f"Their arithmetic alone, {what}", own.arithmetic, peer.arithmetic, peer.arithmetic
            ),
        ]
    return table
