# Steer with: offletctl set mix b=50
description: A left wheel's speed, from a forward speed (a) and a turn (b)
rate: 1kHz
offlet: timer
hyplet:
  file: mix
  params: {a: 200, b: 0, gain_a: 1, gain_b: -1}
