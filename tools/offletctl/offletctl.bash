# SPDX-License-Identifier: MIT
# shellcheck shell=bash
# Completion for offletctl. Verbs and options come from its own --help.

_offletctl_tasks() {
	local file
	for file in /etc/offlet/tasks/*.y*ml; do
		[[ -e $file ]] && file=${file##*/} && echo "${file%.*}"
	done
	[[ -e /proc/offlet/tasks ]] && sed '1d; s/ .*//' /proc/offlet/tasks
}

_offletctl() {
	local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
	local verb=${COMP_WORDS[1]} choices=''

	if ((COMP_CWORD == 1)); then
		choices=$("$1" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
	elif [[ $word == -* ]]; then
		choices=$("$1" "$verb" --help 2>/dev/null | sed -n 's/^  \(--[a-z-]*\) .*/\1/p')
	elif [[ $before == --format && $verb == stats ]]; then
		choices='text json cyclictest histogram prometheus svg'
	elif [[ $before == --format ]]; then
		choices='table csv jsonl vcd'
	elif [[ $before == --clock ]]; then
		choices='raw monotonic realtime'
	elif [[ $before == --set ]]; then
		compopt +o default 2>/dev/null # a time follows, not a file
	elif [[ $before == core ]]; then
		choices='hold release'
	elif [[ $before != --output && ! $verb =~ ^(check|run|simulate|doctor|bench|core)$ ]]; then
		choices=$(_offletctl_tasks | LC_ALL=C grep -x $'[A-Za-z0-9_.\x80-\xff-]*')
	fi
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _offletctl offletctl
