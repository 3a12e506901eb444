# SPDX-License-Identifier: MIT
"""compat.h, DKMS and doctor refuse the same kernels, each by name."""

import gzip
import os
import re
from pathlib import Path

import pytest
from harness import pc, source
from labkit import apt
from labkit.paths import CACHE
from labkit.root import OLD_SUITE, SUITE
from labkit.steps import cached
from sysfs import board, examine, write_files

# The cases come from compat.h, so a new #error there fails here until the other two know of it.
REFUSALS = re.findall(r"(?m)^#if (.*)\n#error", source("kmod/compat.h").read_text())
CONDITIONS = [condition for refusal in REFUSALS for condition in refusal.split(" || ")]
NEEDED = re.findall(r"!defined\((\w+)\)", " ".join(CONDITIONS))
MAJOR, MINOR = map(int, re.search(r"KERNEL_VERSION\((\d+), (\d+)", " ".join(CONDITIONS)).groups())

OLDEST = f"{MAJOR}.{MINOR}.0-9-arm64"
NEWER = f"{MAJOR}.{MINOR + 11}.47+rpt-rpi-v8"

GOOD = {"CONFIG_ARM64", "CONFIG_MODULES", "CONFIG_HOTPLUG_CPU", "CONFIG_GPIO_CDEV", *NEEDED}
# These only look like the options for CFI.
GOOD |= {"CONFIG_ARCH_SUPPORTS_CFI_CLANG", "CONFIG_CFI_AUTO_DEFAULT"}


def unfit_kernel(condition):
    """A release and options that meet one of compat.h's conditions, and the name of the cause."""
    if option := re.fullmatch(r"!?defined\((\w+)\)", condition):
        return NEWER, GOOD ^ {option[1]}, option[1]
    assert "LINUX_VERSION_CODE <" in condition, f"teach this test to meet {condition}"
    return f"{MAJOR - 1}.15.148-tegra", GOOD, f"Linux {MAJOR}.{MINOR} or later"


def config_text(options):
    lines = [f"{option}=y" for option in sorted(options)]
    return "\n".join(lines + [f"# {option} is not set" for option in sorted(GOOD - options)])


def board_without_module(release, **more):
    files = board("rockchip,rk3568", "psci", "rockchip-gpio", kernel=release, **more)
    return {name: content for name, content in files.items() if "hyplet.ko" not in name}


def examine_kernel(release, options, **more):
    config = {f"boot/config-{release}": config_text(options)}
    return examine(board_without_module(release, **more) | config)


@pytest.mark.parametrize("condition", CONDITIONS)
def test_doctor_names_the_cause_and_asks_for_no_headers(condition):
    release, options, cause = unfit_kernel(condition)
    found = examine_kernel(release, options)
    assert found["kernel"]["verdict"] == "fail" and found["kernel"]["remedy"]
    assert cause in str(found["kernel"]) and "headers" not in str(found)


@pytest.mark.parametrize("release", [OLDEST, NEWER, f"{MAJOR + 4}.0.1"])
def test_doctor_asks_for_headers_on_a_fit_kernel(release):
    found = examine_kernel(release, GOOD)
    assert found["kernel"]["verdict"] == "ok" and "headers" in found["module"]["remedy"]


@pytest.mark.parametrize(
    ("option", "verdict"),
    [("CONFIG_MODULES", "fail"), ("CONFIG_HOTPLUG_CPU", "fail"), ("CONFIG_GPIO_CDEV", "warn")],
)
def test_doctor_names_what_the_daemon_needs_of_a_kernel(option, verdict):
    found = examine_kernel(NEWER, GOOD - {option})["kernel"]
    assert found["verdict"] == verdict and option in str(found)


def test_doctor_wants_no_hotplug_for_a_reserved_core():
    found = examine_kernel(NEWER, GOOD - {"CONFIG_HOTPLUG_CPU"}, started=3, possible=3)
    assert found["kernel"]["verdict"] == "ok"


def test_doctor_prefers_the_running_kernels_own_configuration():
    files = {
        "proc/config.gz": gzip.compress(config_text(GOOD | {"CONFIG_CFI"}).encode()),
        f"boot/config-{NEWER}": config_text(GOOD),
    }
    assert "with CFI" in examine(board_without_module(NEWER) | files)["kernel"]["reason"]


@pytest.mark.parametrize(
    "content",
    [b"", b"\x1f\x8bnonsense", gzip.compress(b"CONFIG_ARM64=y\n" * 9999)[:-20]],
    ids=["empty", "damaged", "cut short"],
)
def test_doctor_blames_no_kernel_for_a_configuration_that_it_cannot_read(content):
    found = examine(board_without_module(NEWER) | {"proc/config.gz": content})["kernel"]
    assert found["verdict"] == "ok" and "/proc/config.gz" in found["reason"]


class Dkms:
    """A release's own DKMS scripts, with the system's folders moved into the test's."""

    SCRIPTS = (
        "usr/sbin/dkms",
        "usr/lib/dkms/common.postinst",
        "usr/lib/dkms/dkms_autoinstaller",
        "etc/kernel/postinst.d/dkms",
    )
    FOLDERS = (
        r"(?<![\w}])(/usr/sbin/dkms|/(usr/lib|var/lib|etc)/dkms|/lib/modules|/usr/src|/boot)\b"
    )

    def __init__(self, suite, machine="aarch64"):
        def download(directory):
            with apt.archive("amd64", suite) as archive:
                apt.unpack(archive.download(["dkms"]), directory)

        package = cached(CACHE / f"dkms-{suite}", download)
        self.root = Path.cwd()
        texts = {name: (package / name).read_text() for name in self.SCRIPTS}
        conf = source("debian/offlet-dkms.dkms").read_text().replace("#MODULE_VERSION#", "1")
        texts["usr/src/offlet-1/dkms.conf"] = conf
        files = {
            name: re.sub(self.FOLDERS, rf"{self.root}\1", text) for name, text in texts.items()
        }
        files |= {
            "usr/src/offlet-1/Kbuild": "",
            "etc/dkms/framework.conf": 'autoinstall_all_kernels="yes"',
            # The compiler has tests of its own. DKMS may append arguments, which `true` swallows.
            "etc/dkms/offlet.conf": 'MAKE[0]="touch hyplet.ko && true"\nCLEAN=true\nSTRIP[0]=no',
            "usr/sbin/depmod": "#!/bin/sh",
            "usr/sbin/uname": f"#!/bin/sh\ncase $1 in -m) echo {machine};; -r) echo {OLDEST};;"
            " *) echo Linux;; esac",
        }
        write_files(".", files)
        pc("chmod -R +x usr etc; mkdir -p var/lib/dkms lib/modules boot")

    def run(self, command):
        """It must succeed, or dpkg would fail."""
        path = f"{self.root}/usr/sbin:{os.environ['PATH']}"
        return pc(command, env=os.environ | {"PATH": path}).err

    def add_kernel(self, release, options):
        headers = f"lib/modules/{release}/build"
        files = {f"{headers}/.config": config_text(options), f"{headers}/include/a.h": ""}
        write_files(".", files | {f"boot/vmlinuz-{release}": "", f"boot/config-{release}": ""})

    def install_kernel(self, release, options):
        self.add_kernel(release, options)
        return self.run(f"etc/kernel/postinst.d/dkms {release}")

    def install_package(self):
        return self.run("usr/lib/dkms/common.postinst offlet 1")

    def kernels_with_module(self):
        return {path.parts[2] for path in Path("lib/modules").glob("*/updates/dkms/hyplet.ko*")}


def unfit_kernels():
    """Each under a name of its own. A PC's kernel is one more, since offlet recommends DKMS there."""
    kernels = [
        *map(unfit_kernel, CONDITIONS),
        (NEWER, GOOD - {"CONFIG_ARM64"}, "only for arm64 and riscv64"),
    ]
    return [(f"{release}-{i}", *rest) for i, (release, *rest) in enumerate(kernels)]


def names_cause(said, release, cause):
    return any(f"skipping Linux {release}," in line and cause in line for line in said.splitlines())


@pytest.mark.slow
@pytest.mark.parametrize("suite", [OLD_SUITE, SUITE])
def test_dkms_installs_the_package_beside_unfit_kernels(suite):
    dkms = Dkms(suite)
    dkms.add_kernel(OLDEST, GOOD)
    for release, options, _ in unfit_kernels():
        dkms.add_kernel(release, options)
    said = dkms.install_package()
    for release, _, cause in unfit_kernels():
        assert names_cause(said, release, cause), said
    assert dkms.kernels_with_module() == {OLDEST}
    assert dkms.run("dkms status") == ""


@pytest.mark.slow
@pytest.mark.parametrize("suite", [OLD_SUITE, SUITE])
def test_dkms_lets_an_unfit_kernel_be_installed_and_builds_for_the_next(suite):
    dkms = Dkms(suite)
    dkms.run("dkms add offlet/1")
    # The first time the module has been built for no kernel, and the second time for another.
    for fit in (OLDEST, NEWER):
        for release, options, cause in unfit_kernels():
            assert names_cause(dkms.install_kernel(release, options), release, cause)
        assert "skipping" not in dkms.install_kernel(fit, GOOD)
    assert dkms.kernels_with_module() == {OLDEST, NEWER}


@pytest.mark.slow
def test_dkms_builds_on_riscv64_only_for_a_kernel_that_can_hold_a_hart():
    dkms = Dkms(SUITE, "riscv64")
    options = GOOD - {"CONFIG_ARM64"} | {"CONFIG_RISCV", "CONFIG_ARCH_RV64I"}
    too_old, oldest = "6.5.0-9-riscv64", "6.6.0-9-riscv64"
    for release in (too_old, oldest):
        dkms.add_kernel(release, options)
    assert names_cause(dkms.install_package(), too_old, "Linux 6.6 or later on RISC-V")
    assert dkms.kernels_with_module() == {oldest}
