# SPDX-License-Identifier: MIT
"""Linux's own drivers accept the rig's devices. That is why test_buses.py may trust them."""

from boards import on
from rig_devices import FOR_EVER, RESET, SCL, SDA, adc_sample, imu_sample, seen, turn

ADC = "/sys/bus/spi/devices/spi9.0/iio:device*"
IMU = "/sys/bus/i2c/devices/9-0068/iio:device*"
DRIVERS = "offlet_linux_buses spi-gpio i2c-gpio mcp320x inv-mpu6050-i2c"


@on("a53-rt")
def test_linux_reads_the_rigs_adc_and_imu(vm, board):
    vm(
        f"""{RESET}
        modprobe -a spi-gpio i2c-gpio mcp320x inv-mpu6050-i2c offlet_linux_buses
        echo mpu6050 0x68 >/sys/bus/i2c/devices/i2c-9/new_device
        """
    )
    channels = [0, 0, 5, 7, 2]
    read = vm("cat " + " ".join(f"{ADC}/in_voltage{channel}_raw" for channel in channels))
    assert list(map(int, read.out.split())) == [adc_sample(*pair) for pair in enumerate(channels)]

    # Each file is a read of its own, and so a new sample.
    files = ["accel_x", "accel_y", "accel_z", "temp", "anglvel_x", "anglvel_y", "anglvel_z"]
    read = vm("cat " + " ".join(f"{IMU}/in_{name}_raw" for name in files))
    assert list(map(int, read.out.split())) == [imu_sample(n)[n] for n in range(7)]

    x = f"cat {IMU}/in_accel_x_raw"
    assert int(vm(turn(imu_stretch_ns=50_000) + x).out) == imu_sample(7)[0]
    devices = seen(vm)
    assert (devices["adc"]["frames"], devices["adc"]["aborted"]) == (5, 0)
    assert devices["i2c"]["stretched"] > 0
    assert devices["i2c"]["aborted"] == devices["i2c"]["nacks"] == 0
    assert devices[SCL]["driven_high"] == devices[SDA]["driven_high"] == 0

    # Linux sees each fault as one, too.
    vm(turn(imu_stretch_ns=0, imu_nack=2) + x, status=1)
    vm(turn(imu_nack=0, imu_absent=1) + x, status=1)
    vm(turn(imu_absent=0, imu_stretch_ns=FOR_EVER) + x, status=1)
    vm(f"{turn(imu_stretch_ns=0)} rmmod {DRIVERS}; {RESET}")
