/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The file that `offletctl encrypt` makes. Makers ship these, so format 1 never changes: anything
 * new is another format, beside it. Numbers are little-endian. In order, a file has:
 *
 *	a struct encrypted_header, and its variables	in the clear, and authenticated
 *	the build's id, and each segment's stored bytes	encrypted, with XChaCha20-Poly1305
 *	that cipher's tag
 *	a checksum, the BLAKE2b-256 of all the above	only to tell damage from a wrong key
 *
 * The module is given all but the checksum. In any format, the magic and the checksum stay.
 */
#ifndef ENCRYPTED_FORMAT_H
#define ENCRYPTED_FORMAT_H

#include "include/freestanding.h"
#include "uapi/abi.h"

#define ENCRYPTED_MAGIC "\x89hyplet"
#define ENCRYPTED_FORMAT 1

#define ENCRYPTED_NONCE_SIZE 24
#define ENCRYPTED_TAG_SIZE 16
#define ENCRYPTED_CHECKSUM_SIZE 32

/* A hash of the unencrypted build. It is secret, since it would confirm a guess of that build. */
#define ENCRYPTED_BUILD_ID_SIZE 8

#define ENCRYPTED_MAX_SEGMENTS 16
#define ENCRYPTED_MAX_VARIABLES (5 * HYPLET_MAX_VARIABLES + 1)

/* The hyplet is linked for the first of these addresses, and all segments lie between the two. */
#define ENCRYPTED_IMAGE_START 0x10000000ULL
#define ENCRYPTED_IMAGE_END 0x60000000ULL

/* So many bytes from the thread pointer on are the hyplet's to use, for libm's errno. */
#define ENCRYPTED_THREAD_SIZE 256

enum encrypted_segment_kind { ENCRYPTED_TEXT, ENCRYPTED_CONSTANTS, ENCRYPTED_DATA };

/* They are in rising order, and no two may share a page. */
struct encrypted_segment {
	u64 start;
	u64 size;
	u64 stored; /* how many of its first bytes the file has; the rest are zeros */
	u64 kind;
};

enum encrypted_variable_kind {
	ENCRYPTED_INPUT,
	ENCRYPTED_OUTPUT,
	ENCRYPTED_PARAM,
	ENCRYPTED_VALUE,
	ENCRYPTED_COLUMN,
	ENCRYPTED_SERVICES, /* the pointer to the table of services */
	ENCRYPTED_VARIABLE_KINDS
};

#define ENCRYPTED_IS_DOUBLE (1U << 0)
#define ENCRYPTED_HAS_RANGE (1U << 1) /* of a parameter */
#define ENCRYPTED_IS_OPTIONAL (1U << 2) /* of a line */
#define ENCRYPTED_VARIABLE_FLAGS ((1U << 3) - 1)

/* They are in the order of the source. */
struct encrypted_variable {
	char name[32];
	u32 kind;
	u32 flags;
	u64 goes_with; /* the place, from 1, of the line that HYP_GOES_WITH() names; or 0 */
	u64 address;
	u64 initial; /* these three are a parameter's, as in struct hyplet_variable */
	u64 least;
	u64 most;
};

static inline bool encrypted_is_line(const struct encrypted_variable *variable)
{
	return variable->kind == ENCRYPTED_INPUT || variable->kind == ENCRYPTED_OUTPUT;
}

#define ENCRYPTED_MAY_ASK (1U << 0) /* it has a call of hyp_next() */
#define ENCRYPTED_QUEUES_EDGES (1U << 1) /* it has a call of hyp_output_at() */
#define ENCRYPTED_FLAGS ((1U << 2) - 1)

struct encrypted_header {
	char magic[8];
	u32 format;
	u32 machine; /* as ELF numbers them */
	u64 size; /* of the file, less its checksum */
	__u8 key_id[HYPLET_KEY_ID_SIZE];
	__u8 nonce[ENCRYPTED_NONCE_SIZE];
	char function[128]; /* the name of the entry */
	u64 entry;
	u64 budget_ns; /* from HYP_BUDGET(), or 0 */
	u32 flags;
	u32 service_count; /* how much of struct hyp_services it may use */
	u32 segment_count;
	u32 variable_count;
	struct encrypted_segment segments[ENCRYPTED_MAX_SEGMENTS];
	struct encrypted_variable variables[];
};

_Static_assert(sizeof(struct encrypted_header) == 728 && sizeof(struct encrypted_variable) == 80,
	       "format 1 is stored in users' files");

/* How many of the file's bytes are in the clear */
static inline u64 encrypted_clear_size(const struct encrypted_header *header)
{
	return sizeof(*header) + header->variable_count * sizeof(header->variables[0]);
}

/*
 * Where a hyplet has faulted, for its maker's eyes. A struct hyplet_place has a nonce, this under
 * the file's key, and a tag. ENCRYPTED_PLACE_LABEL is authenticated with it, so that it can't pass
 * for a file. Saved reports hold these, so the layout stays too.
 */
struct encrypted_place {
	__u8 build_id[ENCRYPTED_BUILD_ID_SIZE];
	u32 pc; /* this and the next three are 0 for an address that takes more bits */
	u32 condition, file, function, line; /* as in struct hyplet_assertion */
	u32 is_assertion;
};

#define ENCRYPTED_PLACE_LABEL "offlet: the place of a fault, format 1"

_Static_assert(ENCRYPTED_NONCE_SIZE + sizeof(struct encrypted_place) + ENCRYPTED_TAG_SIZE ==
		       HYPLET_ENCRYPTED_PLACE_SIZE,
	       "struct hyplet_place must have room for exactly one");

#endif
