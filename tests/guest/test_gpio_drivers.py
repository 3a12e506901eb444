# SPDX-License-Identifier: MIT
"""What the module makes of a real board's GPIO driver, on a chip that passes for it."""

from contextlib import contextmanager

import pytest
from boards import on
from harness import LAB

TOGGLE = "rate: 1kHz\nofflet: {type: timer, toggle: 'lookalike:0'}\n"
ONLINE = (
    "interrupt: {timer: 10ms}\nofflet: {type: poller, inputs: {a: 'lookalike:0'}}\n"
    f"hyplet: {{file: {LAB}/handlers.so, function: nothing}}"
)
MAINLINE_RP1 = "driver=pinctrl-rp1 regmap=1"
VENDOR_RP1 = "driver=pinctrl-rp1"


@contextmanager
def lookalike(vm, parameters):
    """The module can't be removed while a line of its chip is still claimed."""
    vm(f"modprobe offlet_lookalike {parameters}")
    yield
    vm("await 'rmmod offlet_lookalike'")


def writes(vm):
    return int(vm("cat /sys/module/offlet_lookalike/parameters/writes").out)


def check_toggles(vm, text=TOGGLE):
    before = writes(vm)
    cycles = vm.run(text).json["cycles"]
    assert writes(vm) - before >= cycles > 0


@on("a76-gicv2-16k", "max-newest-maxcpus", "rv-virt")
def test_a_regmap_driver_runs_where_its_lock_spins(vm, board):
    with lookalike(vm, MAINLINE_RP1):
        check_toggles(vm)


@on("a53-rt")
def test_only_the_regmap_driver_of_rp1_is_refused_on_preempt_rt(vm, board):
    with lookalike(vm, VENDOR_RP1):
        check_toggles(vm)
    with lookalike(vm, MAINLINE_RP1):
        for text in (TOGGLE, ONLINE):
            assert "can sleep on PREEMPT_RT; boot a kernel without" in vm.run(text, status=1).err
        assert writes(vm) == 0
        check_toggles(vm, "runtime: thread\n" + TOGGLE)


@on("pi3")
def test_a_regmap_driver_is_refused_on_a_core_with_no_per_cpu_data(vm, board):
    with lookalike(vm, MAINLINE_RP1):
        assert "CPU 3 with none; reserve it with maxcpus=" in vm.run(TOGGLE, status=1).err
        assert writes(vm) == 0
        assert vm.run(ONLINE).json["cycles"] > 0
        # Nothing else wants this chip's lock, so here the trust is well placed.
        check_toggles(vm, "trust_gpio_driver: true\n" + TOGGLE)


@pytest.mark.parametrize(
    ("driver", "remedy"),
    [("rockchip-gpio", "6.12.66 to 6.12.68"), ("pca953x", "use a line of the SoC")],
)
def test_a_sleeping_driver_is_refused_even_if_trusted(vm, driver, remedy):
    with lookalike(vm, f"driver={driver} sleeps=1"):
        assert remedy in vm.run("trust_gpio_driver: true\n" + TOGGLE, status=1).err
        assert writes(vm) == 0
