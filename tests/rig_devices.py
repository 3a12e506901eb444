# SPDX-License-Identifier: MIT
"""The devices of tests/rig/buses: their lines, their knobs, and the samples that they give."""

KNOBS = "/sys/module/offlet_rig/parameters"

SCK, MOSI, MISO, ADC_SELECT, DAC_SELECT = "RIG64", "RIG65", "RIG66", "RIG67", "RIG68"
SCL, SDA, SCL_TWIN, SDA_TWIN = "RIG70", "RIG71", "RIG72", "RIG73"
DHT22, DHT22_TWIN = "RIG74", "RIG75"
BARE = "RIG76"
FOR_EVER = -1


def turn(**knobs):
    """A command that sets these parameters of the rig."""
    return "".join(f"echo {int(value)} >{KNOBS}/{name}\n" for name, value in knobs.items())


RESET = turn(reset_devices=1)


def seen(vm):
    """What the devices have recorded since their reset."""
    return vm("cat /proc/offlet_devices").json


def adc_sample(n, channel=0):
    return (1237 * n + 512 * channel + 100) % 4096


def imu_sample(n):
    """Acceleration in x, y and z, temperature, and rate about x, y and z."""
    return [(1237 * n + 9001 * k + 100 + 32768) % 65536 - 32768 for k in range(7)]


def dht22_sample(n):
    """Per cent of humidity, and degrees."""
    return (652 + 7 * n) % 1000 / 10, (351 - 251 * n % 700) / 10
