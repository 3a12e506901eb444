# SPDX-License-Identifier: MIT
if get_option('lab')
  executable('agent', '../tools/labkit/guest/agent.c', kwargs: for_guests)
  foreach name : ['embed', 'kvm', 'rpc']
    executable(name, 'programs' / name + '.c', dependencies: cc.find_library('m'),
      kwargs: program + for_guests)
  endforeach
endif

foreach name, args : {'features': [], 'handlers': integer_args, 'mistakes': integer_args}
  shared_module(name, 'hyplets' / name + '.c', c_args: args + ['-Wno-missing-prototypes'],
    kwargs: hyplet + for_guests)
endforeach
