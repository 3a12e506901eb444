# SPDX-License-Identifier: MIT
# Not installed. `tools/lab format` runs it to write docs/*.schema.json.
executable('task-schema', 'main.c', dependencies: [part['taskfile'], dependency('jansson')])
