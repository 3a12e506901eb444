# SPDX-License-Identifier: MIT
"""Instruction counts are exact, so CI holds them. docs/benchmark.md has the peers' beside them."""

import pytest
from harness import arm64_only
from labkit import (
    bus_counts,
    circuit_counts,
    counts,
    edge_counts,
    encrypted_counts,
    feed_figures,
    linuxcnc_counts,
    sensor_counts,
    touch_counts,
)

pytestmark = arm64_only("these are arm64's counts")

# As published. The futex's count differs from boot to boot, and this is a middling one.
FUTEX = 11_594
CYCLICTEST = 4_278
LINUXCNC = 183_499
SPIDEV, SPIDEV_WITH_DRIVER = 20_745, 23_582


def test_the_hot_paths_stay_short(guests):
    guests.close()
    with counts.counting("stock") as counter:
        own = counts.own_paths(counter)
        take = feed_figures.take(counter)
    print(own, take)
    assert own["hyplet_least"] == own["hyplet"] <= 20
    assert own["pin"] <= 12
    assert own["linux"] == 0
    assert own["call"] <= FUTEX / 10
    assert own["mailbox"] <= FUTEX / 30
    assert 20 < take <= 60


def test_the_way_from_an_interrupt_stays_short(guests):
    guests.close()
    with counts.counting("rt", counts.ISOLATED) as counter:
        assert max(counts.interrupt_paths(counter)) <= CYCLICTEST / 5


@pytest.fixture(scope="module")
def timed_counter(guests):
    """The tests below share one guest, which keeps time. No test after them may boot another."""
    guests.close()
    with counts.counting("stock", icount=True) as counter:
        yield counter


def test_a_pollers_cycle_stays_short(timed_counter):
    plain, recorded = (counts.poller_cycle(timed_counter, on) for on in (False, True))
    print(plain, recorded)
    assert plain < recorded <= 220


@pytest.mark.parametrize("key", ["inputs", "outputs"])
def test_a_whole_bank_costs_little_more_than_two_lines(timed_counter, key):
    two, every = counts.bank_cycles(timed_counter, key)
    print(two, every)
    assert 100 < every <= 1.25 * two


def test_sharing_a_core_is_cheap_and_moves_no_edge(timed_counter):
    own = circuit_counts.measure(timed_counter)
    print(own)
    assert own.shared.count == own.alone.count
    assert own.shared.share > 0.9  # without interruption, it would be 0.4
    assert own.interruption <= 300
    assert max(own.wires.values()) <= 25
    assert own.free > 0.5


def test_a_timed_edge_is_cheap(timed_counter):
    alone, in_circuit = edge_counts.edge(timed_counter), edge_counts.edge(timed_counter, True)
    first = edge_counts.first_edge(timed_counter, alone)
    print(alone, in_circuit, first)
    assert 0 < alone <= in_circuit <= 120
    # This misses that target. It mustn't get worse.
    assert alone < first <= 535


def test_an_encrypted_hyplets_cycle_costs_no_more_than_a_plain_ones(timed_counter):
    encrypted_counts.load_key(timed_counter)
    for case in encrypted_counts.CASES:
        plain, encrypted = encrypted_counts.costs(timed_counter, case)
        print(case, plain, encrypted)
        assert 100 < encrypted.cycle <= plain.cycle


def test_a_speed_loop_stays_cheap(timed_counter):
    own = linuxcnc_counts.own_cost(timed_counter)
    print(own)
    assert 0 < own.arithmetic < own.whole <= LINUXCNC / 10


def test_a_bus_is_cheap(timed_counter):
    bits, sample = bus_counts.bits(timed_counter), bus_counts.adc_sample(timed_counter)
    print(bits, sample)
    assert 0 < bits["SPI"] <= 40
    assert sample.own <= SPIDEV / 10
    # These miss their targets, which are 40 and a tenth of spidev's. They mustn't get worse.
    assert 0 < bits["I2C, read"] <= bits["I2C, written"] <= 82
    assert sample.own < sample.with_driver <= SPIDEV_WITH_DRIVER / 5


def test_an_adc_and_an_imu_lose_no_sample_and_move_no_edge_of_a_timer(timed_counter):
    pin_alone = circuit_counts.pin_timing(timed_counter).count
    for run in sensor_counts.paused_runs(timed_counter).values():
        assert run.lost_samples() == 0
        assert run.moved_edges(pin_alone) == 0
        assert run.members["timer"]["lateness_ns"]["max"] == 0
        for member in run.members.values():
            assert (member["missed"], member["overruns"], member["over_budget"]) == (0, 0, 0)

        # The devices' own account
        adc, i2c, imu = (run.devices[name] for name in ("adc", "i2c", "imu"))
        assert adc["conversions"] == adc["frames"] == run.members["mcp3208"]["cycles"] == 1000
        assert imu["samples"] == run.members["mpu6050"]["cycles"] == 50
        assert (adc["aborted"], i2c["aborted"], i2c["nacks"]) == (0, 0, 0)
        assert adc["period_ns"] >= run.spi_period_ns and i2c["period_ns"] >= 2500


def test_a_bank_is_read_at_once_and_written_in_two_goes_at_most(timed_counter):
    bus = touch_counts.bus_accesses(timed_counter.guest)
    print(bus)
    assert set(bus["inputs"].reads) == {1}
    assert set(bus["outputs"].writes) <= {1, 2}


def test_the_plugin_sees_cold_lines_and_shared_ones(timed_counter):
    """Otherwise the zeros below would mean nothing."""
    guest, timer = timed_counter.guest, touch_counts.SHARING_CASES["a timer's hyplet"]
    wakeup = touch_counts.worst(touch_counts.linux_wakeups(guest))
    assert wakeup["line"] > wakeup["page"] > 10
    assert touch_counts.shared_lines(guest, timer, "offletctl status")


def test_nothing_is_cold_after_a_deadline(timed_counter):
    cases = touch_counts.cold_paths(timed_counter.guest)
    worst = {name: touch_counts.worst(paths) for name, paths in cases.items()}
    print(worst)
    assert worst == {name: {"line": 0, "page": 0} for name in touch_counts.COLD_CASES}


@pytest.mark.parametrize("task", touch_counts.SHARING_CASES)
def test_linux_uses_no_line_that_each_cycle_writes(timed_counter, task):
    assert touch_counts.shared_lines(timed_counter.guest, touch_counts.SHARING_CASES[task]) == []
