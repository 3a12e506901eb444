# SPDX-License-Identifier: MIT
"""The boards that QEMU emulates for the lab, and their device trees."""

import shutil
from dataclasses import dataclass
from pathlib import Path

from .kernels import Kernel
from .steps import step
from .targets import ARM64, RISCV64, Target

# The virt board's one GPIO chip gets a Pi's names, so that task files run on both.
PL061_NAMES = ["GPIO17", "GPIO4", "GPIO18", "POWER_KEY", "GPIO27", "GPIO22", "GPIO25", "GPIO26"]

PI_GPIO = "/soc/gpio@7e200000"
PI_SPI0 = "/soc/spi@7e204000"
# QEMU's own models of a thermometer on i2c1 and a flash memory on spi0
PI_DEVICES = ["-device", "tmp105,id=tmp105,bus=i2c-bus.1,address=0x48", "-device", "w25q64,bus=spi"]

IMX_CPUS = 4
IMX_BANK = "/soc@0/bus@30000000/gpio@30220000"
IMX_ABSENT = ["/soc@0/bus@30800000/spi@30bb0000"]

SIFIVE_GPIO = "/soc/gpio@10060000"
SIFIVE_MOST_CPUS = 4


@dataclass(frozen=True)
class Machine:
    model: str
    cpu: str = ""
    has_16k_pages: bool = False
    # A model of a real board boots with the kernel's own device tree. The virt board makes one.
    dtb: str = ""
    console: str = "ttyAMA0"
    agent: str = "ttyAMA1"
    gpio_page: int = 0x9030000  # the physical address of the GPIO bank's registers
    target: Target = ARM64
    pin_event: str = "pl061_set_output"  # what QEMU traces for --trace-gpio; see pin_trace.py
    has_partition: bool = False

    @property
    def is_pi(self) -> bool:
        return self.model.startswith("raspi")

    @property
    def is_virt(self) -> bool:
        return self.model.startswith("virt")

    @property
    def is_riscv_virt(self) -> bool:
        """It has only one UART, and no GPIO."""
        return self.is_virt and self.target == RISCV64

    @property
    def can_share(self) -> bool:
        """Only the virt boards have a bus for 9P."""
        return self.is_virt


def _riscv_virt(cpu: str) -> Machine:
    return Machine(
        "virt",
        cpu,
        console="ttyS0",
        agent="ttyS1",
        gpio_page=0x101000,  # the RTC's: see tests/rig/board_chip.c
        target=RISCV64,
        pin_event="goldfish_rtc_write",
    )


def _sifive(has_partition: bool = False) -> Machine:
    return Machine(
        "sifive_u",
        console="ttySIF0",
        agent="ttySIF1",
        gpio_page=0x10060000,
        target=RISCV64,
        pin_event="sifive_gpio_write",
        has_partition=has_partition,
    )


MACHINES = {
    "a53": Machine("virt,virtualization=on,gic-version=3", "cortex-a53"),
    "a72-gicv2": Machine("virt,virtualization=on,gic-version=2", "cortex-a72"),
    "a76-vhe": Machine("virt,virtualization=on,gic-version=3", "cortex-a76", has_16k_pages=True),
    "a76-gicv2": Machine("virt,virtualization=on,gic-version=2", "cortex-a76", has_16k_pages=True),
    "el1": Machine("virt,gic-version=3", "neoverse-n1", has_16k_pages=True),
    "el1-gicv2": Machine("virt,gic-version=2", "neoverse-n1", has_16k_pages=True),
    "max": Machine(
        "virt,virtualization=on,gic-version=3", "max,pauth-impdef=on", has_16k_pages=True
    ),
    "pi3": Machine("raspi3b", dtb="bcm2837-rpi-3-b.dtb", agent="ttyS1", gpio_page=0x3F200000),
    "pi4": Machine("raspi4b", dtb="bcm2711-rpi-4-b.dtb", agent="ttyS1", gpio_page=0xFE200000),
    "imx8mp": Machine(
        "imx8mp-evk", dtb="imx8mp-evk.dtb", console="ttymxc0", agent="ttymxc1", gpio_page=0x30220000
    ),
    "rv-virt": _riscv_virt("rv64"),
    "rv-virt-sbi": _riscv_virt("rv64,sstc=off"),
    "rv-sifive": _sifive(),
    "rv-partition": _sifive(has_partition=True),
}


def _nodes(dtb: Path, parent: str) -> list[str]:
    names = step("reading a device tree", ["fdtget", "-l", dtb, parent]).split()
    return [f"{parent}/{name}" for name in names]


def _enable_spi0(dtb: Path) -> None:
    """Much as dtparam=spi=on does in Raspberry Pi's own trees: two selects, and spidev on one."""
    gpio = step("reading a device tree", ["fdtget", dtb, PI_GPIO, "phandle"]).strip()
    pins, spidev = f"{PI_GPIO}/spi0-lab", f"{PI_SPI0}/spidev@0"
    unused_phandle = "4096"
    for kind, node, name, values in [
        ("u", pins, "brcm,pins", ["9", "10", "11"]),
        ("u", pins, "brcm,function", ["4"]),
        ("u", pins, "phandle", [unused_phandle]),
        ("s", PI_SPI0, "status", ["okay"]),
        ("s", PI_SPI0, "pinctrl-names", ["default"]),
        ("u", PI_SPI0, "pinctrl-0", [unused_phandle]),
        ("u", PI_SPI0, "cs-gpios", [gpio, "8", "1", gpio, "7", "1"]),
        # Debian's spidev binds only to the parts that it lists.
        ("s", spidev, "compatible", ["rohm,dh2228fv"]),
        ("u", spidev, "reg", ["0"]),
        ("u", spidev, "spi-max-frequency", ["1000000"]),
    ]:
        step("editing a device tree", ["fdtput", "-p", "-t", kind, dtb, node, name, *values])


def pi_device_tree(machine: Machine, kernel: Kernel, dtb: Path) -> None:
    """The kernel's own tree, less the devices that QEMU lacks, and with SPI0 enabled."""
    shutil.copyfile(kernel.device_tree(machine.dtb), dtb)
    soc = _nodes(dtb, "/soc")
    absent = [node for node in soc if "@7ef0" in node]
    for uart in (node for node in soc if "/serial@" in node):
        absent += _nodes(dtb, uart)
    step("editing a device tree", ["fdtput", "-r", dtb, *absent])
    _enable_spi0(dtb)


def imx_device_tree(machine: Machine, kernel: Kernel, cpus: int, dtb: Path) -> None:
    """The kernel's own tree, less what QEMU lacks, and with a Pi's names on one GPIO bank."""
    shutil.copyfile(kernel.device_tree(machine.dtb), dtb)
    absent = [f"/cpus/cpu@{cpu}" for cpu in range(cpus, IMX_CPUS)]
    step("editing a device tree", ["fdtput", "-r", dtb, *absent, *IMX_ABSENT])
    step("naming lines", ["fdtput", "-t", "s", dtb, IMX_BANK, "gpio-line-names", *PL061_NAMES])


def virt_device_tree(qemu: list[str], dtb: Path) -> None:
    """The tree that QEMU would make for this command line, with names on the GPIO lines."""
    step("making a device tree", [*qemu, "-machine", f"dumpdtb={dtb}"])
    node = next(node for node in _nodes(dtb, "/") if "pl061" in node)[1:]
    step("naming lines", ["fdtput", "-t", "s", dtb, node, "gpio-line-names", *PL061_NAMES])


def sifive_device_tree(qemu: list[str], dtb: Path) -> None:
    """QEMU's own tree, with a Pi's names on pins 0 to 7. Pin 10, which resets the board, has none."""
    step("making a device tree", [*qemu, "-machine", f"dumpdtb={dtb}"])
    step("naming lines", ["fdtput", "-t", "s", dtb, SIFIVE_GPIO, "gpio-line-names", *PL061_NAMES])
