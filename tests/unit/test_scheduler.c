// SPDX-License-Identifier: MIT
#include "unit.h"

#include "engine/admission.h"
#include "engine/stats.h"
#include "port.h"

#define MS 1000000ULL

u64 ticks;

static struct timebase base;
static struct engine engine;
static struct hyplet_shared shared[HYPLET_CORE_TASKS];
static struct hyplet_stats stats[HYPLET_CORE_TASKS];
static struct job jobs[HYPLET_CORE_TASKS];
static unsigned int count, attached;
static u64 stall_at, stall_ticks;

/* Jobs join one by one, while the others run. */
enum hyplet_reason port_alive(struct engine *own, u64 now)
{
	if (attached == count && engine.count)
		return HYPLET_OK;
	engine.mail.order = attached < count ? ENGINE_ATTACH : ENGINE_QUIT;
	engine.mail.job = attached < count ? &jobs[attached++] : NULL;
	engine_post(&engine);
	return HYPLET_OK;
}

struct port_outcome port_call(struct engine *own, struct job **caller, u64 start, u64 now_ns)
{
	struct job *job = *caller;

	ticks += job->budget + (job->io.cycle == stall_at ? stall_ticks : 0);
	if (job->call.asks_for_more)
		job->shared->next_ns = now_ns + pick(0, 50000);
	return (struct port_outcome){ job->io.cycle != job->call.crash_at };
}

static unsigned int slow_begin(struct offlet_io *io, u64 now_ns)
{
	io->state[0] = now_ns + pick(0, 100000);
	return OFFLET_WAIT;
}

static unsigned int slow_poll(struct offlet_io *io, u64 now_ns)
{
	return now_ns < io->state[0] ? OFFLET_WAIT : 0;
}

static const struct offlet_ops slow = { "slow", .begin = slow_begin, .poll = slow_poll };

static void reset(u32 hz)
{
	memset(&engine, 0, sizeof(engine));
	memset(jobs, 0, sizeof(jobs));
	count = attached = stall_ticks = 0;
	ticks = pick(0, 1ULL << 50);
	timebase_init(&base, (1000000000ULL << 24) / hz, 24, ticks, pick(0, 1ULL << 50));
	engine_init(&engine, &base);
}

static struct hyplet_config periodic(u64 ns, u64 divisor, u64 budget_ns)
{
	return (struct hyplet_config){ .flags = HYPLET_TASK_HAS_HYPLET,
				       .period_ns = ns,
				       .period_divisor = divisor,
				       .phase_ns = pick(0, ns / divisor),
				       .budget_ns = budget_ns };
}

static struct job *add(struct hyplet_config config, const struct offlet_ops *ops, u64 duration_ns)
{
	struct job *job = &jobs[count];

	assert_int_equal(job_init(job, &config, ops, &base), 0);
	job_limit(job, &(struct hyplet_start){ duration_ns }, &base);
	stats_clear(job->stats = &stats[count]);
	job->shared = &shared[count++];
	job->call.crash_at = ~0ULL;
	return job;
}

static void an_admitted_set_never_misses(void **state)
{
	for (int round = 0; round < 300; round++) {
		struct admission sum = {};

		reset(round % 2 ? 54000000 : 62500000);
		for (int tries = 0; tries < 60; tries++) {
			bool waits = !pick(0, 5);
			const struct offlet_ops *ops = waits ? &slow : offlet_builtin("timer");
			struct hyplet_config config =
				periodic(waits ? pick(3 * MS, 9 * MS) : pick(20000, 800000), 1,
					 pick(100, 30000));
			struct admission with = sum;
			struct job *job;

			admission_add(&with, &config, ops);
			if (!admission_fits(&with) || config.budget_ns > config.period_ns / 2)
				continue;
			sum = with;
			job = add(config, ops, 40 * MS);
			job->call.asks_for_more = !pick(0, 4);
			job->call.crash_at = pick(0, 4) ? ~0ULL : pick(1, 50);
		}
		engine_run(&engine);
		for (unsigned int i = 0; i < count; i++) {
			assert_true(job_has_ended(&jobs[i]) && jobs[i].io.cycle);
			assert_int_equal(jobs[i].counters.missed, 0);
		}
	}
}

static void the_grid_never_drifts_at_any_counter_rate(void **state)
{
	static const u32 counters[] = { 19200000, 24000000, 54000000, 1000000000 };

	for (size_t i = 0; i < sizeof(counters) / sizeof(counters[0]); i++) {
		struct hyplet_config config;
		struct job *job;
		u128 periods;

		reset(counters[i]);
		config = periodic(1000000000, 44100, 100);
		job = add(config, offlet_builtin("timer"), 20000 * MS);
		engine_run(&engine);
		assert_int_equal(job->io.cycle, 20 * 44100);
		periods = (u128)(job->last_ns + 2 - config.phase_ns) * 44100;
		assert_in_range((u64)(periods % 1000000000 / 44100), 0,
				1000000000 / counters[i] + 4);
	}
}

static void a_stall_reads_as_its_length(void **state)
{
	struct job *job;

	reset(1000000000);
	job = add(periodic(50000, 1, 1), offlet_builtin("timer"), 100 * MS);
	stall_at = 7;
	stall_ticks = 10 * MS + 50000;
	engine_run(&engine);
	assert_in_range(job->stats->max_ns, 10 * MS, 10 * MS + 100);
	assert_int_equal(job->counters.missed, 200);
	assert_int_equal(job->counters.overruns, 1);
	assert_int_equal(job->io.cycle, 1800);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_admitted_set_never_misses),
		cmocka_unit_test(the_grid_never_drifts_at_any_counter_rate),
		cmocka_unit_test(a_stall_reads_as_its_length),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
