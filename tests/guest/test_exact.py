# SPDX-License-Identifier: MIT
"""Exact values. Under --icount an instruction takes 1 ns, and all CPUs share that clock."""

import statistics

import pytest
from harness import TASKS, TIMER, guest, hyplet_task

pytestmark = guest(icount=True)
TICK_NS = 16


def test_a_tenth_of_a_second_at_20khz_is_2000_deadlines(vm):
    report = vm(f"offletctl run {TIMER} --for 100ms --json").json
    assert report["cycles"] + report["missed"] == 2000


@pytest.mark.parametrize(("hz", "phase_ns"), [(3000, 0), (44100, 7000)])
def test_rates_that_do_not_divide_the_counter_do_not_drift(vm, hz, phase_ns):
    text = hyplet_task("features", "emit", f"rate: {hz}\nphase: {phase_ns}ns")
    report = vm.run(text, "--for 30ms --json --output rows.csv").json
    times = [int(row["time_ns"]) for row in vm("cat rows.csv").rows]
    # How far each cycle is past a whole number of periods since the clock's zero
    offsets = [((time - phase_ns) * hz + hz) % 10**9 / hz for time in times]
    assert report["cycles"] + report["missed"] == hz * 30 // 1000
    assert min(offsets[: len(offsets) // 2]) < 2 * TICK_NS
    assert min(offsets[-20:]) < 2 * TICK_NS


def test_a_runaway_is_cut_off_at_its_budget(vm):
    text = hyplet_task("mistakes", "endless", "period: 50ms\nbudget: 100us", params="after: 0")
    report = vm.run(text, status=1).json
    ran_ns = report["fault"]["time_ns"] - report["lateness_ns"]["max_at_ns"]
    assert 100_000 <= ran_ns < 110_000  # with the lab's grace of 8 us


def test_a_sleeping_core_wakes_in_time(vm):
    report = vm.run("period: 100ms\nofflet: timer", "--for 2s --json").json
    assert (report["cycles"], report["missed"]) == (20, 0)
    assert report["lateness_ns"]["p50"] <= TICK_NS


@pytest.mark.parametrize(("mm", "celsius"), [(20, 20), (1717.1, 20), (1656.5, 0), (4000, 20)])
def test_distance_is_within_a_fifth_of_a_millimetre(vm, mm, celsius):
    echo_ns = round(2 * mm * 1e6 / (331.3 + 0.606 * celsius))
    vm.wire(f"GPIO24 sonar GPIO23 {echo_ns}")
    text = f"period: 60ms\nofflet: {{type: ultrasonic, trigger: GPIO23, echo: GPIO24, temperature: {celsius}C}}"
    rows = vm.run(text, "--for 180ms --format csv").rows
    assert [row["status"] for row in rows] == ["ok"] * 3
    assert statistics.median(float(row["distance_mm"]) for row in rows) == pytest.approx(
        mm, abs=0.2
    )


def test_infrared_times_the_light_gate(vm):
    rows = vm(f"offletctl run {TASKS}/infrared.yaml --for 50ms --format csv").rows
    assert [row["status"] for row in rows] == ["ok"] * 5
    assert statistics.median(int(row["delay_ns"]) for row in rows) == pytest.approx(
        2_122_000, abs=500
    )


@pytest.fixture
def slow_read_ns(vm):
    """A read of a line takes this long."""
    knob = "/sys/module/offlet_rig/parameters/read_ns"
    vm(f"echo 4000 >{knob}")
    yield 4000
    vm(f"echo 0 >{knob}")


def test_a_slow_chip_does_not_shorten_the_sonars_trigger(vm, slow_read_ns):
    vm.wire("RIG1 sonar RIG0 1000000")
    text = "period: 60ms\nofflet: {type: ultrasonic, trigger: RIG0, echo: RIG1}"
    rows = vm.run(text, "--for 180ms --format csv").rows
    assert vm.rig("RIG0")[2] >= 10_000
    assert [row["status"] for row in rows] == ["ok"] * 3


def test_a_slow_chip_does_not_lengthen_the_light_gates_delay(vm, slow_read_ns):
    rows = vm(f"offletctl run {TASKS}/infrared.yaml --for 50ms --format csv").rows
    assert statistics.median(int(row["delay_ns"]) for row in rows) == pytest.approx(
        2_122_000, abs=slow_read_ns / 2 + 500
    )


def test_pwm_places_its_edge(vm):
    text = "rate: 50Hz\nofflet: {type: poller, outputs: {out: GPIO12}}\nhyplet: {file: pwm, params: {width_ns: 1234000}}"
    edges = vm.rig("GPIO12")[1]
    assert vm.run(text, "--for 100ms --json").json["values"]["pulses"] == 5
    assert vm.rig("GPIO12") == (0, edges + 10, pytest.approx(1_234_000, abs=500))


def test_pulse_measures_the_rig(vm):
    vm.wire("GPIO14 square 2000000 300000 5000")
    rows = vm(f"offletctl run {TASKS}/pulse.yaml --for 12ms --format csv").rows[1:]
    assert statistics.median(int(row["width_ns"]) for row in rows) == pytest.approx(
        300_000, abs=2 * TICK_NS
    )
    assert statistics.median(int(row["period_ns"]) for row in rows) == pytest.approx(
        2_000_000, abs=2 * TICK_NS
    )


def test_quadrature_counts_the_rig(vm):
    vm.wire("GPIO5 square 8000000 4000000 0", "GPIO6 square 8000000 4000000 2000000")
    text = "rate: 2kHz\nphase: 250us\nofflet: {type: poller, inputs: {a: GPIO5, b: GPIO6}}\nhyplet: quadrature"
    values = vm.run(text, "--for 80.5ms --json").json["values"]
    assert (values["position"], values["illegal"]) == (40, 0)
    assert values["speed"] == pytest.approx(500, abs=30)


def test_nec_decodes_the_rig(vm):
    text = (
        "rate: 5kHz\nofflet: {type: poller, inputs: {ir: {line: GPIO16, active: low}}}\nhyplet: nec"
    )
    rows = vm.run(text, "--for 216ms --format csv").rows
    assert {(row["address"], row["command"], row["repeat"]) for row in rows} == {("64", "16", "0")}


def test_a_crash_costs_its_neighbour_no_cycle(vm):
    vm.start("steady", "cpu: 1\nperiod: 40ms\nofflet: timer")
    head = "cpu: 1\nperiod: 40ms\nbudget: 1ms"
    vm.run(hyplet_task("mistakes", "endless", head, params="after: 1"), status=1)
    vm.run(hyplet_task("features", "count", head))
    report = vm.finish("steady")
    assert (report["missed"], report["overruns"]) == (0, 0)
