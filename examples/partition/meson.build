# SPDX-License-Identifier: MIT
# The hyplet goes with the stock ones, so that a copy of these files finds it from anywhere.
shared_module('blink', 'blink.c', c_args: integer_args + ['-Wno-missing-prototypes'],
  install: true, install_dir: stock_dir, kwargs: hyplet)
install_data('blink.c', 'board.yaml', 'partition.yaml',
  install_dir: get_option('datadir') / 'offlet/examples/partition')
