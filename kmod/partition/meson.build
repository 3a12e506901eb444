# SPDX-License-Identifier: GPL-2.0-only
# The payload sees no header of libc or of Linux, and no floating-point register.
objcopy = find_program(run_command(cc.cmd_array(), '-print-prog-name=objcopy', check: true).stdout().strip())
services_address = '0x01000000'
machine_args = ['-march=rv64imac_zicsr_zifencei', '-mabi=lp64', '-mcmodel=medany', '-mstrict-align']
payload_args = machine_args + [
  '-ffreestanding', '-nostdinc', '-iwithprefixinclude', '-D__KERNEL__',
  '-include', meson.current_source_dir() / 'stand_ins/linux/compiler.h',
  '-DSERVICES_ADDRESS=' + services_address,
  '-fno-pie', '-fno-stack-protector', '-fno-strict-aliasing', '-fno-asynchronous-unwind-tables',
  '-fno-tree-loop-distribute-patterns', '-fno-align-loops', '-ffunction-sections', '-Wno-sign-compare']
payload_link_args = machine_args + ['-nostdlib', '-static', '-no-pie', '-Wl,--build-id=none']
payload_build = {
  'include_directories': include_directories('stand_ins', '..', '../nanovisor', '../arch', '../arch/riscv'),
  'override_options': ['optimization=2', 'b_sanitize=none', 'b_lto=false', 'b_coverage=false', 'b_pie=false'],
}
to_flat_file = [objcopy, '-O', 'binary', '@INPUT@', '@OUTPUT@']

services_script = files('../encrypted/module_services.ld')
payload_services = custom_target('services.bin', output: 'services.bin', command: to_flat_file,
  input: executable('services', '../encrypted/module_services.c', '../arch/riscv/own_routines.c',
    c_args: payload_args, link_depends: services_script, kwargs: payload_build,
    link_args: payload_link_args + ['-Wl,-e,0,--defsym=SERVICES_ADDRESS=' + services_address,
      '-Wl,-T,' + meson.current_source_dir() / '../encrypted/module_services.ld']))

# Meson doesn't see an .incbin, so the file that has one is copied whenever the services change.
payload_start = custom_target('start.S', input: ['payload_start.S', payload_services],
  output: 'start.S', command: ['cp', '@INPUT0@', '@OUTPUT@'])

payload_engine = executable('partition-engine',
  payload_start, 'arena.c', 'hyplet_memory.c', 'linux_watch.c', 'main.c', 'own_chores.c',
  'own_tasks.c', 'restart_link.c',
  'page_orders.c', 'page_tables.c', 'payload_boot.c', 'sifive_pins.c', 'string_routines.c',
  'task_news.c',
  '../arch/riscv/budget_timer.c', '../arch/riscv/clock_costs.c', '../arch/riscv/faults.c',
  '../arch/riscv/hart_entry.S', '../arch/riscv/hart_rehearsal.c', '../arch/riscv/held_hart.c',
  '../arch/riscv/own_routines.c', '../nanovisor/rehearsal.c', '../nanovisor/warming.c',
  engine_ported_sources, engine_bare_sources,
  c_args: payload_args + ['-DSERVICES_FILE="@0@"'.format(payload_services.full_path())],
  link_args: payload_link_args + ['-Wl,--gc-sections,--no-warn-rwx-segments',
    '-Wl,-T,' + meson.current_source_dir() / 'payload.ld'],
  link_depends: 'payload.ld', kwargs: payload_build)

custom_target('partition-engine.bin', input: payload_engine, output: 'partition-engine.bin',
  command: to_flat_file, install: true, install_dir: stock_dir, install_mode: 'rw-r--r--')
