# SPDX-License-Identifier: MIT
"""Devices that `simulate --plant` puts on a bus, and ways to read what --pins has recorded."""

import re
from itertools import pairwise
from pathlib import Path

from harness import pc

# A plant looks at its lines once a microsecond, so it can follow a clock of up to 250 kHz.
DEVICES = """#include <offlet/hyplet.h>
enum { SCL = 1, SDA = 2 };
enum { MOSI = 1, SCK = 2, SELECT = 4 };

HYP_PARAM(long, absent, 0);
HYP_PARAM(long, absent_until_ns, 0);
HYP_PARAM(long, refuses, 0);     /* this frame after each start; the address is frame 1 */
HYP_PARAM(long, stretch_ns, 0);  /* after each acknowledgement */
HYP_PARAM(long, hold_clocks, 0); /* SDA is low for this many clocks from the beginning */
HYP_PARAM(long, holds, 0);       /* a mask of the lines that it keeps low */
HYP_PARAM(long, says, 0);        /* it prints each byte that it stores */
HYP_PARAM(long, mode, 0);
HYP_PARAM(long, answer, 0);

/*
 * Two I2C memories, at 0x50 and 0x51. A write's first byte says where it and the next read begin.
 * Until it is written, the first holds 0x10 + n at n, and the second 0x90 + n.
 */
long memories(long now_ns, long lines, long changed, long extra)
{
    static unsigned char change[2][256], place[2], byte;
    static long was = SCL | SDA, frame, clocks, falls, chosen, reads, pulls, stretch_until_ns;
    long rose = lines & ~was, fell = was & ~lines;

    if (lines & was & SCL && (rose | fell) & SDA)
        frame = !!fell, clocks = 0, reads = 0;
    was = lines;
    falls += fell & SCL;
    if (frame && rose & SCL) {
        if (++clocks <= 8 && !reads)
            byte = byte << 1 | !!(lines & SDA);
        else if (clocks == 9 && reads && lines & SDA)
            frame = 0;
    }
    if (frame && fell & SCL) {
        unsigned char *at = &place[chosen], first = 0x10 + 0x80 * chosen + *at;

        pulls = 0;
        if (clocks == 8 && !reads) {
            pulls = frame != refuses && (frame > 1 || byte >> 2 == 0x50 >> 1);
            if (pulls && frame > 2 && says)
                hyp_print("wrote %d at %d of %ld", byte, *at, chosen);
            if (!pulls)
                frame = 0;
            else if (frame == 1)
                chosen = byte >> 1 & 1;
            else if (frame == 2)
                *at = byte;
            else
                change[chosen][(*at)++] = byte ^ first;
        } else if (clocks == 9) {
            reads |= frame++ == 1 && byte & 1;
            clocks = 0;
            stretch_until_ns = now_ns + stretch_ns;
            if (reads)
                byte = first ^ change[chosen][(*at)++];
        }
        if (reads && clocks < 8)
            pulls = !(byte & 0x80 >> clocks);
    }
    if (absent || now_ns < absent_until_ns)
        frame = pulls = 0;
    return (SCL * (now_ns >= stretch_until_ns) | SDA * !(pulls || falls < hold_clocks)) & ~holds;
}

/* An SPI device that sends the 64 bits of `answer`, from the highest, each time it is selected. */
long shifter(long now_ns, long lines, long changed, long extra)
{
    static long shifts;
    long has_left_rest = !!(lines & SCK) != mode >> 1;

    if (lines & SELECT)
        shifts = -(mode & 1);
    else if (changed & SCK && has_left_rest == (mode & 1))
        shifts++;
    return shifts >= 0 && shifts < 64 && answer >> (63 - shifts) & 1;
}
"""


def i2c_plant(params=""):
    lines = "line: {}, drive: open-drain, safe: active"
    return (
        "rate: 1MHz\n"
        "offlet:\n"
        "  type: poller\n"
        "  inputs: {scl: SCL, sda: SDA}\n"
        f"  outputs: {{scl_out: {{{lines.format('SCL')}}}, sda_out: {{{lines.format('SDA')}}}}}\n"
        f"hyplet: {{file: ./devices.so, function: memories, params: {{{params}}}}}\n"
    )


def spi_plant(params=""):
    return (
        "rate: 1MHz\n"
        "offlet: {type: poller, inputs: {mosi: MOSI, sck: SCK, select: CS}, outputs: {miso: MISO}}\n"
        f"hyplet: {{file: ./devices.so, function: shifter, params: {{{params}}}}}\n"
    )


def recorded():
    """From pins.vcd: each signal's (nanoseconds, level), at time 0 and at each change."""
    head, body = Path("pins.vcd").read_text().split("$enddefinitions $end")
    tick_ns = int(re.search(r"timescale (\d+) ns", head)[1])
    names = dict(re.findall(r"wire 1 (\S+) (\S+) ", head))
    signals, now_ns = {name: [] for name in names.values()}, 0
    for word in body.split():
        if word[0] == "#":
            now_ns = int(word[1:]) * tick_ns
        else:
            signals[names[word[1:]]].append((now_ns, int(word[0])))
    return signals


def spans_ns(name, level):
    """How long a signal had this level, each time between two edges"""
    changes = recorded()[name][1:]
    return [end - start for (start, was), (end, _) in pairwise(changes) if was == level]


def decoded(decoder, rows):
    """What sigrok makes of pins.vcd. Its idle times are cut short, since each tick is a sample."""
    done = pc(f"sigrok-cli -I vcd:compress=200000 -i pins.vcd -P {decoder} -A {rows}")
    assert done.err == ""
    return [line.split(": ", 1)[1] for line in done.out.splitlines()]


def i2c_messages(member=""):
    """Each from its start to its stop, as in "50w 02 50r 12 13-". A "-" is for no acknowledgement."""
    messages, words = [], []
    for note in decoded(f"i2c:scl={member}scl:sda={member}sda", "i2c=addr-data"):
        if note == "Stop":
            messages.append(" ".join(words))
            words = []
        elif note == "NACK":
            words[-1] += "-"
        elif found := re.fullmatch(r"(Address|Data) (r|w)\w+: (..)", note):
            words.append(found[3].lower() + found[2] * (found[1] == "Address"))
    return messages + [" ".join([*words, "..."])] * bool(words)


def spi_messages(line="mosi", mode=0, member="", select=None):
    """The bytes on one of the data lines while the select was low, as in "06 00 00"."""
    pins = f"clk={member}sck:{line}={member}{line}:cs={select or member + 'select'}"
    notes = decoded(f"spi:{pins}:cpol={mode >> 1}:cpha={mode & 1}", f"spi={line}-transfer")
    return [note.lower() for note in notes]
