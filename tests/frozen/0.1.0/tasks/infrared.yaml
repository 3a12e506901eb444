description: A light gate's response time
period: 10ms
offlet: {type: infrared, emitter: GPIO20, receiver: GPIO21}
