# SPDX-License-Identifier: MIT
scdoc = find_program('scdoc', native: true)
foreach page : ['offletctl.1', 'offlet-task.5', 'offlet-circuit.5', 'offlet-bus.5',
    'offlet-partition.5', 'offlet-hyplets.7', 'offletd.8']
  custom_target(page, input: page + '.scd', output: page, command: scdoc, feed: true, capture: true,
    install: true, install_dir: get_option('mandir') / 'man' + page.split('.')[1])
endforeach
install_data('task.schema.json', 'partition.schema.json',
  install_dir: get_option('datadir') / 'offlet')
