// SPDX-License-Identifier: MIT
/* The payload never waits for a reader, so any print may be overwritten as it is being copied. */
#include "view_prints.h"

#include "common/print/print.h"
#include "uapi/ring.h"

typedef void (*line_adder)(size_t index, const char *line);

static const struct hyplet_print *next_print_of(const struct partition_view *view, size_t index)
{
	const struct hyplet_shared *shared = &view->reports->tasks[index].shared;

	return &shared->print_slots[view->tasks[index].next_print % HYPLET_PRINTS];
}

static void tell_of_gap(size_t index, uint64_t count, line_adder add)
{
	struct text line;

	snprintf(line.s, sizeof(line.s), "[%ju print%s went by before offletd could read %s]",
		 (uintmax_t)count, count == 1 ? "" : "s", count == 1 ? "it" : "them");
	add(index, line.s);
}

/* Returns where the task's prints end, and skips those that are too far behind that. */
static uint64_t catch_up(struct partition_view *view, size_t index, line_adder add)
{
	uint64_t head = ring_head(&view->reports->tasks[index].shared.prints);
	uint64_t *next = &view->tasks[index].next_print;

	/* Only a stray store of the hyplet's can have moved the head back. */
	if (head < *next)
		*next = head;
	if (head - *next > VIEW_MOST_PRINTS) {
		tell_of_gap(index, head - *next - VIEW_MOST_PRINTS, add);
		*next = head - VIEW_MOST_PRINTS;
	}
	return head;
}

/* The task whose next print is the oldest, or task_count if none has any left */
static size_t find_oldest(const struct partition_view *view, const uint64_t *heads)
{
	size_t oldest = view->task_count;

	for (size_t i = 0; i < view->task_count; i++) {
		if (view->tasks[i].next_print == heads[i])
			continue;
		if (oldest == view->task_count ||
		    next_print_of(view, i)->time_ns < next_print_of(view, oldest)->time_ns)
			oldest = i;
	}
	return oldest;
}

static void take_print(struct partition_view *view, size_t index, line_adder add)
{
	const struct hyplet_ring *ring = &view->reports->tasks[index].shared.prints;
	auto_free char *text = print_expand(next_print_of(view, index));

	if (ring_was_overtaken(ring, HYPLET_PRINTS, view->tasks[index].next_print++)) {
		tell_of_gap(index, 1, add);
		return;
	}
	/* A newline at the very end doesn't start another line. */
	for (char *rest = text; rest && *rest;)
		add(index, strsep(&rest, "\n"));
}

/* A circuit's log has all its members' lines, so the rings are merged by time. */
void view_take_prints(struct partition_view *view, line_adder add)
{
	uint64_t heads[HYPLET_CORE_TASKS];
	size_t count = view->task_count;

	for (size_t i = 0; i < count; i++)
		heads[i] = catch_up(view, i, add);
	for (size_t i = find_oldest(view, heads); i < count; i = find_oldest(view, heads))
		take_print(view, i, add);
}
