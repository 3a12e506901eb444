// SPDX-License-Identifier: MIT
#include "vcd_writer.h"

#include "util/text.h"

/* Letters, which no reader takes for a keyword or a time */
static char code_of(size_t signal)
{
	return (char)(signal < 26 ? 'A' + signal : 'c' + signal - 26);
}

void vcd_begin(struct vcd_writer *vcd, FILE *stream, unsigned int tick_ns)
{
	*vcd = (struct vcd_writer){ stream, tick_ns };
	fprintf(stream,
		"$version offletctl " OFFLET_VERSION
		" $end\n$timescale %s $end\n$scope module offlet $end\n",
		tick_ns == 1000 ? "1 us" : "100 ns");
}

void vcd_declare(struct vcd_writer *vcd, const char *name, bool is_wire)
{
	struct text word = text_plain(name);

	for (char *at = word.s; (at = strpbrk(at, " \t$"));)
		*at = '_';
	fprintf(vcd->stream, "$var %s %c %s $end\n", is_wire ? "wire 1" : "real 64",
		code_of(vcd->count), word.s);
	vcd->signals[vcd->count++].is_wire = is_wire;
}

void vcd_end_declarations(struct vcd_writer *vcd)
{
	fputs("$upscope $end\n$enddefinitions $end\n", vcd->stream);
}

static void put_value(const struct vcd_writer *vcd, size_t signal)
{
	if (vcd->signals[signal].is_wire)
		fprintf(vcd->stream, "%d%c\n", vcd->signals[signal].value != 0, code_of(signal));
	else
		fprintf(vcd->stream, "r%s %c\n", text_double(vcd->signals[signal].value).s,
			code_of(signal));
}

/* Every signal needs a value at time 0, so those wait until that time is over. */
static void put_initial_values(struct vcd_writer *vcd)
{
	if (vcd->has_initial_values)
		return;
	vcd->has_initial_values = true;
	fputs("#0\n", vcd->stream);
	for (size_t i = 0; i < vcd->count; i++)
		put_value(vcd, i);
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

void vcd_set(struct vcd_writer *vcd, size_t signal, double value)
{
	if (vcd->signals[signal].value == value)
		return;
	vcd->signals[signal].value = value;
	if (!vcd->has_initial_values)
		return;
	if (vcd->written_tick != vcd->tick)
		fprintf(vcd->stream, "#%ju\n", (uintmax_t)vcd->tick);
	vcd->written_tick = vcd->tick;
	put_value(vcd, signal);
}

/* Without a last, bare time, the last levels would last no time at all. */
void vcd_end(struct vcd_writer *vcd, uint64_t ns)
{
	vcd_at(vcd, ns);
	put_initial_values(vcd);
	fprintf(vcd->stream, "#%ju\n", (uintmax_t)vcd->tick + (vcd->tick == vcd->written_tick));
}
