# SPDX-License-Identifier: MIT
sodium = dependency('libsodium')
quotes = declare_dependency(dependencies: sodium,
  link_with: static_library('quotes', 'quote.c', 'support.c', dependencies: sodium))

executable('path-keygen', 'keygen.c', dependencies: quotes, kwargs: for_guests)
executable('path-verifier', 'verifier.c', 'model.c', dependencies: quotes, kwargs: for_guests)
executable('path-measurer', 'measurer.c', 'gate.c', 'tally.c', c_args: integer_args,
  dependencies: [quotes, dependency('threads')], kwargs: program + for_guests)

# The hook names a block by its return address, which after a tail call would be the caller's.
traced_args = ['-fsanitize-coverage=trace-pc', '-fno-optimize-sibling-calls']
executable('pump', 'pump.c', 'hook.c',
  objects: static_library('dose', 'dose.c', c_args: traced_args).extract_objects('dose.c'),
  kwargs: program + for_guests)

# The test's and the benchmark's own clients
if get_option('lab')
  executable('path-client', '../../tests/programs/path_client.c', kwargs: program + for_guests)
  executable('traced-loop', 'hook.c', include_directories: public_include,
    link_with: [libofflet, static_library('traced-loop', '../../tests/bench/traced_loop.c',
      include_directories: public_include, c_args: traced_args)],
    kwargs: for_guests)
endif

install_subdir('.', install_dir: get_option('datadir') / 'offlet/examples/attestation',
  strip_directory: true, exclude_files: 'meson.build')
