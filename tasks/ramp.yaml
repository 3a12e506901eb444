# Move it with: offletctl set ramp target=0
description: A smooth move from 0 to 100
rate: 1kHz
offlet: timer
hyplet:
  file: ramp
  params: {target: 100, speed: 200, acceleration: 1000}
