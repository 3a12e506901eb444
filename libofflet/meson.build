# SPDX-License-Identifier: MIT
stock_dir = get_option('prefix') / get_option('libdir') / 'offlet'
public_include = include_directories('include')
includes = [include_directories('.', '../kmod'), public_include]

gpiod_major = dependency('libgpiod', version: '>=1.6').version().split('.')[0]
part_args = ['-DSTOCK_DIRECTORY="@0@"'.format(stock_dir), '-DLIBGPIOD_MAJOR=' + gpiod_major]

# Each part is a static library, and depends only on those above it.
parts = {
  'util': [
    files('common/util/member_key.c', 'common/util/params.c', 'common/util/quantities.c',
      'common/util/pass_descriptor.c', 'common/util/remedy.c', 'common/util/text.c', 'common/util/util.c'),
    [], []],
  'print': [files('common/print/print.c'), [], []],
  'task': [files('common/task/runtime.c', 'common/task/task_name.c'), ['util'], []],
  'taskfile': [
    files('common/taskfile/circuit_file.c', 'common/taskfile/decode.c',
      'common/taskfile/run_order.c', 'common/taskfile/shared_lines.c', 'common/taskfile/task_links.c',
      'common/taskfile/fingerprint.c', 'common/taskfile/installed.c', 'common/taskfile/keys.c',
      'common/taskfile/maps.c', 'common/taskfile/offlet_keys.c', 'common/taskfile/offlet_rules.c',
      'common/taskfile/rules.c', 'common/taskfile/source.c', 'common/taskfile/taskfile.c',
      'common/taskfile/tree.c', 'common/taskfile/values.c', 'common/taskfile/task_lines.c',
      'common/taskfile/two_way_lines.c', 'common/taskfile/bus_fields.c',
      'common/taskfile/bus_keys.c', 'common/taskfile/bus_rules.c',
      'common/taskfile/partition_file.c'),
    ['task', 'descriptors'], ['yaml-0.1']],
  'machine': [
    files('common/machine/bus_controllers.c',
      'common/machine/cpu_choice.c', 'common/machine/dram_clock.c', 'common/machine/pi_config.c',
      'common/machine/cpus.c', 'common/machine/gpio_drivers.c', 'common/machine/gpio_library.c',
      'common/machine/gpio_open_drain.c', 'common/machine/hart_facts.c', 'common/machine/partition_node.c',
      'common/machine/gpio_lines.c', 'common/machine/key_state.c', 'common/machine/machine.c'),
    ['util'], ['libgpiod']],
  'kernel_fitness': [files('common/machine/kernel_fitness.c'), ['machine'], ['zlib']],
  'bus': [files('common/bus/bus.c', 'common/bus/wait.c'), ['util'], ['libsystemd']],
  'thread': [
    files('common/thread/beacon.c', 'common/thread/thread_cores.c', 'common/thread/locker.c', 'common/thread/stop_socket.c',
      'common/thread/order_socket.c'),
    ['bus', 'machine'], []],
  'client': [files('common/client/row_reader.c', 'common/client/staged_set.c'), ['thread'], []],
  'report': [
    files('common/report/counters.c', 'common/report/lateness.c', 'common/report/reasons.c',
      'common/report/circuit_report.c', 'common/report/feed_report.c',
      'common/report/calls_and_worst.c', 'common/report/load.c',
      'common/report/param_store.c',
      'common/report/report.c', 'common/report/saved.c', 'common/report/traces.c'),
    ['task', 'machine'], ['jansson']],
  'feed': [files('common/feed/refusal.c', 'common/feed/sender.c'), ['bus', 'report'], []],
  'systemd': [files('common/systemd/journal.c', 'common/systemd/unit_list.c'), ['bus', 'report', 'taskfile'], []],
  'hypfile': [
    files('common/hypfile/allowed.c', 'common/hypfile/analyser.c', 'common/hypfile/complaints.c',
      'common/hypfile/declarations.c', 'common/hypfile/elf_file.c', 'common/hypfile/hypfile.c',
      'common/hypfile/cplusplus.c', 'common/hypfile/demangle.c', 'common/hypfile/instrumented.c',
      'common/hypfile/architecture.c', 'common/hypfile/code.c', 'common/hypfile/source_line.c',
      'common/hypfile/isa/arm64.c', 'common/hypfile/isa/riscv.c', 'common/hypfile/limits.c',
      'common/hypfile/encrypted_file.c', '../kmod/encrypted/header_reader.c',
      'common/hypfile/optional_lines.c', 'common/hypfile/signature.c'),
    ['util', 'demangler'], ['libelf', 'libdw', 'libsodium']],
  'loader': [
    files('common/loader/loaded.c', 'common/loader/place.c', 'common/loader/regions.c', 'common/loader/session.c'),
    ['hypfile', 'services'], ['libdw', 'libsodium']],
}

# For all code that runs on a held core. A held hart has no vectors, which some distributions'
# compilers use by default. On many harts a misaligned access is a trap to firmware.
held_args = host_machine.cpu_family() == 'riscv64' ? ['-march=rv64gc', '-mstrict-align'] : []

# For code that runs inside a hyplet, where there is no libc and may be no floating point
bare_args = ['-fno-stack-protector', '-fno-builtin', '-U_FORTIFY_SOURCE', '-DHYP_NO_STAMP', held_args]
bare_args += cc.get_supported_arguments('-fno-tree-loop-distribute-patterns')
bare_args += host_machine.cpu_family() == 'aarch64' ? ['-mno-outline-atomics'] : []
integer_args = host_machine.cpu_family() == 'aarch64' ? ['-mgeneral-regs-only'] : held_args
bare = {'include_directories': includes, 'pic': true,
  'override_options': ['optimization=2', 'b_sanitize=none', 'b_lto=false']}

part = {'services': declare_dependency(link_with: static_library('services',
  'hyplet/services.c', c_args: bare_args + integer_args, kwargs: bare))}

# The C++ compiler's static support library. Only its demangler is taken, which is plain C.
part += {'demangler': cc.find_library('supc++')}

# common/taskfile/descriptors/descriptors.h says why these are built again, under other names.
renames = []
foreach name : offlet_names
  renames += '-Dofflet_@0@=described_offlet_@0@'.format(name)
endforeach
foreach name : ['poller_fill_row', 'poller_get_as_seen', 'poller_on_one_bank']
  renames += '-D@0@=described_@0@'.format(name)
endforeach
part += {'descriptors': declare_dependency(link_with: static_library('descriptors',
  'common/taskfile/descriptors/descriptors.c', offlet_sources, c_args: renames,
  include_directories: [includes, 'common/taskfile/descriptors']))}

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
      dependencies: needs, c_args: part_args),
    include_directories: includes, dependencies: needs)}
endforeach

hyplet_runtime = static_library('offlet-hyplet', 'hyplet/print_stub.c', 'hyplet/period_stub.c',
  link_whole: static_library('stubs', 'hyplet/stubs.c', 'hyplet/next_stub.c', 'hyplet/bus_stubs.c',
    'hyplet/edge_stubs.c', 'hyplet/fail_stub.c', 'hyplet/assert_stub.c', 'hyplet/standalone.c', 'hyplet/test_access.c',
    'hyplet/take_stub.c', 'hyplet/compiler_routines.c', c_args: bare_args + integer_args, gnu_symbol_visibility: 'hidden', kwargs: bare),
  c_args: bare_args, gnu_symbol_visibility: 'hidden', install: true, kwargs: bare)

in_library = bare_args + ['-DHYP_IN_LIBRARY']
libofflet = shared_library('offlet',
  'api/assignment.c', 'api/rpc_caller.c', 'api/listener.c', 'api/hyplets.c', 'api/lock_wait.c',
  'api/flush_prints.c', 'api/server.c', 'api/settings.c', 'api/walk.c',
  'api/client/ask_daemon.c', 'api/client/direct_link.c', 'api/client/follow.c', 'api/client/handle.c',
  'api/client/feeding.c', 'api/client/run_end.c', 'api/client/variables.c',
  link_whole: [
    static_library('hyplet-side', 'hyplet/stubs.c', 'hyplet/next_stub.c', 'hyplet/dispatch.c',
      'hyplet/edge_stubs.c', 'hyplet/fail_stub.c', 'hyplet/assert_stub.c',
      'hyplet/bus_stubs.c', 'hyplet/take_stub.c', 'hyplet/lock.c', c_args: in_library + integer_args, kwargs: bare),
    static_library('hyplet-doubles', 'hyplet/print_stub.c', 'hyplet/period_stub.c',
      c_args: in_library, kwargs: bare),
  ],
  c_args: ['-DHYP_NO_STAMP', cc.get_supported_arguments('-mno-outline-atomics')],
  dependencies: [part['loader'], part['bus'], part['print'], part['report'], part['task'],
    part['client'], part['feed']],
  link_args: ['-Wl,-z,now,-z,relro,--gc-sections,--version-script=' + meson.current_source_dir() / 'api/libofflet.map'],
  link_depends: 'api/libofflet.map',
  version: '1.1.0', install: true)

install_headers('include/offlet/client.h', 'include/offlet/hyplet.h', 'include/offlet/offlet.h',
  'include/offlet/test.h', subdir: 'offlet')
install_headers('../kmod/include/offlet.h', '../kmod/include/freestanding.h', subdir: 'offlet/kernel')

# Users get the Python package from pip or from python3-offlet, which know where it belongs.
if get_option('lab')
  install_subdir('python/offlet', install_dir: 'lib/python3/dist-packages',
    exclude_directories: '__pycache__')
endif

# Bound to itself, so that a hyplet's own step() is never libc's.
hyplet_link_args = ['-Wl,-Bsymbolic', '-Wl,-z,now', '-Wl,--as-needed', '-lm']
# RV64GC counts and swaps bits by calls to libgcc, and g++ would take those from its shared library.
hyplet_link_args += host_machine.cpu_family() == 'riscv64' ? ['-lgcc'] : []
pkgconfig = import('pkgconfig')
pkgconfig.generate(name: 'offlet', description: 'Run a function of a program on a held core',
  libraries: ['-L${libdir}', '-lofflet'])
pkgconfig.generate(name: 'offlet-hyplet', description: 'Build a hyplet for a task file',
  libraries: ['-L${libdir}', '-Wl,-u,hyp_services,-u,memcpy', '-lofflet-hyplet', hyplet_link_args])
