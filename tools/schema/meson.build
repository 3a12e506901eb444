# SPDX-License-Identifier: MIT
# Not installed. `tools/lab format` runs it to write docs/task.schema.json.
executable('task-schema', 'main.c', dependencies: [part['taskfile'], dependency('jansson')])
