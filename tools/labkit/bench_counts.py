# SPDX-License-Identifier: MIT
"""The benchmark's rows that count instructions."""

from . import bus_counts, circuit_counts, edge_counts, feed_figures, sensor_counts, touch_counts
from .bench_rows import Row, at_least, at_most
from .counts import (
    BANK,
    CYCLICTEST,
    ISOLATED,
    TIMER,
    TOGGLE,
    UNTHROTTLE,
    Counter,
    Span,
    bank_cycles,
    counting,
    interrupt_paths,
    own_paths,
    poller_cycle,
    task_command,
)
from .steps import say

EDGE_TARGET = 120
# From Klipper's docs/Benchmarks.md, for one motor
KLIPPER = (
    "a bound, from a count in QEMU; Klipper publishes, from hardware, 312,000 for a Pi 3's Linux, "
    "866,000 for a BeagleBone's PRU and 4,000,000 for an RP2040"
)


def sharing_rows(own: circuit_counts.Figures) -> list[Row]:
    return [
        at_most(
            "Deadline to the pin, beside 600 us at 1 kHz", own.shared.count, None, own.alone.count
        ),
        at_most("An interruption, instructions", own.interruption, None, 300),
        *(at_most(f"A wire, {kind}, instructions", n, None, 25) for kind, n in own.wires.items()),
        at_most("The rover's share of a 1 GHz core, %", round(100 * (1 - own.free), 1), None, 50),
    ]


def step_rate(edge: float) -> int:
    """A step is two edges, and an instruction is taken as one cycle of a Pi 3's clock."""
    return int(round(1.2e9 / (2 * edge), -4))


def edge_rows(counter: Counter) -> list[Row]:
    by_call, further = edge_counts.edge_by_call(counter), edge_counts.edge(counter)
    counts = {
        "A further timed edge": further,
        "A further timed edge in a circuit": edge_counts.edge(counter, in_circuit=True),
        "A cycle's first timed edge": edge_counts.first_edge(counter, further),
    }
    found = [
        at_most(f"{name}, instructions (peer: hyp_next)", count, by_call, EDGE_TARGET)
        for name, count in counts.items()
    ]
    name = "Steps a second that an edge's instructions allow at 1.2 GHz"
    return [*found, at_least(name, step_rate(further), step_rate(EDGE_TARGET), KLIPPER)]


def bank_rows(counter: Counter) -> list[Row]:
    found = []
    for key in ("inputs", "outputs"):
        two, every = bank_cycles(counter, key)
        name = f"A whole poller cycle with a bank's {len(BANK)} {key}, instructions (peer: with 2)"
        found.append(at_most(name, every, two, 1.25 * two))
    return found


def bus_rows(counter: Counter, spidev: bus_counts.Sample) -> list[Row]:
    def sample_row(how: str, ours: int, peer: int) -> Row:
        name = f"An MCP3208 sample {how}, instructions (peer: spidev)"
        return at_most(name, ours, peer, peer / 10)

    sample = bus_counts.adc_sample(counter)
    return [
        *(
            at_most(f"A bit of {bus}, instructions", count, None, 40)
            for bus, count in bus_counts.bits(counter).items()
        ),
        sample_row("without the GPIO driver", sample.own, spidev.own),
        sample_row("with the PL061's driver", sample.with_driver, spidev.with_driver),
    ]


def sensor_rows(counter: Counter, pin_alone: int) -> list[Row]:
    runs = {
        f"edges {where}, Linux paused": run
        for where, run in sensor_counts.paused_runs(counter).items()
    }
    runs["Linux on the same clock"] = sensor_counts.run(counter, pause_linux=False)
    rows = []
    for how, run in runs.items():
        rows += [
            at_most(f"Samples lost by an ADC and an IMU; {how}", run.lost_samples(), None, 0),
            at_most(f"Timer edges moved beside them; {how}", run.moved_edges(pin_alone), None, 0),
        ]
    return rows


def rows() -> list[Row]:
    say("counting instructions, on PREEMPT_RT with an isolated core")
    with counting("rt", ISOLATED) as counter:
        guest = counter.guest
        guest.output(UNTHROTTLE)
        wake = counter.during(f"{CYCLICTEST} -i 5000 -l 400").median(Span.SLEEP_TO_USER)
        on_irq, on_timer = interrupt_paths(counter)
        thread_pin = counter.while_running(f"runtime: thread\n{TOGGLE}").median(
            Span.USER_LOOK_TO_PIN
        )

        spidev = bus_counts.spidev_sample(counter)
        cold_peers = touch_counts.peers(guest)

        guest.output("load start")
        thread_linux = counter.while_running(f"runtime: thread\n{TIMER}").in_linux
        sleeper_linux = counter.during(f"{CYCLICTEST} -i 500 -D 1.5").in_linux
        loaded_linux = counter.while_running(TIMER).in_linux
        guest.output("load stop")

    say("counting instructions, on the stock kernel")
    with counting("stock") as counter:
        own = own_paths(counter)
        take = feed_figures.take(counter)

    say("counting instructions, on a shared core and on buses under --icount")
    with counting("stock", icount=True) as counter:
        poller, recorded_poller = poller_cycle(counter, False), poller_cycle(counter, True)
        sixteen = task_command(circuit_counts.circuit(**touch_counts.SIXTEEN), "--for 8ms")
        crowded = counter.during(sixteen).samples(Span.LOOK_TO_USER)[-1]
        sharing = circuit_counts.measure(counter)
        timed_rows = sharing_rows(sharing) + edge_rows(counter) + bus_rows(counter, spidev)
        timed_rows += sensor_rows(counter, sharing.alone.count)
        timed_rows += bank_rows(counter) + touch_counts.rows(counter.guest, cold_peers)

    return [
        at_most(
            "Deadline to the hyplet, instructions (peer: cyclictest)",
            own["hyplet"],
            wake,
            20,
        ),
        at_most(
            "Deadline to the hyplet, most less least", own["hyplet"] - own["hyplet_least"], None, 0
        ),
        at_most("Deadline to the hyplet with 16 tasks", crowded, None, own["hyplet"]),
        at_most(
            "Deadline to the pin, instructions (peer: thread)",
            own["pin"],
            thread_pin,
            12,
        ),
        at_most("A whole poller cycle with the recorder off, instructions", poller, None, 220),
        at_most(
            "A whole poller cycle with call times and the recorder, instructions",
            recorded_poller,
            None,
            220,
        ),
        at_most("hyp_take() of five columns, instructions", take, None, 60),
        at_most(
            "Linux on the core under load, instructions (peer: thread)",
            loaded_linux,
            thread_linux,
            0,
        ),
        at_most(
            "Linux on the core under load, instructions (peer: cyclictest)",
            loaded_linux,
            sleeper_linux,
            0,
        ),
        at_most(
            "hypRPC on the same core, instructions (peer: futex)",
            own["call"],
            own["futex"],
            own["futex"] / 10,
        ),
        at_most(
            "hypRPC by mailbox, instructions (peer: futex)",
            own["mailbox"],
            own["futex"],
            own["futex"] / 30,
        ),
        at_most(
            "hypISR before a driver's handler, instructions (peer: cyclictest)",
            on_irq,
            wake,
            wake / 5,
        ),
        at_most(
            "hypISR from a Linux timer, instructions (peer: cyclictest)", on_timer, wake, wake / 5
        ),
        *timed_rows,
    ]
