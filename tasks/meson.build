# SPDX-License-Identifier: MIT
# Built as users build theirs, and without floating point, so that they also suit interrupts.
hyplet = {
  'name_prefix': '',
  'include_directories': public_include,
  'link_with': hyplet_runtime,
  'link_args': hyplet_link_args,
  'override_options': ['optimization=2', 'b_sanitize=none'],
}

stock = ['nec', 'pulse', 'pwm', 'quadrature', 'stepper']
foreach name : stock
  shared_module(name, name + '.c', c_args: integer_args + ['-Wno-missing-prototypes'],
    install: true, install_dir: stock_dir, kwargs: hyplet)
endforeach
foreach name : stock + ['infrared', 'poller', 'timer-20khz', 'ultrasonic']
  install_data(name + '.yaml', install_dir: get_option('datadir') / 'offlet/tasks')
endforeach
