// SPDX-License-Identifier: GPL-2.0-only
#include "hyplet_memory.h"

#include <linux/minmax.h>

#include "arena.h"
#include "hart.h"
#include "page_tables.h"
#include "warming.h"

/* As much as the chores have time for */
#define STRING_STEP 32

#define RINGS_BYTES round_up(sizeof(struct hyplet_shared), PAGE_SIZE)

/* The hyplet can write its rings, so nothing else may be in their last page. */
static_assert(offsetof(struct partition_task, config) == RINGS_BYTES);

/* From payload_start.S */
extern const char hyplet_services_start[], hyplet_services_end[];

static enum arch_access access_to(enum hyplet_region_kind kind)
{
	if (kind == HYPLET_TEXT)
		return ARCH_READ_EXECUTE;
	return kind == HYPLET_DATA ? ARCH_READ_WRITE : ARCH_READ;
}

static void map_own_pages(u64 *root, const struct manifest_pages *pages)
{
	u64 zeros = pages->size - pages->stored;
	enum arch_access access = access_to(pages->kind);

	space_map(root, pages->start, in_file(pages->offset), pages->stored, access);
	space_map(root, pages->start + pages->stored, arena_take(zeros), zeros, access);
}

static void map_surroundings(u64 *root, struct hyplet_shared *shared)
{
	void *stub = arena_take(PAGE_SIZE);
	u64 *task_page = arena_take(PAGE_SIZE);

	*(u32 *)(stub + ARCH_STUB_ADDRESS - ARCH_STUB_PAGE) = hyplet_return_stub;
	space_map(root, ARCH_STUB_PAGE, stub, PAGE_SIZE, ARCH_EXECUTE);
	*task_page = ENCRYPTED_RINGS_ADDRESS;
	space_map(root, HYPLET_TASK_PAGE, task_page, PAGE_SIZE, ARCH_READ);
	space_map(root, SERVICES_ADDRESS, engine_in_window(hyplet_services_start),
		  hyplet_services_end - hyplet_services_start, ARCH_READ_EXECUTE);
	space_map(root, ENCRYPTED_RINGS_ADDRESS, shared, RINGS_BYTES, ARCH_READ_WRITE);
	space_map(root, ENCRYPTED_STACK_BOTTOM, arena_take(HYPLET_SCRATCH_BYTES),
		  HYPLET_SCRATCH_BYTES, ARCH_READ_WRITE);
}

/* `offletctl partition` has checked that each is a word of the hyplet's data. */
static void connect_variables(struct own_task *task, const struct manifest_task *given)
{
	struct job *job = task->job;
	u64 *services = space_find(task->root_table, given->services_pointer, ARCH_READ_WRITE);

	if (services)
		*services = SERVICES_ADDRESS;
	task->snapshot.values = given->values;
	task->snapshot.params = given->params;
	job->shared->value_count = given->values.count;
	for (u64 i = 0; i < given->values.count; i++) {
		job->shared->value_addresses[i] = given->values.at[i].bits;
		job->values[i] =
			space_find(task->root_table, given->values.at[i].bits, ARCH_READ_WRITE);
	}
	for (u64 i = 0; i < given->params.count; i++)
		job->params[i] =
			space_find(task->root_table, given->params.at[i].bits, ARCH_READ_WRITE);
}

static void fill_frame(struct own_task *task, u64 entry, unsigned int slot)
{
	struct arch_frame *frame = &task->job->call.frame;

	frame->entry = entry;
	frame->stack_top = ENCRYPTED_STACK_TOP;
	frame->stack_bottom = ENCRYPTED_STACK_BOTTOM;
	frame->return_address = ARCH_STUB_ADDRESS;
	frame->thread_pointer = ENCRYPTED_THREAD_POINTER | HYPLET_THREAD_POINTER_MARK;
	frame->task = (u64)current;
	frame->table = space_register(task->root_table) | (FIRST_ASID + slot) << SATP_ASID_SHIFT;
}

static bool has_line(const void *root, enum hyplet_region_kind kind, u64 line)
{
	return space_find(root, line, access_to(kind));
}

static void plan_warming(struct own_task *task, const struct manifest_task *given)
{
	struct port_call *call = &task->job->call;
	const struct first_uses uses = {
		.entry = given->entry,
		.stack_top = ENCRYPTED_STACK_TOP,
		.params = &given->params,
		.values = &given->values,
		.has_line = has_line,
		.memory = task->root_table,
	};

	first_lines_find(&call->first_lines, &uses);
	for (u64 n = 0; n < given->pages_count; n++) {
		const struct manifest_pages *pages = &given->pages[n];

		for (u64 at = 0; at < min(pages->size, WARM_PAGES_OF_REGION * PAGE_SIZE);
		     at += PAGE_SIZE)
			warm_page_add(call,
				      space_find(task->root_table, pages->start + at, ARCH_READ));
	}
}

void hyplet_memory_create(struct own_task *task, const struct manifest_task *given,
			  unsigned int slot)
{
	task->root_table = space_create();
	map_surroundings(task->root_table, task->job->shared);
	for (u64 n = 0; n < given->pages_count; n++)
		map_own_pages(task->root_table, &given->pages[n]);
	connect_variables(task, given);
	fill_frame(task, given->entry, slot);
	plan_warming(task, given);
}

/* One step of a string's copy, which ends where it isn't mapped or doesn't fit. @to starts as
 * zeros. */
static void copy_some_of_string(struct own_task *task, char *to, size_t size, u64 string)
{
	u64 address = string + task->bytes_copied;
	const char *from = space_find(task->root_table, address, ARCH_READ);
	u64 most = min(STRING_STEP, PAGE_SIZE - address % PAGE_SIZE);

	for (u64 i = 0; i < most; i++) {
		if (!from || !from[i] || task->bytes_copied == size - 1) {
			task->strings_copied++;
			task->bytes_copied = 0;
			return;
		}
		to[task->bytes_copied++] = from[i];
	}
}

bool hyplet_memory_copy_assertion(struct own_task *task)
{
	struct hyplet_place *place = &task->report->place;
	const struct hyplet_assertion *said =
		space_find(task->root_table, ENCRYPTED_ASSERTION_ADDRESS, ARCH_READ);

	place->line = (u32)said->line;
	switch (task->strings_copied) {
	case 0:
		copy_some_of_string(task, place->symbol, sizeof(place->symbol), said->function);
		return false;
	case 1:
		copy_some_of_string(task, place->file, sizeof(place->file), said->file);
		return false;
	case 2:
		copy_some_of_string(task, place->assertion, sizeof(place->assertion),
				    said->condition);
		return false;
	default:
		return true;
	}
}
