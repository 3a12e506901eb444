/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The reader of an encrypted hyplet's header. It has no key, and trusts nothing in the file. The
 * module, `offletctl check` and a fuzzer all build it.
 */
#ifndef ENCRYPTED_HEADER_READER_H
#define ENCRYPTED_HEADER_READER_H

#include "format.h"

/* What a reader must suit */
struct encrypted_target {
	u32 machine; /* as ELF numbers them */
	u64 page_size;
};

/*
 * @header has @size bytes, which are all of a file but its checksum. Returns NULL, or else "cause;
 * remedy", to follow the file's name. The other functions are only for a file that has passed.
 */
const char *encrypted_check(const struct encrypted_header *header, u64 size,
			    const struct encrypted_target *target);

/* The whole pages that hold a segment */
struct hyplet_region encrypted_region(const struct encrypted_segment *segment, u64 page_size);

/* The mask that a line's variable gets in the task of @config; 0 if the line isn't wired. */
u64 encrypted_line_mask(const struct encrypted_variable *line, const struct hyplet_config *config);

/* Lists the parameters or the values. Their `bits` are their addresses, as in a seal. */
void encrypted_list(const struct encrypted_header *header, enum encrypted_variable_kind kind,
		    struct hyplet_variables *list);

/* Lists the feed's columns in the task of @config. @addresses has room for all that may be. */
void encrypted_list_columns(const struct encrypted_header *header,
			    const struct hyplet_config *config, struct hyplet_columns *columns,
			    u64 *addresses);

#endif
