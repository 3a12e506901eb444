# SPDX-License-Identifier: MIT
"""The lab's command line."""

import argparse
import math
import os
import signal
from pathlib import Path

from . import costs, root
from .paths import INSIDE, SOURCE
from .steps import LabError, say

MACHINES = ["a53", "a72-gicv2", "a76-vhe", "a76-gicv2", "el1", "el1-gicv2", "max", "pi3", "pi4"]
MACHINES += ["imx8mp", "rv-virt", "rv-virt-sbi", "rv-sifive", "rv-partition"]
KERNELS = ["stock", "rt", "16k", "newest", "6.1", "debug", "scs", "untraced"]
TORTURE_PARTS = ["wide", "fuzz", "long", "upgrade", "debug", "oldest", "configs", "mutants"]
TORTURE_PARTS += ["riscv"]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tools/lab", description="Build, try and test offlet in QEMU. See docs/lab.md."
    )
    verbs = parser.add_subparsers(dest="verb", required=True, metavar="VERB")
    demo = verbs.add_parser("demo", help="run the 20 kHz task on a held core, in a guest")
    demo.add_argument(
        "subject", nargs="?", choices=["partition"], help="instead, a task that outlives Linux"
    )
    build = verbs.add_parser("build", help="cross-build the programs and modules, with no guest")
    build.add_argument("--machine", choices=MACHINES, default="a53", help="for its architecture")
    build.add_argument("--kernel", choices=KERNELS, default="stock")
    test = verbs.add_parser("test", help="build, lint, and run unit and guest tests")
    test.add_argument("pattern", nargs="?", help="only the tests whose names match (pytest's -k)")
    test.add_argument("--quick", action="store_true", help="only what takes a few minutes in all")
    verbs.add_parser("format", help="reformat C and Python, and remake the schemas")
    torture = verbs.add_parser("torture", help="the long stress tests and fuzzers; takes hours")
    torture.add_argument("part", nargs="?", choices=TORTURE_PARTS)
    torture.add_argument("pattern", nargs="?", help="for riscv: only the tests whose names match")
    debs = verbs.add_parser("packages", help="build Debian packages into this directory")
    debs.add_argument("--debian", type=int, choices=root.SUITE_OF_DEBIAN, help="only this release")
    debs.add_argument("--arch", choices=["arm64", "riscv64"], default="arm64")
    bench = verbs.add_parser("bench", help="measure offlet beside its peers")
    bench.add_argument("--json", action="store_true")
    bench.add_argument(
        "--only",
        choices=[
            "counts",
            "riscv",
            "partition",
            "linuxcnc",
            "clock",
            "pauses",
            "simulator",
            "encrypted",
            "attestation",
        ],
    )
    bench.add_argument("--plot", action="store_true", help="also redraw docs/jitter.svg")
    host = verbs.add_parser("host", help="run a shell command in the build root")
    host.add_argument("command", nargs="?", default="bash")

    vm = verbs.add_parser("vm", help="run a shell command as root in a fresh guest")
    vm.add_argument("--machine", choices=MACHINES, help="a53, or a76-vhe for the 16k kernel")
    vm.add_argument("--kernel", choices=KERNELS, default="stock")
    vm.add_argument("--cpus", type=int, choices=range(1, 9), default=2, metavar="N")
    vm.add_argument("--systemd", action="store_true", help="a full boot")
    vm.add_argument("--icount", action="store_true", help="exact time: 1 ns an instruction")
    vm.add_argument("--acpi", action="store_true", help="boot through UEFI, with no device tree")
    vm.add_argument("--append", default="", metavar="WORDS", help="more kernel arguments")
    vm.add_argument("--trace-gpio", type=Path, metavar="FILE", help="QEMU's own log of the pins")
    vm.add_argument("--firmware", choices=["debian", "offlet"], help="RISC-V's OpenSBI")
    vm.add_argument("--partition", type=Path, metavar="FILE", help="in place of the example")
    vm.add_argument("--no-store", action="store_true", help="QEMU loads Linux, for one boot")
    vm.add_argument(
        "--after-restart",
        action="append",
        default=[],
        metavar="COMMAND",
        help="for the next Linux, if the partition restarts it; may be repeated",
    )
    vm.add_argument("--timeout", type=float, default=1800, metavar="SECONDS")
    vm.add_argument("command", nargs="?", help="without one, a shell")
    return parser


def _run(args: argparse.Namespace) -> int:
    """The modules below need the build root's Python, so the PC's never loads them."""
    from . import (
        bench,
        build,
        checks,
        kernels,
        machines,
        packages,
        partition_demo,
        targets,
        torture,
        vm,
    )
    from .guest import Options

    match args.verb:
        case "demo" if args.subject == "partition":
            return partition_demo.run()
        case "demo":
            say("booting an emulated Cortex-A53 board with Debian's stock kernel")
            return vm.run(Options(share=SOURCE), "/usr/lib/offlet-lab/demo", 600)
        case "build":
            target = machines.MACHINES[args.machine].target
            kernel = kernels.fetch(args.kernel, target)
            build.for_guest(target)
            build.modules(kernel)
            say(f"the programs and the module build for {target.name}")
            return 0
        case "test":
            return checks.test(args.pattern, args.quick)
        case "format":
            return checks.reformat()
        case "torture":
            return torture.run(args.part, args.pattern)
        case "packages":
            return packages.run(args.debian, targets.TARGETS[args.arch])
        case "bench":
            return bench.run(args.json, args.only, args.plot)
        case "host":
            build.for_pc()
            signal.signal(signal.SIGPIPE, signal.SIG_DFL)
            os.execvp("bash", ["bash", "-c", args.command])
        case _:
            options = Options(
                machine=args.machine or ("a76-vhe" if args.kernel == "16k" else "a53"),
                kernel=args.kernel,
                cpus=args.cpus,
                systemd=args.systemd,
                icount=args.icount,
                acpi=args.acpi,
                append=args.append,
                trace_gpio=args.trace_gpio and args.trace_gpio.absolute(),
                share=Path.cwd(),
                interactive=args.command is None,
                firmware=args.firmware,
                partition_file=args.partition and args.partition.absolute(),
                store=not args.no_store,
            )
            seconds = math.inf if options.interactive else args.timeout
            return vm.run(options, args.command, seconds, args.after_restart)


def main() -> int:
    args = _parser().parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if args.verb == "test":
        # Before the build root is made, so that its cost is counted too
        costs.start_run()
    try:
        if not INSIDE:
            trace = getattr(args, "trace_gpio", None)
            if trace and not trace.absolute().parent.is_dir():
                raise LabError(f"--trace-gpio: there is no directory {trace.parent}")
            partition = getattr(args, "partition", None)
            if partition and not partition.is_file():
                raise LabError(f"--partition: there is no file {partition}")
            root.enter([file.resolve().parent for file in (trace, partition) if file])
        return _run(args)
    except LabError as error:
        say(str(error))
        return 125
    except KeyboardInterrupt:
        say("interrupted")
        return 130
