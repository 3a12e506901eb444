description: A 10 Hz filter's answer to a step
rate: 1kHz
offlet: timer
hyplet:
  file: lowpass
  params: {in: 1, hz: 10}
