// SPDX-License-Identifier: MIT
/*
 * A line or a page is cold if the vCPU hasn't touched it lately. On a board, Linux's cores may have
 * pushed it out of a cache by then. A path runs from a deadline, which is a spin's last look at the
 * counter, or from the end of a sleep. It is reported at the first store to the GPIO chip, and ends
 * with the first block of user code. Time is the vCPU's own count of instructions.
 */
#include <inttypes.h>

#include "touch.h"
#include "vcpu.h"

/* 10 us, at 1 ns each */
#define WARM_FOR 10000
/* Far more than a wake-up of Linux's has */
#define MOST_FINDS 8192

struct unit {
	const char *name;
	uint64_t bytes;
	struct glib_table *touched_at; /* by address */
};

struct find {
	const struct unit *unit;
	uint64_t address, pc;
	bool is_code;
};

static struct unit lines = { "line", LINE_BYTES }, pages = { "page", PAGE_BYTES };

static struct history {
	FILE *report;
	uint64_t now, slept_at, paused_at;
	uint64_t look_pc; /* of the latest look */
	bool has_worked; /* used or warmed memory, since that look */
	bool has_napped; /* since the last path that was reported */
} history;

static struct path {
	const char *origin; /* NULL between paths */
	uint64_t warm_after;
	bool was_paused, follows_nap, has_moved_pin, is_in_last_block;
	unsigned int find_count;
} path;

static struct find finds[MOST_FINDS];

void cold_begin(FILE *report)
{
	history = (struct history){ report };
	path = (struct path){};
	lines.touched_at = g_hash_table_new_full(NULL, NULL, NULL, NULL);
	pages.touched_at = g_hash_table_new_full(NULL, NULL, NULL, NULL);
}

void cold_end(void)
{
	g_hash_table_destroy(lines.touched_at);
	g_hash_table_destroy(pages.touched_at);
}

static void begin_path(const char *origin)
{
	uint64_t lately = history.now > WARM_FOR ? history.now - WARM_FOR : 0;

	path = (struct path){
		.origin = origin,
		.warm_after = lately > history.slept_at ? lately : history.slept_at,
		.was_paused = history.paused_at > lately,
		.follows_nap = history.has_napped,
	};
}

static const char *json_bool(bool value)
{
	return value ? "true" : "false";
}

static void report_path(const char *goal)
{
	fprintf(history.report,
		"{\"record\": \"path\", \"origin\": \"%s\", \"goal\": \"%s\", "
		"\"was_paused\": %s, \"follows_nap\": %s, \"cold\": [",
		path.origin, goal, json_bool(path.was_paused), json_bool(path.follows_nap));
	for (const struct find *find = finds; find < finds + path.find_count; find++)
		fprintf(history.report, "%s[\"%s\", %" PRIu64 ", %" PRIu64 ", %s]",
			find == finds ? "" : ", ", find->unit->name, find->address, find->pc,
			json_bool(find->is_code));
	fputs("]}\n", history.report);
	history.has_napped = false;
}

static void touch(struct unit *unit, uint64_t address, uint64_t pc, bool is_code)
{
	void *key = (void *)(address / unit->bytes);

	if (path.origin && path.find_count < MOST_FINDS &&
	    (uintptr_t)g_hash_table_lookup(unit->touched_at, key) <= path.warm_after)
		finds[path.find_count++] = (struct find){ unit, address, pc, is_code };
	g_hash_table_insert(unit->touched_at, key, (void *)history.now);
}

static void touch_memory(uint64_t address, uint64_t pc, bool is_code)
{
	touch(&lines, address, pc, is_code);
	touch(&pages, address, pc, is_code);
}

void cold_code(uint64_t pc)
{
	touch_memory(pc, pc, true);
}

void cold_block(uint64_t pc, unsigned int instructions, bool enters_user)
{
	if (path.is_in_last_block) {
		report_path("user");
		path = (struct path){};
	}
	path.is_in_last_block = path.origin && enters_user;
	history.now += instructions;
	cold_code(pc);
}

void cold_access(const struct access *access)
{
	uint64_t last = access->address + access->size - 1;

	history.has_worked = true;
	if (access->is_device) {
		touch(&pages, access->address, access->pc, false);
	} else {
		touch_memory(access->address, access->pc, false);
		if (last / LINE_BYTES != access->address / LINE_BYTES)
			touch_memory(last, access->pc, false);
	}
	if (access->is_gpio && access->is_store && path.origin && !path.has_moved_pin) {
		report_path("pin");
		path.has_moved_pin = true;
	}
}

void cold_prefetch(uint64_t address, uint64_t pc)
{
	history.has_worked = true;
	touch_memory(address, pc, false);
}

void cold_translation(uint64_t address, uint64_t pc)
{
	history.has_worked = true;
	touch(&pages, address, pc, false);
}

/*
 * A loop in the kernel that uses memory between its looks is at work, and its end is no deadline.
 * In user space every look goes through the vDSO, which uses memory.
 */
void cold_look(uint64_t pc)
{
	if (pc == history.look_pc && (!history.has_worked || is_user_address(pc)))
		begin_path("spin");
	history.look_pc = pc;
	history.has_worked = false;
}

void cold_sleep(void)
{
	history.slept_at = history.now;
	history.has_napped = true;
	history.has_worked = true;
	begin_path("sleep");
}

void cold_pause(void)
{
	history.paused_at = history.now;
}
