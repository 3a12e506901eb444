# SPDX-License-Identifier: MIT
capture_sources = files('sim/capture.c', 'sim/capture_header.c', 'sim/capture_probe.c')
feed_file_sources = files('feed/feed_cells.c', 'feed/feed_columns.c', 'feed/feed_csv.c',
  'feed/feed_file.c', 'feed/feed_header.c', 'feed/feed_json.c', 'feed/feed_lines.c',
  'feed/feed_number.c')
# These have no pkg-config files, or not in every distribution.
libcsv = cc.find_library('csv', has_headers: 'csv.h')
libfdt = cc.find_library('fdt', has_headers: 'libfdt.h')
ctl_include = include_directories('.')
ctl_needs = [part['loader'], part['bus'], part['feed'], part['print'], part['report'], part['thread'],
  part['client'], part['systemd'], part['kernel_fitness'], part['taskfile'], dependency('smartcols'), libcsv,
  libfdt]
local_sources = files('local/debugger.c', 'local/local_task.c', 'local/watchdog.c')

# offletctl has two copies of the engine's ported files: the thread's, and the simulator's under
# other names. A function that is missing from this list shows as a duplicate when it is linked.
sim_renames = []
foreach name : ['debounce_install', 'engine_fail', 'engine_init', 'engine_run', 'plan_stop',
    'plan_after_edge', 'plan_unusual_step', 'roster_chores', 'roster_end', 'roster_follow_circuit',
    'roster_read_mail', 'roster_move', 'roster_warm', 'i2c_on_lines', 'spi_on_lines']
  sim_renames += '-D@0@=sim_@0@'.format(name)
endforeach
sim_include = include_directories('sim')
sim_engine_sources = files('sim/sim_call.c', 'sim/sim_stack.c', 'sim/simulator.c',
  'sim/stack_switch.c') + engine_ported_sources
sim = static_library('sim',
  'sim/driven_line.c', 'sim/pin_recorder.c', 'sim/replay.c', 'sim/sim_file.c', 'sim/sim_lines.c',
  'sim/frame_size.c', 'sim/sanitizers.c',
  'sim/sim_feed.c', 'sim/sim_feeders.c', 'sim/sim_trace.c', 'sim/simulation.c', 'sim/timetable.c',
  capture_sources, sim_engine_sources,
  c_args: sim_renames,
  include_directories: [ctl_include, sim_include],
  dependencies: ctl_needs)

executable('offletctl',
  'interrupts.c', 'main.c', 'options.c',
  'bench/bench_load.c', 'bench/bench_loopback.c', 'bench/bench_rates.c', 'bench/bench_task.c',
  'bench/loopback_store.c',
  'client/fetch.c', 'client/set_call.c', 'client/unit_job.c', 'client/whole_circuit.c',
  'encrypt/constructors.c', 'encrypt/encrypt_file.c', 'encrypt/flat_image.c', 'encrypt/key_file.c',
  'encrypt/link_rules.c', 'encrypt/relocate.c', 'encrypt/secrecy.c', 'verbs/encrypt.c', 'verbs/key.c', 'verbs/locate.c',
  'feed/feed_loop.c', 'feed/feed_threads.c', 'feed/feed_unwired.c', 'feed/feeder.c',
  'feed/own_feeds.c', feed_file_sources,
  'output/blocked.c', 'output/cyclictest.c', 'output/decades.c', 'output/log_sender.c',
  'output/partition_text.c', 'output/prints.c', 'output/progress.c', 'output/prometheus.c', 'output/rows.c',
  'output/run_progress.c', 'output/sink.c', 'output/summary.c', 'output/terminal.c',
  'output/trace_columns.c', 'output/trace_rows.c',
  'output/members.c', 'output/vcd_writer.c', 'output/whole_file.c',
  'output/why_late.c',
  'output/rows_plot.c', 'plot/jitter_plot.c', 'plot/saved_rows.c', 'plot/svg_parts.c',
  'plot/thinned.c', 'plot/time_plot.c', 'plot/time_plot_svg.c',
  'partition/payload_file.c',
  'partition/linux_store.c', 'partition/store_image.c', 'partition/store_tree.c',
  'partition/board_tree.c', 'partition/both_sides.c', 'partition/domain_trees.c',
  'partition/output_folder.c', 'partition/partition_plan.c',
  'partition/plan_devices.c', 'partition/plan_harts.c',
  'partition/plan_lines.c', 'partition/plan_payload.c', 'partition/plan_pmp.c',
  'partition/plan_regions.c', 'partition/plan_store.c', 'partition/plan_tasks.c',
  'partition/references.c', 'partition/tree_editor.c', 'output/source_json.c', 'verbs/partition.c',
  'reload/line_up.c', 'reload/param_notes.c', 'reload/reload_client.c', 'reload/reload_protocol.c',
  'reload/reload_server.c', 'reload/reloader.c', 'reload/swappable.c', 'runners/thread/thread_swap.c',
  'runners/module_runner.c', 'runners/owned_rings.c',
  'runners/thread/caller.c', 'runners/thread/gpiod_pins.c', 'runners/thread/thread_clients.c',
  'runners/thread/thread_core.c', 'runners/thread/thread_daemon.c',
  'runners/thread/thread_engine.c', 'runners/thread/thread_recorders.c',
  'runners/thread/thread_runner.c',
  'runners/thread/thread_sharing.c', 'runners/thread/thread_spawn.c',
  'runners/thread/thread_stop.c', 'runners/thread/thread_tasks.c',
  'task/checked.c', 'task/final_report.c', 'task/in_unit.c', 'task/task_hyplet.c',
  'task/saved_params.c', 'output/saved_text.c', 'verbs/unsave.c',
  'task/judge.c', 'task/requirement.c',
  'client/unit_states.c', 'output/machine_metrics.c', 'output/unit_notes.c', 'verbs/metrics.c',
  'task/admit_files.c', 'task/circuit_plan.c', 'task/condition_range.c',
  'task/resolve_links.c', 'task/share_budgets.c', 'task/task_feed_key.c', 'task/warnings.c',
  'verbs/bench.c', 'verbs/check.c', 'verbs/doctor.c', 'verbs/doctor_checks.c',
  'verbs/doctor_loopback.c', 'verbs/feed.c',
  'verbs/hold_release.c', 'verbs/logs.c', 'verbs/reload.c', 'verbs/reset.c', 'verbs/restart.c',
  'verbs/run.c', 'verbs/set.c', 'verbs/simulate.c', 'verbs/start.c', 'verbs/stats.c',
  'verbs/status.c', 'verbs/stop_task.c', 'verbs/trace.c', 'verbs/watch.c',
  'local/local_circuit.c', 'local/local_feed.c', local_sources, engine_sources,
  include_directories: [ctl_include, 'runners/thread'],
  link_with: sim,
  dependencies: ctl_needs,
  install: true)

install_data('offletctl.bash', rename: 'offletctl',
  install_dir: get_option('datadir') / 'bash-completion/completions')
