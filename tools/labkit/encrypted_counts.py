# SPDX-License-Identifier: MIT
"""What encryption costs at a task's start, and in a call. It needs a guest under --icount."""

from dataclasses import dataclass

from .bench_rows import Row, at_most
from .counts import LAB, Counter, Span, counting, task_command

STOCK = "/usr/lib/offlet"
POLLER = "rate: 10kHz\nofflet: {type: poller, inputs: {a: GPIO4, b: GPIO18}}"

# Each hyplet's file, its function, and the rest of its task
CASES = {
    "an empty function": (f"{LAB}/handlers.so", "nothing", "rate: 10kHz\nofflet: timer"),
    "quadrature": (f"{STOCK}/quadrature.so", "step", POLLER),
    "libm, a row and a print": (f"{LAB}/secret.so", "step", "rate: 10kHz\nofflet: timer"),
}


@dataclass
class Cost:
    cycle: int
    seal: int  # the request in which the module takes the hyplet
    start: int  # all of offletctl's work, up to the end of that


def load_key(counter: Counter) -> None:
    """It stays for as long as the guest does."""
    counter.guest.output("offletctl key new /tmp/bench.key && offletctl key load /tmp/bench.key")


def encrypt(counter: Counter, plain: str, function: str) -> str:
    output = f"/tmp/{function}.hyp"
    counter.guest.output(
        f"offletctl encrypt {plain} --function {function} --key /tmp/bench.key --output {output}"
    )
    return output


def cost(counter: Counter, file: str, function: str, rest: str) -> Cost:
    text = f"{rest}\nbudget: 50us\nhyplet: {{file: {file}, function: {function}}}"
    command = task_command(text, "--for 8ms >/dev/null 2>/tmp/said").replace(
        "offletctl", f"LD_PRELOAD={LAB}/start_timer.so offletctl"
    )
    cycle = counter.during(command).commonest(Span.WHOLE_CYCLE)
    _, seal, start = counter.guest.output("grep ^seal /tmp/said").split()
    return Cost(cycle, int(seal), int(start))


def costs(counter: Counter, case: str) -> tuple[Cost, Cost]:
    """Those of the plain hyplet, and of the encrypted one."""
    plain, function, rest = CASES[case]
    encrypted = encrypt(counter, plain, function)
    return cost(counter, plain, function, rest), cost(counter, encrypted, function, rest)


def switch(counter: Counter) -> int:
    """What a plain hyplet's cycle and a neighbour's take together, if the neighbour is encrypted."""
    plain = f"{LAB}/handlers.so"

    def round_of(first: str) -> int:
        members = "".join(
            f"  {name}: {{rate: 10kHz, budget: 10us, phase: {phase},"
            f" hyplet: {{file: {file}, function: nothing}}}}\n"
            for name, phase, file in (("first", "0us", first), ("second", "50us", plain))
        )
        run = counter.during(task_command(f"tasks:\n{members}", "--for 8ms >/dev/null"))
        samples = run.samples(Span.WHOLE_CYCLE)
        # Half of the spans lead from the first to the second, and the rest lead back.
        return samples[len(samples) // 5] + samples[len(samples) * 7 // 10]

    return round_of(encrypt(counter, plain, "nothing")) - round_of(plain)


def rows() -> list[Row]:
    found = []
    with counting("stock", icount=True) as counter:
        load_key(counter)
        for case in CASES:
            plain, encrypted = costs(counter, case)
            note = (
                f"the seal takes {encrypted.seal:,} against {plain.seal:,},"
                f" and the whole start {encrypted.start:,} against {plain.start:,}"
            )
            name = f"An encrypted hyplet's cycle, instructions: {case} (peer: plain)"
            found.append(at_most(name, encrypted.cycle, plain.cycle, plain.cycle, note))
        name = "A switch from an encrypted hyplet to another, more instructions"
        found.append(at_most(name, switch(counter), None, 0))
    return found
