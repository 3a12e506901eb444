// SPDX-License-Identifier: MIT
/* Reads a bus's `fields`, which say where values lie among its bytes. */
#include "reader.h"
#include "common/util/quantities.h"

#define IN_FIELD(member) KEY_FIELD(struct draft_field, field.member)

struct draft_field {
	struct hyplet_field field;
	const struct node *keys;
	const struct node *from;
	struct position name_at;
};

static void read_real(struct reader *reader, const struct key *key, const struct node *value,
		      void *base)
{
	const char *text = read_text(reader, key->name, value);
	struct draft_field *draft = base;
	double number;

	draft->field.flags |= HYPLET_FIELD_DOUBLE;
	if (text && strchr(text, '/')) {
		reader_error(reader, value->at,
			     "'%s' does no arithmetic; write the result of %s, like 0.0025",
			     key->name, text);
		return;
	}
	if (text && value_parsed(reader, value, parse_real(text, &number)))
		*(__u64 *)((char *)base + key->field.offset) = double_to_bits(number);
}

static void read_from(struct reader *reader, const struct key *key, const struct node *value,
		      void *base)
{
	struct draft_field *draft = base;

	draft->field.flags |= HYPLET_FIELD_SENT;
	if (read_text(reader, key->name, value))
		draft->from = value;
}

static void read_expect(struct reader *reader, const struct key *key, const struct node *value,
			void *base)
{
	((struct draft_field *)base)->field.flags |= HYPLET_FIELD_EXPECTED;
	read_by_type(reader, key, value, base);
}

const struct key field_keys[] = {
	{
		.name = "bit",
		.help = "Where it starts, from 0 for the highest bit of the first byte",
		.type = KEY_INTEGER,
		.field = IN_FIELD(bit),
		.required = true,
		.most = 8 * HYPLET_BUS_BYTES - 1,
	},
	{
		.name = "width",
		.help = "How many bits it has",
		.type = KEY_INTEGER,
		.field = IN_FIELD(width),
		.required = true,
		.least = 1,
		.most = 64,
	},
	{
		.name = "signed",
		.help = "It is in two's complement",
		.type = KEY_BOOLEAN,
		.field = IN_FIELD(flags),
		.flag = HYPLET_FIELD_SIGNED,
	},
	{
		.name = "little_endian",
		.help = "Its lowest byte comes first",
		.type = KEY_BOOLEAN,
		.field = IN_FIELD(flags),
		.flag = HYPLET_FIELD_LITTLE_ENDIAN,
	},
	{
		.name = "scale",
		.help = "What one count is worth; it makes the field a double",
		.type = KEY_REAL,
		.field = IN_FIELD(scale),
		.read = read_real,
	},
	{
		.name = "offset",
		.help = "The value of a count of 0; it makes the field a double",
		.type = KEY_REAL,
		.field = IN_FIELD(offset),
		.read = read_real,
	},
	{
		.name = "from",
		.help = "In a circuit: the MEMBER.VALUE to put into these bits of send",
		.type = KEY_LINK,
		.read = read_from,
	},
	{
		.name = "expect",
		.help = "What a device that is there always answers; any other number is no_ack",
		.type = KEY_INTEGER,
		.field = IN_FIELD(expected),
		.read = read_expect,
	},
	{},
};

static struct position position_of(const struct draft_field *draft, const char *key)
{
	const struct node *value = node_find(draft->keys, key);

	return value ? value->at : draft->name_at;
}

static void check_place(struct reader *reader, const struct draft_field *draft)
{
	const struct hyplet_bus *bus = &reader->config->bus;
	const struct hyplet_field *field = &draft->field;
	bool is_sent = field->flags & HYPLET_FIELD_SENT;
	unsigned int bytes = is_sent ? bus->send.length : bus_received_bytes(bus);
	bool counts_send = is_sent || (bus->protocol == HYPLET_SPI && !bus->receive);

	if (field->bit + field->width > 8 * bytes)
		reader_error(
			reader, position_of(draft, "bit"),
			"field '%s' ends at bit %u, past the %u bits that are %s; lower its 'bit' or 'width', or %s",
			field->name, field->bit + field->width - 1, 8 * bytes,
			is_sent ? "sent" : "received",
			counts_send ? "add bytes to 'send'" : "raise 'receive'");
}

static void check_expected(struct reader *reader, const struct draft_field *draft)
{
	const struct hyplet_field *field = &draft->field;
	bool is_signed = field->flags & HYPLET_FIELD_SIGNED;
	__int128 counts = (__int128)1 << (field->width - is_signed);

	if (field->flags & (HYPLET_FIELD_SENT | HYPLET_FIELD_DOUBLE))
		reader_error(
			reader, position_of(draft, "expect"),
			"a field with 'expect' only checks the answer's bits; remove its 'from', 'scale' and 'offset'");
	else if (field->expected >= counts || field->expected < (is_signed ? -counts : 0))
		reader_error(reader, position_of(draft, "expect"),
			     "%jd doesn't fit in field '%s'; change it, or the field's 'width'",
			     (intmax_t)field->expected, field->name);
}

static void check_field(struct reader *reader, const struct draft_field *draft)
{
	const struct hyplet_field *field = &draft->field;

	check_place(reader, draft);
	if (field->width == 64 && !(field->flags & HYPLET_FIELD_SIGNED))
		reader_error(
			reader, position_of(draft, "width"),
			"a long can't hold 64 bits with no sign; add 'signed: true', or split the field");
	if (field->flags & HYPLET_FIELD_LITTLE_ENDIAN && field->width % 8)
		reader_error(
			reader, position_of(draft, "width"),
			"a little-endian field is whole bytes; make its width a multiple of 8");
	if (bits_to_double(field->scale) == 0)
		reader_error(reader, position_of(draft, "scale"),
			     "a scale of 0 loses the value; give what one count is worth");
	if (field->flags & HYPLET_FIELD_EXPECTED)
		check_expected(reader, draft);
}

/* Returns whether the field has a name, a place and a width. */
static bool read_field(struct reader *reader, const struct node *name, const struct node *keys,
		       struct draft_field *draft)
{
	*draft = (struct draft_field){ .keys = keys, .name_at = name->at };
	draft->field.scale = double_to_bits(1);
	if (!read_name(reader, name, keys, draft->field.name))
		return false;
	if (is_in_every_row(name->text) || !strcasecmp(name->text, "status"))
		reader_error(reader, name->at, "every row already has a '%s'; use another name",
			     name->text);
	read_map(reader, field_keys, keys, "a field", draft);
	if (keys->kind == NODE_MAP && (!node_find(keys, "bit") || !node_find(keys, "width")))
		reader_error(
			reader, keys->at,
			"field '%s' needs 'bit' and 'width'; write it like {bit: 12, width: 12}",
			name->text);
	return draft->field.width;
}

/* The columns come first, in the order of their bits, since the order of keys never matters. */
static int by_place(const void *left, const void *right)
{
	const struct hyplet_field *a = &((const struct draft_field *)left)->field;
	const struct hyplet_field *b = &((const struct draft_field *)right)->field;

	if (HYPLET_FIELD_IS_COLUMN(a) != HYPLET_FIELD_IS_COLUMN(b))
		return HYPLET_FIELD_IS_COLUMN(a) ? -1 : 1;
	if (a->bit != b->bit)
		return a->bit - b->bit;
	return strcasecmp(a->name, b->name);
}

/* Two received fields may show the same bits in two ways, but only one can send them. */
static void check_overlap(struct reader *reader, const struct draft_field *drafts, size_t index)
{
	const struct hyplet_field *field = &drafts[index].field;

	for (size_t i = 0; i < index; i++) {
		const struct hyplet_field *earlier = &drafts[i].field;

		if (earlier->flags & HYPLET_FIELD_SENT &&
		    earlier->bit + earlier->width > field->bit)
			reader_error(
				reader, position_of(&drafts[index], "bit"),
				"fields '%s' and '%s' both send bit %u; give each its own bits",
				earlier->name, field->name, field->bit);
	}
}

void read_fields(struct reader *reader, const struct key *key, const struct node *value, void *task)
{
	struct hyplet_bus *bus = &reader->config->bus;
	struct draft_field drafts[HYPLET_BUS_FIELDS];
	size_t count = 0;

	if (value->kind != NODE_MAP || value->count > 2UL * HYPLET_BUS_FIELDS) {
		reader_error(
			reader, value->at,
			"'fields' takes up to %d names, each with its bits; write it like {volts: {bit: 12, width: 12}}",
			HYPLET_BUS_FIELDS);
		return;
	}
	for (size_t i = 0; i < value->count; i += 2)
		if (read_field(reader, value->items[i], value->items[i + 1], &drafts[count]))
			count++;
	qsort(drafts, count, sizeof(drafts[0]), by_place);
	for (size_t i = 0; i < count; i++) {
		bus->fields[bus->field_count++] = drafts[i].field;
		/* With an unknown type, nothing says how many bytes there are. */
		if (bus->protocol)
			check_field(reader, &drafts[i]);
		if (!drafts[i].from)
			continue;
		check_overlap(reader, drafts, i);
		read_field_source(reader, drafts[i].from, i);
	}
}
