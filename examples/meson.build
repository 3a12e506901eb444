# SPDX-License-Identifier: MIT
shared_module('spindle', 'spindle.c', c_args: '-Wno-missing-prototypes', kwargs: hyplet)
foreach name : ['button', 'calculator', 'embedded']
  executable(name, name + '.c', c_args: name == 'embedded' ? [] : integer_args, kwargs: program + for_guests)
endforeach
