// SPDX-License-Identifier: MIT
/*
 * When another core uses a line that this one writes, the next write has to fetch it back. Lines go
 * by their physical addresses, since the two may map them differently.
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "qemu_api.h"
#include "touch.h"

/* Of each side and line. Further ones are left out of the report. */
#define MOST_USES 32

struct uses {
	unsigned int count;
	struct use {
		uint64_t address, pc, times;
		bool is_store;
	} list[MOST_USES];
};

/* One that the watched vCPU has written */
struct line {
	uint64_t cycles_with_write, last_cycle;
	struct uses own, others;
};

/* Without --icount, each vCPU has a thread. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct glib_table *lines;
static uint64_t cycles;
static FILE *report;

void shared_begin(FILE *file)
{
	report = file;
	cycles = 0;
	lines = g_hash_table_new_full(NULL, NULL, NULL, free);
}

void shared_cycle(void)
{
	cycles++;
}

static void note_use(struct uses *uses, const struct access *access)
{
	for (struct use *use = uses->list; use < uses->list + uses->count; use++) {
		if (use->pc == access->pc) {
			use->times++;
			return;
		}
	}
	if (uses->count < MOST_USES)
		uses->list[uses->count++] =
			(struct use){ access->address, access->pc, 1, access->is_store };
}

static void use_line(uint64_t number, const struct access *access, bool is_watched)
{
	struct line *line = g_hash_table_lookup(lines, (void *)number);

	if (!is_watched) {
		if (line)
			note_use(&line->others, access);
		return;
	}
	if (!line) {
		line = calloc(1, sizeof(*line));
		if (!line)
			abort();
		g_hash_table_insert(lines, (void *)number, line);
	}
	line->cycles_with_write += line->last_cycle != cycles;
	line->last_cycle = cycles;
	note_use(&line->own, access);
}

void shared_access(const struct access *access, bool is_watched)
{
	uint64_t last = (access->physical + access->size - 1) / LINE_BYTES;

	if (access->is_device || (is_watched && !access->is_store))
		return;
	pthread_mutex_lock(&lock);
	for (uint64_t number = access->physical / LINE_BYTES; number <= last; number++)
		use_line(number, access, is_watched);
	pthread_mutex_unlock(&lock);
}

static void report_uses(const char *name, const struct uses *uses)
{
	fprintf(report, ", \"%s\": [", name);
	for (const struct use *use = uses->list; use < uses->list + uses->count; use++)
		fprintf(report, "%s[%" PRIu64 ", %" PRIu64 ", %" PRIu64 ", %s]",
			use == uses->list ? "" : ", ", use->address, use->pc, use->times,
			use->is_store ? "true" : "false");
	fputs("]", report);
}

static void report_if_shared(void *number, void *value, void *unused)
{
	const struct line *line = value;

	if (!line->others.count)
		return;
	fprintf(report, "{\"record\": \"shared\", \"cycles\": %" PRIu64, line->cycles_with_write);
	report_uses("own", &line->own);
	report_uses("others", &line->others);
	fputs("}\n", report);
}

void shared_end(void)
{
	g_hash_table_foreach(lines, report_if_shared, NULL);
	g_hash_table_destroy(lines);
}
