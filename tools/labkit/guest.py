# SPDX-License-Identifier: MIT
"""One QEMU guest, from boot to a verdict on its kernel log."""

import ctypes
import io
import json
import re
import shlex
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import apt, build, guestfs, kernels, machines, opensbi, partition
from .channel import Channel, GuestGoneError, LinuxRestartedError, Sink
from .costs import Kind, measure
from .steps import LabError, lock
from .targets import ARM64, RISCV64, Target

KERNEL_TROUBLE = re.compile(
    r"WARNING: |\bBUG: |Oops|Internal error|Unable to handle kernel|Kernel panic|soft lockup"
    r"|hard LOCKUP|detected stall|blocked for more than|UBSAN: |SError Interrupt"
)
# On a board that restarts Linux, a panic that was asked for is no trouble.
WANTED_PANIC = "Kernel panic - not syncing: sysrq triggered crash"
BOOT_SECONDS = 400
# How long a panic may stand on such a board before the lab gives up on a restart
RESTART_SECONDS = 180
BOARD_TREE = "board.dtb"
PR_SET_PDEATHSIG = 1
# In effect no limit. QEMU's default is meant for a network.
SNAPSHOT_BYTES_PER_SECOND = 1 << 40


@dataclass(frozen=True)
class Options:
    machine: str = "a53"
    kernel: str = "stock"
    cpus: int = 2
    systemd: bool = False
    icount: bool = False
    acpi: bool = False
    append: str = ""
    trace_gpio: Path | None = None
    share: Path | None = None
    bare: bool = False  # without offlet
    debian: int = 13  # a guest of Debian 12 must be bare, since the build is for 13
    extra_packages: tuple[str, ...] = ()
    interactive: bool = False
    qemu: tuple[str, ...] = ()
    # If this file exists the guest resumes from it. If not, it boots and is then saved there.
    snapshot: Path | None = None
    # Linux's page-table isolation makes QEMU drop its TLB twice for each system call.
    kpti: bool = True
    # RISC-V's OpenSBI: "debian" or "offlet". By default only rv-partition has offlet's.
    firmware: str | None = None
    # These two are for rv-partition. With no store, QEMU loads Linux as on the other boards.
    partition_file: Path | None = None
    store: bool = True

    @property
    def has_partition(self) -> bool:
        return machines.MACHINES[self.machine].has_partition

    @property
    def has_store(self) -> bool:
        return self.has_partition and self.store

    @property
    def has_offlets_firmware(self) -> bool:
        return self.firmware == "offlet" if self.firmware else self.has_partition

    @property
    def restarts_linux(self) -> bool:
        return self.has_store and self.has_offlets_firmware

    @property
    def target(self) -> Target:
        return machines.MACHINES[self.machine].target

    @property
    def resumes(self) -> bool:
        return self.snapshot is not None and self.snapshot.exists()

    def describe(self) -> str:
        """Enough to tell this guest from the others of a run."""
        features = {
            f"cpus={self.cpus}": self.cpus != Options.cpus,
            "systemd": self.systemd,
            "icount": self.icount,
            "acpi": self.acpi,
            "shared": self.share,
            "bare": self.bare,
            f"debian={self.debian}": self.debian != Options.debian,
            "plugin": "-plugin" in self.qemu,
            "resumed": self.resumes,
            f"firmware={self.firmware}": self.firmware,
            "no-store": not self.store,
        }
        present = [name for name, is_present in features.items() if is_present]
        return " ".join([self.machine, self.kernel, *self.append.split(), *present])


@dataclass
class Guest:
    options: Options
    directory: Path
    process: subprocess.Popen[bytes]
    channel: Channel = field(init=False)
    _checked: int = 0
    _has_booted: bool = False
    _linux_began_at: int = 0  # in the console's log
    _panic_seen_at: float | None = None

    def run(
        self, command: str, out: Sink, err: Sink, seconds: float = 600, stdin: bytes = b""
    ) -> int:
        """Run a shell command as root, and return its exit status."""
        if self.options.share:
            command = f"cd {shlex.quote(str(self.options.share))} || exit 125; {command}"
        try:
            return self.channel.run(command, stdin, out, err, seconds)
        except GuestGoneError as error:
            raise GuestGoneError(f"{error}\n{self.last_words()}{self._places()}") from None
        except LinuxRestartedError:
            self._welcome_linux()
            raise

    def await_linux(self) -> None:
        """Wait until the guest takes commands."""
        try:
            self.channel.wait_ready(BOOT_SECONDS)
        except GuestGoneError as error:
            raise LabError(f"{error} while booting:\n{self.last_words()}{self._places()}") from None
        self._welcome_linux()

    def _welcome_linux(self) -> None:
        self._has_booted = True
        self._linux_began_at = len(self.console())
        self._panic_seen_at = None
        if self.options.share:
            _mount_share(self, self.options.share)

    def has_died(self) -> bool:
        """Whether Linux has panicked, and no restart is to be expected."""
        if "end Kernel panic" not in self.console()[self._linux_began_at :][-2000:]:
            return False
        if not self.options.restarts_linux or not self._has_booted:
            return True
        if self._panic_seen_at is None:
            self._panic_seen_at = time.monotonic()
        return time.monotonic() - self._panic_seen_at > RESTART_SECONDS

    def _places(self) -> str:
        """Each CPU's program counter, which tells a hang in firmware from one in Linux."""
        try:
            registers = self.monitor("human-monitor-command", {"command-line": "info registers -a"})
        except (OSError, ValueError):
            return ""  # QEMU has ended.
        return "\nThe CPUs are at " + ", ".join(re.findall(r"(?i)\bpc[ =]+(\w+)", registers))

    def output(self, command: str) -> str:
        """What a command prints. It must succeed."""
        out, err = io.BytesIO(), io.BytesIO()
        if self.run(command, out.write, err.write):
            raise LabError(f"this failed in the guest: {command}\n{err.getvalue().decode()}")
        return out.getvalue().decode()

    def console(self) -> str:
        log = self.directory / "console"
        return log.read_text(errors="replace") if log.exists() else ""

    def last_words(self) -> str:
        qemu = (self.directory / "qemu.log").read_text(errors="replace")
        return "\n".join((self.console() + qemu).splitlines()[-60:])

    def check_kernel(self) -> None:
        """Fail if the kernel has warned, oopsed or stalled since the last check."""
        text = self.console()
        fresh, self._checked = text[self._checked :], len(text)
        if self.options.restarts_linux:
            fresh = fresh.replace(WANTED_PANIC, "")
        if found := KERNEL_TROUBLE.search(fresh):
            start = fresh.rfind("\n", 0, found.start()) + 1
            raise LabError("the guest's kernel reported trouble:\n" + fresh[start:][:8000])

    def monitor(self, command: str, arguments: dict[str, object] | None = None) -> Any:
        """Send QEMU a QMP command."""
        with socket.socket(socket.AF_UNIX) as link:
            link.connect(str(self.directory / "qmp"))
            stream = link.makefile("rw")
            for name, given in [("qmp_capabilities", None), (command, arguments)]:
                print(
                    json.dumps({"execute": name, "arguments": given or {}}), file=stream, flush=True
                )
                reply: dict[str, object] = {}
                while "return" not in reply:
                    reply = json.loads(stream.readline())
                    if "error" in reply:
                        raise LabError(f"QEMU refused {name}: {reply['error']}")
            return reply["return"]

    def save(self, snapshot: Path) -> None:
        """Write the whole machine's state to a file, and carry on."""
        partial = snapshot.with_suffix(".partial")
        self.monitor("stop")
        self.monitor("migrate-set-parameters", {"max-bandwidth": SNAPSHOT_BYTES_PER_SECOND})
        self.monitor("migrate", {"uri": f"file:{partial}"})
        while (progress := self.monitor("query-migrate"))["status"] != "completed":
            if progress["status"] == "failed":
                raise LabError(f"QEMU can't save the guest: {progress.get('error-desc')}")
            time.sleep(0.05)
        partial.rename(snapshot)
        self.monitor("cont")

    def resume(self, snapshot: Path) -> None:
        """Load what save() wrote into a QEMU that waits for it, and set the guest going."""
        self.monitor("migrate-incoming", {"uri": f"file:{snapshot}"})
        while self.monitor("query-status")["status"] == "inmigrate":
            time.sleep(0.05)
        self.monitor("cont")


def _kernel_arguments(options: Options) -> str:
    machine = machines.MACHINES[options.machine]
    words = [f"console={machine.console} loglevel=5 panic=0", *["nr_cpus=3"] * machine.is_pi]
    words += ["systemd.show_status=0 cryptomgr.notests=1"]
    if not options.kpti and options.target == ARM64:
        words.append("kpti=0")
    return " ".join([*words, options.append])


def _memory(options: Options) -> list[str]:
    return ["-m", "4096" if options.extra_packages else "2048"]


def _riscv_board(options: Options, qemu: list[str], dtb: Path) -> list[str]:
    machine = machines.MACHINES[options.machine]
    firmware = opensbi.with_restarts() if options.has_offlets_firmware else opensbi.DEBIANS
    qemu = [*qemu, *_memory(options), "-bios", str(firmware)]
    if machine.is_virt:
        return [*qemu, "-smp", str(options.cpus), "-cpu", machine.cpu]
    # Hart 0 is a small core with no MMU, which Linux leaves alone.
    qemu += ["-smp", str(1 + options.cpus + options.has_partition)]
    machines.sifive_device_tree(qemu, dtb)
    if options.has_partition:
        return qemu  # _software() gives the tree that offletctl makes of this one.
    return [*qemu, "-dtb", str(dtb)]


def _board(options: Options, kernel: kernels.Kernel, directory: Path) -> list[str]:
    machine = machines.MACHINES[options.machine]
    qemu = [machine.target.qemu, "-nodefaults", "-display", "none", "-machine", machine.model]
    dtb = directory / BOARD_TREE
    if machine.target == RISCV64:
        return _riscv_board(options, qemu, dtb)
    if machine.is_pi:
        machines.pi_device_tree(machine, kernel, dtb)
        return [*qemu, *machines.PI_DEVICES, "-dtb", str(dtb)]
    qemu += ["-smp", str(options.cpus), *_memory(options)]
    if options.machine == "imx8mp":
        machines.imx_device_tree(machine, kernel, options.cpus, dtb)
        return [*qemu, "-dtb", str(dtb)]
    qemu += ["-cpu", machine.cpu]
    if options.acpi:
        apt.need(["qemu-efi-aarch64"])
        return [*qemu, "-bios", "/usr/share/qemu-efi-aarch64/QEMU_EFI.fd"]
    machines.virt_device_tree([*qemu, "-serial", "null", "-serial", "null"], dtb)
    return [*qemu, "-dtb", str(dtb)]


def _settings(options: Options, tree: Path) -> None:
    """What guest/files/init needs to know."""
    values = {
        "systemd": "1" * options.systemd,
        "icount": "1" * options.icount,
        "pi": "1" * machines.MACHINES[options.machine].is_pi,
        "no_gpio": "1" * machines.MACHINES[options.machine].is_riscv_virt,
        "agent": machines.MACHINES[options.machine].agent,
        "interactive": "1" * options.interactive,
    }
    (tree / "etc").mkdir(parents=True)
    text = "".join(f"{name}={shlex.quote(value)}\n" for name, value in values.items())
    (tree / "etc/lab.conf").write_text(text)


def _initramfs(
    options: Options, kernel: kernels.Kernel, builds: list[Path], directory: Path
) -> Path:
    own = directory / "own"
    _settings(options, own)
    (own / "usr/lib/offlet-lab").mkdir(parents=True)
    agent = build.stage_directory(options.target) / "usr/lib/offlet-lab/agent"
    shutil.copy(agent, own / "usr/lib/offlet-lab")
    layers = [own] if options.bare else [own, *builds]
    guestfs.make_initramfs(
        directory / "initrd", kernel, layers, options.debian, options.extra_packages
    )
    return directory / "initrd"


def _software(
    options: Options, kernel: kernels.Kernel, builds: list[Path], directory: Path
) -> list[str]:
    """What QEMU is to put in memory."""
    arguments = _kernel_arguments(options)
    qemu = ["-kernel", str(kernel.image), "-append", arguments]
    if options.resumes:
        return [*qemu, "-incoming", "defer"]
    initrd = _initramfs(options, kernel, builds, directory)
    qemu += ["-initrd", str(initrd)]
    if not options.has_partition:
        return qemu

    file, board = options.partition_file or partition.EXAMPLE, directory / BOARD_TREE
    if not options.store:
        return qemu + partition.load(file, board, None, options.icount)
    linux = partition.Linux(kernel.image, initrd, arguments)
    return partition.load(file, board, linux, options.icount)


def _command(
    options: Options, kernel: kernels.Kernel, builds: list[Path], directory: Path, line: int
) -> list[str]:
    machine = machines.MACHINES[options.machine]
    qemu = _board(options, kernel, directory)
    qemu += _software(options, kernel, builds, directory)
    qemu += ["-no-reboot", "-qmp", f"unix:{directory}/qmp,server,wait=off"]
    # On QEMU's null device, sifive_u's UART stops for good after 256 bytes.
    console = "stdio,signal=off" if options.interactive else "file,path=/dev/null"
    qemu += ["-chardev", f"{console},id=console,logfile={directory}/console"]
    qemu += ["-chardev", f"socket,id=agent,fd={line}"]
    qemu += ["-serial", "chardev:console"]
    if machine.is_riscv_virt:
        qemu += ["-device", "pci-serial,chardev=agent"]
    else:
        qemu += ["-serial", "chardev:agent"]
    if options.share and machine.can_share:
        path = str(options.share).replace(",", ",,")
        qemu += ["-fsdev", f"local,id=share,path={path},security_model=none,multidevs=remap"]
        qemu += ["-device", "virtio-9p-pci,fsdev=share,mount_tag=share"]
    if options.icount:
        qemu += ["-icount", "shift=0,sleep=off"]
    if options.trace_gpio:
        qemu += ["-msg", "timestamp=on", "-trace", machine.pin_event]
        qemu += ["-D", str(options.trace_gpio)]
        if options.has_partition:
            # The same log then has Linux's first instruction, in its place among the edges.
            qemu += ["-d", "exec", "-dfilter", f"{partition.LINUX_START:#x}+2"]
    return [*qemu, *options.qemu]


def _mount_share(guest: Guest, share: Path) -> None:
    """This waits until the guest is up, since booting mounts over /tmp, /run and /dev/shm."""
    place = shlex.quote(str(share))
    script = f"mkdir -p {place}"
    if machines.MACHINES[guest.options.machine].can_share:
        script += " && modprobe -qa virtio_pci 9pnet_virtio 9p"
        script += f" && mount -t 9p -o trans=virtio,msize=262144,cache=mmap share {place}"
    said = io.BytesIO()
    if guest.channel.run(script, b"", said.write, said.write, BOOT_SECONDS):
        raise LabError(f"can't share {share} with the guest: {said.getvalue().decode()}")


def _await_monitor(guest: Guest) -> None:
    """QEMU takes a moment to listen on its socket."""
    while guest.process.poll() is None:
        try:
            guest.monitor("query-status")
            return
        except (FileNotFoundError, ConnectionRefusedError):
            time.sleep(0.02)
    raise LabError(f"QEMU didn't start:\n{guest.last_words()}")


def _die_with_parent() -> None:
    ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def _start(options: Options, kernel: kernels.Kernel, builds: list[Path], stack: ExitStack) -> Guest:
    """Start QEMU. Closing the stack ends it."""
    directory = Path("/var/tmp/offlet-guest")
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    stack.callback(shutil.rmtree, directory)

    ours, theirs = (stack.enter_context(end) for end in socket.socketpair())
    command = _command(options, kernel, builds, directory, theirs.fileno())
    log = stack.enter_context((directory / "qemu.log").open("wb"))
    process = subprocess.Popen(
        command,
        stdin=None if options.interactive else subprocess.DEVNULL,
        stdout=None if options.interactive else log,
        stderr=log,
        pass_fds=[theirs.fileno()],
        preexec_fn=_die_with_parent,  # noqa: PLW1509 - no process that boots guests has threads
    )
    theirs.close()
    stack.callback(process.wait)
    stack.callback(process.terminate)

    guest = Guest(options, directory, process)
    guest.channel = Channel(ours, guest.has_died, options.restarts_linux)
    return guest


def _bring_up(guest: Guest) -> None:
    """Wait until the guest takes commands."""
    options = guest.options
    if options.snapshot and options.resumes:
        _await_monitor(guest)
        guest.resume(options.snapshot)
        return
    guest.await_linux()
    if options.snapshot:
        guest.save(options.snapshot)


def _check(options: Options) -> None:
    if options.kernel == "16k" and not machines.MACHINES[options.machine].has_16k_pages:
        raise LabError(
            f"{options.machine} has no 16K pages; use a machine such as a76-vhe, el1 or max"
        )
    if options.acpi and options.target != ARM64:
        raise LabError(f"{options.machine} boots only with a device tree; leave out --acpi")
    if options.machine == "rv-sifive" and options.cpus > machines.SIFIVE_MOST_CPUS:
        raise LabError(f"rv-sifive has at most {machines.SIFIVE_MOST_CPUS} CPUs; use rv-virt")
    if options.firmware and options.target != RISCV64:
        raise LabError(f"{options.machine} has no OpenSBI; leave out --firmware")
    if options.has_partition and options.cpus not in (2, 3):
        raise LabError("rv-partition has 2 or 3 CPUs for Linux; give --cpus one of those")
    if not options.has_partition and (options.partition_file or not options.store):
        raise LabError(f"{options.machine} has no partition; add --machine rv-partition")


@contextmanager
def boot(options: Options, wait_for_linux: bool = True) -> Iterator[Guest]:
    """Bring the build up to date and boot. Only one guest runs at a time."""
    _check(options)
    kernel = kernels.fetch(options.kernel, options.target)
    options.target.need_emulator()
    builds = [build.for_guest(options.target), build.modules(kernel)]
    # _command() needs these too, but it holds the lock that other labs wait for.
    if options.has_offlets_firmware:
        opensbi.with_restarts()
    if options.has_partition:
        partition.offletctl()
    with ExitStack() as stack:
        stack.enter_context(lock("guest"))
        with measure(Kind.BOOT, options.describe()):
            guest = _start(options, kernel, builds, stack)
            if wait_for_linux:
                _bring_up(guest)
            else:
                _await_monitor(guest)
        yield guest
