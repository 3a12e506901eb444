# SPDX-License-Identifier: MIT
"""Feed files on a held core: from `offletctl feed`, from --feed, and from a unit's `feed` key."""

from harness import OPERATOR, guest

pytestmark = guest(systemd=True)
INSTALLED = "/etc/offlet/tasks"
# A busy PC can pause the guest's core in mid-call.
PLAYER = "rate: 1kHz\nhyplet: player\ngrace: 900ms\n"


def status_shows(key, number):
    return f"await 'offletctl status fed --json | grep -w {key}.:.{number}'"


def test_files_and_pipes_reach_a_held_core(vm):
    vm("(echo value; seq 300) >rows.csv; (cat rows.csv; echo oops) >bad.csv")
    played = vm.run(PLAYER + "feed: {queue: 200, underrun: count}", "--feed rows.csv --format csv")
    assert [row["out"] for row in played.rows] == [str(n) for n in range(1, 301)]

    # A unit plays its own file, and then takes other senders.
    vm.put(f"{INSTALLED}/fed.yaml", PLAYER + "feed: {file: fed.csv, underrun: count}")
    vm(f"cp rows.csv {INSTALLED}/fed.csv; offletctl start fed")
    vm(status_shows("taken", 300))
    sent = vm(f"""echo '{{"value": -2.5}}' | {OPERATOR} offletctl feed fed""")
    assert sent.out == "fed took every row (1)\n"
    report = vm.status("fed")
    assert (report["values"], report["feed"]["taken"]) == ({"out": -2.5}, 301)

    # However a sender ends early, it says what becomes of the rows.
    broken = vm(f"offletctl feed fed bad.csv || {status_shows('underruns', 1)}").err
    assert "breaks off after row 300" in broken and "bad.csv:302:1: 'oops'" in broken

    def end_slow_sender(how):
        return vm(
            "rm -f slow; mkfifo slow; offletctl feed fed slow & sender=$!\n"
            f"exec 3>slow; printf 'value\\n7\\n' >&3; {status_shows('queued', 1)}\n"
            f"{how}; wait $sender",
            1,
        ).err

    # That dry spell goes on, so it is still one underrun.
    killed = end_slow_sender(f"kill $sender; {status_shows('queued', 0)}")
    assert "takes none of its rows" in killed and vm.status("fed")["feed"]["taken"] == 601
    stopped = end_slow_sender("offletctl stop fed")
    assert "fed took 0 of the rows" in stopped and "stopped before the end of its feed" in stopped

    vm.put(f"{INSTALLED}/fed.yaml", PLAYER + "feed: {file: fed.csv, repeat: true}")
    vm("offletctl start fed; offletctl reload fed")
    assert vm.status("fed")["feed"]["state"] == "looping"
    changed = vm(f"echo 301 >>{INSTALLED}/fed.csv; offletctl reload fed", 1)
    assert "are not those that the task runs" in changed.err
    vm(f"offletctl stop fed; chmod 600 {INSTALLED}/fed.csv")
    assert "since the unit runs as the user offlet" in vm("offletctl start fed", 1).err
    vm(f"systemctl reset-failed offlet@fed; rm {INSTALLED}/fed.*")
