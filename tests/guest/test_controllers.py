# SPDX-License-Identifier: MIT
"""A Pi's own SPI0 and BSC on a held core, with QEMU's models of the blocks and of two devices."""

import pytest
from boards import on
from harness import START_DAEMON

LINUX_DRIVERS = "modprobe -a spi-bcm2835 i2c-bcm2835 i2c-dev\n"
I2C1 = "/sys/bus/platform/devices/*804000.i2c"
SPI0 = "/sys/bus/platform/devices/*204000.spi"
ADAPTER = f"$(echo {I2C1}/i2c-*)"
I2C_NUMBER = f"$(basename {ADAPTER} | cut -c5-)"
WITH_LINUX = ["i2c-bcm2835", "spi-bcm2835"]

# Debian's device trees name GPIO8 so.
SELECT = "SPI_CE0_N"


def i2c(keys, address=0x48):
    return f"{{type: i2c, bus: i2c1, address: {address}, {keys}}}"


def task(offlet, cpu=3):
    return f"rate: 50Hz\nofflet: {offlet}\ncpu: {cpu}\n"


def circuit(**offlets):
    members = (f"  {name}: {{rate: 50Hz, offlet: {offlet}}}\n" for name, offlet in offlets.items())
    return "tasks:\n" + "".join(members)


CELSIUS = "fields: {celsius: {bit: 0, width: 16, signed: true, scale: 0.00390625}}"
THERMOMETER = i2c(f"send: [0], receive: 2, {CELSIUS}")
# QEMU wires no select, but its flash takes a command again once it has sent all of its identity.
FLASH = (
    f"{{type: spi, bus: spi0, select: {SELECT}, send: [0x9f], receive: 20,"
    " fields: {id: {bit: 0, width: 24}}}"
)
W25Q64 = 0xEF4017


def drivers(vm):
    return vm(f"for d in {I2C1} {SPI0}; do cd -P $d/driver; echo ${{PWD##*/}}; done").out.split()


def readings(vm, offlet, column):
    rows = vm.run(task(offlet), "--for 50ms --format csv").rows
    return {(row["status"], row[column]) for row in rows}


def refusal(vm, offlet, cpu=3):
    """The message, which must be about the key `bus`."""
    err = vm.run(task(offlet, cpu), status=1).err
    assert f"task.yaml:2:{task(offlet).splitlines()[1].index('bus: ') + 6}:" in err
    return err


def set_temperature(vm, millicelsius):
    where = {"path": "/machine/peripheral/tmp105", "property": "temperature"}
    vm.machine.monitor("qom-set", where | {"value": millicelsius})


def linux_reads(vm, register):
    return vm(f"busybox i2cget -y {I2C_NUMBER} 0x48 {register}").out.strip()


@on("pi3", "pi4", "pi4-6.1")
def test_controllers_read_qemus_devices_and_go_back_to_linux(vm, board):
    vm(LINUX_DRIVERS)
    set_temperature(vm, -12_500)
    # Registers 2 and 3 are its two limits.
    limit = i2c(
        "setup: [[3, 0x12, 0x30], [2, 0, 0]], send: [3], receive: 2, safe_send: [2, 0x45, 0],"
        " fields: {n: {bit: 0, width: 16}}"
    )
    absent = i2c("send: [0], receive: 1, fields: {n: {bit: 0, width: 8}}", address=0x49)
    text = circuit(absent=absent, air=THERMOMETER, flash=FLASH, limit=limit)
    values = "absent.status, absent.n, air.celsius, flash.id, limit.n"
    text += f"record: {{rate: 50Hz, values: [{values}]}}\n"

    # Linux's driver has the select until the task starts.
    vm.put("all.yaml", text)
    assert "spi0 CS0" in vm(f"offletctl check --lines all.yaml; gpioinfo {SELECT}").out
    last = vm("offletctl run all.yaml --for 300ms --format csv").rows[-1]
    assert list(last.values())[2:] == ["no_ack", "", "-12.5", str(W25Q64), str(0x1230)]

    assert drivers(vm) == WITH_LINUX
    assert "spi0 CS0" in vm(f"test -c /dev/spidev0.0; gpioinfo {SELECT}").out
    # QEMU's Pi 4 doesn't wire the interrupt that Linux's I2C driver waits for.
    if board == "pi3":
        assert (linux_reads(vm, 0), linux_reads(vm, 2)) == ("0xf3", "0x45")


@on("pi3")
def test_a_controller_that_linux_is_using_is_refused(vm, board):
    vm(f"{LINUX_DRIVERS}modprobe lm75; echo tmp105 0x48 >{ADAPTER}/new_device")
    assert "Linux's driver lm75 has the device" in refusal(vm, THERMOMETER)
    vm(f"test -e {ADAPTER}/*-0048/driver; echo 0x48 >{ADAPTER}/delete_device")

    # To unbind Linux's driver now would wait until the file is closed.
    vm(f"sleep 1000 </dev/i2c-{I2C_NUMBER} >/dev/null 2>&1 & echo $! >user.pid")
    vm('await "test -c /proc/$(<user.pid)/fd/0 && grep sleep /proc/$(<user.pid)/comm"')
    assert "is in use: sleep (pid" in refusal(vm, THERMOMETER)
    vm.signal("user", "TERM")
    assert drivers(vm) == WITH_LINUX


@on("pi3", "pi4")
def test_a_killed_task_keeps_its_controller_only_for_its_select(vm, board):
    vm(LINUX_DRIVERS)
    vm.start("both", circuit(air=THERMOMETER, flash=FLASH))
    assert drivers(vm) == ["offlet", "offlet"]
    assert "i2c1 is busy: task both has it" in refusal(vm, THERMOMETER)

    vm.signal("both", "KILL")
    vm(f"await 'test -e {I2C1}/i2c-*'")
    assert drivers(vm) == ["i2c-bcm2835", "offlet"]
    assert "offlet:both" in vm(f"gpioinfo {SELECT}").out
    vm("offletctl reset both; await 'test -c /dev/spidev0.0'")
    assert drivers(vm) == WITH_LINUX


@pytest.mark.wide
@on("pi3", "pi4")
def test_a_controller_outlasts_a_rerun_and_the_daemon(vm, board):
    vm(LINUX_DRIVERS)
    vm.start("flash", task(FLASH))
    vm("offletctl reload flash.yaml")
    vm.signal("flash", "KILL")
    vm("await 'grep \"^flash .* failed\" /proc/offlet/tasks'")
    rows = vm.run(task(FLASH), "--for 100ms --format csv", name="flash").rows
    assert rows[-1]["id"] == str(W25Q64)
    assert drivers(vm) == WITH_LINUX

    vm.start("air", task(THERMOMETER))
    vm("pkill -KILL offletd; await '! pgrep offletd'")
    vm.signal("air", "KILL")
    vm(f"await 'test -e {I2C1}/i2c-*'")
    assert drivers(vm) == WITH_LINUX
    vm(f"{START_DAEMON}; offletctl reset air; await 'rmmod hyplet'")
    assert drivers(vm) == WITH_LINUX


@pytest.mark.wide
@on("pi3", "pi4")
def test_a_controller_that_is_unbound_fails_its_task_and_goes_back(vm, board):
    vm(LINUX_DRIVERS)
    vm.start("air", task(THERMOMETER))
    vm(f"basename {I2C1} >/sys/bus/platform/drivers/offlet/unbind")
    vm(f"await '! kill -0 $(<air.pid)'; await 'test -e {I2C1}/i2c-*'")
    assert vm("cat air.json").json["fault"]["reason"] == "device"
    assert drivers(vm) == WITH_LINUX


# A descriptor that lies unread in a socket is in no process's table, so the module can't see it.
HIDDEN_USER = """
import os, signal, socket, sys
ends = socket.socketpair()
bus = os.open(sys.argv[1], os.O_RDWR)
socket.send_fds(ends[0], [b"x"], [bus])
os.close(bus)
open("hidden", "w").close()
signal.pause()
"""


@pytest.mark.wide
@on("pi3", "pi4")
def test_a_driver_that_does_not_let_go_is_given_up_on(vm, board):
    vm.put("user.py", HIDDEN_USER)
    vm(f"{LINUX_DRIVERS}python3 user.py /dev/i2c-{I2C_NUMBER} &>/dev/null & echo $! >user.pid")
    vm("await 'rm hidden'")
    assert "Linux's driver doesn't let go of i2c1" in refusal(vm, THERMOMETER)
    assert vm.run(task(FLASH)).json["state"] == "stopped"
    vm.signal("user", "TERM")
    vm(f"await 'test -e {I2C1}/i2c-*/i2c-dev'")
    assert drivers(vm) == WITH_LINUX


@pytest.mark.wide
@on("pi3", "pi4")
def test_a_wire_that_is_held_low_gives_no_value(vm, board):
    set_temperature(vm, 21_500)
    for pin in (2, 3):
        vm(f"gpioset --toggle 0 --chip 0 {pin}=0")
        assert readings(vm, THERMOMETER, "celsius") == {("bus_stuck", "")}
        vm(f"gpioset --toggle 0 --chip 0 {pin}=1")
    assert readings(vm, THERMOMETER, "celsius") == {("ok", "21.5")}


@pytest.mark.wide
@on("pi3", "pi4")
def test_a_refusal_leaves_the_controller_with_linux(vm, board):
    vm(LINUX_DRIVERS)
    assert "a held core can't run spi1" in refusal(vm, FLASH.replace("spi0", "spi1"))
    slow = FLASH.replace("receive: 20", "receive: 3, clock: 5kHz")
    assert "spi0 has no clock as slow as that" in refusal(vm, slow)
    assert drivers(vm) == WITH_LINUX

    toggle = task("{type: timer, toggle: SPI_MOSI}")
    vm.start("timer", toggle)
    assert "spi0 needs GPIO10, which is in use as a line" in refusal(vm, FLASH)
    vm.finish("timer")
    assert drivers(vm) == WITH_LINUX

    vm.start("flash", task(FLASH))
    assert "busy: a task's spi0 has it" in vm.run(toggle, status=1).err
    # Linux's driver can't return until it can have both of its selects.
    vm.start("timer", toggle.replace("SPI_MOSI", "SPI_CE1_N"))
    vm.finish("flash")
    assert drivers(vm)[1] == "offlet"
    vm.finish("timer")
    vm("await 'test -c /dev/spidev0.0'")


@on("pi3", "pi4")
def test_a_disabled_controller_names_its_dtparam(vm, board):
    status = f"{SPI0}/of_node/status"
    vm(f"printf 'disabled\\0' >status; mount --bind status {status}")
    err = refusal(vm, FLASH)
    assert vm("offletctl check --lines task.yaml", 1).err == err
    vm(f"umount {status}")
    assert "hint: put dtparam=spi=on in config.txt" in err


def test_another_board_is_told_to_give_the_lines(vm):
    err = refusal(vm, THERMOMETER, cpu=1)
    assert "only the controllers of a Raspberry Pi 3 or 4" in err
    assert "give 'scl' and 'sda' in place of 'bus'" in err
