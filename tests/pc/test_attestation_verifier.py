# SPDX-License-Identifier: MIT
"""The verifier of examples/attestation, on quotes written here as docs/attestation.md says."""

import ctypes
import os
import re
from pathlib import Path

import pytest
from harness import pc, source

INSTALLED = "/usr/local/share/offlet/examples/attestation"
PROGRAM = "ab" * 32
NONCE = "00" * 32


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """Built from the installed sources, by the page's own commands"""
    directory = tmp_path_factory.mktemp("attestation")
    commands = re.search(r"```sh\n(.*?)```", source("docs/attestation.md").read_text(), re.DOTALL)
    assert pc(f"set -e; cp {INSTALLED}/* .; {commands[1]}", cwd=directory).err == ""
    return directory


@pytest.fixture(autouse=True)
def keys(programs, own_directory, monkeypatch):
    monkeypatch.setenv("PATH", f"{programs}:{os.environ['PATH']}")
    pc("path-keygen")


def loop(rounds):
    return {(0, 4): 1, (4, 4): rounds, (4, 0): 1}


def write_quote(pairs, status="complete", program=PROGRAM, user=1001, version=1):
    """Answer a new challenge."""
    nonce = pc("path-verifier challenge").out.strip()
    lines = [f"offlet-path-quote {version}", f"nonce {nonce}", f"program {program}"]
    lines += [f"user {user}", f"status {status}"]
    lines += [f"pair {first:#x} {second:#x} {count}" for (first, second), count in pairs.items()]
    text = "".join(f"{line}\n" for line in lines)

    signature = ctypes.create_string_buffer(64)
    size, key = ctypes.c_ulonglong(len(text)), Path("measurer.key").read_bytes()
    ctypes.CDLL("libsodium.so").crypto_sign_detached(signature, None, text.encode(), size, key)
    Path("quote").write_text(f"{text}signature {signature.raw.hex()}\n")


def learn(*runs):
    for pairs in runs:
        write_quote(pairs)
        pc("path-verifier learn quote")


def verifies(pairs):
    write_quote(pairs)
    return pc("path-verifier check quote", status=None).status == 0


def refusal(verb="check"):
    result = pc(f"path-verifier {verb} quote", status=1)
    assert result.out == ""
    return result.err


def test_counts_verify_between_the_least_and_the_most_of_the_good_runs():
    learn(loop(4), loop(3), loop(6))
    assert [rounds for rounds in range(1, 9) if verifies(loop(rounds))] == [3, 4, 5, 6]


def test_a_pair_may_be_left_out_only_if_a_good_run_left_it_out():
    straight = {(0, 4): 1, (4, 0): 1}
    learn(loop(3))
    write_quote(straight)
    assert "from 0x4 to 0x4 0 times, and good runs 3 to 3 times" in refusal()
    learn(straight)
    assert verifies(straight)

    os.remove("model")
    learn(straight, loop(3))
    assert verifies(straight) and verifies(loop(3))


def test_a_wrong_turn_is_named_before_the_counts_that_it_changes():
    learn(loop(3))
    write_quote({(0, 4): 1, (4, 8): 1, (8, 0): 1})
    assert "from 0x4 to 0x8, which no good run did" in refusal()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"status": "lost-call"}, "a call was lost"),
        ({"status": "extra-call"}, "a call was repeated"),
        ({"status": "unfinished"}, "the path has no end"),
        ({"status": "overflow"}, "the path has over 512 pairs"),
        ({"status": "fine"}, "unknown format"),
        ({"version": 2}, "unknown format"),
        ({"program": "cd" * 32}, "another program ran"),
        ({"user": 1002}, "user 1002 ran the program"),
    ],
)
def test_a_spoilt_or_foreign_quote_is_neither_verified_nor_learnt(change, cause):
    learn(loop(3))
    model = Path("model").read_text()
    for verb in ("check", "learn"):
        write_quote(loop(3), **change)
        assert cause in refusal(verb)
    assert Path("model").read_text() == model


def test_a_nonce_serves_once_and_only_until_the_next_challenge():
    learn(loop(3))
    assert verifies(loop(3))
    assert "no challenge is open" in refusal()
    write_quote(loop(3))
    pc("path-verifier challenge")
    assert "not the latest challenge's" in refusal()


def test_a_damaged_quote_is_refused_and_leaves_the_challenge_open():
    learn(loop(3))
    write_quote(loop(3))
    good = Path("quote").read_text()
    lines = good.splitlines(keepends=True)
    damaged = {good.replace(line, f"{line[:-2]}?\n"): "signature is wrong" for line in lines[:-1]}
    damaged |= {"": "too short", good[:-9]: "doesn't end with a signature", good * 99: "too long"}
    for text, cause in damaged.items():
        Path("quote").write_text(text)
        assert cause in refusal()
    Path("quote").write_text(good)
    assert pc("path-verifier check quote").out == "verified\n"


def test_another_measurers_quote_is_refused():
    learn(loop(3))
    pc("mkdir other; cd other; path-keygen; mv measurer.key ..")
    write_quote(loop(3))
    assert "the signature is wrong" in refusal()


def test_the_largest_quote_fits_and_a_model_grows_no_further():
    largest = {(2**64 - 1, 2**64 - 1 - index): 2**64 - 1 for index in range(512)}
    learn(largest)
    assert verifies(largest)
    write_quote(loop(3))
    assert "instrument less code" in pc("path-verifier learn quote", status=2).err
    write_quote({(4, 4 * index): 1 for index in range(513)})
    assert "unknown format" in refusal()


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("path-keygen", "can't create measurer.key: File exists"),
        ("path-verifier check", "usage:"),
        ("path-verifier check quote", "there is no model here"),
        ("path-verifier learn absent", "can't read absent"),
        ("echo pair >model; path-verifier check quote", "the model is damaged"),
        ("rm measurer.pub; path-verifier learn quote", "copy the measurer's"),
        ("cp measurer.key measurer.pub; path-verifier learn quote", "is no public key"),
        (f"path-measurer 1 measurer.key nobody {NONCE} quote", "can't run on '1'"),
        (f"path-measurer same measurer.pub nobody {NONCE} quote", "is no secret key"),
        (f"chmod g+r *.key; path-measurer same *.key nobody {NONCE} quote", "others can get at"),
        (f"path-measurer same measurer.key root {NONCE} quote", "root could read the key"),
        (f"path-measurer same measurer.key no-one {NONCE} quote", "there is no user 'no-one'"),
        ("path-measurer same measurer.key nobody 1234 quote", "'1234' is no nonce"),
        (f"path-measurer same measurer.key nobody {NONCE} measurer.key", "name a new file"),
        ("pump three", "give a whole number"),
        ("pump 3 flood 1", "there is no attack 'flood'"),
    ],
)
def test_bad_input_is_explained(command, said):
    assert said in pc(command, status=2).err
