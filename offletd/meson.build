# SPDX-License-Identifier: MIT
executable('offletd',
  'abi2.c', 'access.c', 'cores.c', 'create.c', 'handover.c', 'kept_outputs.c', 'main.c',
  'manager.c', 'module.c', 'proc_tasks.c', 'replies.c', 'service.c', 'stop.c', 'task_object.c',
  'tasks.c', 'thread_guard.c', 'thread_memory.c', 'thread_methods.c', 'thread_orders.c',
  'thread_rerun.c', 'thread_store.c', 'threads.c', 'unit_list.c', 'units.c', 'upgrade.c',
  dependencies: [part['bus'], part['report'], part['thread'], part['util'], dependency('libkmod')],
  install: true, install_dir: get_option('sbindir'))
