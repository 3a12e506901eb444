# SPDX-License-Identifier: MIT
stock_dir = get_option('prefix') / get_option('libdir') / 'offlet'
public_include = include_directories('include')
includes = [include_directories('.', '../kmod'), public_include]

# Each part is a static library, and depends only on those above it.
parts = {
  'util': [files('util/params.c', 'util/text.c', 'util/units.c', 'util/util.c'), [], []],
  'print': [files('print/print.c'), [], []],
  'taskfile': [
    files('taskfile/fingerprint.c', 'taskfile/keys.c', 'taskfile/names.c', 'taskfile/rules.c',
      'taskfile/source.c', 'taskfile/taskfile.c', 'taskfile/tree.c', 'taskfile/values.c'),
    ['util'], ['yaml-0.1']],
  'machine': [
    files('machine/cpus.c', 'machine/gpio_drivers.c', 'machine/gpio_lines.c', 'machine/machine.c'),
    ['util'], ['libgpiod']],
  'bus': [files('bus/bus.c', 'bus/wait.c'), ['util'], ['libsystemd']],
  'thread': [
    files('thread/beacon.c', 'thread/cores.c', 'thread/locker.c', 'thread/stop_socket.c'),
    ['bus', 'machine'], []],
  'report': [
    files('report/lateness.c', 'report/reasons.c', 'report/report.c'),
    ['taskfile', 'machine'], ['jansson']],
  'hypfile': [
    files('hypfile/analyser.c', 'hypfile/elf_file.c', 'hypfile/hypfile.c', 'hypfile/rules.c',
      'hypfile/signature.c'),
    ['taskfile'], ['libelf', 'libsodium']],
  'loader': [
    files('loader/loaded.c', 'loader/place.c', 'loader/regions.c', 'loader/session.c'),
    ['hypfile', 'services'], ['libdw', 'libsodium']],
}

# For code that runs inside a hyplet, where there is no libc and may be no floating point
bare_args = ['-fno-stack-protector', '-fno-builtin', '-U_FORTIFY_SOURCE', '-DHYP_NO_STAMP']
bare_args += cc.get_supported_arguments('-fno-tree-loop-distribute-patterns', '-mno-outline-atomics')
integer_args = host_machine.cpu_family() == 'aarch64' ? ['-mgeneral-regs-only'] : []
bare = {'include_directories': includes, 'pic': true,
  'override_options': ['optimization=2', 'b_sanitize=none', 'b_lto=false']}

part = {'services': declare_dependency(link_with: static_library('services',
  'runtime/services.c', c_args: bare_args + integer_args, kwargs: bare))}
foreach name, makings : parts
  needs = [cc.find_library('m'), dependency('threads')]
  foreach other : makings[1]
    needs += part[other]
  endforeach
  foreach package : makings[2]
    needs += dependency(package)
  endforeach
  part += {name: declare_dependency(
    link_with: static_library(name, makings[0], include_directories: includes, pic: true,
      dependencies: needs, c_args: '-DSTOCK_DIRECTORY="@0@"'.format(stock_dir)),
    include_directories: includes, dependencies: needs)}
endforeach

hyplet_runtime = static_library('offlet-hyplet', 'runtime/print_stub.c',
  link_whole: static_library('stubs', 'runtime/stubs.c', 'runtime/support.c',
    c_args: bare_args + integer_args, gnu_symbol_visibility: 'hidden', kwargs: bare),
  c_args: bare_args, gnu_symbol_visibility: 'hidden', install: true, kwargs: bare)

in_library = bare_args + ['-DHYP_IN_LIBRARY']
libofflet = shared_library('offlet',
  'api/assignment.c', 'api/client.c', 'api/events.c', 'api/hyplets.c', 'api/lock_wait.c',
  'api/prints.c', 'api/server.c', 'api/settings.c', 'api/walk.c',
  link_whole: [
    static_library('hyplet-side', 'runtime/stubs.c', 'api/dispatch.c', 'api/lock.c',
      c_args: in_library + integer_args, kwargs: bare),
    static_library('hyplet-print', 'runtime/print_stub.c', c_args: in_library, kwargs: bare),
  ],
  c_args: ['-DHYP_NO_STAMP', cc.get_supported_arguments('-mno-outline-atomics')],
  dependencies: [part['loader'], part['bus'], part['print'], part['report']],
  link_args: ['-Wl,-z,now,-z,relro,--gc-sections,--version-script=' + meson.current_source_dir() / 'api/libofflet.map'],
  link_depends: 'api/libofflet.map',
  version: '1.0.0', install: true)

install_headers('include/offlet/hyplet.h', 'include/offlet/offlet.h', subdir: 'offlet')
install_headers('../kmod/include/offlet.h', '../kmod/include/freestanding.h', subdir: 'offlet/kernel')

# Bound to itself, so that a hyplet's own step() is never libc's.
hyplet_link_args = ['-Wl,-Bsymbolic', '-Wl,-z,now', '-Wl,--as-needed', '-lm']
pkgconfig = import('pkgconfig')
pkgconfig.generate(name: 'offlet', description: 'Run a function of a program on a held core',
  libraries: ['-L${libdir}', '-lofflet'])
pkgconfig.generate(name: 'offlet-hyplet', description: 'Build a hyplet for a task file',
  libraries: ['-L${libdir}', '-Wl,-u,hyp_services,-u,memcpy', '-lofflet-hyplet', hyplet_link_args])
