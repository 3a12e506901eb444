# A two-wheeled rover on one held core, from stock parts. Speeds are in encoder counts a second.
# The numbers suit the motors of rover-plant.yaml: 2000 counts a second at full duty, which is 1 m/s.
#
# A Raspberry Pi 5 reaches its lines over PCIe, so there lower the four rates of 20kHz to 10kHz.
#
# It starts with its e-stop tripped. To drive it:
#
#   offletctl set rover estop.reset=1 left.target=0 right.target=0
#   offletctl set rover estop.reset=0
#   while offletctl set rover left.target=1000 right.target=1000; do sleep 0.2; done
#
# Half a second after the last `set` it stops. Any later one lets it go on to its targets.
# rover-supervisor.py drives it from Python.
description: A rover with two speed loops, three sonars, an e-stop and a dead man's switch

tasks:
  # The e-stop is a normally closed contact to ground, so a broken wire reads as pressed. It should
  # also cut the motors' power by itself.
  button:
    rate: 1kHz
    offlet: {type: poller, inputs: {pressed: {line: GPIO18, bias: pull-up}}}
  estop:
    rate: 1kHz
    hyplet: {file: latch, params: {trip: button.pressed, reset: 0}}
  deadman:
    rate: 1kHz
    hyplet: {file: watchdog, params: {timeout_ns: 500000000}}

  # Three HC-SR04s ping in turn, so that none hears another. Divide their 5 V echoes down to 3.3 V.
  front:
    period: 90ms
    offlet: {type: ultrasonic, trigger: GPIO23, echo: GPIO24}
  front_left:
    period: 90ms
    phase: 30ms
    offlet: {type: ultrasonic, trigger: GPIO22, echo: GPIO27}
  front_right:
    period: 90ms
    phase: 60ms
    offlet: {type: ultrasonic, trigger: GPIO25, echo: GPIO26}

  # `room` is what would be left ahead after 0.3 s at the set speeds, in mm. So the rover stops
  # earlier when it is fast, and can back away. A wire keeps its last value while a sonar sees
  # nothing; the status is then above 0, and adds 10 m or more.
  lead:
    rate: 1kHz
    hyplet: {file: mix, params: {a: left.out, gain_a: -0.075, b: right.out, gain_b: -0.075}}
  room:
    rate: 1kHz
    hyplet:
      file: mix
      params: {a: front.distance_mm, b: front.status, gain_b: 10000, offset: lead.out}

  # The left wheel. Its set speed follows `target`, by at most 2000 in a second.
  left: &ramp
    rate: 1kHz
    hyplet: {file: ramp, params: {target: 0, speed: 2000}}
  left_wheel:
    rate: 20kHz
    offlet: {type: poller, inputs: {a: GPIO5, b: GPIO6}}
    hyplet: quadrature
  # The loop asks for torque, up to a fifth of a stalled motor's, and `left_duty` adds most of the
  # duty that the present speed takes. So a wheel that is held or stuck gets a duty of 0.2 at most,
  # and picks up gently when it is let go.
  left_loop:
    rate: 1kHz
    hyplet:
      file: pid
      params:
        <<: &gains {p: 0.001, i: 0.004, limit: 0.2}
        command: left.out
        feedback: left_wheel.speed
  left_duty:
    rate: 1kHz
    hyplet: {file: mix, params: {a: left_loop.out, b: left_wheel.speed, gain_b: 0.00045}}
  # For a driver with PWM and direction inputs. Pull its PWM input down, for when no task drives it.
  left_motor:
    rate: 20kHz
    offlet: {type: poller, outputs: {out: GPIO12, dir: GPIO20}}
    hyplet: {file: motor, params: {duty: left_duty.out}}
    safe_if: &stops
      - estop.tripped
      - deadman.expired
      - room.out < 250
      # Too near to move either way. These also hold while a sonar doesn't answer.
      - front.distance_mm < 120
      - front_left.distance_mm < 120
      - front_right.distance_mm < 120

  # The right wheel is the same, on other lines.
  right: *ramp
  right_wheel:
    rate: 20kHz
    offlet: {type: poller, inputs: {a: GPIO16, b: GPIO19}}
    hyplet: quadrature
  right_loop:
    rate: 1kHz
    hyplet:
      file: pid
      params:
        <<: *gains
        command: right.out
        feedback: right_wheel.speed
  right_duty:
    rate: 1kHz
    hyplet: {file: mix, params: {a: right_loop.out, b: right_wheel.speed, gain_b: 0.00045}}
  right_motor:
    rate: 20kHz
    offlet: {type: poller, outputs: {out: GPIO13, dir: GPIO21}}
    hyplet: {file: motor, params: {duty: right_duty.out}}
    safe_if: *stops

record:
  rate: 100Hz
  values:
    - left_wheel.position
    - right_wheel.position
    - left_wheel.speed
    - right_wheel.speed
    - left_duty.out
    - right_duty.out
    - front.distance_mm
    - estop.tripped
    - deadman.expired
