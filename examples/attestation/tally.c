// SPDX-License-Identifier: MIT
/* On arm64 build it with -mgeneral-regs-only, since the hyplet may run on its caller's core. */
#include "tally.h"

#include "protocol.h"

/* Half of the slots stay free, so that a search is short and always ends. */
#define SLOTS (2 * MOST_PAIRS)
#define LARGEST_PAGE_SIZE 65536

#ifdef __riscv
#define SHORTEST_INSTRUCTION 2
#else
#define SHORTEST_INSTRUCTION 4
#endif

/*
 * A hyplet is given whole pages, so the alignment keeps the measurer's other variables from it.
 * Calls never overlap, on either of hypRPC's paths, so there is no lock.
 */
static struct __attribute__((aligned(LARGEST_PAGE_SIZE))) {
	enum path_status status;
	long next_sequence;
	unsigned long last_block;
	size_t pair_count;
	struct pair slots[SLOTS]; /* a free one has a count of 0 */
} tally = { .status = PATH_UNFINISHED, .last_block = OUTSIDE };

/* The pair's slot, or the free one where it belongs */
static struct pair *find_slot(unsigned long from, unsigned long to)
{
	/* Every offset is a multiple of the shortest instruction, so its low bits say nothing. */
	size_t index = (from * 31 + to) / SHORTEST_INSTRUCTION;

	for (;; index++) {
		struct pair *slot = &tally.slots[index % SLOTS];

		if (!slot->count || (slot->from == from && slot->to == to))
			return slot;
	}
}

/* Returns the path's status after this block. */
static enum path_status count_block(long sequence, unsigned long block)
{
	struct pair *slot;

	if (sequence > tally.next_sequence)
		return PATH_LOST_CALL;
	if (sequence < tally.next_sequence)
		return PATH_EXTRA_CALL;

	slot = find_slot(tally.last_block, block);
	if (!slot->count) {
		if (tally.pair_count == MOST_PAIRS)
			return PATH_OVERFLOW;
		tally.pair_count++;
		slot->from = tally.last_block;
		slot->to = block;
	}
	slot->count++;
	tally.last_block = block;
	tally.next_sequence++;
	return block == OUTSIDE ? PATH_COMPLETE : PATH_UNFINISHED;
}

/* No call lowers a count, and none mends a path that is spoilt. */
static long report_block(long sequence, long block, long unused, long unused_too)
{
	if (tally.status == PATH_UNFINISHED)
		tally.status = count_block(sequence, block);
	else if (tally.status == PATH_COMPLETE)
		tally.status = PATH_EXTRA_CALL;
	return 0;
}

int tally_publish(struct hyp_server *server)
{
	int err = hyp_map(&tally, sizeof(tally));

	if (err)
		return err;
	return hyp_server_publish(server, REPORT_BLOCK, report_block);
}

void tally_copy(struct quote *quote)
{
	quote->status = tally.status;
	quote->pair_count = 0;
	for (size_t i = 0; i < SLOTS; i++)
		if (tally.slots[i].count)
			quote->pairs[quote->pair_count++] = tally.slots[i];
}
