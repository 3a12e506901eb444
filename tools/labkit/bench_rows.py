# SPDX-License-Identifier: MIT
"""A row of the benchmark's table."""

from typing import NotRequired, TypedDict


class Row(TypedDict):
    name: str
    ours: float
    peer: float | None
    target: float | None
    met: bool
    note: NotRequired[str]
    undecided: NotRequired[bool]


def at_most(name: str, ours: float, peer: float | None, target: float, note: str = "") -> Row:
    row: Row = {
        "name": name,
        "ours": ours,
        "peer": peer,
        "target": round(target, 1),
        "met": ours <= target,
    }
    if note:
        row["note"] = note
    return row


def at_least(name: str, ours: float, target: float, note: str) -> Row:
    row = at_most(name, ours, None, target, f"the target is a least; {note}")
    row["met"] = ours >= target
    return row


def untargeted(name: str, ours: float, note: str = "") -> Row:
    """A figure that is only reported"""
    return {**at_most(name, ours, None, ours, note), "target": None}


def undecided(row: Row) -> Row:
    """Mark a figure that the emulator's pauses set. `met` still says how this run came out."""
    return {**row, "undecided": True}


def _verdict(row: Row) -> str:
    if row["target"] is None:
        return ""
    if row.get("undecided"):
        return f"undecided in emulation ({'yes' if row['met'] else 'no'} in this run)"
    return "yes" if row["met"] else "**no**"


def _number(value: float | None) -> str:
    return "" if value is None else f"{value:,.1f}".removesuffix(".0")


def markdown(rows: list[Row]) -> str:
    lines = [
        "| Figure | offlet | Peer | Target, at most | Met | Note |",
        "|---|--:|--:|--:|---|---|",
    ]
    for row in rows:
        numbers = (_number(value) for value in (row["ours"], row["peer"], row["target"]))
        cells = [row["name"], *numbers, _verdict(row), row.get("note", "")]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
