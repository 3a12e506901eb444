// SPDX-License-Identifier: MIT
#include "params.h"

#include "text.h"
#include "quantities.h"

int params_stage(struct hyplet_set *set, const struct hyplet_variables *params, const char *name,
		 const char *value)
{
	struct text known = {};
	uint64_t bits;

	for (size_t i = 0; i < params->count && i < HYPLET_MAX_VARIABLES; i++) {
		bool is_double = params->at[i].type == HYPLET_DOUBLE;
		char own[HYPLET_WORD_SIZE];

		/* The list may come from another process, so a name may lack its terminator. */
		snprintf(own, sizeof(own), "%.*s", HYPLET_WORD_SIZE - 1, params->at[i].name);
		text_list_add(&known, own);
		if (strcmp(own, name) != 0)
			continue;
		if (set->mask >> i & 1)
			return fail(-EINVAL, "parameter '%s' is given twice; keep one", name);
		if (parse_word(value, is_double, &bits))
			return fail(-EINVAL, "parameter '%s' is a %s: %s", name,
				    is_double ? "double" : "long", failure());
		set->bits[i] = bits;
		set->mask |= 1U << i;
		return 0;
	}
	return fail(-EINVAL, "unknown parameter '%s'; the task has %s", name,
		    *known.s ? known.s : "none");
}
