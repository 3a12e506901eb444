# SPDX-License-Identifier: MIT
# Built as users build theirs
hyplet = {
  'name_prefix': '',
  'include_directories': public_include,
  'link_with': hyplet_runtime,
  'link_args': hyplet_link_args,
  'override_options': ['optimization=2', 'b_sanitize=none'],
}

# Those that need no floating point are built without it, so that they also suit interrupts.
with_integers = ['axes', 'nec', 'pulse', 'pwm', 'quadrature', 'stepper', 'watchdog']
with_doubles = ['duty', 'latch', 'lowpass', 'mix', 'motor', 'pid', 'player', 'ramp']
stock = with_integers + with_doubles
foreach name : stock
  # With no errno to set, sqrt() is one instruction and not a call into libm.
  number_args = name in with_integers ? integer_args : ['-fno-math-errno', held_args]
  shared_module(name, name + '.c', c_args: number_args + ['-Wno-missing-prototypes'],
    install: true, install_dir: stock_dir, kwargs: hyplet)
endforeach
on_buses = ['ads1115', 'as5600', 'mcp3008', 'mcp3208', 'mcp4921', 'mpu6050']
foreach name : stock + on_buses + ['dht22', 'infrared', 'poller', 'timer-20khz', 'ultrasonic']
  install_data(name + '.yaml', install_dir: get_option('datadir') / 'offlet/tasks')
endforeach
