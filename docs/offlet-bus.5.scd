offlet-bus(5)

# NAME

offlet-bus - tasks that talk to a device over SPI or I2C

# DESCRIPTION

The offlets spi and i2c make one _transfer_ in each cycle, and turn its bytes into
values. They work on any GPIO lines in every runtime, or on a Raspberry Pi's
own controller. The rest of the file is as *offlet-task*(5) describes.

```
description: An MCP3208's channel 0
rate: 20kHz
offlet:
  type: spi
  sck: GPIO21
  mosi: GPIO20
  miso: GPIO19
  select: GPIO16
  clock: 1MHz
  send: [0x06, 0, 0]
  fields: {volts: {bit: 12, width: 12, scale: 0.000805664}}
```

```
description: An MPU6050
rate: 1kHz
offlet:
  type: i2c
  scl: GPIO27
  sda: GPIO22
  clock: 400kHz
  address: 0x68
  setup: [[0x6b, 0]]
  send: [0x3b]
  receive: 14
  fields:
    ax: {bit: 0, width: 16, signed: true, scale: 0.00006103515625}
    celsius: {bit: 48, width: 16, signed: true, scale: 0.00294118, offset: 36.53}
```

_/usr/share/offlet/tasks/_ has mcp3008, mcp3208, mcp4921, mpu6050, ads1115 and
as5600, none of which needs C. They follow data sheets and Linux's drivers, and no
real part has been tried.

# SPI

*sck*, *mosi*, *miso*
	The clock, the data to the device, and the data from it. A device that never
	answers needs no *miso*, and one that only answers needs no *mosi*.

*select*
	The device's chip select, which is needed. It is active low unless it says
	otherwise. Give it a pull-up, since it floats while no task has it.

*clock*
	From 1kHz to 50MHz. Default 1MHz.

*mode*
	2 × CPOL + CPHA, from 0 (the default) to 3.

Bytes go high bit first. With no *receive*, the bytes received are those that come
in while *send* goes out. With one, that many are clocked in afterwards, while zeros
go out. The two together are at most 64.

The select leads the first edge, and outlasts the last, by half a period of the clock.
It then stays inactive for a period at least. For a device that needs longer, lower
*clock*.

# I2C

*scl*, *sda*
	The clock and the data. Both are open-drain, and need pull-ups. *scl* may have
	"drive: push-pull" if no device stretches the clock.

*scl_in*, *sda_in*
	The two-pin form, for a GPIO driver that can't do open drain on a held core.
	With *sda_in*, *sda* is an ordinary output that pulls the wire low through a
	Schottky diode, whose cathode is at the pin, and *sda_in* reads the wire. With a
	transistor in place of the diode, give *sda* "active: low". *scl_in* does the
	same for *scl*.

*clock*
	From 1kHz to 1MHz. Default 100kHz. It is low for 52% of a period, as Fast-mode
	asks.

*address*
	The device's, in 7 bits.

*timeout*
	How long the device may hold the clock low at a time, from 1us to 1s. Default:
	half of what the transfer leaves of the period, up to 100ms.

A transfer writes *send*, and then after a repeated start reads *receive* bytes.
Either may be left out. If the data is low before the start, the offlet tries up to
nine clocks and a stop, which frees a device whose transfer was cut short. A controller
doesn't. The task must be the bus's only master.

# KEYS OF BOTH

*send*
	Up to 64 bytes that each cycle writes.

*receive*
	How many bytes it then reads, up to 64.

*setup*
	Up to 16 writes, each a list of bytes, that are made before the first cycle. After
	any failure they are made again, since the device may have lost its power. That
	cycle takes longer, and may make the task miss its own next deadline.

*settle*
	How long the device needs after *setup*, up to 1s. The first cycle waits for it,
	and *--for* counts from there. When a device returns, cycles go on giving the last failure's status meanwhile.

*safe_send*
	A write that makes the device safe; see SAFE STATES. It may take up to 15ms.

*bus*
	A Raspberry Pi 3 or 4's controller, such as spi0 or i2c1, in place of the lines. SPI
	still needs its *select*. The controller is taken from Linux for as long as the task
	runs, on a held core only. _/usr/share/doc/offlet/boards.md_ has the set-up.

*fields*
	Up to 31 values among the bytes, by name.

# FIELDS

*bit*, *width*
	Where it starts, and its 1 to 63 bits, or 64 with *signed*. Bit 0 is the highest
	of the first byte received.

*signed*
	true reads two's complement.

*little_endian*
	true swaps its bytes. Its width must be a multiple of 8.

*scale*, *offset*
	With either, the field is a double: the number × scale + offset. Otherwise it is a
	long.

*expect*
	A number that the device always answers, such as an ADC's null bit. Any other gives
	the status no_ack. The field is no column. SPI has no other way to notice an absent
	device, so pull *miso* to the opposite level.

*from*
	In a circuit, a MEMBER.VALUE to send. *bit* then counts within *send*, and *scale*
	and *offset* work backwards, to the nearest number. One that doesn't fit is clamped.
	The field keeps the bits of *send* until its value exists, and for a NaN. While the
	value is missing the last one is sent, so give the member a *safe_if* too.

# ROWS AND STATUSES

A row has status, and then the fields in the order of their bits. Unless the status is
ok, the fields are missing. No status fails the task.

[[ *Status*
:[ *Number*
:[ *Meaning*
|  ok
:  0
:  The transfer was whole
|  timeout
:  4
:  The device held the clock low for longer than *timeout*
|  no_ack
:  5
:  The address or a byte was not acknowledged, or a field is not as *expect* says
|  bus_stuck
:  6
:  A wire is held low, and clocking doesn't free it
|  held
:  9
:  A *safe_if* holds

A hyplet gets the status and the number of bytes received. hyp_received() has those
bytes, and hyp_to_send() the ones that the next cycle writes.

# SAFE STATES

Before the first cycle and after the last, for whatever reason the task ends, the select
is inactive, SPI's clock is where its mode has it rest, and I2C's lines are let go.
*mosi* has a *safe* level like any output. A clean stop lets a transfer finish if that
takes under 30ms. A failure cuts it short.

A device such as a DAC keeps its output while its bus is at rest. *safe_send* is written
to it when the task ends, also by a failure or a kill, and in each cycle while a *safe_if*
holds. It doesn't wait for a *setup* that is due again, or for its *settle*. With no
*safe_send*, a hold only stops the transfers. A hold takes effect
at the member's next message, since it cuts none short. Like any hold, it lasts through
the first cycle that finds no reason for it, so the first cycle of all is held.

At the end *safe_send* is tried each millisecond for 30ms, until the device takes it. If it
never does, the report has lost_safe_sends. Only the task's own core writes it. So it is also
lost, uncounted, if that core hangs, if Linux panics beside a held core, if the power fails, or if a thread task's
process is killed or frozen. Where that matters, let an ordinary output enable the device.

# TIMING

The clock is never faster than asked. On GPIO lines it is slower, by the time that the
lines take, and pauses whenever another task of the core is due. So a transfer makes no
faster task late, nor one with the same period. It uses the core for as long as it lasts.

Waits count from when the core issues a write, and a GPIO block behind PCIe may get several
writes at once. So on a Pi 5, turn the link's power saving off as _boards.md_ says, and leave
the device's fastest clock a margin.

A transfer must fit in its period, at 60ns for each edge of the clock and the cost of each
access to a line. Admission doesn't allow for a stretched clock, or for *setup*. A slower
task's hyplet makes way for a transfer if its budget is over 5us. Transfers on separate
buses overlap, and slow each other a little. Admission estimates that, so one that only
just fits may miss cycles of its own.

In a circuit, the values of a transfer come when it ends. So a member that falls due
with it, and *record*, get those of the cycle before. For fresh ones, give the reader a
*phase* past the transfer's worst response, which *offletctl check* shows.

# SHARING A BUS

Members of one circuit that name the same clock line, or the same *bus*, share it, and
take turns by whole transfers. They must be on one core. Each has its own *clock*, *mode*,
and *select* or *address*. Two members may also name one device, as for two channels of an
ADC:

```
tasks:
  left:
    rate: 1kHz
    offlet: &adc
      type: spi
      sck: GPIO21
      mosi: GPIO20
      miso: GPIO19
      select: GPIO16
      send: [0x06, 0, 0]
      fields: {raw: {bit: 12, width: 12}}
  right:
    rate: 1kHz
    offlet: {<<: *adc, send: [0x06, 0x40, 0]}
record: {rate: 100Hz, values: [left.raw, right.raw]}
```

Tasks in different files can't share a bus.

# SEE ALSO

*offlet-task*(5), *offlet-circuit*(5), *offletctl*(1)
