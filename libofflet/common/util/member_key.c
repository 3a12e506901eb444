// SPDX-License-Identifier: MIT
#include "member_key.h"

#include "text.h"

int member_key_split(const char *key, const char *const *names, size_t part_count,
		     const char **param)
{
	const char *dot = strchr(key, '.');
	struct text typed, known = {};
	struct suggestion nearest = { .typed = typed.s };

	snprintf(typed.s, sizeof(typed.s), "%.*s", (int)strcspn(key, "."), key);
	for (size_t part = 1; part < part_count; part++) {
		if (dot && !strcmp(names[part], typed.s)) {
			*param = dot + 1;
			return (int)part;
		}
		suggest(&nearest, names[part]);
		text_list_add(&known, names[part]);
	}
	if (!dot)
		return fail(-EINVAL,
			    "'%s' names no member; write MEMBER.PARAMETER, with one of: %s", key,
			    known.s);
	if (nearest.best)
		return fail(-EINVAL, "unknown member '%s'; did you mean '%s'?", typed.s,
			    nearest.best);
	return fail(-EINVAL, "unknown member '%s'; the circuit has %s", typed.s, known.s);
}
