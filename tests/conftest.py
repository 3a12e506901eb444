# SPDX-License-Identifier: MIT
"""Boots each guest once, for all the tests that ask for it, and ends with the count of verdicts."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from harness import DEBUG, ON_RISCV, TORTURE, TRACE, USUAL_GUEST, USUAL_KERNEL, Vm
from labkit import costs
from labkit.guest import Options, boot
from labkit.machines import MACHINES
from labkit.targets import RISCV64


def wanted_guest(item):
    marker = item.get_closest_marker("guest")
    options = USUAL_GUEST | (marker.kwargs if marker else {})
    alone = options.pop("alone", False)
    return options, alone


def is_on_riscv(item):
    if "guests" not in item.fixturenames:
        return False
    options, _ = wanted_guest(item)
    return MACHINES[options.get("machine", Options.machine)].target == RISCV64


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="what `tools/lab test --quick` runs")


def is_quick(item):
    """Tests on the PC are quick unless they say not, and tests in a guest only if they say so."""
    if item.get_closest_marker("wide"):
        return False
    if "guests" in item.fixturenames:
        return bool(item.get_closest_marker("quick"))
    return not item.get_closest_marker("slow")


def order(item):
    """Tests with equal keys share a guest. Those that boot their own come after those that share."""
    options, alone = wanted_guest(item)
    can_wait = not item.get_closest_marker("early")
    boots_its_own = "guests" in item.fixturenames and "vm" not in item.fixturenames
    # Guests with --icount go first. They leave a core free for the builds that later guests need.
    needs_both_cores = not options.get("icount")
    installs_packages = bool(options.get("bare"))
    same_guest = sorted(map(str, options.items())), bool(alone)
    # RISC-V goes last, when the PC's lane has fetched its tools and built for it.
    return (
        can_wait,
        is_on_riscv(item),
        installs_packages,
        boots_its_own,
        needs_both_cores,
        same_guest,
    )


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        items[:] = filter(is_quick, items)
    if USUAL_KERNEL != "stock":
        items[:] = [item for item in items if wanted_guest(item)[0]["kernel"] == USUAL_KERNEL]
        # The lab has those kernels only for arm64.
        items[:] = [item for item in items if not is_on_riscv(item)]
    if ON_RISCV:
        unmarked = [item for item in items if not item.get_closest_marker("arm64_only")]
        items[:] = filter(is_on_riscv, unmarked)
    items.sort(key=order)
    for item, following in zip(items, [*items[1:], None], strict=False):
        item.is_last_in_guest = not following or order(following) != order(item)


class Guests:
    def __init__(self, snapshot):
        self.snapshot = snapshot
        self.stack = ExitStack()
        self.options = self.machine = None

    def get(self, options):
        if options != self.options:
            self.close()
            self.machine = self.stack.enter_context(boot(self.in_full(options)))
            self.options = options
        return self.machine

    def in_full(self, options):
        """Guests take three short cuts, except in torture."""
        if TORTURE:
            return Options(trace_gpio=TRACE, **options)
        # Many tests spoil the plain guest, and to resume it is quicker than to boot it again.
        snapshot = None if options else self.snapshot
        short_cuts = {"kpti": False}
        if options.get("machine") == "pi3":
            # A Pi's parked cores spin. With a thread each, they starve the booting core for a
            # minute or more on a PC that has fewer cores than the Pi.
            short_cuts["qemu"] = ("-accel", "tcg,thread=single")
        return Options(trace_gpio=TRACE, snapshot=snapshot, **(short_cuts | options))

    def close(self):
        self.options = None
        self.stack.close()


@pytest.fixture(scope="session")
def guests():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as directory:
        pool = Guests(snapshot=Path(directory, "plain-guest"))
        yield pool
        pool.close()


@pytest.fixture
def vm(request, guests):
    """A guest. The test also fails if the kernel complains or something is left behind."""
    options, alone = wanted_guest(request.node)
    vm = Vm(guests.get(options))
    failures = request.session.testsfailed
    yield vm
    reusable = False
    try:
        if alone != "crashes":
            vm.machine.check_kernel()
        if not alone and request.session.testsfailed == failures:
            vm.check_nothing_is_left()
            vm.remove_files()
            if DEBUG and request.node.is_last_in_guest:
                vm.check_kmemleak()
            reusable = True
    finally:
        if not reusable:
            guests.close()


@pytest.fixture(autouse=True)
def own_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    with costs.measure(costs.Kind.TEST, item.nodeid):
        return (yield)


def pytest_runtest_logreport(report):
    """A run is long, so show each failure as it happens."""
    if report.failed:
        print(f"\n{report.longreprtext}", flush=True)


def pytest_unconfigure(config):
    stats = config.pluginmanager.get_plugin("terminalreporter").stats
    failed = {
        report.nodeid for kind in ("failed", "error", "skipped") for report in stats.get(kind, [])
    }
    passed = {report.nodeid for report in stats.get("passed", [])} - failed
    print(f"{len(passed)} passed, {len(failed)} failed")
