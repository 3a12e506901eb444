# Run it with: offletctl set motor duty=-0.5
description: A DC motor's driver, at rest
rate: 20kHz
offlet:
  type: poller
  outputs:
    out: GPIO18
    dir: {line: GPIO27, safe: hold}
hyplet:
  file: motor
  params: {duty: 0}
