# SPDX-License-Identifier: MIT
"""examples/attestation, run by the commands of docs/attestation.md."""

import re

import pytest
from harness import LAB, ON_RISCV, OPERATOR, USUAL_TARGET, VISITOR, online_hyplet, pc, source
from labkit import build

PAGE = source("docs/attestation.md").read_text()
_, SET_UP, GOOD_RUNS, ATTACKS = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)
PUMP = f"{build.stage_directory(USUAL_TARGET)}{LAB}/pump"
WHERE = "held" if ON_RISCV else "same"
NONCE = "00" * 32


def after_set_up(vm, commands, where=WHERE):
    return vm(f"trap 'rm -r /tmp/attestation' EXIT\n{SET_UP}where={where}\n{commands}")


def functions_named_in(refusal):
    offsets = " ".join(re.findall(r"0x\w+", refusal))
    return pc(f"{USUAL_TARGET.tool('addr2line')} -f -e {PUMP} {offsets}").out.splitlines()[::2]


def values_of(label, quotes):
    return re.findall(rf"(?m)^{label} (.*)", quotes)


@pytest.mark.parametrize("where", [pytest.param("same", marks=online_hyplet), "held"])
def test_good_runs_verify_and_each_attack_on_the_same_program_is_refused(vm, where):
    attacks = "".join(f'{line}\necho "exit $?"\n' for line in ATTACKS.splitlines())
    result = after_set_up(vm, f"{GOOD_RUNS}set +e\n{attacks}cat quote", where)

    assert re.findall(r"(\d+) strokes", result.out) == ["8", "20", "12", "12", "27", "12"]
    assert result.out.count("verified") == 1
    assert values_of("exit", result.out) == ["1"] * 4
    replayed, skipped, looped, lost = result.err.splitlines()
    assert "may be a replay" in replayed
    assert "which no good run did" in skipped
    assert functions_named_in(skipped) == ["give_dose", "give_dose"]
    assert re.search("(26 times, and good runs 7 to 19|27 times, and good runs 8 to 20)", looped)
    assert "make_stroke" in functions_named_in(looped)
    assert "a call was lost" in lost

    assert values_of("program", result.out) == [pc(f"sha256sum {PUMP}").out.split()[0]]
    assert values_of("user", result.out) == [vm("id -u visitor").out.strip()]


def test_a_client_can_only_add_to_its_path(vm):
    """Each client also checks that it is refused a second connection."""

    def path_of(length):
        blocks = [*range(4, 4 * length, 4), 0]
        return " ".join(f"{sequence} {block}" for sequence, block in enumerate(blocks))

    runs = [
        ("0 4  1 8  0 4  1 0", "extra-call", 2),  # starts again
        ("0 4  1 0  2 8", "extra-call", 2),  # goes on after its end
        ("0 4  2 8  1 8  2 0", "lost-call", 1),  # fills a gap in afterwards
        ("0 4  1 8", "unfinished", 2),
        (path_of(512), "complete", 512),
        (path_of(513), "overflow", 512),
    ]
    commands = "".join(f"measure path-client {calls}; cat quote\n" for calls, _, _ in runs)
    quotes = after_set_up(vm, commands).out.split("offlet-path-quote")[1:]
    found = [(*values_of("status", quote), len(values_of("pair", quote))) for quote in quotes]
    assert found == [(status, pair_count) for _, status, pair_count in runs]


def test_other_users_get_neither_the_measurer_nor_its_key(vm):
    result = after_set_up(
        vm,
        f"""
        {VISITOR} cat measurer.key || true
        path-measurer {WHERE} measurer.key visitor {NONCE} quote || true
        as_user operator --inh-caps +sys_ptrace --ambient-caps +sys_ptrace \\
            path-measurer {WHERE} measurer.key visitor {NONCE} quote | {{
            read -r ready
            pump 1 || true
            {OPERATOR} path-measurer {WHERE} measurer.key visitor {NONCE} second || true
            {VISITOR} pump 2
        }}
        cat quote
        """,
    )
    key, owner, stranger, second = result.err.splitlines()
    assert "Permission denied" in key
    assert "others can get at measurer.key" in owner
    assert "turned this process away" in stranger
    assert "another measurer is running" in second
    assert re.findall(r"(\d+) strokes", result.out) == ["8"]
    assert values_of("status", result.out) == ["complete"]


def test_a_measurer_that_cannot_see_the_program_signs_nothing(vm):
    measurer = f"{OPERATOR} path-measurer {WHERE} measurer.key visitor {NONCE} quote"
    pump = f"{VISITOR} pump 2 || true"
    result = after_set_up(vm, f"{measurer} | {{ read -r ready; {pump}; }}; cat quote")
    assert "give the measurer CAP_SYS_PTRACE" in result.err
    assert result.out == ""
