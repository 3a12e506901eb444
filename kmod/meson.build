# SPDX-License-Identifier: GPL-2.0-only
kernel = get_option('kernel')
kernel_release = run_command('sed', '-n', 's/^#define UTS_RELEASE "\\(.*\\)"/\\1/p',
  kernel / 'include/generated/utsrelease.h', check: true).stdout().strip()
module_dir = 'lib/modules' / kernel_release / 'updates'

kbuild = [find_program('build'), kernel, '@PRIVATE_DIR@', '@OUTDIR@']
kbuild_flags = []
if get_option('werror')
  kbuild_flags += ['W=1', 'KCFLAGS=-Werror']
endif
if not get_option('debug')
  kbuild_flags += ['CFLAGS_MODULE=-g0']
endif

# Kbuild knows what is out of date, so it is always asked.
hyplet_module = custom_target('hyplet.ko',
  output: 'hyplet.ko',
  command: [kbuild, meson.current_source_dir(), kbuild_flags,
    get_option('lab') ? ['HYPLET_LAB=1'] : []],
  build_always_stale: true,
  install: true,
  install_dir: module_dir,
)

if get_option('lab')
  only_on_riscv = host_machine.cpu_family() == 'riscv64' ? ['offlet_trespass.ko', 'offlet_ecalls.ko'] : []
  foreach folder, modules : {
    'kmod/example': ['offlet_debounce.ko'],
    'tests/rig': ['offlet_rig.ko', 'offlet_misfit.ko', 'offlet_lookalike.ko', 'offlet_gates.ko',
      'offlet_linux_buses.ko', 'offlet_crowd.ko'] + only_on_riscv,
  }
    custom_target(modules[0],
      output: modules,
      command: [kbuild, meson.project_source_root() / folder, kbuild_flags,
        'OFFLET_INCLUDE=' + meson.current_source_dir() / 'include',
        'KBUILD_EXTRA_SYMBOLS=' + meson.current_build_dir() / 'hyplet.ko.p/Module.symvers'],
      depends: hyplet_module,
      build_always_stale: true,
      install: true,
      install_dir: module_dir,
    )
  endforeach
endif
