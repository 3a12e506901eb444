# SPDX-License-Identifier: MIT
partition_view_sources = files(
  'partition/partition_view.c', 'partition/view_prints.c', 'partition/view_status.c',
  'partition/view_summary.c', 'tasks/recorder_copy.c',
  '../kmod/engine/job_stats_report.c', '../kmod/engine/recorder_read.c')

executable('offletd',
  'abi2.c', 'main.c',
  'cores/core_tasks.c', 'cores/cores.c', 'cores/irq_affinity.c', 'cores/placement.c',
  'dbus/access.c', 'dbus/core_object.c', 'dbus/handover.c', 'dbus/manager.c', 'dbus/replies.c',
  'dbus/client_methods.c', 'dbus/service.c', 'dbus/task_object.c', 'dbus/thread_methods.c',
  'module/module.c', 'module/module_task_ops.c', 'module/proc_tasks.c', 'module/upgrade.c',
  'partition/partition_orders.c', 'partition/partition_task_ops.c', 'partition/partition_tasks.c',
  partition_view_sources,
  'tasks/create.c', 'tasks/describe.c', 'tasks/task_feed.c', 'tasks/task_words.c',
  'tasks/fault_log.c', 'tasks/save_params.c', 'tasks/task_traces.c', 'tasks/tasks.c',
  'threads/thread_guard.c', 'threads/thread_memory.c', 'threads/thread_orders.c',
  'threads/thread_rerun.c', 'threads/thread_store.c', 'threads/thread_task_ops.c',
  'threads/thread_traces.c', 'threads/threads.c',
  'units/kept_outputs.c', 'units/stop.c', 'units/units.c',
  dependencies: [part['bus'], part['feed'], part['print'], part['report'], part['taskfile'], part['thread'], part['util'],
    part['client'], part['systemd'], part['kernel_fitness'], dependency('libkmod')],
  install: true, install_dir: get_option('sbindir'))
