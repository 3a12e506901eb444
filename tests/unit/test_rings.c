// SPDX-License-Identifier: MIT
#include "unit.h"

#include "uapi/ring.h"

static struct hyplet_shared shared;

static void write_row(u64 columns, u64 value)
{
	u64 position;
	struct hyplet_row *row = row_reserve(&shared, columns, value, &position);

	for (u64 i = 0; row && i < columns; i++)
		row->values[i] = value;
	if (row)
		ring_publish(&shared.rows, position);
}

static void read_plus_lost_is_written(void **state)
{
	for (u64 columns = 1; columns <= HYPLET_MAX_VARIABLES; columns++) {
		u64 written = 0, read = 0;

		memset(&shared, 0, sizeof(shared));
		for (int burst = 0; burst < 12; burst++) {
			for (u64 n = burst ? pick(0, 2 * row_slots(columns)) : row_slots(columns);
			     n; n--)
				write_row(columns, written++);
			for (u64 n = burst < 11 ? pick(0, row_slots(columns)) : ~0ULL;
			     n && read < ring_head(&shared.rows); n--) {
				const struct hyplet_row *row = row_at(&shared, columns, read);

				assert_int_equal(row->seq, row->values[columns - 1]);
				ring_consume(&shared.rows, ++read);
			}
		}
		assert_true(shared.rows.lost);
		assert_int_equal(read + shared.rows.lost, written);
	}
}

static void a_watcher_knows_when_it_was_overtaken(void **state)
{
	memset(&shared, 0, sizeof(shared));
	for (u64 n = 0; n < 2 * row_slots(1); n++) {
		write_row(1, n);
		ring_consume(&shared.rows, n + 1);
		assert_true(ring_was_overtaken(&shared.rows, row_slots(1), 0) ||
			    !row_at(&shared, 1, 0)->seq);
	}
}

static void wild_counters_stay_inside_the_ring(void **state)
{
	for (int round = 0; round < 10000; round++) {
		u64 columns = pick(0, HYPLET_MAX_VARIABLES + 1);
		const struct hyplet_row *row =
			row_at(&shared, columns, pick(0, ~0ULL) << pick(0, 3));

		assert_in_range(row->values + columns - shared.row_words, ROW_HEADER_WORDS,
				HYPLET_ROW_WORDS);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(read_plus_lost_is_written),
		cmocka_unit_test(a_watcher_knows_when_it_was_overtaken),
		cmocka_unit_test(wild_counters_stay_inside_the_ring),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
