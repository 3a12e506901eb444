description: A wheel that keeps its speed, and stops short of walls
tasks:
  front:
    period: 60ms
    offlet: {type: ultrasonic, trigger: GPIO23, echo: GPIO24}
  encoder:
    rate: 20kHz
    offlet: {type: poller, inputs: {a: GPIO5, b: GPIO6}}
    hyplet: quadrature
  loop:
    rate: 1kHz
    hyplet: {file: pid, params: {feedback: encoder.speed, p: 0.001, i: 0.01, limit: 1}}
  drive:
    rate: 20kHz
    offlet: {type: poller, outputs: {out: GPIO12, dir: GPIO20}}
    hyplet: {file: motor, params: {duty: loop.out}}
    safe_if: [front.distance_mm < 300]
record: {rate: 100Hz, values: [encoder.speed, loop.out]}
