# A 20 kHz timer: the pin changes level every 50 us.
rate: 20kHz
offlet:
  type: timer
  toggle: GPIO17
