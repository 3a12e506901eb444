// SPDX-License-Identifier: MIT
#include "owned_rings.h"

#include "output/prints.h"
#include "uapi/ring.h"

bool owned_rings_have_prints(const struct runner *runner, size_t part)
{
	const struct hyplet_ring *prints = &runner->shared[part]->prints;

	/* Once the task has ended, the module no longer moves the ring's own tail. */
	if (runner->is_read_only[part])
		return prints->head != runner->tails[part].prints;
	return prints->head != prints->tail;
}

void owned_rings_show_prints(struct runner *runner, size_t part, const char *label,
			     struct log_sender *sender)
{
	struct hyplet_tails *tails = &runner->tails[part];

	if (!runner->is_read_only[part]) {
		prints_drain_labelled(runner->shared[part], label, sender);
		return;
	}
	tails->prints = prints_show_from(runner->shared[part], tails->prints, label, sender);
	runner->set_tails(part, tails);
}

static void make_room_for_rows(struct runner *runner, size_t part, uint64_t tail)
{
	if (!runner->is_read_only[part]) {
		ring_consume(&runner->shared[part]->rows, tail);
	} else if (runner->tails[part].rows != tail) {
		runner->tails[part].rows = tail;
		runner->set_tails(part, &runner->tails[part]);
	}
}

int owned_rings_write_rows(struct runner *runner, struct rows *rows)
{
	int err;

	if (!runner->is_read_only[0])
		return rows_drain(rows, runner->shared[0], RING_OWNER);
	err = rows_drain(rows, runner->shared[0], RING_WATCHER);
	make_room_for_rows(runner, 0, rows->reader.position);
	return err;
}

void owned_rings_skip_members_rows(struct runner *runner)
{
	for (size_t part = 1; part < runner->part_count; part++)
		make_room_for_rows(runner, part, ring_head(&runner->shared[part]->rows));
}
