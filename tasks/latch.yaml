# Clear it with: offletctl set latch reset=1; offletctl set latch reset=0
description: A latch, tripped until it is reset
rate: 1kHz
offlet: timer
hyplet:
  file: latch
  params: {trip: 0, reset: 0}
