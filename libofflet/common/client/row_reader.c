// SPDX-License-Identifier: MIT
#include "row_reader.h"

#include <sys/mman.h>

/* A reader needs nothing past the rows, and the memory of a module of release 0.1.0 ends there. */
#define MAPPED_SIZE offsetof(struct hyplet_shared, received)

int row_reader_map(int fd, struct hyplet_shared **ret)
{
	/* Parts on threads share one file. The module's descriptors have no position. */
	off_t offset = lseek(fd, 0, SEEK_CUR);
	void *shared = mmap(NULL, MAPPED_SIZE, PROT_READ, MAP_SHARED, fd, offset < 0 ? 0 : offset);

	if (shared == MAP_FAILED)
		return fail(-errno, "can't map the task's rows: %m; it may just have ended");
	*ret = shared;
	return 0;
}

void row_reader_unmap(struct hyplet_shared *shared)
{
	munmap(shared, MAPPED_SIZE);
}

int row_reader_refuse_circuit(const char *circuit, const char *member)
{
	return fail(
		-EINVAL,
		"circuit %s records nothing; add `record: {rate: 100Hz, values: [MEMBER.VALUE]}` to its file, or watch a member such as %s",
		circuit, member);
}

bool rows_are_levels(const char *offlet, bool has_hyplet)
{
	return !has_hyplet && !strcmp(offlet, "poller");
}

void row_reader_follow(struct row_reader *reader, const struct hyplet_shared *shared,
		       bool are_levels)
{
	uint64_t position = ring_head(&shared->rows);

	if (are_levels && position)
		position--;
	*reader = (struct row_reader){
		.position = position,
		.next_seq = position + READ_ONCE(shared->rows.lost),
	};
}

static void skip_to_seq(struct row_reader *reader, uint64_t seq)
{
	if (seq > reader->next_seq)
		reader->lost += seq - reader->next_seq;
	reader->next_seq = seq;
}

bool row_reader_next(struct row_reader *reader, struct hyplet_shared *shared, enum ring_role role,
		     size_t columns, uint64_t head, struct hyplet_row *row)
{
	uint64_t slots = row_slots(columns);

	/* A lapped reader skips to mid-ring, so that it isn't lapped again at once. */
	if (head - reader->position > slots)
		reader->position = head - slots / 2;
	while (reader->position != head) {
		uint64_t position = reader->position++;

		memcpy(row, row_at(shared, columns, position),
		       (ROW_HEADER_WORDS + columns) * sizeof(u64));
		if (role == RING_OWNER)
			ring_consume(&shared->rows, position + 1);
		else if (ring_was_overtaken(&shared->rows, slots, position))
			continue;
		skip_to_seq(reader, row->seq);
		reader->next_seq++;
		return true;
	}
	return false;
}

void row_reader_count_last_gap(struct row_reader *reader, const struct hyplet_shared *shared)
{
	uint64_t dropped = READ_ONCE(shared->rows.lost);

	/* If the head has still not moved after that, every one of them came before the next row.
	 */
	smp_rmb();
	if (ring_head(&shared->rows) == reader->position &&
	    reader->position + dropped > reader->next_seq)
		skip_to_seq(reader, reader->position + dropped);
}
