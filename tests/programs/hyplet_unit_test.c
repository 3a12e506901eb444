// SPDX-License-Identifier: MIT
/* A user's unit test of hyplets/unit_tested.c. It ends with a failed assert() of the hyplet's. */
#include <assert.h>
#include <offlet/test.h>
#include <stdio.h>
#include <string.h>

long step(long now_ns, long a, long b, long c);

int main(void)
{
	struct hyp_test_task *task = hyp_test();
	long result;

	*task = (struct hyp_test_task){ .now_ns = 1000,
					.period_ns = 500,
					.last_set_ns = 30,
					.last_edge_ns = 4,
					.rows_to_take = 1,
					.received = { 9 } };
	*hyp_test_long("x") = 7;
	result = step(1000, 0, 0, 0);
	assert(result == 0x121);
	assert(*hyp_test_long("count") == 7 && *hyp_test_double("seen") == 533);
	assert(*hyp_test_double("gain") == 1.5 && !hyp_test_long("gain") && !hyp_test_long("none"));
	assert(task->rows == 1 && task->wakes == 1 && task->prints == 2 && task->failed);
	assert(!strcmp(task->last_print, "count 7") && task->to_send[1] == 9);
	assert(task->next_ns == 1005 && task->edge_count == HYP_MAX_EDGES);
	assert(task->edges[3].at_ns == 1003 && task->edges[3].active == 2);
	puts("passed");
	fflush(stdout);
	return (int)step(2000, -1, 0, 0);
}
