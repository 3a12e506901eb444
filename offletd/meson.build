# SPDX-License-Identifier: MIT
executable('offletd',
  'abi2.c', 'proc_tasks.c', 'upgrade.c',
  'access.c', 'cores.c', 'create.c', 'main.c', 'manager.c', 'module.c', 'replies.c', 'service.c',
  'handover.c', 'kept_outputs.c', 'stop.c', 'unit_list.c',
  'task_object.c', 'tasks.c', 'threads.c', 'units.c',
  dependencies: [part['bus'], part['report'], part['util'], dependency('libkmod')],
  install: true, install_dir: get_option('sbindir'))
