# SPDX-License-Identifier: MIT
"""offletctl doctor, on made-up sysfs and device trees."""

from pathlib import Path

import pytest
from harness import pc

CPU, TREE = "sys/devices/system/cpu", "sys/firmware/devicetree/base"


def board(
    compatible,
    method,
    driver,
    cores=4,
    started=None,
    possible=None,
    kernel="6.12.47",
    clusters=None,
    governor="ondemand",
):
    started, possible = started or cores, possible or cores
    files = {
        "proc/sys/kernel/arch": "aarch64",
        "proc/sys/kernel/osrelease": kernel,
        "proc/softirqs": "CPU0\n TIMER: "
        + " ".join("9" if cpu < started else "0" for cpu in range(possible)),
        f"lib/modules/{kernel}/updates/dkms/hyplet.ko.xz": "",
        f"{TREE}/compatible": f"vendor,board\0{compatible}\0",
        f"{CPU}/online": f"0-{started - 1}",
        f"{CPU}/present": f"0-{possible - 1}",
        f"{CPU}/possible": f"0-{possible - 1}",
        "sys/devices/gpio/driver": Path(f"../../bus/platform/drivers/{driver}"),
        "sys/devices/gpio/gpiochip4/dev": "",
        "sys/bus/gpio/devices/gpiochip4": Path("../../../devices/gpio/gpiochip4"),
    }
    files |= {f"{TREE}/cpus/cpu@{cpu}/enable-method": method + "\0" for cpu in range(cores)}
    files |= {
        f"{CPU}/cpu{cpu}/{'online' if method == 'psci' else 'uevent'}": "1"
        for cpu in range(possible)
    }
    if method == "psci":
        files[f"{TREE}/psci/method"] = "smc\0"
    for cpus in clusters or ["0 1 2 3"]:
        files |= {
            f"{CPU}/cpufreq/policy{cpus[0]}/related_cpus": cpus,
            f"{CPU}/cpufreq/policy{cpus[0]}/scaling_governor": governor,
        }
    return files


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
X86 = {
    "proc/sys/kernel/arch": "x86_64",
    f"{CPU}/online": "0-3",
    f"{CPU}/present": "0-3",
    f"{CPU}/cpu3/online": "1",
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
    "pi 5, mainline rt": (
        board(*PI5, started=3, kernel="6.18.2", governor="performance")
        | {"sys/kernel/realtime": "1"},
        {"gpio": "warn runtime: thread"},
    ),
    "rk3588": (RK3588, {}),
    "rk3588, half a pair": (
        RK3588 | {f"{CPU}/online": "0-5,7"},
        {"cluster": "warn another cluster"},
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
    "x86 pc": (X86, {"hotplug": "fail runtime: thread", "gpio": "warn GPIO driver"}),
}


@pytest.mark.parametrize("case", CASES)
def test_verdicts(case):
    files, expected = CASES[case]
    for name, content in files.items():
        path = Path("root", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(content) if isinstance(content, Path) else path.write_text(content + "\n")
    status = int(any(verdict.startswith("fail") for verdict in expected.values()))

    checks = pc("offletctl doctor --root root --json", status).json["checks"]
    troubles = {check["check"]: check for check in checks if check["verdict"] != "ok"}
    assert troubles.keys() == expected.keys()
    for name, verdict in expected.items():
        assert troubles[name]["verdict"] == verdict[:4] and verdict[5:] in troubles[name]["remedy"]
    assert len(pc("offletctl doctor --root root", status).out.splitlines()) == len(checks) + 1
