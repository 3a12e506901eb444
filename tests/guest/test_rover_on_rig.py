# SPDX-License-Identifier: MIT
"""The rover of examples/, as offlet@rover on a held core, against the rig's motors.

By the wall clock the emulator is far too slow for its 100,000 and more calls a second. So all
times here are on the clock of --icount, which counts instructions.
"""

import itertools
import json
import math
import re

import pytest
from harness import guest, source

pytestmark = guest(systemd=True, icount=True)

EXAMPLES = "/usr/share/offlet/examples"
KNOBS = "/sys/module/offlet_rig/parameters"
PWM_LINES = ("GPIO12", "GPIO13")

MOTOR_PERIOD_NS = 50_000
BUTTON_PERIOD_NS = 1_000_000
SONAR_PERIOD_NS = 90_000_000
# From its trigger to its reading of 10 cm: the burst, the echo, and the wait for more of the echo
NEAR_READING_NS = 1_200_000

# Linux shares that clock, so to start a program holds up the rover. These use only bash's builtins.
WORDS = f"""
pause() {{ read -rt $1 <>never || true; }}
look() {{ echo "$(</proc/offlet_rover)"; }}
look_twice() {{ look; pause $1; look; }}
wire() {{ echo "$*" >{KNOBS}/wire; }}
# take KEY: put the first number after that key of /proc/offlet_rover in $number
take() {{ [[ $(</proc/offlet_rover) =~ $1[^0-9]*([0-9]+) ]]; number=${{BASH_REMATCH[1]}}; }}
drive() {{ offletctl set rover left.target=$1 right.target=$1 "${{@:2}}" >/dev/null; }}
set_off() {{ drive $1 estop.reset=1 deadman.timeout_ns=60000000000; }}
"""


@pytest.fixture(autouse=True)
def wiring(vm):
    vm(f"echo 1 >{KNOBS}/rover; mkfifo never")
    yield
    vm(f"echo 0 >{KNOBS}/rover; rm never")


@pytest.fixture
def rover(vm):
    vm("rover-for-rig >/etc/offlet/tasks/rover.yaml; systemctl start offlet@rover")
    yield
    vm("systemctl stop offlet@rover; rm /etc/offlet/tasks/rover.yaml")


def looks(vm, script):
    """What the script saw of the rig, as JSON"""
    out = vm(WORDS + script).out
    print(out)
    return [json.loads(line) for line in out.splitlines()]


def speeds(before, after):
    """By the rig's own counts, not by the rover's"""
    seconds = (after["now_ns"] - before["now_ns"]) / 1e9
    pairs = zip(before["counts"], after["counts"], strict=True)
    return [(new - old) / seconds for old, new in pairs]


def motors_stayed_off(before, after):
    return all(
        after[line]["rose_ns"] < after[line]["fell_ns"] < before["now_ns"] for line in PWM_LINES
    )


def test_the_rover_settles_and_stops_when_left_alone(vm, rover):
    assert vm.offline() == "1"
    script = """
    set_off 600; pause 1; look_twice 0.3
    drive 600 deadman.timeout_ns=50000000; pause 0.06; look_twice 0.02
    """
    seen = looks(vm, script)
    ahead, left_alone = seen[:2], seen[2:]
    assert speeds(*ahead) == pytest.approx([600, 600], rel=0.02)
    assert motors_stayed_off(*left_alone)


@pytest.mark.wide
def test_the_rover_stops_for_a_wall_and_backs_away(vm, rover):
    script = """
    set_off 600; pause 1.3
    take travel_mm; wall_mm=$((number + 400)); echo $wall_mm
    wire GPIO24 wall GPIO23 $wall_mm; pause 0.6; look_twice 0.1
    drive -600; pause 1.4; look_twice 0.3
    """
    seen = looks(vm, script)
    wall_mm, at_wall, astern = seen[0], seen[1:3], seen[3:]
    assert motors_stayed_off(*at_wall) and max(speeds(*at_wall)) < 60
    assert 250 < wall_mm - at_wall[-1]["travel_mm"] < 340
    assert speeds(*astern) == pytest.approx([-600, -600], rel=0.02)


def test_the_rovers_sonar_and_estop_need_nothing_of_linux(vm, rover):
    script = f"""
    # just_after_a_look PERIOD WIRING: a sensor with that period is to miss the change by 100 us
    just_after_a_look() {{
        take GPIO23; at=$((number + 100000))
        take now_ns
        while ((at < number + 10000000)); do ((at += $1)); done
        wire "@$at $2"; echo $at
    }}

    set_off 1000
    pids=$(systemctl show --value -p MainPID offletd offlet@rover)
    trap 'kill -CONT $pids' EXIT
    kill -STOP $pids
    pause 0.1

    just_after_a_look {SONAR_PERIOD_NS} "GPIO24 wall GPIO23 100"; pause 0.21; look
    wire GPIO24 wall GPIO23 3000; pause 0.15
    just_after_a_look {BUTTON_PERIOD_NS} "GPIO11 level 1"; pause 0.03; look
    wire GPIO11 level 0; pause 0.02; look
    for pid in $pids; do read -r _ _ state _ </proc/$pid/stat; echo "\\"$state\\""; done
    """
    wall_at_ns, after_wall, press_at_ns, after_press, after_release, *states = looks(vm, script)
    assert states == ["T", "T"]
    # A ping that is under way has missed the wall, so the next one's reading is the first to tell.
    for at_ns, rig, sensor_ns in [
        (wall_at_ns, after_wall, SONAR_PERIOD_NS + NEAR_READING_NS - 100_000),
        (press_at_ns, after_press, BUTTON_PERIOD_NS),
    ]:
        safe_by_ns = at_ns + sensor_ns + MOTOR_PERIOD_NS
        for line in PWM_LINES:
            assert at_ns < rig[line]["rose_ns"] < rig[line]["fell_ns"] <= safe_by_ns < rig["now_ns"]
    assert motors_stayed_off(after_press, after_release)


@pytest.mark.wide
def test_the_supervisor_drives_to_its_goal_across_a_restart(vm, rover):
    script = f"""
    python3 -u {EXAMPLES}/rover-supervisor.py 170 40 >pose.csv 2>supervisor.err & supervisor=$!
    # lines FILE COUNT: wait until the supervisor has written so many, which go in $lines
    lines() {{
        while mapfile lines <$1; ((${{#lines[@]}} < $2)); do kill -0 $supervisor; pause 0.02; done
    }}
    more_poses() {{ lines pose.csv 0; lines pose.csv $((${{#lines[@]}} + $1)); }}
    reset_estop() {{ offletctl set rover estop.reset=1 >/dev/null; }}

    pause 0.01; more_poses 3; reset_estop
    while take travel_mm; ((number < 50)); do more_poses 1; done
    systemctl restart offlet@rover
    # It says each time that it waits for the circuit. The poses after that are of the new run.
    lines supervisor.err 2; more_poses 3; look; more_poses 3; look; echo ${{#lines[@]}}
    offletctl status rover --json >held.json
    reset_estop; wait $supervisor; look
    """
    *held, lines_when_held, at_goal = looks(vm, script)
    assert motors_stayed_off(*held)
    values = {task["name"]: task["values"] for task in vm("cat held.json").json["tasks"]}
    assert values["rover:estop"]["tripped"] == 1 and values["rover:deadman"]["expired"] == 0
    assert values["rover:left"]["out"] == values["rover:right"]["out"] == 0
    assert vm.status("rover")["params"]["left.target"] == 0

    poses = vm("cat pose.csv").rows
    places = [(float(pose["x_mm"]), float(pose["y_mm"])) for pose in poses]
    strides_mm = list(itertools.starmap(math.dist, itertools.pairwise(places)))
    before_mm, after_mm = (
        sum(strides_mm[: lines_when_held - 2]),
        sum(strides_mm[lines_when_held - 2 :]),
    )
    print(f"{before_mm=}, {after_mm=}, {max(strides_mm)=}, {poses[-1]}")
    assert math.dist(places[-1], (170, 40)) < 31 and float(poses[-1]["heading"]) > 0
    assert at_goal["counts"][1] > at_goal["counts"][0]
    # A pose that took the new run's counts for the old one's would leap back by 50 mm or more.
    assert max(strides_mm) < 25
    # Nothing counts between the runs, while the rover coasts for about 35 mm.
    assert before_mm > 45 and -3 < held[-1]["travel_mm"] - before_mm < 60
    assert 20 < after_mm < at_goal["travel_mm"] - held[-1]["travel_mm"] + 3


def test_the_tutorials_wheel_runs_as_a_unit(vm):
    tutorial = source("docs/tutorial.md").read_text()
    commands = re.search(r"sudo cp wheel.yaml.*?(?=\n```)", tutorial, re.DOTALL)[0]
    vm(f"cp {EXAMPLES}/wheel.yaml .\n{commands.replace('sudo ', '')} --for 100ms")
    rows = vm("systemctl stop offlet@wheel; rm /etc/offlet/tasks/wheel.yaml; cat wheel.csv").rows
    assert float(rows[-1]["encoder.speed"]) > 500
