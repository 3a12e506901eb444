# SPDX-License-Identifier: MIT
capture_sources = files('sim/capture.c', 'sim/capture_header.c')
ctl_include = include_directories('.')

executable('offletctl',
  'main.c', 'options.c',
  'local/watchdog.c',
  'output/blocked.c', 'output/cyclictest.c', 'output/decades.c', 'output/log_sender.c',
  'output/prints.c', 'output/progress.c',
  'output/prometheus.c', 'output/rows.c', 'output/run_progress.c', 'output/sink.c',
  'output/summary.c', 'output/svg.c', 'output/terminal.c', 'output/vcd_writer.c',
  'output/whole_file.c',
  'runners/module_runner.c',
  'runners/thread/gpiod_pins.c', 'runners/thread/thread_core.c', 'runners/thread/thread_daemon.c',
  'runners/thread/thread_engine.c', 'runners/thread/thread_runner.c',
  'runners/thread/thread_stop.c',
  'verbs/bench.c', 'verbs/check.c', 'verbs/common.c', 'verbs/doctor.c', 'verbs/hold_release.c',
  'verbs/in_unit.c', 'verbs/load.c', 'verbs/logs.c', 'verbs/reload.c', 'verbs/reset.c',
  'verbs/restart.c', 'verbs/run.c', 'verbs/set.c', 'verbs/set_call.c', 'verbs/simulate.c',
  'verbs/start.c', 'verbs/stats.c', 'verbs/status.c', 'verbs/stop_task.c', 'verbs/task_hyplet.c',
  'verbs/unit_job.c', 'verbs/warnings.c', 'verbs/watch.c',
  'sim/replay.c', 'sim/simulation.c', 'sim/timetable.c',
  capture_sources, engine_sources,
  include_directories: [ctl_include, 'runners/thread'],
  dependencies: [part['loader'], part['bus'], part['print'], part['report'], part['thread'],
    part['taskfile'], dependency('smartcols')],
  install: true)

install_data('offletctl.bash', rename: 'offletctl',
  install_dir: get_option('datadir') / 'bash-completion/completions')
