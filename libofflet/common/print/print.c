// SPDX-License-Identifier: MIT
/* Formats what hyp_print() has recorded, as printf() would have. */
#include "print.h"

#include "services/conversion.h"
#include "uapi/ring.h"

#define MOST_FLAGS 8

struct arguments {
	const struct hyplet_print *print;
	size_t used;
	const char *string; /* the last one read; at first the format */
	const char *end;
};

static uint64_t next_word(struct arguments *arguments)
{
	size_t index = arguments->used++;

	return index < HYPLET_PRINT_ARGS ? arguments->print->args[index] : 0;
}

static const char *next_string(struct arguments *arguments)
{
	arguments->string += strlen(arguments->string);
	if (arguments->string < arguments->end)
		arguments->string++;
	return arguments->string;
}

/* A width or a precision, which the format may leave to an argument. */
static int count_of(int count, struct arguments *arguments)
{
	if (count != CONVERSION_STAR)
		return count;
	count = (int)next_word(arguments);
	if (count > CONVERSION_WIDEST)
		return CONVERSION_WIDEST;
	if (count < -CONVERSION_WIDEST)
		return -CONVERSION_WIDEST;
	return count;
}

/*
 * fprintf() never gets the hyplet's own format, but one that is built here from checked parts. It
 * always takes a width and a precision, and any integer as an intmax_t.
 */
static void build_format(char *format, size_t size, const struct conversion *conversion)
{
	int flag_count = conversion->flag_count < MOST_FLAGS ? conversion->flag_count : MOST_FLAGS;
	const char *extra_flag = "", *length = "";
	char letter = conversion->letter;

	if (letter == 'c')
		letter = 's';
	else if (conversion->class == TAKES_INTEGER)
		length = "j";
	if (letter == 'p') {
		extra_flag = "#";
		letter = 'x';
	}
	snprintf(format, size, "%%%s%.*s*.*%s%c", extra_flag, flag_count, conversion->flags, length,
		 letter);
}

static void convert(FILE *out, const struct conversion *conversion, struct arguments *arguments)
{
	int width = 0, precision, unused_bits = 64 - conversion->bits;
	uint64_t word = 0;
	char format[32];
	double real;

	if (conversion->width != CONVERSION_NONE)
		width = count_of(conversion->width, arguments);
	precision = count_of(conversion->precision, arguments);
	if (conversion->class != TAKES_STRING)
		word = next_word(arguments);
	memcpy(&real, &word, sizeof(real));
	build_format(format, sizeof(format), conversion);

	if (arguments->used > HYPLET_PRINT_ARGS)
		fputs("(?)", out);
	else if (conversion->class == TAKES_STRING)
		fprintf(out, format, width, precision, next_string(arguments));
	else if (conversion->class == TAKES_DOUBLE)
		fprintf(out, format, width, precision, real);
	else if (conversion->letter == 'c')
		fprintf(out, format, width, 1, (char[]){ (char)word, '\0' });
	else if (is_one_of(conversion->letter, "di"))
		fprintf(out, format, width, precision,
			(intmax_t)(word << unused_bits) >> unused_bits);
	else
		fprintf(out, format, width, precision,
			(uintmax_t)(word << unused_bits >> unused_bits));
}

char *print_expand(const struct hyplet_print *print)
{
	struct hyplet_print copy = *print;
	struct arguments arguments = { .print = &copy,
				       .string = copy.text,
				       .end = copy.text + sizeof(copy.text) - 1 };
	struct conversion conversion;
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	if (!out)
		return NULL;
	copy.text[sizeof(copy.text) - 1] = '\0';
	for (const char *at = copy.text; *at;) {
		const char *start = at++;

		if (*start != '%') {
			fputc(*start, out);
			continue;
		}
		at = read_conversion(at, &conversion);
		if (conversion.class == UNSUPPORTED) {
			fprintf(out,
				"[error: hyp_print() doesn't support %.*s; remove it from the format]\n",
				(int)(at - start), start);
			break;
		}
		if (conversion.class == TAKES_NOTHING)
			fputc('%', out);
		else
			convert(out, &conversion, &arguments);
	}
	if (!fclose(out))
		return text;
	free(text);
	return NULL;
}

char *print_take(struct hyplet_shared *shared)
{
	u64 head = ring_head(&shared->prints), tail = READ_ONCE(shared->prints.tail);
	char *text;

	/* No ring holds that many, so a stray store has spoilt it. Start again from empty. */
	if (head - tail > HYPLET_PRINTS) {
		ring_consume(&shared->prints, head);
		return NULL;
	}
	if (head == tail)
		return NULL;
	text = print_expand(&shared->print_slots[tail % HYPLET_PRINTS]);
	ring_consume(&shared->prints, tail + 1);
	return text;
}
