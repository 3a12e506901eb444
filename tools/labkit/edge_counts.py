# SPDX-License-Identifier: MIT
"""What one edge costs a held core, in instructions. It needs a guest under --icount."""

import json

from .counts import LAB, Counter, Span, task_command
from .steps import LabError

FEW, MANY = 4, 24
CYCLES = 60
BURST = (
    "rate: 5kHz, budget: 10us, offlet: {{type: poller, outputs: {{out: GPIO17}}}}, "
    "hyplet: {{file: {lab}/edge_maker.so, function: burst, params: {{edges: {edges}}}}}"
)


def cycle(counter: Counter, edges: int, in_circuit: bool) -> int:
    """A whole cycle with its edges, on the PL061 and apart from waiting."""
    task = "{" + BURST.format(lab=LAB, edges=edges) + "}"
    if in_circuit:
        task = f"tasks: {{burst: {task}}}"
    command = task_command(task, f"--for {CYCLES * 200}us")
    counts = counter.during(f"{command} >/tmp/report.json")
    report = json.loads(counter.guest.output("cat /tmp/report.json"))
    if in_circuit:
        report = report["tasks"][0]
    if report["timed_edges"] < edges * CYCLES // 2:
        raise LabError(f"only {report['timed_edges']} edges were made, which would look cheap")
    # Some cycles have the chores too, or a run that the queue's wrap has split.
    return counts.median(Span.WHOLE_CYCLE)


def edge_by_call(counter: Counter) -> int:
    """The same edge through hyp_next(). Nearly every call is an extra one."""
    hyplet = f"{{file: {LAB}/handlers.so, function: toggle_by_calls}}"
    task = f"rate: 5kHz\nofflet: {{type: poller, outputs: {{out: GPIO17}}}}\nhyplet: {hyplet}"
    return counter.during(task_command(task, "--for 4ms")).commonest(Span.WHOLE_CYCLE)


def first_edge(counter: Counter, further_edge: float) -> int:
    """What a cycle's first edge adds, such as pwm's only one. It bears the start of the run."""
    pair = cycle(counter, 2, in_circuit=False) - cycle(counter, 0, in_circuit=False)
    return round(pair - further_edge)


def edge(counter: Counter, in_circuit: bool = False) -> float:
    """What each further edge adds: the hyplet's loop, the queue, the engine and the GPIO driver."""
    added = cycle(counter, MANY, in_circuit) - cycle(counter, FEW, in_circuit)
    return round(added / (MANY - FEW), 1)
