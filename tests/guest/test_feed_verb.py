# SPDX-License-Identifier: MIT
"""Feed files on a held core: from `offletctl feed`, from --feed, and from a unit's `feed` key."""

from harness import OPERATOR, guest

pytestmark = guest(systemd=True)
INSTALLED = "/etc/offlet/tasks"
# A busy PC can pause the guest's core in mid-call.
PLAYER = "rate: 1kHz\nhyplet: player\ngrace: 900ms\n"


def test_files_and_pipes_reach_a_held_core(vm):
    vm("(echo value; seq 300) >rows.csv; (cat rows.csv; echo oops) >bad.csv")
    played = vm.run(PLAYER + "feed: {queue: 200, underrun: count}", "--feed rows.csv --format csv")
    assert [row["out"] for row in played.rows] == [str(n) for n in range(1, 301)]

    # A unit plays its own file, and then takes other senders.
    vm.put(f"{INSTALLED}/fed.yaml", PLAYER + "feed: {file: fed.csv, underrun: count}")
    vm(f"cp rows.csv {INSTALLED}/fed.csv; offletctl start fed")
    vm("await 'offletctl status fed --json | grep \"taken.: 300\"'")
    sent = vm(f"""echo '{{"value": -2.5}}' | {OPERATOR} offletctl feed fed""")
    assert sent.out == "fed took every row (1)\n"
    report = vm.status("fed")
    assert (report["values"], report["feed"]["taken"]) == ({"out": -2.5}, 301)

    broken = vm("offletctl feed fed bad.csv", 1).err
    assert "breaks off after row 300" in broken and "bad.csv:302:1: 'oops'" in broken
    vm("await 'offletctl status fed --json | grep \"underruns.: 1\"'")
    assert vm.status("fed")["feed"]["taken"] == 601

    # A sender that is ended, and one whose task is, each say what became of the rows.
    endless = "(echo value; yes 7) | offletctl feed fed 2>feed.err & sender=$!"
    flowing = "await 'offletctl status fed --json | grep flowing'"
    ended = "wait $sender || cat feed.err"
    assert "then has an underrun" in vm(f"{endless}; {flowing}; kill $sender; {ended}").out
    assert vm.status("fed")["feed"]["state"] == "broken"
    vm("offletctl restart fed; await 'offletctl status fed --json | grep \"taken.: 300\"'")
    stopped = vm(f"{endless}; {flowing}; offletctl stop fed; {ended}").out
    assert " of the rows" in stopped and "has stopped before the end of its feed" in stopped

    vm.put(f"{INSTALLED}/fed.yaml", PLAYER + "feed: {file: fed.csv, repeat: true}")
    vm("offletctl start fed; offletctl reload fed")
    assert vm.status("fed")["feed"]["state"] == "looping"
    changed = vm(f"echo 301 >>{INSTALLED}/fed.csv; offletctl reload fed", 1)
    assert "are not those that the task runs" in changed.err
    vm(f"offletctl stop fed; chmod 600 {INSTALLED}/fed.csv")
    assert "since the unit runs as the user offlet" in vm("offletctl start fed", 1).err
    vm(f"systemctl reset-failed offlet@fed; rm {INSTALLED}/fed.*")
