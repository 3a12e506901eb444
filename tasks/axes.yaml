# Move it with: offletctl feed axes path.csv
# The file's columns are duration_ns, x and y. Each row says where to be, in steps, that much later.
description: Two stepper motors, on a path from Linux
rate: 1kHz
offlet:
  type: poller
  outputs:
    x_pulse: GPIO27
    x_dir: {line: GPIO22, safe: hold}
    y_pulse: GPIO23
    y_dir: {line: GPIO24, safe: hold}
hyplet: axes
