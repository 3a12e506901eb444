# SPDX-License-Identifier: MIT
shared_module('spindle', 'spindle.c', c_args: [held_args, '-Wno-missing-prototypes'], kwargs: hyplet)
foreach name : ['button', 'calculator', 'embedded']
  executable(name, name + '.c', c_args: name == 'embedded' ? held_args : integer_args, kwargs: program + for_guests)
endforeach

# The plant goes with the stock hyplets, so that a copy of its task file finds it from anywhere.
shared_module('rover-plant', 'rover-plant.c', c_args: [held_args, '-Wno-missing-prototypes'],
  dependencies: cc.find_library('m'), install: true, install_dir: stock_dir, kwargs: hyplet)
install_data('rover.yaml', 'rover-plant.yaml', 'rover-plant.c', 'rover-supervisor.py', 'wheel.yaml',
  install_dir: get_option('datadir') / 'offlet/examples')

foreach name : ['nec-sender', 'ir-receiver']
  shared_module(name, name + '.c', c_args: integer_args + ['-Wno-missing-prototypes'],
    install: true, install_dir: stock_dir, kwargs: hyplet)
  install_data(name + '.c', name + '.yaml', install_dir: get_option('datadir') / 'offlet/examples')
endforeach
install_data('nec-link.yaml', install_dir: get_option('datadir') / 'offlet/examples')

subdir('attestation')
subdir('partition')
