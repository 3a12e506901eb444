// SPDX-License-Identifier: MIT
/* What offletd makes of a partition's reports. The test fills them in, and answers the orders. */
#include "unit.h"

#include "common/report/traces.h"
#include "engine/recorder.h"
#include "module/module.h"
#include "partition/partition_orders.h"
#include "partition/view_prints.h"
#include "partition/view_summary.h"
#include "uapi/partition_requests.h"
#include "uapi/ring.h"

#define MS 1000000ULL
#define HOUR (3600 * NSEC_PER_SEC)

#define assert_has(text, part)                                       \
	do {                                                         \
		if (!strstr(text, part))                             \
			fail_msg("\"%s\" lacks \"%s\"", text, part); \
	} while (0)

/* A lone task, and a circuit of two members */
enum { BLINK, ROVER, WHEEL, LOOP, TASKS };

static struct partition_reports *reports;
static struct partition_view view;
static struct hyplet_status status;
static uint64_t now_ns;

static struct partition_order last_order;
static unsigned int orders_posted;
static enum partition_answer next_answer;
static bool is_deaf, is_at_older_order;

/* This stands in for the module and the payload. */
int module_request(unsigned long command, void *argument, const char *why)
{
	assert_int_equal(command, HYPLET_PARTITION_ORDER);
	last_order = *(struct partition_order *)argument;
	orders_posted++;
	if (is_deaf)
		return 0;
	assert_int_equal(last_order.number, reports->orders_answered + 1);
	assert_int_equal(last_order.checksum, partition_order_checksum(&last_order));
	reports->answer = next_answer;
	reports->answered_checksum = last_order.checksum + is_at_older_order;
	reports->orders_answered++;
	is_at_older_order = false;
	return 0;
}

/* No test waits for an answer in earnest. */
int usleep(useconds_t us)
{
	return 0;
}

static void add_task(size_t index, const char *name, uint32_t part, uint32_t parts)
{
	struct partition_task *task = &reports->tasks[index];

	COPY_TEXT(task->config.name, name);
	task->config.cpu = 3;
	task->config.circuit = (struct hyplet_membership){ .part = part, .parts = parts };
	task->news.state = HYPLET_RUNNING;
	task->news.started_ns = 5 * MS;
}

static int set_up(void **state)
{
	size_t size = partition_reports_bytes(TASKS);

	reports = memset(aligned_alloc(PARTITION_PAGE_BYTES, size), 0, size);
	*reports = (struct partition_reports){
		.magic = PARTITION_MAGIC,
		.protocol = PARTITION_PROTOCOL,
		.state = PARTITION_UNDER_WAY,
		.flags = PARTITION_ALLOWS_SET,
		.hart = 3,
		.clock.whole = 1000,
		.task_count = TASKS,
	};
	add_task(BLINK, "blink", 0, 0);
	add_task(ROVER, "rover", 0, 3);
	add_task(WHEEL, "rover:wheel", 1, 3);
	add_task(LOOP, "rover:loop", 2, 3);
	view = (struct partition_view){ .reports = reports, .size = size };
	now_ns = HOUR;
	orders_posted = 0;
	next_answer = PARTITION_DONE;
	is_deaf = false;
	return 0;
}

static int tear_down(void **state)
{
	free(reports);
	return 0;
}

static void look_after(uint64_t ns)
{
	now_ns += ns;
	view_look(&view, now_ns);
}

static void see_it_move(void)
{
	look_after(0);
	reports->progress++;
	look_after(100 * MS);
}

static enum hyplet_state state_of(size_t index)
{
	enum hyplet_state brief;

	view_brief_status(&view, index, &status);
	brief = status.state;
	view_status(&view, index, &status);
	assert_int_equal(status.state, brief);
	return brief;
}

static void a_status_is_made_of_the_fixed_part_and_the_news(void **state)
{
	struct partition_task *task = &reports->tasks[BLINK];

	task->values = (struct hyplet_variables){ 2, { { "count" }, { "range" } } };
	task->params = (struct hyplet_variables){ 1, { { "every", .bits = 1 } } };
	task->news.values[0] = 41;
	task->news.null_values = 2;
	task->news.params[0] = 7;
	task->news.counters.cycles = 900;
	task->shared.rows.lost = 2;
	task->shared.prints.lost = 3;
	task->news.stats_in_use = 1;
	task->stats[0].brief_lateness[1] = 500;
	task->stats[1].brief_lateness[2] = 400;
	see_it_move();

	assert_int_equal(view.task_count, TASKS);
	assert_int_equal(state_of(BLINK), HYPLET_RUNNING);
	assert_int_equal(status.counters.cycles, 900);
	assert_int_equal(status.lost, 5);
	assert_int_equal(status.values.at[0].bits, 41);
	assert_false(status.values.at[0].is_null);
	assert_true(status.values.at[1].is_null);
	assert_int_equal(status.params.at[0].bits, 7);
	assert_int_equal(status.lateness.count, 400);
	assert_int_equal(status.lateness.sum_ns, 400 * 2000);
	assert_int_equal(status.config.cpu, -1);
}

static void a_task_runs_only_while_the_payload_moves(void **state)
{
	uint64_t last_moved_ns;

	look_after(0);
	assert_int_equal(state_of(BLINK), HYPLET_STARTING);
	see_it_move();
	last_moved_ns = now_ns;
	look_after(900 * MS);
	assert_int_equal(state_of(BLINK), HYPLET_RUNNING);

	look_after(200 * MS);
	assert_int_equal(state_of(BLINK), HYPLET_FAILED);
	assert_int_equal(status.fault.reason, HYPLET_CORE_LOST);
	assert_int_equal(status.ended_ns, last_moved_ns);
	assert_has(view.trouble.s, "has stopped reporting");

	see_it_move();
	assert_int_equal(state_of(BLINK), HYPLET_RUNNING);
	assert_string_equal(view.trouble.s, "");
}

static void a_payload_that_was_dead_already_is_never_shown_running(void **state)
{
	for (int looks = 0; looks < 12; looks++) {
		look_after(100 * MS);
		assert_int_not_equal(state_of(BLINK), HYPLET_RUNNING);
	}
	assert_int_equal(state_of(BLINK), HYPLET_FAILED);
}

static void a_long_call_is_not_taken_for_death(void **state)
{
	struct hyplet_config *config = &reports->tasks[LOOP].config;

	config->flags = HYPLET_TASK_HAS_HYPLET;
	config->budget_ns = config->grace_ns = 800 * MS;
	see_it_move();
	look_after(2500 * MS);
	assert_int_equal(view.health, VIEW_RUNNING);
	look_after(200 * MS);
	assert_int_equal(view.health, VIEW_FAILED);
}

static void each_trouble_fails_the_tasks_with_a_cause_and_a_remedy(void **state)
{
	static const char *const causes[PARTITION_STATES + 1] = {
		[PARTITION_DAMAGED] = "is damaged",
		[PARTITION_NO_TIMER] = "timer's interrupt",
		[PARTITION_TOO_SLOW] = "rover:loop might miss",
		[PARTITION_REFUSED] = "offlet of rover:loop",
		[PARTITION_CRASHED] = "pc 0xbad0",
		[PARTITION_STATES] = "garbled",
	};

	reports->culprit = LOOP;
	reports->crash_pc = 0xbad0;
	for (int trouble = PARTITION_DAMAGED; trouble <= PARTITION_STATES; trouble++) {
		reports->state = trouble;
		see_it_move();
		assert_int_equal(state_of(WHEEL), HYPLET_FAILED);
		assert_has(view.trouble.s, causes[trouble]);
		assert_has(view.trouble.s, "; ");
	}
}

static void a_tasks_own_fault_outlasts_the_partitions(void **state)
{
	reports->tasks[BLINK].news.state = HYPLET_FAILED;
	reports->tasks[BLINK].news.fault.reason = HYPLET_ASSERTION;
	reports->tasks[BLINK].place.line = 12;
	reports->state = PARTITION_CRASHED;
	see_it_move();
	assert_int_equal(state_of(BLINK), HYPLET_FAILED);
	assert_int_equal(status.fault.reason, HYPLET_ASSERTION);
	assert_int_equal(status.place.line, 12);
}

static void another_protocol_or_no_payload_gives_no_tasks(void **state)
{
	reports->protocol++;
	see_it_move();
	assert_int_equal(view.health, VIEW_UNREADABLE);
	assert_has(view.trouble.s, "another version");
	reports->magic = 0;
	see_it_move();
	assert_int_equal(view.health, VIEW_FAILED);
	assert_has(view.trouble.s, "has not started");
	assert_int_equal(view.task_count, 0);
}

static void assert_garbled_and_start_again(void)
{
	see_it_move();
	assert_int_equal(view.task_count, 0);
	assert_has(view.trouble.s, "garbled");
	tear_down(NULL);
	set_up(NULL);
}

static void a_list_that_makes_no_sense_gives_no_tasks(void **state)
{
	reports->task_count = TASKS + 1;
	assert_garbled_and_start_again();
	reports->task_count = ~0ULL;
	assert_garbled_and_start_again();
	reports->task_count = TASKS - 1;
	assert_garbled_and_start_again();
	add_task(BLINK, "../blink", 0, 0);
	assert_garbled_and_start_again();
	add_task(BLINK, "", 0, 0);
	assert_garbled_and_start_again();
	add_task(BLINK, "rover", 0, 0);
	assert_garbled_and_start_again();
	add_task(BLINK, "rover:first", 1, 2);
	assert_garbled_and_start_again();
	add_task(LOOP, "other:loop", 2, 3);
	assert_garbled_and_start_again();
	add_task(LOOP, "rover:loop", 1, 3);
	assert_garbled_and_start_again();
}

static struct text lines;
static size_t line_count;

static void keep_line(size_t index, const char *line)
{
	struct text labelled;

	snprintf(labelled.s, sizeof(labelled.s), "%zu %s", index, line);
	if (line_count++ < 3)
		text_list_add(&lines, labelled.s);
}

/* The first three of them, each after its task's index */
static const char *take_lines(void)
{
	lines = (struct text){};
	line_count = 0;
	view_take_prints(&view, keep_line);
	return lines.s;
}

static void print(size_t index, uint64_t time_ns, const char *format)
{
	struct hyplet_shared *shared = &reports->tasks[index].shared;
	struct hyplet_print *slot = &shared->print_slots[shared->prints.head++ % HYPLET_PRINTS];

	*slot = (struct hyplet_print){ .time_ns = time_ns, .args = { time_ns } };
	COPY_TEXT(slot->text, format);
}

static void prints_come_once_and_in_the_order_of_their_times(void **state)
{
	print(WHEEL, 20, "at %d\n");
	print(LOOP, 10, "at %d\n");
	print(LOOP, 30, "at %d\n");
	see_it_move();
	assert_string_equal(take_lines(), "3 at 10, 2 at 20, 3 at 30");
	print(BLINK, 40, "one\ntwo\n");
	assert_string_equal(take_lines(), "0 one, 0 two");
	assert_string_equal(take_lines(), "");
}

static void a_reader_that_is_lapped_says_so_and_takes_the_newest(void **state)
{
	for (int i = 0; i < 1000; i++)
		print(BLINK, i, "%d");
	see_it_move();
	assert_string_equal(take_lines(),
			    "0 [744 prints went by before offletd could read them], 0 744, 0 745");
	assert_int_equal(line_count, 1 + VIEW_MOST_PRINTS);

	reports->tasks[BLINK].shared.prints.head = 5;
	assert_string_equal(take_lines(), "");
	print(BLINK, 2000, "%d");
	assert_string_equal(take_lines(), "0 2000");
}

static void a_trace_is_of_the_failure_or_else_of_the_worst(void **state)
{
	struct partition_task *task = &reports->tasks[BLINK];
	struct recorder *recorder = (struct recorder *)task->recorder;
	struct record *records = (struct record *)recorder->places;
	auto_free struct hyplet_trace *trace = trace_new();
	/* The payload has the recorder at another address. */
	char *theirs = (char *)&view;

	recorder->record_bytes = sizeof(struct record);
	recorder->words = (struct record_words){ RECORD_LACKS_IT, RECORD_LACKS_IT, RECORD_LACKS_IT,
						 RECORD_LACKS_IT };
	recorder->own_places = theirs;
	recorder->next = (struct record *)(theirs + 5 * sizeof(struct record));
	recorder->chunk_in[0] = recorder->chunks_begun = 1;
	recorder->worst_cycle = 2;
	records[2].facts.lateness_ns = 77;
	task->recorder_bytes = sizeof(*recorder) + RECORDER_PLACES * recorder_chunk_bytes(recorder);
	see_it_move();

	assert_int_equal(view_trace(&view, BLINK, HYPLET_TRACE_FAILURE_OR_WORST, trace), 0);
	assert_int_equal(trace->count, 5);
	assert_int_equal(hyplet_trace_cycle(trace, trace->marked)->lateness_ns, 77);
	task->news.state = HYPLET_FAILED;
	task->news.fault.reason = HYPLET_RUNAWAY;
	assert_int_equal(view_trace(&view, BLINK, HYPLET_TRACE_FAILURE_OR_WORST, trace), 0);
	assert_int_equal(trace->marked, 4);
	assert_int_equal(trace->fault.reason, HYPLET_RUNAWAY);
	assert_int_equal(view_trace(&view, BLINK, HYPLET_TRACE_WORST, trace), 0);
	assert_int_equal(trace->marked, 2);

	task->recorder_bytes = PARTITION_RECORDER_BYTES + 8;
	assert_int_equal(view_trace(&view, BLINK, HYPLET_TRACE_WORST, trace), -EIO);
}

/* The sanitizers see any read or write that such counts lead astray. */
static void nonsense_in_a_task_is_read_within_bounds(void **state)
{
	auto_free struct hyplet_trace *trace = trace_new();
	struct machine machine = {};

	see_it_move();
	for (unsigned int round = 0; round < rounds(4); round++) {
		uint32_t *words = (uint32_t *)&reports->tasks[LOOP];
		auto_json json_t *report = NULL;

		for (size_t i = 0; i < sizeof(struct partition_task) / sizeof(*words); i++)
			words[i] = random() * 3;
		reports->tasks[LOOP].recorder_bytes = PARTITION_RECORDER_BYTES;
		view_status(&view, LOOP, &status);
		report = report_task(&status, RUNTIME_PARTITION, &machine, 1000000);
		assert_string_equal(report_string(report, "name"), "rover:loop");
		assert_string_equal(report_string(report, "state"), "failed");
		assert_int_equal(view_trace(&view, LOOP, HYPLET_TRACE_WORST, trace), -EIO);
		take_lines();
	}
}

static void a_circuits_set_is_one_order(void **state)
{
	struct hyplet_set sets[3] = {
		[1] = { .mask = 4, .bits[2] = 50 },
		[2] = { .mask = 1, .bits[0] = 60 },
	};
	const struct partition_change changes[] = { { WHEEL, 2, 50 }, { LOOP, 0, 60 } };

	reports->orders_answered = 9;
	see_it_move();
	assert_int_equal(partition_order_set(&view, ROVER, sets), 0);
	assert_int_equal(last_order.verb, PARTITION_SET);
	assert_int_equal(last_order.task, ROVER);
	assert_int_equal(last_order.change_count, 2);
	assert_memory_equal(last_order.changes, changes, sizeof(changes));

	next_answer = PARTITION_NOT_RUNNING;
	assert_int_equal(partition_order_clear_stats(&view, WHEEL), -ESRCH);
	assert_int_equal(last_order.verb, PARTITION_CLEAR_STATS);
	assert_has(failure(), "rover:wheel is not running");
}

static void a_set_that_cannot_be_taken_is_not_posted(void **state)
{
	struct hyplet_set sets[3] = { [1].mask = ~0U, [2].mask = 1 };

	see_it_move();
	assert_int_equal(partition_order_set(&view, ROVER, sets), -EINVAL);
	assert_has(failure(), "32 changes");
	sets[2].mask = 0;
	reports->flags = 0;
	assert_int_equal(partition_order_set(&view, ROVER, sets), -EACCES);
	assert_has(failure(), "`allow_set: true`");
	assert_int_equal(orders_posted, 0);
}

static void an_order_with_no_answer_is_taken_back(void **state)
{
	see_it_move();
	is_deaf = true;
	assert_int_equal(partition_order_clear_stats(&view, BLINK), -EIO);
	assert_has(failure(), "hasn't answered");
	assert_int_equal(orders_posted, 2);
	assert_int_equal(last_order.number, 0);
	is_deaf = false;
	assert_int_equal(partition_order_clear_stats(&view, BLINK), 0);
}

static void an_older_orders_answer_is_not_taken_for_ours(void **state)
{
	see_it_move();
	is_at_older_order = true;
	next_answer = PARTITION_BUSY;
	assert_int_equal(partition_order_clear_stats(&view, BLINK), -EBUSY);
	assert_has(failure(), "try again in a moment");
	assert_int_equal(orders_posted, 2);
	assert_int_equal(last_order.number, 2);
}

static void the_summary_tells_of_restarts(void **state)
{
	auto_json json_t *without = NULL, *with = NULL;

	reports->flags = PARTITION_RESTARTS_LINUX;
	see_it_move();
	without = view_summary(&view, -1, 0);
	assert_int_equal(report_integer(without, "hart"), 3);
	assert_true(json_is_true(report_get(without, "asks_to_restart_linux")));
	assert_true(json_is_false(report_get(without, "can_restart_linux")));
	assert_true(json_is_null(report_get(without, "restart_cause")));

	reports->flags |= PARTITION_FIRMWARE_RESTARTS;
	reports->linux_restarts = 2;
	reports->restart_cause = PARTITION_AFTER_PANIC;
	with = view_summary(&view, -1, 0);
	assert_true(json_is_true(report_get(with, "can_restart_linux")));
	assert_int_equal(report_integer(with, "linux_restarts"), 2);
	assert_string_equal(report_string(with, "restart_cause"), "panic");
	assert_int_equal(json_object_size(with), json_object_size(without));
}

/* The board was reset 100 days before this Linux began. */
static void a_report_goes_by_the_partitions_clock(void **state)
{
	const int64_t ahead_ns = 2400 * HOUR;
	auto_json json_t *report = NULL, *of_linux = NULL;
	struct machine machine = {};

	see_it_move();
	view_status(&view, BLINK, &status);
	of_linux = report_task(&status, RUNTIME_OFFLINE, &machine, 1000000);
	report = report_task_by_clock(&status, RUNTIME_PARTITION, &machine, 1000000, ahead_ns);
	assert_string_equal(report_string(report, "runtime"), "partition");
	assert_int_equal(report_integer(report, "started_ns"), 5 * MS);
	assert_int_equal(
		(report_integer(report, "elapsed_ns") - report_integer(of_linux, "elapsed_ns")) /
			HOUR,
		2400);
	assert_true(strcmp(report_string(report, "started"), report_string(of_linux, "started")) <
		    0);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		TEST(a_status_is_made_of_the_fixed_part_and_the_news),
		TEST(a_task_runs_only_while_the_payload_moves),
		TEST(a_payload_that_was_dead_already_is_never_shown_running),
		TEST(a_long_call_is_not_taken_for_death),
		TEST(each_trouble_fails_the_tasks_with_a_cause_and_a_remedy),
		TEST(a_tasks_own_fault_outlasts_the_partitions),
		TEST(another_protocol_or_no_payload_gives_no_tasks),
		TEST(a_list_that_makes_no_sense_gives_no_tasks),
		TEST(prints_come_once_and_in_the_order_of_their_times),
		TEST(a_reader_that_is_lapped_says_so_and_takes_the_newest),
		TEST(a_trace_is_of_the_failure_or_else_of_the_worst),
		TEST(nonsense_in_a_task_is_read_within_bounds),
		TEST(a_circuits_set_is_one_order),
		TEST(a_set_that_cannot_be_taken_is_not_posted),
		TEST(an_order_with_no_answer_is_taken_back),
		TEST(an_older_orders_answer_is_not_taken_for_ours),
		TEST(the_summary_tells_of_restarts),
		TEST(a_report_goes_by_the_partitions_clock),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
