/* SPDX-License-Identifier: MIT */
/* The fields of an instruction's encoding. */
#ifndef HYPFILE_ISA_ENCODING_H
#define HYPFILE_ISA_ENCODING_H

#include <stdint.h>

/* The bits from @high down to @low, both included, as the manuals give a field. */
static inline uint64_t field(uint32_t encoding, int high, int low)
{
	return encoding >> low & ((1ULL << (high - low + 1)) - 1);
}

static inline int64_t signed_field(uint32_t encoding, int high, int low)
{
	int64_t value = (int64_t)field(encoding, high, low);

	if (field(encoding, high, high))
		value -= 1LL << (high - low + 1);
	return value;
}

#endif
