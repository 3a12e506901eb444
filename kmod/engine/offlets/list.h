/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The built-in offlets, in the order that messages name them. OFFLET(name) stands for the file
 * name.c in this folder, which defines offlet_name.
 *
 * Whoever includes this defines OFFLET() first. Kbuild and Meson read it too, to find the sources,
 * so keep each entry alone on its line.
 */
OFFLET(timer)
OFFLET(poller)
OFFLET(ultrasonic)
OFFLET(infrared)
OFFLET(loopback)
OFFLET(spi)
OFFLET(i2c)
OFFLET(dht22)
