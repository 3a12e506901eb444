// SPDX-License-Identifier: MIT
/*
 * A partition's chores on the model of a core, with a lone task and a circuit of two members. Linux
 * and firmware are scripts. All tests share one clock, since the watch over Linux keeps its times.
 */
#include "unit.h"

#include "engine/job_stats_report.h"
#include "model.h"
#include "partition/hyplet_memory.h"
#include "partition/linux_watch.h"
#include "partition/own_chores.h"
#include "partition/restart_link.h"
#include "uapi/ring.h"

enum { LONE, HEAD, FIRST_MEMBER, SECOND_MEMBER, TASKS };
enum { RANGED, WIRED, PARAMS };

#define MOST_IN_RANGE 100
#define SILENCE_MS 500
#define ALL_FLAGS (PARTITION_ALLOWS_SET | PARTITION_RESTARTS_LINUX)

struct payload payload;

static struct model_core core;
static struct own_task own_tasks[TASKS];
static struct manifest manifest;
static struct partition_page page;
static struct circuit *circuit;
static u64 params[TASKS][PARAMS], value;

static struct {
	void (*script)(u64 ms); /* runs before each round of chores */
	u64 began_ns;
	bool firmware_has_calls;
	bool has_stopped;
	u64 stops, starts, started_at_ms;
} linux_side;

static u64 ms_so_far(void)
{
	return (core.ns - linux_side.began_ns) / MS;
}

bool firmware_can_restart(void)
{
	return linux_side.firmware_has_calls;
}

void firmware_stop_linux(void)
{
	linux_side.stops++;
	linux_side.has_stopped = true;
}

bool firmware_start_linux(void)
{
	if (!linux_side.has_stopped)
		return false;
	linux_side.has_stopped = false;
	linux_side.starts++;
	linux_side.started_at_ms = ms_so_far();
	return true;
}

bool hyplet_memory_copy_assertion(struct own_task *task)
{
	fail_msg("no hyplet here has an assert()");
	return true;
}

static void do_chores(struct model_core *unused)
{
	if (core.attached < TASKS)
		return;
	linux_side.script(ms_so_far());
	own_chores_do(core.first_tick + timebase_ticks(&core.base, core.ns));
}

/* The members run at one rate, so a set that reached them in different cycles would show. */
static void compare_members(struct model_task *task)
{
	static u64 seen_by_first;

	if (task->index == FIRST_MEMBER)
		seen_by_first = params[FIRST_MEMBER][RANGED];
	if (task->index == SECOND_MEMBER)
		assert_int_equal(params[SECOND_MEMBER][RANGED], seen_by_first);
}

static const struct model_hooks hooks = { .chores = do_chores, .called = compare_members };

static void add_task(unsigned int index, u64 duration_ms)
{
	struct hyplet_config config = model_periodic(index == LONE ? 50 * US : 1 * MS, 1, 5 * US);
	struct own_task *own = &own_tasks[index];
	struct model_task *task;

	config.phase_ns = 0;
	if (index != LONE)
		config.circuit = (struct hyplet_membership){ 3, index - HEAD, index - HEAD };
	if (index == HEAD)
		config.flags = 0;
	task = model_add(&core, &config, index == HEAD ? &offlet_record : offlet_builtin("timer"),
			 duration_ms * MS);
	*own = (struct own_task){ .job = &task->job, .config = &task->config };
	own->report = &payload.reports->tasks[index];
	own->spare_stats_cleared = sizeof(struct job_stats);
	job_stats_clear(&own->report->stats[0]);
	job_use_stats(own->job, &own->report->stats[0]);
	payload.tasks[payload.task_count++] = own;
	if (index == HEAD)
		return;
	own->snapshot.params.count = PARAMS;
	own->snapshot.params.at[RANGED].has_range = true;
	own->snapshot.params.at[RANGED].most = MOST_IN_RANGE;
	strcpy(own->snapshot.params.at[WIRED].wired_to, "other.out");
	own->snapshot.values.count = 1;
	own->job->values[0] = &value;
	for (unsigned int i = 0; i < PARAMS; i++)
		own->job->params[i] = &params[index][i];
}

static void join_circuit(void)
{
	static const struct hyplet_link no_links[1];
	struct circuit_part parts[3];

	for (unsigned int i = 0; i < 3; i++) {
		struct own_task *own = &own_tasks[HEAD + i];

		parts[i] = (struct circuit_part){ own->job, own->config, &own->snapshot };
	}
	free(circuit);
	circuit = aligned_alloc(_Alignof(struct circuit), circuit_size(3));
	memset(circuit, 0, circuit_size(3));
	assert_int_equal(circuit_init(circuit, parts, 3, no_links, 0), 0);
}

static void run_with(u64 flags, bool firmware_has_calls, void (*script)(u64 ms), u64 duration_ms)
{
	u64 now_ns = core.ns + 1000 * MS;

	model_reset_beside(&core, &core);
	core.ns = now_ns;
	linux_side = (typeof(linux_side)){ script, now_ns, firmware_has_calls };
	memset(&page, 0, sizeof(page));
	memset(params, 0, sizeof(params));
	manifest.settings.flags = flags;
	manifest.settings.silence_ns = SILENCE_MS * MS;
	free(payload.reports);
	payload = (struct payload){ .base = core.base, .manifest = &manifest, .page = &page };
	payload.reports = aligned_alloc(PARTITION_PAGE_BYTES, partition_reports_bytes(TASKS));
	memset(payload.reports, 0, partition_reports_bytes(TASKS));
	payload.reports->flags = flags;
	for (unsigned int index = 0; index < TASKS; index++)
		add_task(index, duration_ms);
	join_circuit();
	model_run(&core);

	assert_int_equal(payload.reports->state, PARTITION_UNDER_WAY);
	assert_int_equal(own_tasks[LONE].job->io.cycle, duration_ms * 20);
	assert_int_equal(own_tasks[SECOND_MEMBER].job->io.cycle, duration_ms);
}

static void post(struct partition_order order)
{
	order.number = payload.reports->orders_answered + 1;
	order.checksum = partition_order_checksum(&order);
	page.order = order;
}

static const struct exchange {
	enum partition_answer answer;
	struct partition_order order;
} exchanges[] = {
#define SET(target, count, ...)                                                            \
	{                                                                                  \
		.verb = PARTITION_SET, .task = target, .change_count = count, .changes = { \
			__VA_ARGS__                                                        \
		}                                                                          \
	}
	{ PARTITION_DONE, SET(LONE, 1, { LONE, RANGED, 7 }) },
	{ PARTITION_DONE, SET(HEAD, 2, { FIRST_MEMBER, RANGED, 8 }, { SECOND_MEMBER, RANGED, 8 }) },
	{ PARTITION_NOT_VALID, SET(LONE, 1, { LONE, RANGED, MOST_IN_RANGE + 1 }) },
	{ PARTITION_NOT_VALID, SET(LONE, 1, { LONE, WIRED, 1 }) },
	{ PARTITION_NOT_VALID, SET(LONE, 1, { LONE, PARAMS, 1 }) },
	{ PARTITION_NOT_VALID, SET(LONE, 1, { LONE, HYPLET_MAX_VARIABLES, 1 }) },
	{ PARTITION_NOT_VALID, SET(LONE, 1, { FIRST_MEMBER, RANGED, 1 }) },
	{ PARTITION_NOT_VALID, SET(HEAD, 1, { LONE, RANGED, 1 }) },
	{ PARTITION_NOT_VALID, SET(FIRST_MEMBER, 1, { FIRST_MEMBER, RANGED, 1 }) },
	{ PARTITION_NOT_VALID, SET(TASKS, 1, { TASKS, RANGED, 1 }) },
	{ PARTITION_DONE, SET(LONE, 0, {}) },
	{ PARTITION_NOT_VALID, { .verb = 99 } },
	/* The good half of a refused set must not go in with the next one. */
	{ PARTITION_NOT_VALID, SET(HEAD, 2, { FIRST_MEMBER, RANGED, 9 }, { TASKS, RANGED, 9 }) },
	{ PARTITION_DONE, SET(HEAD, 1, { SECOND_MEMBER, RANGED, 8 }) },
};

#define EXCHANGES (sizeof(exchanges) / sizeof(exchanges[0]))

static void post_exchanges(u64 ms)
{
	u64 answered = payload.reports->orders_answered;

	if (answered) {
		assert_int_equal(payload.reports->answer, exchanges[answered - 1].answer);
		assert_int_equal(own_tasks[LONE].report->news.params[RANGED], 7);
	}
	if (answered > 1)
		assert_int_equal(own_tasks[FIRST_MEMBER].report->news.params[RANGED], 8);
	if (ms > 20 && answered < EXCHANGES)
		post(exchanges[answered].order);
}

static void a_set_is_made_whole_or_not_at_all_and_shows_before_its_answer(void **state)
{
	run_with(ALL_FLAGS, true, post_exchanges, 200);
	assert_int_equal(payload.reports->orders_answered, EXCHANGES);
	assert_memory_equal(params, ((u64[TASKS][PARAMS]){ { 7 }, {}, { 8 }, { 8 } }),
			    sizeof(params));
}

static void post_good_set(u64 ms)
{
	if (ms == 20)
		post(exchanges[0].order);
}

static void a_set_needs_the_files_leave(void **state)
{
	run_with(0, true, post_good_set, 50);
	assert_int_equal(payload.reports->orders_answered, 1);
	assert_int_equal(payload.reports->answer, PARTITION_NOT_ALLOWED);
	assert_int_equal(params[LONE][RANGED], 0);
}

/* The payload reads an order over two rounds or more, so the page stays as it is for three. Each is
 * a good order with one bit wrong, or else random bytes under the right number. */
static void scribble(u64 ms)
{
	const size_t used = offsetof(struct partition_order, changes[1]);
	unsigned char *bytes = (unsigned char *)&page;
	static unsigned int round;

	if (round++ % 3)
		return;
	for (size_t i = 0; i < sizeof(page); i++)
		bytes[i] = random();
	page.order.number = 1;
	page.order.change_count %= 2 * PARTITION_MAX_CHANGES;
	if (round % 2) {
		post(exchanges[0].order);
		((unsigned char *)&page.order)[pick(0, used)] ^= 1 << pick(0, 8);
	}
}

static void nonsense_in_the_page_does_nothing(void **state)
{
	run_with(ALL_FLAGS, true, scribble, 2000);
	assert_int_equal(payload.reports->orders_answered, 0);
	assert_int_equal(params[LONE][RANGED], 0);
	assert_int_equal(linux_side.stops, 0);
}

static u64 cycles_at_clearing;

/* The third comes too soon after the second. */
static void clear_often(u64 ms)
{
	static const u64 times_ms[] = { 20, 400, 450, 800 };
	static const u64 stats_in_use[] = { 1, 0, 0, 1 };
	static u64 seen;
	u64 answered = payload.reports->orders_answered;

	if (answered != seen) {
		assert_int_equal(payload.reports->answer,
				 seen == 2 ? PARTITION_BUSY : PARTITION_DONE);
		assert_int_equal(payload.reports->answered_checksum, page.order.checksum);
		assert_int_equal(own_tasks[LONE].report->news.stats_in_use, stats_in_use[seen]);
		cycles_at_clearing = own_tasks[LONE].job->io.cycle;
		seen = answered;
	}
	if (answered < 4 && ms >= times_ms[answered])
		post((struct partition_order){ .verb = PARTITION_CLEAR_STATS, .task = LONE });
}

static void cleared_statistics_keep_nothing_of_their_earlier_use(void **state)
{
	static struct hyplet_status status;
	const struct job *job;
	u64 since;

	run_with(0, true, clear_often, 1000);
	job = own_tasks[LONE].job;
	since = job->io.cycle - cycles_at_clearing;
	job_stats_report(job->stats, &job->clock, &status);
	assert_int_equal(payload.reports->orders_answered, 4);
	/* The answer comes a few rounds of chores after the swap. */
	assert_in_range(status.lateness.count, since, since + 20 * (TASKS + 4));
	assert_int_equal(status.calls.count, status.lateness.count);
}

static void fill_rings(u64 ms)
{
	struct hyplet_shared *shared = own_tasks[LONE].job->shared;
	u64 position;

	for (int i = 0; i < 50; i++) {
		assert_true(ring_reserve(&shared->prints, HYPLET_PRINTS, &position));
		ring_publish(&shared->prints, position);
	}
}

static void a_ring_with_no_reader_never_fills(void **state)
{
	run_with(0, true, fill_rings, 200);
	assert_true(own_tasks[LONE].job->shared->prints.head > 10ULL * HYPLET_PRINTS);
}

#define LINUX_ENDS_MS 300

static u64 last_word;
static bool stops_itself;

/* It beats until LINUX_ENDS_MS. After a restart it never comes as far as its heartbeat. */
static void live_and_end(u64 ms)
{
	if (ms < LINUX_ENDS_MS) {
		page.linux_state = PARTITION_LINUX_BEATS;
		page.heartbeat = ms / PARTITION_BEAT_MS;
	} else if (ms < LINUX_ENDS_MS + 5) {
		page.linux_state = last_word;
		linux_side.has_stopped = stops_itself && !linux_side.starts;
	} else if (last_word == PARTITION_LINUX_PANICKED && !linux_side.starts) {
		page.heartbeat++; /* as from a hart that the panic hasn't stopped */
	}
}

static void linux_is_restarted_once_and_only_for_a_cause(void **state)
{
	static const struct {
		u64 last_word;
		bool stops_itself;
		enum partition_cause cause;
		u64 after_ms;
	} ends[] = {
		{ PARTITION_LINUX_BEATS, false, PARTITION_AFTER_SILENCE, SILENCE_MS - 100 },
		{ PARTITION_LINUX_BEATS, true, PARTITION_AFTER_REBOOT, 0 },
		{ 0, true, PARTITION_AFTER_REBOOT, 0 },
		{ PARTITION_LINUX_PANICKED, false, PARTITION_AFTER_PANIC, 1000 },
		{ PARTITION_LINUX_PANICKED, true, PARTITION_AFTER_PANIC, 0 },
		{ PARTITION_LINUX_POWERS_OFF, true, 0 },
		{ 0, false, 0 },
	};

	for (size_t i = 0; i < sizeof(ends) / sizeof(ends[0]); i++) {
		u64 soonest_ms = LINUX_ENDS_MS + ends[i].after_ms;

		last_word = ends[i].last_word;
		stops_itself = ends[i].stops_itself;
		run_with(ALL_FLAGS, true, live_and_end, 3000);
		assert_int_equal(payload.reports->restart_cause, ends[i].cause);
		assert_int_equal(payload.reports->linux_restarts, ends[i].cause != 0);
		assert_int_equal(linux_side.starts, ends[i].cause != 0);
		if (ends[i].cause)
			assert_in_range(linux_side.started_at_ms, soonest_ms, soonest_ms + 400);
	}
}

/* This takes too many cycles to run the tasks through, so it calls only the watch. */
static u64 restarts_in_eleven_minutes(void)
{
	for (u64 end_ns = core.ns + 660000 * MS; core.ns < end_ns; core.ns += 10 * MS)
		linux_watch_step(core.first_tick + timebase_ticks(&core.base, core.ns));
	return linux_side.starts;
}

static void a_restart_that_hangs_is_tried_again_unless_linux_asked_for_it(void **state)
{
	last_word = PARTITION_LINUX_BEATS;
	stops_itself = false;
	run_with(ALL_FLAGS, true, live_and_end, 2000);
	assert_int_equal(restarts_in_eleven_minutes(), 3);
	stops_itself = true;
	run_with(ALL_FLAGS, true, live_and_end, 2000);
	assert_int_equal(restarts_in_eleven_minutes(), 1);
}

/* Of two such tasks at 20 kHz */
static u64 largest_budget_ns(u32 flags)
{
	struct hyplet_config config = model_periodic(50 * US, 1, 25 * US);

	config.flags |= flags;
	for (;; config.budget_ns -= 50) {
		struct admission set = {};

		admission_add(&set, &config, offlet_builtin("timer"));
		admission_add(&set, &config, offlet_builtin("timer"));
		if (admission_decide(&set))
			return config.budget_ns;
	}
}

static void admission_counts_the_payloads_chores(void **state)
{
	assert_int_equal(largest_budget_ns(0) - largest_budget_ns(HYPLET_TASK_IN_PARTITION), 1100);
}

static void a_restart_needs_both_the_file_and_the_firmware(void **state)
{
	last_word = PARTITION_LINUX_PANICKED;
	stops_itself = false;
	run_with(ALL_FLAGS, false, live_and_end, 2000);
	assert_int_equal(linux_side.stops, 0);
	assert_int_equal(payload.reports->flags, ALL_FLAGS);
	run_with(0, true, live_and_end, 2000);
	assert_int_equal(linux_side.stops, 0);
	assert_int_equal(payload.reports->flags, PARTITION_FIRMWARE_RESTARTS);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_set_is_made_whole_or_not_at_all_and_shows_before_its_answer),
		cmocka_unit_test(a_set_needs_the_files_leave),
		cmocka_unit_test(nonsense_in_the_page_does_nothing),
		cmocka_unit_test(cleared_statistics_keep_nothing_of_their_earlier_use),
		cmocka_unit_test(a_ring_with_no_reader_never_fills),
		cmocka_unit_test(linux_is_restarted_once_and_only_for_a_cause),
		cmocka_unit_test(a_restart_that_hangs_is_tried_again_unless_linux_asked_for_it),
		cmocka_unit_test(admission_counts_the_payloads_chores),
		cmocka_unit_test(a_restart_needs_both_the_file_and_the_firmware),
	};

	model_reset(&core, 54000000, &hooks);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
