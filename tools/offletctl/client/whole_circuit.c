// SPDX-License-Identifier: MIT
#include "whole_circuit.h"

#include "common/taskfile/taskfile.h"
#include "fetch.h"

/* The word "a:b" may also mean the lone task a_b, from the file "a:b.yaml". */
static bool means_member(const char *word, const struct meant_member *member)
{
	auto_bus sd_bus *bus = NULL;
	auto_json json_t *report = NULL;
	char path[PATH_MAX];

	if (!fetch_report(&bus, word, &report))
		return !strcmp(report_string(report, "name"), member->name);
	return !taskfile_installed(word, path) && taskfile_installed(member->circuit_word, path);
}

int whole_circuit_check(const char *verb, const char *word)
{
	struct meant_member member;

	if (!taskfile_meant_member(word, &member) || !means_member(word, &member))
		return 0;
	return fail(-EINVAL,
		    "%s is for a whole circuit, and '%s' names one member; use `offletctl %s %s`",
		    verb, word, verb, member.circuit);
}
