/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* From a message's bytes to values, and back. */
#ifndef ENGINE_BUS_FIELDS_H
#define ENGINE_BUS_FIELDS_H

#include "include/freestanding.h"
#include "uapi/abi.h"

/* The number that the field's bits make, before any scale */
s64 field_number(const struct hyplet_field *field, const __u8 *bytes);

/* Fill in @columns. Returns false, and changes none, if a field is not as expected. */
bool fields_read(const struct hyplet_bus *bus, const __u8 *received, s64 *columns);

/* Put each sent field's element of @values into @bytes. A NaN leaves its field as it is. */
void fields_write(const struct hyplet_bus *bus, const u64 *values, __u8 *bytes);

#endif
