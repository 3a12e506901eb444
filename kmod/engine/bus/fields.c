// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "fields.h"

#include "engine/numbers.h"

static u64 swap_bytes(u64 number, unsigned int width)
{
	return __builtin_bswap64(number) >> (64 - width);
}

s64 field_number(const struct hyplet_field *field, const __u8 *bytes)
{
	unsigned int bit = field->bit, end = bit + field->width, unused = 64 - field->width;
	u64 number = 0;

	/* Each round takes the field's bits from one byte. */
	while (bit < end) {
		unsigned int room = 8 - bit % 8, count = end - bit < room ? end - bit : room;

		number = number << count | (bytes[bit / 8] >> (room - count) & ((1U << count) - 1));
		bit += count;
	}
	if (field->flags & HYPLET_FIELD_LITTLE_ENDIAN)
		number = swap_bytes(number, field->width);
	if (field->flags & HYPLET_FIELD_SIGNED)
		return (s64)(number << unused) >> unused;
	return (s64)number;
}

static void put_number(const struct hyplet_field *field, u64 number, __u8 *bytes)
{
	unsigned int bit = field->bit, end = bit + field->width;

	if (field->flags & HYPLET_FIELD_LITTLE_ENDIAN)
		number = swap_bytes(number, field->width);
	while (bit < end) {
		unsigned int room = 8 - bit % 8, count = end - bit < room ? end - bit : room;
		u32 mask = ((1U << count) - 1) << (room - count);
		u32 part = (u32)(number >> (end - bit - count)) << (room - count);

		bytes[bit / 8] = (__u8)((bytes[bit / 8] & ~mask) | (part & mask));
		bit += count;
	}
}

bool fields_read(const struct hyplet_bus *bus, const __u8 *received, s64 *columns)
{
	const struct hyplet_field *field, *end = bus->fields + bus->field_count;

	for (field = bus->fields; field != end; field++)
		if (field->flags & HYPLET_FIELD_EXPECTED &&
		    field_number(field, received) != field->expected)
			return false;
	for (field = bus->fields; field != end && HYPLET_FIELD_IS_COLUMN(field); field++) {
		s64 number = field_number(field, received);

		if (field->flags & HYPLET_FIELD_DOUBLE)
			number = (s64)double_from_scaled(number, field->scale, field->offset);
		WRITE_ONCE(*columns, number);
		columns++;
	}
	return true;
}

/* A value that wrapped round would turn a little too much into none, or into full reverse. */
static s64 clamp_to_field(const struct hyplet_field *field, s64 number)
{
	bool is_signed = field->flags & HYPLET_FIELD_SIGNED;
	s64 most = (s64)((1ULL << (field->width - is_signed)) - 1);
	s64 least = is_signed ? -most - 1 : 0;

	if (number < least)
		return least;
	return number > most ? most : number;
}

void fields_write(const struct hyplet_bus *bus, const u64 *values, __u8 *bytes)
{
	for (u32 i = 0; i < bus->field_count; i++) {
		const struct hyplet_field *field = &bus->fields[i];
		s64 number = (s64)values[i];

		if (!(field->flags & HYPLET_FIELD_SENT))
			continue;
		if (field->flags & HYPLET_FIELD_DOUBLE) {
			if (double_is_nan(values[i]))
				continue;
			number = long_from_scaled(values[i], field->scale, field->offset);
		}
		put_number(field, (u64)clamp_to_field(field, number), bytes);
	}
}
