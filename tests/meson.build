# SPDX-License-Identifier: MIT
if get_option('lab')
  # Static, since it also runs in a guest whose libc is older.
  executable('agent', '../tools/labkit/guest/agent.c', link_args: '-static', kwargs: for_guests)
  foreach name : ['embed', 'kvm']
    executable(name, 'programs' / name + '.c', dependencies: cc.find_library('m'),
      kwargs: program + for_guests)
  endforeach
  executable('embed-fixed', 'programs/embed.c', dependencies: cc.find_library('m'),
    c_args: '-fno-pie', link_args: '-no-pie', kwargs: program + for_guests)
  foreach name : ['line_claims', 'nonsense', 'rpc', 'supervise']
    executable(name, 'programs' / name + '.c', dependencies: part['bus'], kwargs: program + for_guests)
  endforeach
  executable('feeder', 'programs/feeder.c', dependencies: part['feed'], kwargs: for_guests)
  executable('page_nonsense', 'programs/page_nonsense.c', include_directories: includes,
    kwargs: for_guests)
  # These are preloaded.
  foreach name, folder : {'meddler': 'programs', 'start_timer': 'bench', 'unknown_abi': 'programs'}
    shared_module(name, folder / name + '.c', name_prefix: '', include_directories: includes,
      kwargs: for_guests)
  endforeach
  executable('peers', 'bench/peers.c', kwargs: program + for_guests)
  if host_machine.cpu_family() == 'aarch64'
    executable('touch-switch', 'bench/touch_switch.c', kwargs: for_guests)
    executable('gaps', 'bench/gaps.c', kwargs: for_guests)
  else
    custom_target('linux-stand-in.bin', output: 'linux-stand-in.bin', command: to_flat_file,
      build_by_default: true,
      input: executable('linux-stand-in', 'bench/linux_stand_in.c', include_directories: includes,
        c_args: held_args + ['-ffreestanding', '-mcmodel=medany', '-fno-pie', '-fno-stack-protector'],
        link_args: ['-nostdlib', '-static', '-no-pie', '-Wl,--build-id=none',
          '-T', meson.current_source_dir() / 'bench/linux_stand_in.lds'],
        link_depends: 'bench/linux_stand_in.lds', override_options: ['optimization=2']))
  endif
endif

test_hyplets = {'asserts': integer_args, 'edge_maker': integer_args, 'features': [], 'handlers': integer_args, 'mistakes': integer_args, 'sharing': [], 'samples': [],
  'counted_feed': [], 'supervised': integer_args, 'fed': integer_args, 'takes': integer_args, 'sockets': [],
  'pattern': integer_args, 'registers': integer_args, 'most_variables': integer_args}
shared_module('secret', 'hyplets/secret.c', c_args: '-Wno-missing-prototypes',
  dependencies: cc.find_library('m'), kwargs: hyplet + for_guests)
foreach name : ['ancient_edge', 'scribbler']
  shared_module(name, 'hyplets' / name + '.c', c_args: integer_args + ['-Wno-missing-prototypes'],
    kwargs: hyplet + for_guests + {'include_directories': includes})
endforeach
foreach name, args : test_hyplets
  shared_module(name, 'hyplets' / name + '.c', c_args: args + ['-Wno-missing-prototypes'],
    kwargs: hyplet + for_guests)
endforeach

foreach build : ['1', '2', '3', '4']
  shared_module('rebuilt' + build, 'hyplets/rebuilt.c',
    c_args: integer_args + ['-Wno-missing-prototypes', '-DBUILD=' + build], kwargs: hyplet + for_guests)
endforeach

# The tests build these two from tests/frozen. Here they meet today's headers, and the linters.
executable('released', 'programs/released.c', kwargs: program)
shared_module('all_services', 'hyplets/all_services.c', kwargs: hyplet)

static_library('hyplet_unit_test', 'programs/hyplet_unit_test.c', 'hyplets/unit_tested.c',
  c_args: '-Wno-missing-prototypes', include_directories: includes)
static_library('control_layout', 'programs/control_layout.c', include_directories: includes)
static_library('hyplet_host', 'programs/hyplet_host.c', include_directories: includes)
if not meson.is_cross_build()
  # With -Bsymbolic, a call from one of a plugin's files to another is direct.
  qemu_plugin = {'name_prefix': '', 'link_args': '-Wl,-Bsymbolic'}
  shared_module('count', 'bench/count.c', 'bench/vcpu.c', kwargs: qemu_plugin)
  shared_module('waypoints', 'bench/waypoints.c', 'bench/vcpu.c', kwargs: qemu_plugin)
  shared_module('touch', 'bench/touch.c', 'bench/touch_bus.c', 'bench/touch_cold.c',
    'bench/touch_shared.c', 'bench/prefetch.c', 'bench/vcpu.c', kwargs: qemu_plugin)
endif

if get_option('fuzz')
  cmocka = dependency('cmocka')
  sanitized = [
    executable('test_simulator', 'unit/test_simulator.c', sim_engine_sources, local_sources,
      engine_common_sources, include_directories: [ctl_include, sim_include],
      dependencies: [cmocka, part['loader']]),
    executable('test_feed_queue', 'unit/test_feed_queue.c', '../kmod/engine/feed_keeper.c',
      '../tools/offletctl/local/local_feed.c', '../libofflet/hyplet/services.c',
      include_directories: [ctl_include, sim_include], dependencies: [cmocka, part['feed'], part['hypfile']]),
    executable('test_decoder', 'unit/test_decoder.c', dependencies: [cmocka, part['hypfile']]),
    executable('test_decoder_riscv', 'unit/test_decoder_riscv.c', dependencies: [cmocka, part['hypfile']]),
    executable('test_rings', 'unit/test_rings.c', dependencies: [cmocka, part['util']]),
    executable('test_histogram', 'unit/test_histogram.c', dependencies: [cmocka, part['report']]),
    executable('test_report', 'unit/test_report.c', dependencies: [cmocka, part['report']]),
    executable('test_partition_view', 'unit/test_partition_view.c', partition_view_sources,
      '../offletd/partition/partition_orders.c', include_directories: '../offletd',
      dependencies: [cmocka, part['print'], part['report']]),
    executable('test_print', 'unit/test_print.c', '../libofflet/hyplet/services.c',
      '../libofflet/hyplet/print_stub.c', c_args: '-DHYP_IN_LIBRARY',
      dependencies: [cmocka, part['print'], part['util']]),
  ]
  on_model = {'include_directories': [includes, 'unit'], 'dependencies': [cmocka, dependency('threads')]}
  model = static_library('model', 'unit/model.c', engine_sources, kwargs: on_model)
  foreach name : ['test_admission', 'test_banks', 'test_chains', 'test_dht22', 'test_interlock', 'test_scheduler',
    'test_cycle_times', 'test_recorder', 'test_sharing', 'test_swaps', 'test_timed_edges', 'test_transfers',
    'test_wires']
    sanitized += executable(name, 'unit' / name + '.c', link_with: model, kwargs: on_model)
  endforeach
  sanitized += executable('test_partition_chores', 'unit/test_partition_chores.c',
    '../kmod/partition/linux_watch.c', '../kmod/partition/own_chores.c',
    '../kmod/partition/page_orders.c', '../kmod/partition/task_news.c', link_with: model, kwargs: on_model)
  sanitized += executable('test_pi_bus', 'unit/test_pi_bus.c', 'unit/pi_blocks.c',
    '../kmod/nanovisor/controllers/pi_i2c.c', '../kmod/nanovisor/controllers/pi_spi.c',
    c_args: ['-include', 'pi_blocks.h'], kwargs: on_model)
  foreach name, sources : {'capture': capture_sources, 'encrypted': [], 'hypfile': [], 'print': [], 'taskfile': []}
    sanitized += executable('fuzz_' + name, 'fuzz/fuzz_' + name + '.c', sources,
      include_directories: ctl_include, dependencies: [part['hypfile'], part['print'], part['taskfile']],
      link_args: '-fsanitize=fuzzer')
  endforeach
  sanitized += executable('fuzz_feed', 'fuzz/fuzz_feed.c', feed_file_sources,
    include_directories: ctl_include, dependencies: [part['report'], libcsv],
    link_args: '-fsanitize=fuzzer')
  alias_target('sanitized', sanitized)
endif
