# Keep it from expiring with any set: offletctl set watchdog timeout_ns=500000000
description: A dead man's switch
rate: 100Hz
offlet: timer
hyplet:
  file: watchdog
  params: {timeout_ns: 500000000}
