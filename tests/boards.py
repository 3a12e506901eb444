# SPDX-License-Identifier: MIT
"""The boards that tests run on: each is a machine, a kernel and the kernel's arguments."""

import pytest
from harness import arm64_only, guest

# The first six have every pair of these: the way that a core starts (unplugged, or reserved at
# boot), Linux's exception level (nVHE, VHE, or EL1 alone), the GIC, and the size of a page.
IN_CI = {
    # unplugged, nVHE, GICv3, 4K
    "a53-stock": {},
    # reserved, nVHE, GICv2, 16K
    "a76-gicv2-16k-maxcpus": {
        "machine": "a76-gicv2",
        "kernel": "16k",
        "append": "maxcpus=1 kvm-arm.mode=nvhe",
    },
    # unplugged, VHE, GICv2, 16K
    "a76-gicv2-16k": {"machine": "a76-gicv2", "kernel": "16k"},
    # reserved, VHE, GICv3, 4K
    "max-newest-maxcpus": {"machine": "max", "kernel": "newest", "append": "maxcpus=1"},
    # unplugged, EL1, GICv3, 16K
    "el1-16k": {"machine": "el1", "kernel": "16k"},
    # reserved, EL1, GICv2, 4K
    "el1-gicv2-maxcpus": {"machine": "el1-gicv2", "append": "maxcpus=1"},
    # These two keep the page-table isolation that Debian's kernels turn on, and CI mostly off.
    "a53-rt": {"kernel": "rt", "kpti": True},
    "pi3": {"machine": "pi3", "kpti": True},
    # The oldest kernel, whose start-up code at EL2 differs from the later ones'
    "a53-6.1": {"kernel": "6.1"},
    "a76-vhe-6.1": {"machine": "a76-vhe", "kernel": "6.1"},
    "pi3-6.1": {"machine": "pi3", "kernel": "6.1"},
    # A maker's own GPIO driver, with a lock
    "imx8mp": {"machine": "imx8mp"},
}

# Only `tools/lab torture` boots these.
WIDE = {
    "a53-newest": {"kernel": "newest"},
    "a53-acpi": {"acpi": True},
    "a53-protected": {"append": "kvm-arm.mode=protected"},
    "a53-maxcpus": {"append": "maxcpus=1"},
    "a72-gicv2": {"machine": "a72-gicv2"},
    "a76-vhe": {"machine": "a76-vhe"},
    "a76-16k": {"machine": "a76-vhe", "kernel": "16k"},
    "a76-maxcpus": {"machine": "a76-vhe", "append": "maxcpus=1 kvm-arm.mode=nvhe"},
    "el1": {"machine": "el1"},
    "max": {"machine": "max"},
    "max-newest": {"machine": "max", "kernel": "newest"},
    "pi4": {"machine": "pi4"},
    "pi4-6.1": {"machine": "pi4", "kernel": "6.1"},
    "a76-6.1-maxcpus": {"machine": "a76-vhe", "kernel": "6.1", "append": "maxcpus=1"},
    # The lab builds these kernels. On an A53 the first has software PAN too.
    "a53-scs": {"kernel": "scs"},
    "max-scs": {"machine": "max", "kernel": "scs"},
    "a53-untraced": {"kernel": "untraced"},
}

# Only `tools/lab torture` boots these too. CI's one RISC-V guest is in test_riscv.py.
RISCV = {
    # Sstc, Sv57
    "rv-virt": {"machine": "rv-virt"},
    "rv-virt-sv48": {"machine": "rv-virt", "append": "no5lvl"},
    "rv-virt-sv39": {"machine": "rv-virt", "append": "no4lvl"},
    "rv-virt-maxcpus": {"machine": "rv-virt", "append": "maxcpus=1"},
    "rv-virt-newest": {"machine": "rv-virt", "kernel": "newest"},
    # Firmware's timer, Sv57
    "rv-virt-sbi": {"machine": "rv-virt-sbi"},
    # Firmware's timer, Sv39, a clock that firmware reads, and a maker's own GPIO driver
    "rv-sifive": {"machine": "rv-sifive"},
    "rv-sifive-newest": {"machine": "rv-sifive", "kernel": "newest"},
}

BOARDS = IN_CI | WIDE | RISCV


def on(*names, **options):
    """Run a test on each of these boards. It gets the name as its argument `board`."""

    def case(name):
        marks = [guest(**BOARDS[name], **options)]
        if name not in IN_CI:
            marks.append(pytest.mark.wide)
        if name not in RISCV:
            marks.append(arm64_only("it names an arm64 board"))
        return pytest.param(name, marks=marks)

    return pytest.mark.parametrize("board", [case(name) for name in names])
