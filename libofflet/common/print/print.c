// SPDX-License-Identifier: MIT
#include "print.h"

#include "hyplet/conversion.h"
#include "uapi/ring.h"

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

static int count_of(int count, struct arguments *arguments)
{
	if (count != CONVERSION_STAR)
		return count;
	count = (int)next_word(arguments);
	return count > CONVERSION_WIDEST  ? CONVERSION_WIDEST :
	       count < -CONVERSION_WIDEST ? -CONVERSION_WIDEST :
					    count;
}

/* The format given to fprintf() is built here, from checked parts; never the hyplet's own. */
static void convert(FILE *out, const struct conversion *conversion, struct arguments *arguments)
{
	int width =
		conversion->width == CONVERSION_NONE ? 0 : count_of(conversion->width, arguments);
	int precision = count_of(conversion->precision, arguments), unused = 64 - conversion->bits;
	bool is_number = conversion->class == TAKES_INTEGER && conversion->letter != 'c';
	bool is_pointer = conversion->letter == 'p';
	uint64_t word = conversion->class == TAKES_STRING ? 0 : next_word(arguments);
	char format[32];
	double real;

	snprintf(format, sizeof(format), "%%%s%.*s*.*%s%c", is_pointer ? "#" : "",
		 conversion->flag_count > 8 ? 8 : conversion->flag_count, conversion->flags,
		 is_number ? "j" : "",
		 is_pointer		   ? 'x' :
		 conversion->letter == 'c' ? 's' :
					     conversion->letter);
	memcpy(&real, &word, sizeof(real));

	if (arguments->used > HYPLET_PRINT_ARGS)
		fputs("(?)", out);
	else if (conversion->class == TAKES_STRING)
		fprintf(out, format, width, precision, next_string(arguments));
	else if (conversion->class == TAKES_DOUBLE)
		fprintf(out, format, width, precision, real);
	else if (!is_number)
		fprintf(out, format, width, 1, (char[]){ (char)word, '\0' });
	else if (is_one_of(conversion->letter, "di"))
		fprintf(out, format, width, precision, (intmax_t)(word << unused) >> unused);
	else
		fprintf(out, format, width, precision, (uintmax_t)(word << unused >> unused));
}

char *print_expand(const struct hyplet_print *print)
{
	struct hyplet_print copy = *print;
	struct arguments arguments = { &copy, 0, copy.text, copy.text + sizeof(copy.text) - 1 };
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

	if (head - tail > HYPLET_PRINTS)
		ring_consume(&shared->prints, tail = head);
	if (head == tail)
		return NULL;
	text = print_expand(&shared->print_slots[tail % HYPLET_PRINTS]);
	ring_consume(&shared->prints, tail + 1);
	return text;
}
