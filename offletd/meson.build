# SPDX-License-Identifier: MIT
executable('offletd',
  'abi2.c', 'main.c',
  'cores/cores.c', 'cores/placement.c',
  'dbus/access.c', 'dbus/core_object.c', 'dbus/handover.c', 'dbus/manager.c', 'dbus/replies.c',
  'dbus/service.c', 'dbus/task_object.c', 'dbus/thread_methods.c',
  'module/module.c', 'module/module_task_ops.c', 'module/proc_tasks.c', 'module/upgrade.c',
  'tasks/create.c', 'tasks/tasks.c',
  'threads/thread_guard.c', 'threads/thread_memory.c', 'threads/thread_orders.c',
  'threads/thread_rerun.c', 'threads/thread_store.c', 'threads/thread_task_ops.c',
  'threads/threads.c',
  'units/kept_outputs.c', 'units/stop.c', 'units/unit_list.c', 'units/units.c',
  dependencies: [part['bus'], part['report'], part['thread'], part['util'], dependency('libkmod')],
  install: true, install_dir: get_option('sbindir'))
