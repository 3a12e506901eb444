# SPDX-License-Identifier: MIT
"""The Python client, as far as it needs no task: numbers, arrays, its bindings and pip."""

import array
import ctypes
import math
import re
import shutil
import struct
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import offlet
import pytest
from harness import import_numpy, pc, source
from offlet import _library
from offlet._feed_rows import batches
from offlet._library import TYPE_DOUBLE, TYPE_LONG, TYPE_STATUS
from offlet._numbers import to_double, to_long

MIXED = {"x": TYPE_LONG, "y": TYPE_DOUBLE}
LONGS = {"x": TYPE_LONG, "y": TYPE_LONG}
DOUBLES = {"x": TYPE_DOUBLE, "y": TYPE_DOUBLE}
ONE = {"value": TYPE_DOUBLE}


def made(text):
    """NumPy may not be there yet when the tests are collected, so their values are text."""
    names = {"np": import_numpy(), "Decimal": Decimal, "Fraction": Fraction, "array": array.array}
    return eval(text, names | {"nan": math.nan, "inf": math.inf})


@pytest.mark.parametrize(
    ("convert", "text", "wanted"),
    [
        (to_long, "2**63 - 1", 2**63 - 1),
        (to_long, "-2.0**63", -(2**63)),
        (to_long, "True", 1),
        (to_long, "np.True_", 1),
        (to_long, "np.uint64(2**63 - 1)", 2**63 - 1),
        (to_long, "np.float32(16777216)", 2**24),
        (to_long, "np.longdouble(2**62) + 1", 2**62 + 1),
        (to_long, "Decimal('9007199254740993')", 2**53 + 1),
        (to_double, "2**70", 2.0**70),
        (to_double, "np.int8(-3)", -3.0),
        (to_double, "np.float32(0.1)", 0.10000000149011612),
        (to_double, "np.float64(-0.0)", -0.0),
        (to_double, "Fraction(3, 8)", 0.375),
    ],
)
def test_python_numbers_are_converted_exactly(convert, text, wanted):
    assert repr(convert("x", made(text))) == repr(wanted)


NO_NUMBERS = ["'1'", "b'1'", "None", "[1]", "1j", "np.complex64(1)", "np.timedelta64(1, 'ns')"]
NO_NUMBERS += ["np.ma.masked", "np.array([True])"]
NOT_FINITE = ["nan", "-inf", "np.float32('nan')", "Decimal('sNaN')", "Fraction(10**400, 3)"]


@pytest.mark.parametrize(
    ("converters", "texts", "words"),
    [
        ([to_long, to_double], NO_NUMBERS, "is not a real number"),
        ([to_long, to_double], NOT_FINITE, "is not finite"),
        ([to_long], ["1.5", "np.float16(-0.5)", "Fraction(2**61 + 1, 2)"], "has a fraction"),
        ([to_long], ["2**63", "-2**63 - 1", "2.0**63", "np.uint64(2**63)", "10**5000"], "64 bits"),
        ([to_double], ["2**53 + 1", "np.int64(2**53 + 1)", "Decimal('0.1')"], "would be rounded"),
        ([to_double], ["np.longdouble(1) / 3", "Fraction(1, 3)"], "would be rounded"),
        ([to_double], ["10**5000"], "doesn't fit"),
    ],
)
def test_python_numbers_that_would_change_are_refused(converters, texts, words):
    for convert in converters:
        for text in texts:
            with pytest.raises(offlet.BadValueError, match=f"^'x' is a .*{words}.*; "):
                convert("x", made(text))


@pytest.mark.parametrize(
    "text",
    [
        "[(1, 2), [3.0, 4]]",
        "iter([{'y': 2, 'x': 1, 'note': ''}, {'x': 3, 'y': 4}])",
        "np.array([[1, 2], [3, 4]])",
        "np.array([[1.0, 2], [3, 4]])",
        "np.array([[1.0, 3], [2, 4]]).T",
        "np.array([[1, 2], [0, 0], [3, 4]])[::2]",
        "np.array([[1, 2], [3, 4]], '>i8')",
        "np.array([[1, 2], [3, 4]], 'f4')",
        "np.array([[1, 2], [3, 4]], 'u8')",
        "np.array([(2, 1), (4, 3)], [('y', 'f8'), ('x', 'i4')])",
        "np.ma.array([[1, 2], [3, 4]])",
    ],
)
def test_python_feeds_the_same_words_from_any_kind_of_rows(text):
    for columns, codes in [(MIXED, "qdqd"), (LONGS, "4q"), (DOUBLES, "4d")]:
        assert b"".join(batches(made(text), columns)) == struct.pack(codes, 1, 2, 3, 4)


@pytest.mark.parametrize(
    "text", ["range(3)", "np.arange(3.0)", "np.arange(3)", "array('d', [0, 1, 2])", "[[0], 1, 2]"]
)
def test_python_feeds_one_column_from_bare_numbers(text):
    assert b"".join(batches(made(text), ONE)) == struct.pack("3d", 0, 1, 2)


@pytest.mark.parametrize(
    ("text", "columns", "words"),
    [
        ("[(1, 2), (3,)]", MIXED, "row 1: its length is 1; give one number each for x, y"),
        ("np.zeros((2, 3))", DOUBLES, "row 0: its length is 3"),
        ("np.zeros(4)", DOUBLES, "row 0: its length is 1"),
        ("[{1, 2}]", MIXED, "row 0: its length is 1"),
        ("[{'x': 1}]", MIXED, "row 0: it lacks the column 'y'"),
        ("np.array([0, 1, nan])", ONE, "row 2: 'value' is a double: .*nan.* is not finite"),
        ("array('d', [0, inf])", ONE, "row 1: .* is not finite"),
        ("np.array([[1, 2], [3, 4.5]])", LONGS, "row 1: 'y' is a long: .* has a fraction"),
        ("np.array([[1, 2**63]], 'u8')", LONGS, "row 0: .* 64 bits"),
        ("np.ma.array([1.0, 2], mask=[0, 1])", ONE, "row 1: .* is not a real number"),
        ("np.array([1], 'm8[ns]')", ONE, "row 0: .* is not a real number"),
        ("'sine.csv'", ONE, "can't feed a str"),
        ("{'value': [1, 2]}", ONE, "can't feed a dict"),
    ],
)
def test_python_refuses_a_bad_list_or_array_before_its_first_row(text, columns, words):
    with pytest.raises(offlet.BadValueError, match=words):
        batches(made(text), columns)


def test_python_feeds_an_iterators_row_before_it_asks_for_the_next():
    rows = iter([1, 2, "three"])
    assert next(iter(batches(rows, ONE))) == struct.pack("d", 1) and next(rows) == 2


def test_numpy_shares_a_blocks_memory():
    np = import_numpy()
    columns = {"status": TYPE_STATUS, "a.mm": TYPE_DOUBLE, "missing": TYPE_LONG}
    rows = [(10, 0, 0, 0, 1.5, -(2**63)), (20, 2, 0b010, 1, math.nan, 2**53 + 1)]
    data = bytearray(b"".join(struct.pack("qQQqdq", *row) for row in rows))
    block = offlet.Block(data, columns)
    assert list(block) == [
        {"time_ns": 10, "seq": 0, "status": "ok", "a.mm": 1.5, "missing": -(2**63)},
        {"time_ns": 20, "seq": 2, "status": "no_echo", "a.mm": None, "missing": 2**53 + 1},
    ]
    table = np.asarray(block)
    del block
    assert table.dtype.names == ("time_ns", "seq", "missing_", *columns)
    assert repr(table.tolist()) == repr(rows) and np.shares_memory(table, np.frombuffer(data))
    assert np.asarray(offlet.Block(bytearray(), columns))["a.mm"].shape == (0,)


def test_pythons_bindings_agree_with_the_header():
    """ctypes can't check them, so the compiler does."""
    variable = _library.Variable
    facts = [f"sizeof(struct hyp_variable) == {ctypes.sizeof(variable)}", "HYP_ROW_SIZE(2) == 40"]
    facts += [f"offsetof(struct hyp_variable, {name}) == {getattr(variable, name).offset}"
              for name, _ in variable._fields_]  # fmt: skip
    facts += [f"HYP_{name} == {getattr(_library, name)}"
              for name in ("TYPE_LONG", "TYPE_DOUBLE", "TYPE_STATUS")]  # fmt: skip
    program = "#include <offlet/client.h>\n"
    program += "".join(f'_Static_assert({fact}, "");\n' for fact in facts)
    in_c = {ctypes.c_int: "int", ctypes.c_long: "long", ctypes.c_size_t: "size_t", None: "void"}
    for name, (result, *arguments) in _library.PROTOTYPES.items():
        values = [f"({in_c[kind]})0" if kind in in_c else '(void *)""' for kind in arguments]
        call = f"{name}({', '.join(values)})"
        program += f"{in_c.get(result, 'const void *')} try_{name}(void) {{ return {call}; }}\n"
    pc("cc -fsyntax-only -Werror -Wconversion -x c -", input=program.encode())
    assert _library.library().hyp_reading_name(1) == b"no_echo"


OPEN = "import offlet; print(offlet.__file__); offlet.open('rover')"


def test_python_says_what_to_install_if_libofflet_is_missing_or_old():
    environment = (
        f"PYTHONPATH={source('libofflet/python')} DBUS_SYSTEM_BUS_ADDRESS=unix:path=$PWD/x"
    )
    remedy = "; install the package libofflet1, 0.2.0 or later, or build offlet from source\n"
    # The loader's cache may know the real one, wherever it is told to look.
    absent = "import offlet._library; offlet._library.SONAME = 'libofflet.so.0'"
    said = pc(f'{environment} python3 -c "{absent}; {OPEN}"', 1).err
    assert "offlet.LibraryError: can't load libofflet: " in said and said.endswith(remedy)

    pc("echo 'void hyp_error(void) {}' | cc -shared -o libofflet.so.1 -x c -")
    said = pc(f'{environment} LD_LIBRARY_PATH=$PWD python3 -c "{OPEN}"', 1).err
    assert "offlet.LibraryError: libofflet.so.1 is too old" in said and said.endswith(remedy)


@pytest.mark.slow
def test_pip_installs_the_python_package_from_a_checkout():
    """From a copy, since setuptools writes beside the sources."""
    shutil.copytree(source(""), "checkout", symlinks=True, ignore=shutil.ignore_patterns(".*"))
    pc("cd checkout; pip install --no-index --no-build-isolation --target ../site .")
    version = source("kmod/VERSION").read_text().strip()
    assert sorted(path.name for path in Path("site").iterdir()) == [
        "offlet",
        f"offlet-{version}.dist-info",
    ]
    assert Path("site/offlet/py.typed").exists()
    environment = "PYTHONPATH=site DBUS_SYSTEM_BUS_ADDRESS=unix:path=$PWD/no-bus"
    result = pc(f'{environment} python3 -c "{OPEN}"', 1)
    assert result.out.endswith("/site/offlet/__init__.py\n")
    assert re.search(r"offlet\.DaemonError: .*; ", result.err)
