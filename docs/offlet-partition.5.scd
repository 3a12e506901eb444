offlet-partition(5)

# NAME

offlet-partition - a RISC-V hart, memory and devices that are kept from Linux

# DESCRIPTION

A _partition_ is an OpenSBI domain that starts before Linux and outlives it. One
YAML file declares it, and *offletctl partition* checks the file and builds what
the firmware needs. The manual's page partition.md has the set-up and the limits.

```
board: board.dtb
hart: 3
memory: {address: 0x90000000, size: 4MiB}
shared_page: 0x90400000
reports: {address: 0x90800000, size: 8MiB}
devices: [/soc/gpio@10060000]
tasks: [partition.yaml]
allow_set: true
linux:
  store: {address: 0xa0000000, size: 256MiB}
  image: Image
  initrd: initrd.img
  restart_after: 5s
```

Paths are relative to this file. Units and letter case are as in *offlet-task*(5).
_/usr/share/offlet/partition.schema.json_ is a schema for editors, and
_/usr/share/offlet/examples/partition/_ has an example.

# THE PARTITION

*description*
	Any text.

*board*
	The board's own device tree, as a .dtb that has its RAM and no domains.

*hart*
	The ID of the partition's hart. It needs an MMU, and RV64GC to run *tasks*. It
	can't be the boot hart.

*memory*
	The region that only the partition can reach. The _payload_, which is what
	the hart runs, is loaded at its start.

*reports*
	The region in which the tasks report, which Linux can only read. 2MiB for each
	task is enough.

*shared_page*
	The address of the 4KiB that both sides can write.

*devices*
	The nodes of the device tree that Linux gives up, by path or alias. See DEVICES.

*tasks*
	Task and circuit files. See TASKS.

*payload*
	In place of *tasks*: a flat binary, such as an RTOS. It starts in S-mode at the
	start of *memory*, with its hart's ID in a0 and the shared page's address in a1.
	The file then has no *reports*, *allow_set*, *emulator_grace* or *restart_after*.

*allow_set*
	Whether Linux may set the tasks' parameters. Default false.

*pmp_entries*
	How many each hart has, as OpenSBI's banner says. Default 8, as on SiFive's U54
	and U74. See REGIONS.

*emulator_grace*
	Time that is added to each hyplet's grace, so that an emulator's stall is no
	runaway. Default none.

*linux*
	A map of the keys below, all of which are optional.

# LINUX

*boot_hart*
	The hart that starts the firmware and Linux. By default the first with an MMU.

*store*
	A region that Linux can read and execute, but not write. It has clean copies of
	Linux's files, and Linux starts from it every time. Without one, the boot stage
	loads Linux as usual.

*image*, *initrd*, *arguments*
	What the store has: the uncompressed kernel, which is needed, its initial RAM
	disk, and its command line. By default that is the device tree's.

*restart_after*
	Restart Linux after a panic, a reboot, or this long with no heartbeat. From 2s
	to 1h. It needs a store, and an OpenSBI that is built with offlet's extension.

# REGIONS

A region has an *address* and a *size*. The size is a power of two, and 4KiB or
more, and the address is a multiple of it. Regions lie in RAM, and overlap neither
each other nor the board's reserved memory. The first 2MiB of RAM are the firmware's.
With no store, the next 62MiB are left for the kernel.

Firmware takes 3 PMP entries, and one more for each machine-mode APLIC or IMSIC.
On Linux's harts, *memory*, *reports* and *store* take one each, and all that Linux
keeps takes another. So does each range of a device's registers, rounded up to an
aligned power of two. Two ranges that make up one such block share an entry. With
8 entries and a store, that leaves one for devices. OpenSBI uses 16 at most.

# DEVICES

Each of *devices* is disabled for Linux, with the nodes below it, and only the
partition can reach its registers. One with no registers, such as a gpio-leds, is
only disabled. These are refused:

- The console, the interrupt controller and the harts' timer.
- A device that a node of Linux's uses, such as for a clock or a GPIO line. List that
  node too, and Linux does without it.
- One that shares a line of a reset controller, or a PMP entry, with a device of Linux's.

Linux also loses the nodes gpio-restart, gpio-poweroff, syscon-reboot and
syscon-poweroff. Its reboot then goes to firmware, which stops only Linux's harts.

Linux keeps the clock controller, and turns off the clocks that none of its drivers
uses. If a device of the partition's has such a clock, boot with clk_ignore_unused.

# TASKS

All tasks share the one hart, and are admitted together. There may be 48, where a
circuit counts one more than its members. No two files may have one name or one line.
Hyplets must be built for riscv64, and saved values don't apply.

Lines are on a sifive,gpio0 chip among *devices*. They go by the chip's
gpio-line-names, or by its label and an offset, as in 10060000.gpio:3. There is no
pull-down, and the line of a gpio-restart or gpio-poweroff node is refused.

These are refused too: *interrupt*, feeds, encrypted hyplets, bus controllers, other
modules' offlets, a *cpu* other than auto, and a *runtime* other than offline.

# SEE ALSO

*offlet-task*(5), *offlet-circuit*(5), *offletctl*(1)
