// SPDX-License-Identifier: MIT
/* Writes a VCD file's declarations, and then only the values that change. */
#include "vcd_writer.h"

#include "common/util/text.h"

#define CODE_LETTERS 50

struct code {
	char s[4];
};

_Static_assert(VCD_MOST_SIGNALS <= CODE_LETTERS * CODE_LETTERS, "two letters must be enough");

static char letter_of(size_t number)
{
	return (char)(number < 26 ? 'A' + number : 'c' + number - 26);
}

/* A signal's identifier is letters, since no reader can take them for a keyword or a time. */
static struct code code_of(size_t signal)
{
	struct code code = { { letter_of(signal % CODE_LETTERS) } };

	if (signal >= CODE_LETTERS)
		code.s[1] = letter_of(signal / CODE_LETTERS);
	return code;
}

void vcd_begin(struct vcd_writer *vcd, FILE *stream, unsigned int tick_ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	unsigned int count = tick_ns, unit = 0;

	for (; count >= 1000; count /= 1000)
		unit++;
	*vcd = (struct vcd_writer){ .stream = stream, .tick_ns = tick_ns };
	fprintf(stream,
		"$version offletctl " OFFLET_VERSION
		" $end\n$timescale %u %s $end\n$scope module offlet $end\n",
		count, units[unit]);
}

static bool is_taken(const struct vcd_writer *vcd, const char *name)
{
	for (size_t i = 0; i < vcd->count; i++)
		if (!strcmp(vcd->signals[i].name, name))
			return true;
	return false;
}

void vcd_declare(struct vcd_writer *vcd, const char *name, enum vcd_kind kind)
{
	static const unsigned int bit_counts[VCD_REAL + 1] = { [VCD_BYTE] = 8, [VCD_LONG] = 64 };
	struct vcd_signal *signal = &vcd->signals[vcd->count];
	struct code code = code_of(vcd->count);

	*signal = (struct vcd_signal){ .kind = kind, .bit_count = bit_counts[kind] };
	COPY_TEXT(signal->name, text_plain(name).s);
	for (char *at = signal->name; (at = strpbrk(at, " \t$"));)
		*at = '_';
	/* Names can clash: "a b" has just become "a_b", and a column may be called "lost". */
	for (size_t end = strlen(signal->name);
	     end < sizeof(signal->name) - 1 && is_taken(vcd, signal->name); end++)
		signal->name[end] = '_';
	vcd->count++;

	fprintf(vcd->stream, "$var %s %s %s $end\n", kind == VCD_LEVEL ? "wire 1" : "real 64",
		code.s, signal->name);
}

void vcd_trim_bits(struct vcd_writer *vcd, uint64_t bits)
{
	struct vcd_signal *signal = &vcd->signals[vcd->count - 1];

	while (signal->bit_count > 1 && !(bits >> (signal->bit_count - 1)))
		signal->bit_count--;
}

/* The bits come last, so that a viewer lists the columns themselves first. */
void vcd_end_declarations(struct vcd_writer *vcd)
{
	for (size_t i = 0; i < vcd->count; i++)
		for (unsigned int bit = vcd->signals[i].bit_count; bit--;)
			fprintf(vcd->stream, "$var wire 1 %s%u %s[%u] $end\n", code_of(i).s, bit,
				vcd->signals[i].name, bit);
	fputs("$upscope $end\n$enddefinitions $end\n", vcd->stream);
}

static void put_value(const struct vcd_writer *vcd, size_t index, uint64_t changed_bits)
{
	const struct vcd_signal *signal = &vcd->signals[index];
	struct code code = code_of(index);

	if (signal->kind == VCD_LEVEL)
		fprintf(vcd->stream, "%d%s\n", signal->integer != 0, code.s);
	else if (signal->kind == VCD_REAL)
		fprintf(vcd->stream, "r%s %s\n", text_double(signal->real).s, code.s);
	else
		fprintf(vcd->stream, "r%jd %s\n", (intmax_t)signal->integer, code.s);
	for (unsigned int bit = 0; bit < signal->bit_count; bit++)
		if (changed_bits >> bit & 1)
			fprintf(vcd->stream, "%d%s%u\n",
				(int)((uint64_t)signal->integer >> bit & 1), code.s, bit);
}

/* Every signal needs a value at time 0, so they are all written once that tick is over. */
static void put_initial_values(struct vcd_writer *vcd)
{
	if (vcd->has_initial_values)
		return;
	vcd->has_initial_values = true;
	fputs("#0\n", vcd->stream);
	for (size_t i = 0; i < vcd->count; i++)
		put_value(vcd, i, UINT64_MAX);
}

void vcd_at(struct vcd_writer *vcd, uint64_t ns)
{
	if (!vcd->has_origin)
		vcd->origin_ns = ns;
	vcd->has_origin = true;
	if (ns > vcd->origin_ns && (ns - vcd->origin_ns) / vcd->tick_ns > vcd->tick) {
		vcd->tick = (ns - vcd->origin_ns) / vcd->tick_ns;
		put_initial_values(vcd);
	}
}

static void put_change(struct vcd_writer *vcd, size_t signal, uint64_t changed_bits)
{
	if (!vcd->has_initial_values)
		return;
	if (vcd->written_tick != vcd->tick)
		fprintf(vcd->stream, "#%ju\n", (uintmax_t)vcd->tick);
	vcd->written_tick = vcd->tick;
	put_value(vcd, signal, changed_bits);
}

void vcd_set(struct vcd_writer *vcd, size_t signal, int64_t value)
{
	uint64_t changed_bits = vcd->signals[signal].integer ^ value;

	vcd->signals[signal].integer = value;
	if (changed_bits)
		put_change(vcd, signal, changed_bits);
}

void vcd_set_real(struct vcd_writer *vcd, size_t signal, double value)
{
	if (vcd->signals[signal].real == value)
		return;
	vcd->signals[signal].real = value;
	put_change(vcd, signal, 0);
}

/* The file ends with a time after its last change, or the final levels would have no length. */
void vcd_end(struct vcd_writer *vcd, uint64_t ns)
{
	vcd_at(vcd, ns);
	put_initial_values(vcd);
	if (vcd->tick == vcd->written_tick)
		vcd->tick++;
	fprintf(vcd->stream, "#%ju\n", (uintmax_t)vcd->tick);
}
