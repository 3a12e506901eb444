# The HC-SR04's echo is at 5 V: divide it down for a 3.3 V pin.
description: Distance, from an HC-SR04
period: 60ms
offlet: {type: ultrasonic, trigger: GPIO23, echo: GPIO24, temperature: 20C}
