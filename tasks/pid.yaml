# Try it with: offletctl simulate pid.yaml --for 20ms --set 10ms:feedback=100
description: A PID controller, with nothing wired to it
rate: 1kHz
offlet: timer
hyplet:
  file: pid
  params: {command: 100, feedback: 0, p: 0.002, i: 0.5, limit: 1}
