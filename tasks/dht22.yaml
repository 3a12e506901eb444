# The wire needs a pull-up of about 4.7k to 3.3 V, which most modules have.
# For a DHT11, add "model: dht11".
description: Humidity and temperature, from a DHT22
period: 2s
offlet: {type: dht22, data: GPIO17}
