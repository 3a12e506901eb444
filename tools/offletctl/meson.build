# SPDX-License-Identifier: MIT
capture_sources = files('runtimes/capture.c', 'runtimes/capture_header.c')
ctl_include = include_directories('.')

executable('offletctl', 'main.c', 'options.c',
  'verbs/bench.c', 'verbs/check.c', 'verbs/common.c', 'verbs/control.c', 'verbs/doctor.c',
  'verbs/load.c', 'verbs/logs.c', 'verbs/run.c', 'verbs/simulate.c', 'verbs/stats.c',
  'verbs/in_unit.c', 'verbs/start_stop.c', 'verbs/status.c', 'verbs/unit_job.c',
  'verbs/warnings.c', 'verbs/watch.c',
  'output/blocked.c', 'output/cyclictest.c', 'output/prints.c', 'output/progress.c',
  'output/prometheus.c', 'output/rows.c', 'output/run_progress.c', 'output/sink.c',
  'output/summary.c', 'output/svg.c', 'output/terminal.c', 'output/vcd_writer.c',
  'output/whole_file.c',
  'runtimes/gpiod_pins.c', 'runtimes/local.c', 'runtimes/offline.c', 'runtimes/thread.c',
  'runtimes/thread_core.c', 'runtimes/thread_daemon.c', 'runtimes/thread_stop.c',
  'runtimes/replay.c', 'runtimes/timetable.c', 'runtimes/watchdog.c',
  capture_sources, engine_sources,
  include_directories: [ctl_include, 'runtimes'],
  dependencies: [part['loader'], part['bus'], part['print'], part['report'], part['thread'],
    dependency('smartcols')],
  install: true)

install_data('offletctl.bash', rename: 'offletctl',
  install_dir: get_option('datadir') / 'bash-completion/completions')
