# SPDX-License-Identifier: MIT
"""Feed files as people save them, and those that are refused, seen through a simulation."""

import csv
import io
import os
import select
import subprocess
import time
from pathlib import Path

import pytest
from harness import pc

ECHO = """#include <offlet/hyplet.h>
HYP_FEED(long, x);
HYP_FEED(double, speed);
HYP_VALUE(long, got_x);
HYP_VALUE(double, got_speed);

long step(long now_ns, long a, long b, long c)
{
    if (hyp_take()) {
        got_x = x;
        got_speed = speed;
        hyp_emit();
    }
    return 0;
}
"""
ROWS = [(1, 0.5), (-1200, 1.0), (1000000, -1234.25)]


@pytest.fixture(scope="module")
def echo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("echo")
    (folder / "echo.c").write_text(ECHO)
    (folder / "echo.yaml").write_text("rate: 1kHz\nhyplet: ./echo.so\n")
    pc(f"cd {folder}; hyplet-cc -o echo.so echo.c")
    return folder / "echo.yaml"


@pytest.fixture
def player():
    Path("player.yaml").write_text("rate: 1MHz\nhyplet: player\n")
    return "player.yaml"


def play(task, content, status=0):
    Path("rows").write_bytes(content if isinstance(content, bytes) else content.encode())
    return pc(f"offletctl simulate {task} --feed rows --format csv", status)


def pairs(result):
    return [(int(row["got_x"]), float(row["got_speed"])) for row in result.rows]


def last_error(result):
    return result.err.splitlines()[-1].removeprefix("offletctl: ")


SAVED = {
    "plain": "x,speed\n1,0.5\n-1200,1\n1000000,-1234.25\n",
    "bom and crlf": "\ufeffx,speed\r\n1,0.5\r\n-1200,1\r\n1000000,-1234.25\r\n",
    "cr, no last newline": "x,speed\r1,0.5\r-1200,1\r1000000,-1234.25",
    "semicolons": "x;speed\n1;0.5\n-1200;1.000\n1000000;-1234.25\n",
    "tabs with empty cells": "a\tx\tb\tspeed\n\t1\t\t0.5\n\t-1200\t\t1\n\t1000000\t\t-1234.25\n",
    "quotes": '"x";"speed"\n"1";"0.5"\n" -1200 " ; "1"\n"1000000";"-1234.25"\n',
    "order, case, spaces": " SPEED ,\tX\n0.5 , 1\n 1,\u00a0-1200\n-1234.25,\t+1000000 \n",
    "empty rows": '\n;;;\nx;speed\n\n1;0.5\n;;;\n \n-1200;1\n"";""\n1000000;-1234.25\n,,\n\n',
    "a recording": "time_ns,seq,x,speed\n0,0,1,0.5\n9,1,-1200,1.0\n18,2,1000000,-1234.25\n",
    "remarks": 'note; more,x,speed\n"a, ""b""\n\n2,3",1,0.5\n,-1200,1\n#3,1000000,-1234.25\n',
    "latin-1 remarks": b"x;speed;Ma\xdf\n1;0.5;\xb5\n-1200;1;\n1000000;-1234.25;\n",
    "decimal commas": "x;speed\n1,0;0,5\n-1200;1,000\n1000000;-1,23425E+03\n",
    "quoted decimal commas": 'x,speed\n1,"0,5"\n-1200,"1,000"\n1000000,"-1234,25"\n',
    "a spreadsheet's longs": "x,speed\n1.0,.5\n\u22121.2E+03,1.\n1E+06,-1234.250000000000000000000\n",
    "trailing separators": "x,speed\n1,0.5,\n-1200,1,,\n1000000,-1234.25\n",
    "a title": 'sep=;\nThe "big" move\n\nx;speed;\n1;0.5\n-1200;1;\n1000000;-1234.25\n',
    "numpy": "# x,speed\n1.000000000000000000e+00,5e-01\n-1.2e+03,1e+00\n1e+06,-1.23425e+03\n",
    "json": '{"x":1,"speed":0.5}\n{"x":-1200,"speed":1}\n{"x":1000000,"speed":-1234.25}\n',
    "json as saved": '\ufeff\r\n { "SPEED": 0.5, "x": 1.0, "a": [null] }\r\n\r\n'
    '{"X":-1200,"speed":1}\r\n{"x":1e6,"speed":-1234.25}',
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_rows(echo, name):
    assert pairs(play(echo, SAVED[name])) == ROWS


def test_a_long_is_exact_to_its_ends(echo):
    ends = [2**63 - 1, -(2**63), 2**53 + 1]
    text = "x,speed\n" + "".join(f"{n},0\n{n}.0,0\n" for n in ends) + "007,0.1\n"
    assert pairs(play(echo, text)) == [(n, 0) for n in ends for _ in "ab"] + [(7, 0.1)]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("0,5 -12,25 3", [0.5, -12.25, 3]),
        ("1,000 1,000 0,998", [1, 1, 0.998]),
        ("1234,567 1,250", [1234.567, 1.25]),
        ("1.000 2.500", [1, 2.5]),
    ],
)
def test_one_column_may_have_decimal_commas(player, cells, values):
    result = play(player, "\n".join(["value", *cells.split()]))
    assert [float(row["out"]) for row in result.rows] == values


@pytest.mark.parametrize(
    ("cells", "error"),
    [
        ("1,000 2,500", "2:1: the comma of '1,000' in column 'value' could mark decimals or"),
        ("0.5 1,000", "3:1: the comma of '1,000'"),
        ("1.000 0,5", "2:1: the point of '1.000'"),
        ("0,5 1.000,5", "3:1: '1.000,5' in column 'value' has a separator of thousands"),
        ("1,000,000", "2:1: '1,000,000' in column 'value' has a separator of thousands"),
        ("1,2,3", "2:1: '1,2,3' in column 'value' is not a number"),
    ],
)
def test_a_mark_that_may_separate_thousands_is_refused(player, cells, error):
    result = play(player, "\n".join(["value", *cells.split()]), 1)
    assert last_error(result).startswith(f"rows:{error}")


REFUSED = [
    ("", "1:1: there are no rows"),
    ("x,speed\n\n", "3:1: there are no rows"),
    ("\nx,sped\n1,2\n", "2:3: the header has x, sped, but no column 'speed'"),
    ("1,2\n3,4\n", "1:1: no header names the column 'x', and this line has 1, 2"),
    ("Moves\na,b\n1,2\n", "2:1: no header names the column 'x', and this line has a, b"),
    ("x,speed,X\n1,2,3\n", "1:3: 'X' is also the name of column 1"),
    ("x,speed\n1,fast\n", "2:2: 'fast' in column 'speed' is not a number"),
    ("x,speed\r\n\r\n1,5mm\r\n", "3:2: '5mm' in column 'speed' is not a number"),
    ("speed,x\n,1\n", "2:1: column 'speed' is empty"),
    ("x,speed\n1,NaN\n", "2:2: 'NaN' in column 'speed' is not a number"),
    ("x,speed\n1,-inf\n", "2:2: '-inf' in column 'speed' is not a number"),
    ("x,speed\n1,1e999\n", "2:2: '1e999' in column 'speed' is too large for a double"),
    (f"x,speed\n{2**63},1\n", f"2:1: '{2**63}' in column 'x' is too large for a long"),
    ("x,speed\n1e19,1\n", "2:1: '1e19' in column 'x' is too large for a long"),
    ("x,speed\n1.5,1\n", "2:1: '1.5' in column 'x' is not whole"),
    ("x,speed\n1.00000000000000000001,1\n", "2:1: '1.00000000000000000001' in column 'x' is not w"),
    ("x;speed\n2.000;1\n", "2:1: the point of '2.000' in column 'x' could mark decimals or"),
    ("x,speed,note\n1,2\n", "2:3: the row has only 2 of the header's 3 cells"),
    ("x,speed\n1,0,5\n", "2:3: the row has 3 cells, but the header has 2"),
    ("x,speed,note\n1,0,5,\n", "2:4: the row has 4 cells, but the header has 3"),
    ('x,speed,note\n1,2,"a\n3,4,b\n', "2:3: the quote that opens this cell is not closed"),
    ('x,speed,note\n1,2,"a\n3,4,"b"\n', "2:3: the quote that opens this cell is not closed"),
    ('x,speed,note\n1,2,"a' + "\n" * 70000, "2:3: the quote that opens this cell is not closed"),
    ('x,speed\n1,2"\n', "2:2: a quote stands in the middle of this cell"),
    ("x,speed\n" + "1" * 70000, "2:1: the line is over 64 KiB long"),
    ("x,speed\n1,2\n".encode("utf-16"), "1:1: the line has a zero byte"),
    (b'x,speed\n1,"\x1b[2J\n\xff"\n', r"2:2: '\x1b[2J\x0a\xff' in column 'speed' is not a number"),
    ('{"x": 1}\n', "1:1: the row has no column 'speed'"),
    ('{"x": 1, "X": 1, "speed": 1}\n', "1:10: the row has the column 'X' twice"),
    ('{"x": 1, "x": 1, "speed": 1}\n', "1:12: duplicate object key"),
    ('{"x": 1, "speed": "1"}\n', "1:10: \"1\" in column 'speed' is not a number"),
    ('{"x": 1, "speed": null}\n', "1:10: null in column 'speed' is not a number"),
    ('{"x": 1, "speed": NaN}\n', "1:21: invalid token near 'NaN'"),
    ('{"x": 1.5, "speed": 1}\n', "1:2: 1.5 in column 'x' is not whole"),
    ('{"x": 1e17, "speed": 1}\n', "1:2: 1e17 in column 'x' is too large to be exact"),
    ('[{"x": 1, "speed": 1}]\n', "1:1: this is an array"),
]


@pytest.mark.parametrize(("content", "error"), REFUSED, ids=[error for _, error in REFUSED])
def test_a_refusal_has_a_place_a_cause_and_a_remedy(echo, content, error):
    result = play(echo, content, 1)
    assert last_error(result).startswith(f"rows:{error}") and "; " in result.err
    assert result.out == "" and result.err.count("\n") == 1


def test_an_endless_line_is_refused_without_reading_on(player):
    result = pc(f"tr '\\0' 1 </dev/zero | offletctl simulate {player} --feed -", 1)
    assert "standard input:1:1: the line is over 64 KiB" in result.err


def test_a_pipe_may_be_cut_anywhere(echo):
    """Each write waits until the last has been read, so every byte comes by itself."""
    command = ["offletctl", "simulate", echo, "--feed", "-", "--format", "csv"]
    theirs, ours = os.pipe()
    with subprocess.Popen(command, stdin=theirs, stdout=subprocess.PIPE, text=True) as process:
        for byte in SAVED["bom and crlf"].encode():
            os.write(ours, bytes([byte]))
            while select.select([theirs], [], [], 0)[0] and process.poll() is None:
                time.sleep(0.001)
        os.close(ours)
        os.close(theirs)
        rows = list(csv.DictReader(io.StringIO(process.communicate()[0])))
    assert [(int(row["got_x"]), float(row["got_speed"])) for row in rows] == ROWS


def test_a_stream_may_be_larger_than_memory(player):
    rows = f"(echo value,note; yes 0.125,{'a' * 500} | head -200000)"
    result = pc(f"{rows} | (ulimit -d 32768; offletctl simulate {player} --feed - --json)")
    assert (result.json["feed"]["taken"], result.json["underruns"]) == (200000, 0)
