# SPDX-License-Identifier: MIT
"""What examples/attestation costs for each block, beside a hypRPC call that does nothing."""

from .bench_rows import Row, at_most
from .counts import Counter, counting, round_trip
from .steps import LabError, say

# The hook and the measuring hyplet should add little to the call itself.
MOST_ADDED = 100
# As in tests/bench/traced_loop.c
ROUNDS = 3000
AS_VISITOR = "setpriv --reuid visitor --regid visitor --init-groups"
# A client leaves CPU 1 to a held core. Otherwise it takes that one, which is the quieter.
CLIENT_CPU_MASK = {"held": 1, "same": 2}


def block(counter: Counter, where: str) -> int:
    measurer = f"path-measurer {where} measurer.key visitor {'00' * 32} {where}.quote"
    loop = f"taskset {CLIENT_CPU_MASK[where]} {AS_VISITOR} traced-loop"
    counts = counter.during(f"cd /tmp; {measurer} | {{ read -r ready && {loop}; }}")

    # A call that fails is cheap, and a round of two blocks would count as one.
    quote = counter.guest.output(f"cat /tmp/{where}.quote")
    pairs = [line.split()[1:] for line in quote.splitlines() if line.startswith("pair ")]
    repeats = [int(count) for first, second, count in pairs if first == second]
    if "status complete" not in quote or repeats != [ROUNDS - 1]:
        raise LabError(f"traced-loop didn't report one block in each round; see its quote\n{quote}")
    return round_trip(counts, where)


def rows() -> list[Row]:
    say("counting instructions, for path attestation")
    found = []
    with counting("stock") as counter:
        counter.guest.output("cd /tmp; path-keygen")
        for where, how in {"held": "by mailbox", "same": "on the same core"}.items():
            calls = counter.during(f"taskset {CLIENT_CPU_MASK[where]} peers rpc {where}")
            bare = round_trip(calls, where)
            name = f"An attested block {how}, instructions (peer: a bare hypRPC call)"
            found.append(at_most(name, block(counter, where), bare, bare + MOST_ADDED))
    return found
