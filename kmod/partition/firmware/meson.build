# SPDX-License-Identifier: MIT
# Users add these to OpenSBI's source, which they may build on a PC.
install_data('offlet_restart.c', '../protocol/restart_calls.h',
  install_dir: get_option('datadir') / 'offlet/firmware')

if host_machine.cpu_family() == 'riscv64'
  # Some of these undo a distribution's hardening, which needs a C library.
  linux_entry = executable('linux-entry', 'linux_entry_start.S', 'linux_entry.c',
    include_directories: includes,
    c_args: ['-ffreestanding', '-fno-pie', '-mcmodel=medany', '-fno-jump-tables',
      '-fno-stack-protector', held_args],
    link_args: ['-nostdlib', '-static', '-no-pie', '-Wl,--build-id=none',
      '-T', meson.current_source_dir() / 'linux_entry.lds'],
    link_depends: 'linux_entry.lds',
    override_options: ['optimization=2', 'b_sanitize=none', 'b_lto=false', 'b_coverage=false'])

  custom_target('linux-entry.bin',
    input: linux_entry,
    output: 'linux-entry.bin',
    command: [
      run_command(cc.cmd_array(), '-print-prog-name=objcopy', check: true).stdout().strip(),
      '-O', 'binary', '-j', '.text', '@INPUT@', '@OUTPUT@'],
    install: true,
    install_dir: stock_dir,
    install_mode: 'rw-r--r--')
endif
