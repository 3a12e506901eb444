# SPDX-License-Identifier: MIT
"""Made-up boards: the files of sysfs, /proc and /boot that `offletctl doctor --root` reads."""

from pathlib import Path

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


def riscv_board(driver, harts=4, started=None, possible=None, hz=1_000_000, uarch="", isa=""):
    """Like SiFive's chips, it also has a hart 0 that can't run Linux, and that is disabled."""
    files = board("vendor,chip", "psci", driver, harts, started, possible, governor="performance")
    files = {name: content for name, content in files.items() if not name.startswith(TREE)}
    cpuinfo = f"processor\t: 0\nhart\t\t: 1\nisa\t\t: rv64imafdc_zicsr{isa}\nuarch\t\t: {uarch}"
    files |= {f"{TREE}/cpus/cpu@{hart}/status": b"okay\0" for hart in range(1, harts + 1)}
    return files | {
        "proc/sys/kernel/arch": "riscv64",
        "proc/cpuinfo": cpuinfo,
        f"{TREE}/compatible": b"vendor,board\0",
        f"{TREE}/cpus/cpu@0/status": b"disabled\0",
        f"{TREE}/cpus/timebase-frequency": hz.to_bytes(4, "big"),
    }


def write_files(folder, files):
    """A Path becomes a link, and bytes are written as they are. Text gets a newline, as in sysfs."""
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            path.symlink_to(content)
        elif isinstance(content, bytes):
            path.write_bytes(content)
        else:
            path.write_text(content + "\n")


def examine(files):
    """What doctor finds on a board with these files, by the name of the check."""
    write_files("root", files)
    checks = pc("offletctl doctor --root root --json", None).json["checks"]
    return {check["check"]: check for check in checks}
