# SPDX-License-Identifier: MIT
foreach unit : ['offletd.service', 'offlet@.service', 'offlet-core@.service', 'offlet-key.service',
    'offlet-metrics.service']
  configure_file(input: unit + '.in', output: unit, install_dir: 'lib/systemd/system',
    configuration: {
      'BINDIR': get_option('prefix') / get_option('bindir'),
      'SBINDIR': get_option('prefix') / get_option('sbindir'),
    })
endforeach
install_data('offlet-metrics.timer', install_dir: 'lib/systemd/system')

dbus_dir = get_option('datadir') / 'dbus-1'
install_data('org.offlet.Offlet1.service', install_dir: dbus_dir / 'system-services')
install_data('org.offlet.Offlet1.xml', install_dir: dbus_dir / 'interfaces')
# The bus reads policies from only these two places.
install_data('org.offlet.Offlet1.conf',
  install_dir: get_option('prefix') == '/usr' ? dbus_dir / 'system.d' : '/etc/dbus-1/system.d')
install_data('offlet.sysusers', rename: 'offlet.conf', install_dir: 'lib/sysusers.d')
install_data('offlet.tmpfiles', rename: 'offlet.conf', install_dir: 'lib/tmpfiles.d')
install_emptydir('/etc/offlet/tasks')
