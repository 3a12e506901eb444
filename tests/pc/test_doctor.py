# SPDX-License-Identifier: MIT
"""offletctl doctor, on made-up sysfs and device trees."""

import pytest
from harness import pc
from sysfs import CPU, TREE, board, examine, riscv_board, write_files

PI4 = ("brcm,bcm2711", "spin-table", "pinctrl-bcm2835")
PI5 = ("brcm,bcm2712", "psci", "pinctrl-rp1")
ASPM = {"sys/module/pcie_aspm/parameters/policy": "default performance [powersave]"}
RK3588 = board(
    "rockchip,rk3588",
    "psci",
    "rockchip-gpio",
    8,
    clusters=["0 1 2 3", "4 5", "6 7"],
    governor="performance",
)
RK3399 = board(
    "rockchip,rk3399",
    "psci",
    "rockchip-gpio",
    6,
    clusters=["0 1 2 3", "4 5"],
    governor="performance",
)
IMX8M = board("fsl,imx8mm", "psci", "gpio-mxc", governor="performance")
BUSFREQ = "sys/bus/platform/drivers/imx_busfreq/busfreq/enable"
DDRC = ("imx8m-ddrc-devfreq", "3d400000.memory-controller")
FU740 = riscv_board("sifive_gpio", uarch="sifive,bullet0")
JH7110 = riscv_board("starfive-jh7110-sys-pinctrl", hz=4_000_000, uarch="sifive,u74-mc")
WITH_SSTC = riscv_board("basic-mmio-gpio", hz=10_000_000, isa="_sstc_svadu")
CONFIG = "boot/config-6.12.47"
OPTIONS = "\n".join(
    f"CONFIG_{name}=y" for name in ("RISCV", "MODULES", "MMU_NOTIFIER", "GPIOLIB", "GPIO_CDEV")
)
NO_UNPLUGGING = {
    name: content for name, content in WITH_SSTC.items() if not name.startswith(f"{CPU}/cpu")
}
X86 = {
    "proc/sys/kernel/arch": "x86_64",
    f"{CPU}/online": "0-3",
    f"{CPU}/present": "0-3",
    f"{CPU}/cpu3/online": "1",
}


def devfreq(driver, device, governor="userspace", least=25_000_000, most=750_000_000):
    folder = f"sys/bus/platform/drivers/{driver}/{device}/devfreq/{device}"
    return {
        f"{folder}/governor": governor,
        f"{folder}/min_freq": str(least),
        f"{folder}/max_freq": str(most),
    }


def measured(clock_read_ns, timer_set_ns):
    return {
        "sys/module/hyplet/parameters/clock_read_ns": str(clock_read_ns),
        "sys/module/hyplet/parameters/timer_set_ns": str(timer_set_ns),
    }


CASES = {
    "stock pi 4": (
        board(*PI4),
        {
            "hotplug": "fail nr_cpus=3",
            "firmware": "fail nr_cpus=3",
            "frequency": "warn performance",
        },
    ),
    "pi 4, reserved": (board(*PI4, started=3, possible=3, governor="performance"), {}),
    "stock pi 5": (
        board(*PI5) | ASPM,
        {
            "hotplug": "fail maxcpus=3",
            "frequency": "warn performance",
            "pcie": "warn pcie_aspm.policy",
        },
    ),
    "pi 5, reserved": (board(*PI5, started=3, governor="performance"), {}),
    "pi 5, tf-a": (
        board(*PI5, governor="performance") | {"boot/firmware/config.txt": "armstub=bl31.bin"},
        {},
    ),
    # The version doesn't say which of RP1's two drivers this is. The module finds that out.
    "pi 5, 6.18 rt": (
        board(*PI5, started=3, kernel="6.18.2", governor="performance")
        | {"sys/kernel/realtime": "1"},
        {},
    ),
    "jetson orin": (board("nvidia,tegra234", "psci", "tegra186-gpio", governor="performance"), {}),
    "jetson nano": (board("nvidia,tegra210", "psci", "tegra-gpio", governor="performance"), {}),
    "i.mx93": (board("fsl,imx93", "psci", "gpio-vf610", governor="performance"), {}),
    "an unread gpio driver": (
        board("renesas,r8a7795", "psci", "gpio_rcar", governor="performance"),
        {"gpio": "warn runtime: thread"},
    ),
    "rk3588": (RK3588, {}),
    "rk3588, one core of each cluster": (
        RK3588 | {f"{CPU}/online": "0,4,7", f"{CPU}/present": "0,4,7"},
        {"cluster": "warn another cluster"},
    ),
    "rk3588, vendor's dmc": (
        RK3588 | devfreq("rockchip-dmc", "dmc", "dmc_ondemand"),
        {"dram": "warn /sys/class/devfreq/dmc, copy max_freq to min_freq"},
    ),
    "rk3588, dmc pinned": (RK3588 | devfreq("rockchip-dmc", "dmc", "performance"), {}),
    "rk3588, only the gpu scales": (RK3588 | devfreq("panthor", "fb000000.gpu"), {}),
    "rk3399, mainline's dmc": (
        RK3399 | devfreq("rk3399-dmc-freq", "memory-controller", "simple_ondemand"),
        {"dram": "warn /sys/class/devfreq/memory-controller"},
    ),
    "imx8m": (IMX8M, {}),
    "imx8m, busfreq on": (
        IMX8M | {BUSFREQ: "Bus frequency scaling is enabled"},
        {"dram": f"fail write 0 to /{BUSFREQ}"},
    ),
    "imx8m, busfreq off": (IMX8M | {BUSFREQ: "Bus frequency scaling is disabled"}, {}),
    "imx8m, devfreq free": (
        IMX8M | devfreq(*DDRC),
        {"dram": "fail /sys/class/devfreq/3d400000.memory-controller, copy max_freq"},
    ),
    "imx8m, devfreq pinned": (IMX8M | devfreq(*DDRC, least=750_000_000), {}),
    "imx8m, devfreq pinned to the kHz": (
        IMX8M | devfreq(*DDRC, least=166_935_000, most=166_935_483),
        {},
    ),
    "imx8m, devfreq unreadable": (
        IMX8M | devfreq(*DDRC, least="", most=""),
        {"dram": "fail min_freq"},
    ),
    "rk3588, troubled": (
        RK3588
        | {
            "proc/sys/kernel/osrelease": "6.1.0",
            "sys/kernel/security/lockdown": "none [integrity]",
            "sys/kernel/tracing/current_tracer": "function",
        },
        {"module": "fail offlet-dkms", "lockdown": "warn mokutil", "tracing": "warn nop"},
    ),
    "fu740": (FU740, {"counter": "warn multiples of it", "clock": "warn modprobe hyplet"}),
    "jh7110, measured": (JH7110 | measured(400, 350), {"clock": "warn hyp_gettime()"}),
    "risc-v with sstc": (WITH_SSTC | measured(0, 0), {}),
    "risc-v, cluster idle states": (
        WITH_SSTC | {f"{TREE}/cpus/domain-idle-states/name": ""},
        {"firmware": "warn deep idle"},
    ),
    "risc-v, no hsm": (
        NO_UNPLUGGING | {CONFIG: f"{OPTIONS}\nCONFIG_HOTPLUG_CPU=y"},
        {"hotplug": "fail HSM", "firmware": "fail OpenSBI"},
    ),
    "risc-v, no hotplug": (
        NO_UNPLUGGING | {CONFIG: OPTIONS},
        {"hotplug": "fail HOTPLUG_CPU", "firmware": "warn dmesg", "kernel": "fail maxcpus=3"},
    ),
    "x86 pc": (X86, {"hotplug": "fail runtime: thread", "gpio": "warn GPIO driver"}),
}


@pytest.mark.parametrize("case", CASES)
def test_verdicts(case):
    files, expected = CASES[case]
    write_files("root", files)
    status = int(any(verdict.startswith("fail") for verdict in expected.values()))

    checks = pc("offletctl doctor --root root --json", status).json["checks"]
    troubles = {check["check"]: check for check in checks if check["verdict"] != "ok"}
    assert troubles.keys() == expected.keys()
    for name, verdict in expected.items():
        assert troubles[name]["verdict"] == verdict[:4] and verdict[5:] in troubles[name]["remedy"]
    assert len(pc("offletctl doctor --root root", status).out.splitlines()) == len(checks) + 1


@pytest.mark.parametrize(
    ("files", "check", "words"),
    [
        (FU740, "counter", "only every 1us"),
        (JH7110, "counter", "every 250ns"),
        (FU740 | {f"{TREE}/cpus/timebase-frequency": b"\0\0\0\0\0\x0f\x42\x40"}, "counter", "1us"),
        (FU740 | {f"{TREE}/cpus/timebase-frequency": b"\1"}, "counter", "no device tree gives"),
        (FU740 | measured(411, 371), "clock", "traps to firmware and takes 411ns"),
        (FU740 | measured(0, 371), "clock", "without firmware"),
        (WITH_SSTC, "clock", "not known until hyplet.ko is loaded"),
        (FU740 | measured(411, 371), "timer", "call to firmware and takes about 371ns"),
        (FU740, "timer", "with no Sstc"),
        (riscv_board("sifive_gpio", isa="_xsstc_sstcx"), "timer", "with no Sstc"),
        (riscv_board("sifive_gpio", isa="_sstc"), "timer", "with Sstc"),
        (WITH_SSTC, "timer", "with Sstc"),
        (FU740, "firmware", "through SBI's HSM"),
        (FU740, "interrupt", "routed interrupts are not available"),
        (FU740, "gpio", "sifive_gpio: shares a raw spinlock"),
        (JH7110, "gpio", "never run"),
        # Five harts are described, and the disabled one is no CPU.
        (FU740, "hotplug", "CPU 3 supports hotplug"),
        (riscv_board("sifive_gpio", started=3), "hotplug", "CPU 3 is reserved"),
        # The module can't hold a hart that nr_cpus= hides, so it must not be chosen.
        (riscv_board("sifive_gpio", started=3, possible=3), "hotplug", "CPU 2 supports hotplug"),
    ],
)
def test_what_it_says_of_a_riscv_board(files, check, words):
    found = examine(files)
    assert words in found[check]["reason"] and "PSCI" not in str(found)


def test_only_riscv_gets_its_checks():
    assert not {"counter", "clock", "timer", "interrupt"} & examine(IMX8M | measured(0, 0)).keys()


@pytest.mark.parametrize(("compatible", "emulated"), [("riscv-virtio", True), ("sifive,a", False)])
def test_qemus_riscv_machine_is_known_to_be_emulated(compatible, emulated):
    write_files("root", WITH_SSTC | {f"{TREE}/compatible": compatible})
    assert pc("offletctl doctor --root root --json").json["emulated"] == emulated


RT = {"sys/kernel/realtime": "1"}
DEBIAN_12 = {"proc/sys/kernel/version": "#1 SMP Debian 6.1.162-1 (2026-02-08)"}


def debug_prints(flags):
    site = "drivers/pinctrl/bcm/pinctrl-bcm2835.c:305 [pinctrl_bcm2835]bcm2835_pinctrl_fsel_set"
    return {"proc/dynamic_debug/control": f'a.c:1 [a]other =p "a"\n{site} ={flags} "read"'}


@pytest.mark.parametrize(
    ("driver", "kernel", "files", "verdict"),
    [
        ("pinctrl-bcm2835", "6.12.47+rpt-rpi-v8", debug_prints("_"), "works"),
        ("pinctrl-bcm2835", "6.12.47", debug_prints("pf"), "would print at each edge"),
        ("pinctrl-bcm2835", "6.12.47", RT, "can sleep on PREEMPT_RT"),
        ("pinctrl-bcm2835", "6.1.21-v8+", {}, "6.1.21 is not known to have the fix"),
        ("davinci_gpio", "6.12.47", RT, "can sleep on PREEMPT_RT"),
        ("gpio-mxc", "6.12.47", RT, "works"),
        ("sifive_gpio", "6.12.47", RT, "works"),
        ("starfive-jh7110-aon-pinctrl", "6.12.47", RT, "works"),
        ("gpio-vf610", "7.3.8", {}, "takes a mutex"),
        ("basic-mmio-gpio", "6.12.47", {}, "not known to change"),
        ("rockchip-gpio", "6.1.99-vendor-rk35xx", {}, "takes a mutex"),
        ("rockchip-gpio", "6.1.0-43-arm64", DEBIAN_12, "works"),
        ("rockchip-gpio", "6.12.9", {}, "takes a mutex"),
        ("rockchip-gpio", "6.12.69-current-rockchip64", {}, "works"),
        ("rockchip-gpio", "6.17.200", {}, "takes a mutex"),
        ("rockchip-gpio", "6.19.0", {}, "works"),
        ("rockchip-gpio", "7.3.8+deb13-arm64", {}, "works"),
    ],
)
def test_open_drain_depends_on_the_driver_and_the_kernel(driver, kernel, files, verdict):
    gpio = examine(board("vendor,chip", "psci", driver, kernel=kernel) | files)["gpio"]
    assert gpio["verdict"] == "ok" and verdict in gpio["reason"].split("open drain")[1]


@pytest.mark.parametrize(
    ("files", "order"),
    [(RK3588, [7, 5, 3, 2, 1, 6, 4]), (RK3399, [5, 3, 2, 1, 4]), (IMX8M, [3, 2, 1])],
    ids=["rk3588", "rk3399", "one cluster"],
)
def test_the_last_core_of_a_cluster_is_chosen_last(files, order):
    """A held core is no candidate for offletd. Here, one that is not present stands for it."""
    left, chosen = list(range(len(order) + 1)), []
    while len(left) > 1:
        cores = ",".join(map(str, left))
        pc("rm -rf root")
        found = examine(files | {f"{CPU}/online": cores, f"{CPU}/present": cores})
        chosen.append(int(found["hotplug"]["reason"].split()[1]))
        left.remove(chosen[-1])
    assert chosen == order


def test_an_unplugged_core_is_chosen_before_the_last_of_a_cluster():
    found = examine(RK3399 | {f"{CPU}/online": "0,5"})
    assert found["hotplug"]["reason"].startswith("CPU 4") and found["cluster"]["verdict"] == "ok"


ARMSTUBS = {
    "no section": (b"armstub=bl31.bin\n", True),
    "no final newline": (b"[pi5]\narmstub=bl31.bin", True),
    "crlf": (b"[pi4]\r\narm_boost=1\r\n\r\n[all]\r\narmstub=bl31.bin\r\n", True),
    "crlf, for a pi 4": (b"[pi4]\r\narmstub=bl31.bin\r\n", False),
    "spaces and comments": (b"[pi4]\n [pi5] # mine\n\tarmstub=bl31.bin  # TF-A\n", True),
    "spaces and comments, for a pi 4": (b" [pi4]\t# old\n armstub=bl31.bin\n", False),
    "byte order mark": (b"\xef\xbb\xbf[pi4]\r\narmstub=bl31.bin\r\n", False),
    "long file": (b"# a comment\n" * 2000 + b"armstub=bl31.bin\n", True),
    "empty file": (b"", False),
    "commented out": (b"#armstub=bl31.bin\n  # armstub=bl31.bin\n", False),
    "section commented out": (b"[pi4]\n#[all]\narmstub=bl31.bin\n", False),
    "spaces around the sign": (b"armstub = bl31.bin\n", False),
    "no file name": (b"armstub=\r\n", False),
    "taken back": (b"armstub=bl31.bin\n[pi5]\narmstub=\n", False),
    "taken back for a pi 4": (b"armstub=bl31.bin\n[pi4]\narmstub=\n", True),
    "perhaps taken back": (b"armstub=bl31.bin\n[tryboot]\narmstub=\n", False),
    "none": (b"[none]\narmstub=bl31.bin\n", False),
    "none, then all": (b"[none]\n[all]\narmstub=bl31.bin\n", True),
    "a model doesn't end another filter": (b"[gpio4=1]\n[pi5]\narmstub=bl31.bin\n", False),
    "all ends it": (b"[0x12345678]\n[all]\narmstub=bl31.bin\n", True),
    "included": (b"include stub.txt\r\n", True),
    "included for a pi 4": (b"[pi4]\ninclude stub.txt\n", False),
    "includes itself": (b"include config.txt\ninclude config.txt\ninclude absent.txt\n", False),
}


def can_unplug_pi5(files):
    hotplug = examine(board(*PI5) | files)["hotplug"]
    assert hotplug["verdict"] == "ok" or "maxcpus=3" in hotplug["remedy"]
    return hotplug["verdict"] == "ok"


@pytest.mark.parametrize("case", ARMSTUBS)
def test_an_armstub_counts_only_where_the_firmware_reads_it(case):
    config, counts = ARMSTUBS[case]
    files = {"boot/firmware/config.txt": config, "boot/firmware/stub.txt": "armstub=bl31.bin"}
    assert can_unplug_pi5(files) == counts


@pytest.mark.parametrize("section", ["pi5", "pi500", "cm5", "cm4"])
@pytest.mark.parametrize(
    ("model", "own_section"), [("5-model-b", "pi5"), ("500", "pi500"), ("5-compute-module", "cm5")]
)
def test_each_pi_5_reads_the_armstub_of_its_own_sections(model, own_section, section):
    files = {
        f"{TREE}/compatible": f"raspberrypi,{model}\0brcm,bcm2712\0",
        "boot/config.txt": f"[{section}]\narmstub=bl31.bin",
    }
    assert can_unplug_pi5(files) == (section in ("pi5", own_section))


def test_an_armstub_in_a_leftover_config_does_not_count():
    assert not can_unplug_pi5({"boot/firmware/config.txt": "", "boot/config.txt": "armstub=a.bin"})
