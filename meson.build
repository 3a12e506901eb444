# SPDX-License-Identifier: MIT
project('offlet', 'c',
  version: files('kmod/VERSION'),
  license: 'MIT AND GPL-2.0-only',
  meson_version: '>=1.0',
  default_options: ['c_std=gnu11', 'warning_level=2', 'buildtype=debugoptimized'],
)

add_project_arguments(
  '-D_GNU_SOURCE',
  '-DOFFLET_VERSION="@0@"'.format(meson.project_version()),
  '-Wno-unused-parameter', '-Wno-missing-field-initializers',
  '-Wshadow', '-Wvla', '-Wmissing-prototypes', '-Wformat=2', '-Wno-format-nonliteral',
  language: 'c',
)

if get_option('kernel') != ''
  subdir('kmod')
endif

if get_option('programs')
  cc = meson.get_compiler('c')

  # Reading the list through the fs module makes Meson configure again when it changes.
  offlet_names = []
  offlet_sources = []
  foreach line : import('fs').read('kmod/engine/offlets/list.h').split('\n')
    if line.startswith('OFFLET(')
      name = line.split('(')[1].split(')')[0]
      offlet_names += name
      offlet_sources += files('kmod/engine/offlets' / name + '.c')
    endif
  endforeach

  # Each user of the engine builds the ported files against its own port.h.
  engine_ported_sources = files(
    'kmod/engine/debounce.c', 'kmod/engine/engine.c', 'kmod/engine/plan.c', 'kmod/engine/roster.c',
    'kmod/engine/bus/i2c_lines.c', 'kmod/engine/bus/spi_lines.c')
  engine_bare_sources = offlet_sources + files(
    'kmod/engine/admission.c', 'kmod/engine/choice.c',
    'kmod/engine/circuit.c', 'kmod/engine/circuit_setup.c', 'kmod/engine/interlock.c',
    'kmod/engine/timed_edges.c', 'kmod/engine/job_stats.c',
    'kmod/engine/recorder.c', 'kmod/engine/recorder_setup.c',
    'kmod/engine/timeline.c', 'kmod/engine/banks_setup.c',
    'kmod/engine/wires.c', 'kmod/engine/admission_buses.c',
    'kmod/engine/bus/bus_setup.c', 'kmod/engine/bus/fields.c', 'kmod/engine/bus/transfer.c',
    'kmod/engine/job.c', 'kmod/engine/setup.c', 'kmod/engine/timebase.c',
    'kmod/engine/swap.c',
    'kmod/engine/offlets/builtin.c')
  # A partition's payload has no use for these.
  engine_common_sources = engine_bare_sources + files(
    'kmod/engine/admission_explain.c', 'kmod/engine/feed_keeper.c', 'kmod/engine/job_stats_report.c',
    'kmod/engine/recorder_read.c', 'kmod/engine/swap_setup.c')
  engine_sources = engine_ported_sources + engine_common_sources

  subdir('libofflet')
  if host_machine.cpu_family() == 'riscv64'
    subdir('kmod/partition')
  endif
  subdir('offletd')
  subdir('tools/offletctl')
  subdir('tools/schema')
  subdir('tasks')
  subdir('kmod/partition/firmware')
  subdir('systemd')
  subdir('docs')

  program = {'include_directories': public_include, 'link_with': libofflet}
  for_guests = {'install': get_option('lab'), 'install_dir': 'lib/offlet-lab'}
  subdir('examples')
  subdir('tests')
endif
