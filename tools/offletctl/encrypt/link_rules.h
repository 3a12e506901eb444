/* SPDX-License-Identifier: MIT */
/* All that differs between architectures in linking a hyplet beforehand. */
#ifndef ENCRYPT_LINK_RULES_H
#define ENCRYPT_LINK_RULES_H

#include <stdint.h>

struct link_rules {
	unsigned int machine; /* as ELF numbers them */
	uint64_t page_bytes; /* the largest that its kernels have, so one file suits all */
	const char *cross_libm; /* where Debian and Ubuntu have it, with the cross compiler */

	/* The types of relocation, by what each stores in a word */
	unsigned int nothing;
	unsigned int own_address;
	unsigned int symbol, symbol_in_got, function_in_plt;
	unsigned int thread_offset;
};

/* NULL if the module has no port to @machine */
const struct link_rules *link_rules_of(unsigned int machine);

#endif
