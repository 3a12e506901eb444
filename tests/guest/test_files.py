# SPDX-License-Identifier: MIT
"""Warnings, signatures and output files that need a board or a daemon, and the lab's directory."""

import base64
import shutil
from pathlib import Path

import pytest
from harness import HYPLET_CC, arm64_only, guest, pc, source

SHARE = Path("/tmp/offlet-lab-share")
IGNORED = "warning: line GPIO4 has the driver pl061_gpio, which ignores 'bias'"


@arm64_only("it is about the PL061's driver")
def test_a_bias_that_the_driver_ignores_gets_a_warning(vm):
    inputs = "a: {line: GPIO4, bias: pull-up}, b: {line: GPIO19, bias: pull-up}, c: GPIO22"
    text = f"rate: 100Hz\nofflet: {{type: poller, inputs: {{{inputs}}}}}\n"
    for runtime in ("thread", "offline"):
        result = vm.run(f"{text}runtime: {runtime}\n")
        assert IGNORED in result.err and result.err.count("warning") == 1
        assert result.json["cycles"] > 0
    assert IGNORED in vm("offletctl check --lines task.yaml").err
    assert vm("offletctl check task.yaml").err == ""

    operator = "setpriv --reuid operator --regid offlet --clear-groups"
    assert (
        "may have the driver pl061_gpio" in vm(f"{operator} offletctl run task.yaml --for 10ms").err
    )


def test_the_daemon_reads_a_task_file_in_utf_16(vm):
    vm.put("wide.yaml", "description: 漢😀\nrate: 1kHz\nofflet: timer\n".encode("utf-16"))
    assert vm("offletctl run wide.yaml --for 20ms --json").json["cycles"] > 0


def test_a_signature_with_an_unknown_algorithm_is_refused(vm):
    pc(f"{HYPLET_CC} -o own.so {source('tests/hyplets/handlers.c')}")
    pc("minisign -GW -p key.pub -s key.key; minisign -Sl -s key.key -m own.so")
    for name in ("own.so", "key.pub", "own.so.minisig"):
        vm.put(name, Path(name).read_bytes())
    lines = Path("own.so.minisig").read_bytes().split(b"\n")
    lines[1] = base64.b64encode(b"Xy" + base64.b64decode(lines[1])[2:])
    vm.put("other.minisig", b"\n".join(lines))
    vm.put("task.yaml", "rate: 1kHz\nofflet: timer\nhyplet: {file: ./own.so, function: nothing}")

    vm("mkdir /etc/offlet/keys; mv key.pub /etc/offlet/keys; offletctl check task.yaml")
    refusal = vm("mv other.minisig own.so.minisig; offletctl check task.yaml", 1).err
    vm("rm -r /etc/offlet/keys own.so*")
    assert "names an unknown algorithm" in refusal


def test_following_replaces_a_metrics_file(vm):
    vm.start("timer", "rate: 100Hz\nofflet: timer")
    counts = vm(
        """
        offletctl stats timer --follow --output timer.prom &
        await 'test -e timer.prom'; exec 3<timer.prom
        await '! test timer.prom -ef /dev/fd/3'
        kill $!; wait $!
        grep -c ^offlet_cycles_total - timer.prom -h <&3; rm timer.prom
        """
    )
    vm.finish("timer")
    assert counts.out.split() == ["1", "1"]


def test_sigterm_ends_bench_and_the_task_that_it_measures(vm):
    result = vm(
        """
        offletctl bench --for 1h &
        await 'grep "^bench.* running" /proc/offlet/tasks'
        kill $!; wait $! || true
        ls -d offlet-bench-* || true
        """
    )
    assert "offlet-bench-" not in result.out


@pytest.fixture
def share():
    SHARE.mkdir(exist_ok=True)
    yield SHARE
    shutil.rmtree(SHARE)


@pytest.mark.wide
@guest(systemd=True, share=SHARE, alone=True)
def test_a_full_boot_keeps_a_working_directory_under_tmp(share, vm):
    (share / "question").write_text("hello")
    vm.machine.output("cp question answer")
    assert (share / "answer").read_text() == "hello"
