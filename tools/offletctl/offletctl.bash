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

# $1 is offletctl, and $2 a task. A daemon that hangs must not hang the shell.
_offletctl_report() {
	timeout 2 "$1" status --json -- "$2" 2>/dev/null
}

_offletctl_members() {
	_offletctl_report "$@" | sed -n 's/^      "name": ".*:\(.*\)",$/\1/p'
}

# The parameters that can be set, which are those with no wire. A circuit's are MEMBER.NAME.
_offletctl_params() {
	_offletctl_report "$@" | awk -F '"' '
		/^  "/ { section = $2 }
		/^    "/ && section == "params" { names[$2] }
		/^    "/ && section == "wires" { delete names[$2] }
		END { for (name in names) print name "=" }' | sort
}

_offletctl_saved_keys() {
	sed -n 's/^    "\(.*\)": {$/\1/p' "/var/lib/offlet/saved/$1.json" 2>/dev/null
}

# The names of the GPIO lines, as either version of libgpiod lists them
_offletctl_lines() {
	gpioinfo 2>/dev/null | sed -n 's/^[[:space:]]*line *[0-9]*:[[:space:]]*"\([^"]*\)".*/\1/p'
}

_offletctl_figures='min mean stddev p50 p99 p999 max sum samples
	calls.min calls.mean calls.p99 calls.max calls.sum calls.samples
	cycles missed overruns over_budget runaways faults throttled lost max_gap_ns extra_calls
	timed_edges max_extra_lateness_ns lost_safe_sends underruns'

# compgen expands its words, so only plain ones may reach it.
_offletctl_plain() {
	LC_ALL=C grep -x $'[A-Za-z0-9_.=\x80-\xff-]*'
}

# Bash breaks rover:wheel into three words. This fills `words`, up to the cursor, with it as one.
_offletctl_join_words() {
	local i
	words=("${COMP_WORDS[0]}")
	for ((i = 1; i <= COMP_CWORD; i++)); do
		if [[ ${COMP_WORDS[i]} == : || ${COMP_WORDS[i - 1]} == : ]]; then
			words[-1]+=${COMP_WORDS[i]}
		else
			words+=("${COMP_WORDS[i]}")
		fi
	done
}

_offletctl() {
	local words
	_offletctl_join_words
	local word=${words[-1]} before=${words[-2]} verb=${words[1]} choices='' prefix=''

	# The task is then the word after the verb, with or without the option.
	[[ $verb == set && ${words[2]:-} == --save && ${#words[@]} -gt 3 ]] && words=("${words[@]:0:2}" "${words[@]:3}")

	if ((COMP_CWORD == 1)); then
		choices=$("$1" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
	elif [[ $word == -* ]]; then
		choices=$("$1" "$verb" --help 2>/dev/null | sed -n 's/^  \(--[a-z-]*\) .*/\1/p')
	elif [[ $before == --format && $verb == stats ]]; then
		choices='text json cyclictest histogram prometheus svg'
	elif [[ $before == --format ]]; then
		choices='table csv jsonl vcd svg'
	elif [[ $before == --require ]]; then
		compopt +o default -o nospace 2>/dev/null # a comparison follows, so a quote comes first
		[[ $word == [\'\"]* ]] && word=${word:1}
		choices=$_offletctl_figures
	elif [[ $before == --clock ]]; then
		choices='raw monotonic realtime'
	elif [[ $before == --set ]]; then
		compopt +o default 2>/dev/null # a time follows, not a file
	elif [[ $verb == bench && " ${words[*]: -3:2} " == *' --loopback '* ]]; then
		compopt +o default 2>/dev/null # a line follows, not a file
		choices=$(_offletctl_lines | _offletctl_plain)
	elif [[ $verb == feed ]] && ((${#words[@]} > 3)); then
		choices='' # a file follows the task
	elif [[ $before == core ]]; then
		choices='hold release'
	elif [[ $verb == key ]] && ((${#words[@]} == 3)); then
		choices='new load'
	elif [[ $verb == unsave ]] && ((${#words[@]} > 3)); then
		choices=$(_offletctl_saved_keys "${words[2]}" | _offletctl_plain)
	elif [[ $verb == set ]] && ((${#words[@]} > 3)); then
		compopt +o default -o nospace 2>/dev/null # a number follows the equals sign
		[[ $word == *=* || $before == = ]] || choices=$(_offletctl_params "$1" "${words[2]}" | _offletctl_plain)
	elif [[ $word == *:* && $before != --output && $verb =~ ^(status|stats|set|unsave|feed|watch|trace|logs|stop)$ ]]; then
		choices=$(_offletctl_members "$1" "${word%:*}" | _offletctl_plain)
		# Bash replaces only what follows the colon, unless the user has made it no word break.
		[[ ${COMP_WORDBREAKS-:} == *:* ]] || prefix=${word%:*}:
		word=${word##*:}
	elif [[ $before != --output && ! $verb =~ ^(check|run|simulate|doctor|bench|core|metrics|key|encrypt|locate|partition)$ ]]; then
		choices=$(_offletctl_tasks | _offletctl_plain)
	fi
	mapfile -t COMPREPLY < <(compgen -P "$prefix" -W "$choices" -- "$word")
}

complete -o default -F _offletctl offletctl
