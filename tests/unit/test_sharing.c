// SPDX-License-Identifier: MIT
/*
 * Random sets of tasks share a model of a core. Each set is grown until admission would refuse any
 * more, and then everything takes as long as it may: each call its budget, each offlet its cost,
 * and the engine's own work what costs.h allows.
 */
#include "unit.h"

#include "engine/costs.h"
#include "model.h"

/* The model charges for reading the counter by itself, so this much of each cost is left out. */
#define COUNTER_READS_NS 10

#define LONGEST_WAIT_NS (200 * US)
#define LATEST_START_NS (500 * MS)
#define NOT_YET (~0ULL)

enum kind {
	PLAIN,
	NO_HYPLET,
	ASKS_ONCE, /* for an extra call in each period */
	ASKS_ALWAYS, /* for as many as it can get */
	QUEUES_ONCE, /* an edge in each period, as pwm does */
	QUEUES_ALWAYS, /* as many as it can */
	WAITS, /* its offlet does, as a sonar's does */
	ON_DEMAND,
	KINDS
};

static struct subject {
	enum kind kind;
	struct hyplet_config config;
	struct offlet_ops ops;
	u64 before_call_ns, after_call_ns; /* the two parts of its step */
	u64 ready_ns; /* when its offlet's wait is over */
	u64 due_ns; /* of the cycle in progress */
	u64 longest_response_ns;
	u64 param, param_at_call;
	u64 served_ns; /* when it last had the core */
} subjects[HYPLET_CORE_TASKS];

static struct model_core core;
static struct admission promised; /* for the whole set */
static unsigned int count, round_number;
static bool has_paid_for_choice;
static struct hyplet_clock_costs clock_costs; /* zeros, except on a slow clock */
static u64 run_ns, all_started_ns, overrun_factor;

/* What a test looks at before each piece of work that can't be interrupted; a chore has no task. */
static void (*check_work)(const struct model_task *task, u64 ns);

static void show_set(void)
{
	print_error("round %u, at %llu ns, with %s:\n", round_number, core.ns,
		    promised.verdict == ADMITTED_IN_TURNS ? "turns" : "priorities");
	for (unsigned int i = 0; i < count; i++) {
		const struct admission_task *task = &promised.tasks[i];

		print_error(
			"%2u: kind %d, period %llu, cost %llu, step %llu, program %u, response %llu\n",
			i, subjects[i].kind, task->period_ns, task->cost_ns, task->step_ns,
			task->config->program, task->response_ns);
	}
}

/* The engine's own work. Tasks that take turns are allowed only ADMISSION_RESERVE_NS for it. */

static bool is_by_priority(void)
{
	return promised.verdict == ADMITTED_BY_PRIORITY;
}

static void pay_for_choice(struct model_core *own)
{
	if (!has_paid_for_choice && is_by_priority())
		core.ns += CHOICE_COST_NS(core.engine.count);
	has_paid_for_choice = true;
}

static void work(const struct model_task *task, u64 ns)
{
	if (check_work)
		check_work(task, ns);
	core.ns += ns;
}

static bool all_have_started(void)
{
	for (unsigned int i = 0; i < count; i++)
		if (!core.tasks[i].job.started_ns)
			return false;
	return true;
}

static void keep_setting_parameters(void)
{
	for (unsigned int i = 0; i < count; i++) {
		struct job *job = &core.tasks[i].job;

		if (!job_has_answered(job))
			continue;
		job->params[0] = &subjects[i].param;
		job->mail.set = (struct hyplet_set){ .mask = 1, .bits = { core.ns } };
		job_post(job, JOB_SET);
	}
}

/* The run goes on for run_ns after the last task has started. */
static void do_chores(struct model_core *own)
{
	u64 ns = is_by_priority() ? CHORES_COST_NS(core.engine.count) : ADMISSION_RESERVE_NS;

	pay_for_choice(own);
	work(NULL, ns - COUNTER_READS_NS);
	has_paid_for_choice = false;
	keep_setting_parameters();
	if (!all_have_started()) {
		require(core.ns < LATEST_START_NS, "a task can't get started");
		return;
	}
	if (all_started_ns == NOT_YET)
		all_started_ns = core.ns;
	if (core.ns < all_started_ns + run_ns)
		return;
	for (unsigned int i = 0; i < count; i++)
		core.tasks[i].job.mail.stop_at_once = true;
}

static void interrupt_call(struct model_task *task)
{
	if (is_by_priority())
		core.ns += INTERRUPT_COST_NS - COUNTER_READS_NS;
	has_paid_for_choice = false;
}

static void resume_call(struct model_task *task)
{
	pay_for_choice(&core);
	if (is_by_priority())
		work(task, RESUME_COST_NS - COUNTER_READS_NS);
}

/* Hyplets */

static void begin_call(struct model_task *task)
{
	pay_for_choice(&core);
	task->job.call.left_ns *= overrun_factor;
	subjects[task->index].param_at_call = subjects[task->index].param;
	for (const struct model_task *other = core.tasks; other < core.tasks + count; other++)
		if (other != task && other->job.call.is_unfinished && task->config.program)
			require(other->config.program != task->config.program,
				"task %u is called in the middle of task %u, of the same program",
				task->index, other->index);
}

static struct port_outcome end_call(struct model_task *task)
{
	enum kind kind = subjects[task->index].kind;
	bool is_extra = task->job.io.args[JOB_ARG_IS_EXTRA_CALL];

	require(subjects[task->index].param == subjects[task->index].param_at_call,
		"task %u's parameter changed in the middle of a call", task->index);
	if (kind == ASKS_ALWAYS)
		model_ask_for_call(&task->job, task->job.call.now_ns + 1);
	if (kind == ASKS_ONCE && !is_extra)
		model_ask_for_call(&task->job,
				   task->job.call.now_ns + pick(1, job_period_ns(&task->config)));
	if (kind == QUEUES_ONCE)
		model_queue_edge(&task->job,
				 task->job.call.now_ns + pick(1, job_period_ns(&task->config)), 0);
	while (kind == QUEUES_ALWAYS && model_queue_edge(&task->job, task->job.call.now_ns, 0))
		continue;
	return (struct port_outcome){ .returned = true };
}

/* Offlets */

static void end_step(const struct model_task *task)
{
	struct subject *subject = &subjects[task->index];

	/* The promise is for the whole set, in which a program's hyplets may rank higher. */
	if (subject->due_ns > all_started_ns &&
	    core.ns - subject->due_ns > subject->longest_response_ns)
		subject->longest_response_ns = core.ns - subject->due_ns;
	has_paid_for_choice = false;
}

static unsigned int costly_begin(struct offlet_io *io, u64 now_ns)
{
	const struct model_task *task = model_task_of(io);
	struct subject *subject = &subjects[task->index];

	subject->due_ns = model_ns_at(&core, task->job.due);
	work(task, subject->before_call_ns);
	if (subject->kind == NO_HYPLET || subject->kind == WAITS)
		end_step(task);
	if (subject->kind != WAITS)
		return 0;
	subject->ready_ns = core.ns + pick(0, LONGEST_WAIT_NS);
	return OFFLET_WAIT;
}

static unsigned int costly_poll(struct offlet_io *io, u64 now_ns)
{
	const struct model_task *task = model_task_of(io);
	struct subject *subject = &subjects[task->index];

	work(task, subject->before_call_ns + subject->after_call_ns);
	has_paid_for_choice = false;
	if (core.ns < subject->ready_ns)
		return OFFLET_WAIT;
	if (subject->kind == ON_DEMAND)
		subject->ready_ns = core.ns + pick_scale(US, 4 * MS);
	return 0;
}

static void costly_finish(struct offlet_io *io, long result)
{
	const struct model_task *task = model_task_of(io);

	if (task->job.step == JOB_EDGE)
		work(task, subjects[task->index].before_call_ns);
	work(task, subjects[task->index].after_call_ns);
	end_step(task);
}

/* Sets of tasks */

static u64 invent_period_ns(u64 shortest_ns)
{
	/* Periods that are equal, or multiples of each other, are what users write. */
	if (pick(0, 2))
		return shortest_ns << pick(0, 6);
	return pick_scale(shortest_ns, 40 * shortest_ns);
}

/* It is in phase with the others, and its offlet costs nothing. */
static struct subject *add_subject(enum kind kind, u64 period_ns, u64 budget_ns)
{
	struct subject *subject = &subjects[count++];

	*subject = (struct subject){
		.kind = kind,
		.config = model_periodic(period_ns, 1, budget_ns),
		.ops = { .repeats = kind >= ASKS_ONCE && kind <= QUEUES_ALWAYS,
			 .begin = costly_begin,
			 .finish = costly_finish },
	};
	subject->config.phase_ns = 0;
	subject->config.clock_costs = clock_costs;
	if (kind == NO_HYPLET)
		subject->config.flags = 0;
	if (kind == QUEUES_ONCE || kind == QUEUES_ALWAYS)
		subject->config.flags |= HYPLET_TASK_NEVER_ASKS | HYPLET_TASK_QUEUES_EDGES;
	if (kind == WAITS || kind == ON_DEMAND)
		subject->ops.poll = costly_poll;
	if (kind == ON_DEMAND)
		subject->config.trigger = HYPLET_ON_ROUTED_IRQ;
	return subject;
}

static void invent_subject(u64 shortest_ns, bool is_in_phase)
{
	enum kind kind = pick(0, 2) ? PLAIN : pick(0, KINDS);
	u64 period_ns = invent_period_ns(shortest_ns), divisor = pick(1, 4);
	struct subject *subject;

	if (kind == WAITS)
		period_ns += 4 * LONGEST_WAIT_NS;
	subject = add_subject(kind, period_ns, pick_scale(100, period_ns / 8));
	subject->config.period_ns = period_ns * divisor + pick(0, divisor);
	subject->config.period_divisor = divisor;
	subject->ops.cost_ns = pick_scale(1, shortest_ns / 8);
	if (!is_in_phase)
		subject->config.phase_ns = pick(0, period_ns);
	if (kind != NO_HYPLET && !pick(0, 8))
		subject->config.program = 1;
}

static bool first_few_fit(unsigned int few, enum admission_verdict worst)
{
	memset(&promised, 0, sizeof(promised));
	for (unsigned int i = 0; i < few; i++)
		admission_add(&promised, &subjects[i].config, &subjects[i].ops);
	return admission_decide(&promised) && promised.verdict <= worst;
}

static bool fits(enum admission_verdict worst)
{
	return first_few_fit(count, worst);
}

/* A newcomer can make a set fit better, by raising the rank of its program's other hyplets. */
static bool fits_as_each_joins(enum admission_verdict worst)
{
	for (unsigned int few = 2; few <= count; few++)
		if (!first_few_fit(few, worst))
			return false;
	return count >= 2;
}

/* Raise one budget as far as admission lets it go. */
static void fill_the_core(struct hyplet_config *config, enum admission_verdict worst)
{
	for (u64 more_ns = 1 << 22; more_ns; more_ns /= 2) {
		config->budget_ns += more_ns;
		if (!fits(worst))
			config->budget_ns -= more_ns;
	}
}

/* The set has two tasks or more, and a verdict that is no worse than @worst. */
static void invent_set(enum admission_verdict worst)
{
	bool is_in_phase = pick(0, 2);

	do {
		unsigned int wanted = pick_scale(2, HYPLET_CORE_TASKS + 1);
		u64 shortest_ns = pick_scale(10 * US, 500 * US);

		count = 0;
		for (unsigned int tries = 0; tries < 2 * wanted && count < wanted; tries++) {
			invent_subject(shortest_ns, is_in_phase);
			if (count > 1 && !fits(worst))
				count--;
		}
		fill_the_core(&subjects[pick(0, count)].config, worst);
	} while (!fits_as_each_joins(worst));
}

static void split_step(struct subject *subject)
{
	u64 step_ns = job_step_cost_ns(&subject->config, &subject->ops) -
		      clock_step_ns(&subject->config) - COUNTER_READS_NS;

	/* All before the call, half, or all after it */
	subject->after_call_ns = subject->kind == NO_HYPLET ? 0 : step_ns * pick(0, 3) / 2;
	subject->before_call_ns = step_ns - subject->after_call_ns;
}

static void run_set(void)
{
	static const u32 counters[] = { 19200000, 54000000, 62500000, 1000000000 };
	static const struct model_hooks hooks = {
		.chores = do_chores,
		.before_spin = pay_for_choice,
		.called = begin_call,
		.interrupted = interrupt_call,
		.resumed = resume_call,
		.ended = end_call,
	};
	u64 longest_ns = 0;

	if (clock_costs.tick_ns)
		model_reset(&core, 1000000000 / clock_costs.tick_ns, &hooks);
	else
		model_reset(&core, counters[pick(0, 4)], &hooks);
	model_slow_the_clock(&core, &clock_costs);
	for (struct subject *subject = subjects; subject < subjects + count; subject++) {
		split_step(subject);
		model_add(&core, &subject->config, &subject->ops, 0);
		if (job_period_ns(&subject->config) > longest_ns)
			longest_ns = job_period_ns(&subject->config);
	}
	all_started_ns = NOT_YET;
	run_ns = 5 * MS + 4 * longest_ns * overrun_factor;
	model_run(&core);
}

/* Each round has a seed of its own, so that a failure can be run again alone. */
static void begin_round(unsigned int number)
{
	round_number = number;
	srandom(number + 1);
	count = 0;
	check_work = NULL;
	overrun_factor = 1;
	clock_costs = (struct hyplet_clock_costs){};
}

/* Properties */

static bool any_asks_always(void)
{
	for (unsigned int i = 0; i < count; i++)
		if (subjects[i].kind == ASKS_ALWAYS || subjects[i].kind == QUEUES_ALWAYS)
			return true;
	return false;
}

static void check_no_miss(const struct model_task *task)
{
	const struct subject *subject = &subjects[task->index];
	const struct admission_task *promise = &promised.tasks[task->index];
	const struct hyplet_counters *counters = &task->job.counters;

	if (subject->kind == ON_DEMAND)
		return;
	require(task->job.io.cycle, "task %u never ran", task->index);
	/* Admission doesn't know how long an offlet waits, or when a hyplet's extra calls are. */
	if (subject->kind != PLAIN && subject->kind != NO_HYPLET)
		return;
	require(!counters->missed, "task %u missed %llu deadlines", task->index, counters->missed);
	if (is_by_priority())
		require(subject->longest_response_ns <=
				(any_asks_always() ? promise->patience_ns : promise->response_ns),
			"task %u took %llu ns to respond", task->index,
			subject->longest_response_ns);
}

static void an_admitted_set_never_misses(void **state)
{
	unsigned int sets_in_turns = 0;
	u64 interruptions = 0;

	for (unsigned int round = 0; round < rounds(300); round++) {
		begin_round(round);
		invent_set(round % 3 ? ADMITTED_BY_PRIORITY : ADMITTED_IN_TURNS);
		run_set();
		for (unsigned int i = 0; i < count; i++)
			check_no_miss(&core.tasks[i]);
		sets_in_turns += !is_by_priority();
		interruptions += core.interruptions;
	}
	assert_true(sets_in_turns > 10 && interruptions > 10000);
}

/* The deadline that the task is waiting for, or has missed the start of. */
static bool next_deadline_ns(const struct model_task *task, u64 *ns)
{
	if (task->job.phase != JOB_TIMED || task->job.step != JOB_CYCLE ||
	    task->job.call.is_unfinished)
		return false;
	*ns = model_ns_at(&core, job_deadline(&task->job));
	return true;
}

/* The rank of the fastest task that wants the core just now */
static u64 rank_in_demand(void)
{
	u64 rank = JOB_RANK_LAST;

	for (const struct model_task *task = core.tasks; task < core.tasks + count; task++) {
		const struct job *job = &task->job;

		if (job->phase != JOB_NEW && job->phase != JOB_ENDED && job->due != JOB_NEVER &&
		    model_ns_at(&core, job->due) <= core.ns && job->rank < rank)
			rank = job->rank;
	}
	return rank;
}

/* Whether a task with the deadline @ns must in any case make way for a faster one. */
static bool has_to_give_way(const struct job *job, u64 ns)
{
	u64 guard = 0, until_ns;

	/* It may be in a queue behind any task of its own rank. */
	for (const struct model_task *task = core.tasks; task < core.tasks + count; task++)
		if (task->job.rank == job->rank && task->job.guard > guard)
			guard = task->job.guard;
	until_ns = ns + clock_span_ns(&job->clock, guard + 1);
	for (const struct model_task *task = core.tasks; task < core.tasks + count; task++)
		if (task->job.rank < job->rank && task->job.phase == JOB_TIMED &&
		    model_ns_at(&core, task->job.due) <= until_ns)
			return true;
	return false;
}

/* A chore or a poll stands in for whichever task it keeps waiting. */
static void check_room(const struct model_task *task, u64 ns)
{
	bool is_upkeep = !task || task->job.phase == JOB_WAITING;
	u64 rank = is_upkeep ? rank_in_demand() : task->job.rank;
	u64 deadline_ns;

	/* A task that is alone takes a shorter way, and has no faster neighbour. */
	if (core.engine.count < 2)
		return;
	for (const struct model_task *other = core.tasks; other < core.tasks + count; other++) {
		if (other->job.rank >= rank || !next_deadline_ns(other, &deadline_ns) ||
		    core.ns + ns <= deadline_ns)
			continue;
		require(is_upkeep && has_to_give_way(&other->job, deadline_ns),
			"%llu ns of work for task %d run into task %u's deadline at %llu ns", ns,
			task ? (int)task->index : -1, other->index, deadline_ns);
	}
}

/* Returns the plain task that is faster than all others, if there is one. */
static const struct model_task *sole_fastest(void)
{
	for (unsigned int i = 0; i < count; i++) {
		unsigned int rivals = 0;

		for (unsigned int other = 0; other < count; other++)
			rivals +=
				other != i && promised.tasks[other].rank <= promised.tasks[i].rank;
		if (!rivals && subjects[i].kind <= NO_HYPLET)
			return &core.tasks[i];
	}
	return NULL;
}

static void nothing_runs_into_a_faster_deadline(void **state)
{
	unsigned int punctual_tasks = 0;

	for (unsigned int round = 0; round < rounds(300); round++) {
		const struct model_task *fastest;

		begin_round(round);
		invent_set(ADMITTED_BY_PRIORITY);
		check_work = check_room;
		run_set();
		fastest = sole_fastest();
		if (!fastest || !fastest->index)
			continue;
		require(!fastest->stats.lateness.max_ns, "task %u, the fastest, was %llu ns late",
			fastest->index, fastest->stats.lateness.max_ns);
		punctual_tasks++;
	}
	assert_true(punctual_tasks > 20);
}

/* Calls are up to four times too long, and each task may wait for those of all its peers. */
static void check_waits(const struct model_task *served, u64 ns)
{
	u64 round_ns = 2 * count * clock_span_ns(&core.base.clock, core.engine.shortest);

	for (unsigned int i = 0; i < count; i++) {
		struct subject *subject = &subjects[i];
		u64 period_ns = promised.tasks[i].period_ns;

		if (served == &core.tasks[i] || !core.tasks[i].job.started_ns ||
		    core.tasks[i].job.mail.stop_at_once)
			subject->served_ns = core.ns;
		if (period_ns)
			require(core.ns - subject->served_ns < 8 * period_ns + round_ns + 2 * MS,
				"task %u has waited since %llu ns", i, subject->served_ns);
	}
}

/* The slowest task may be the e-stop. The run ends only if the chores hear of the stop, too. */
static void an_overloaded_core_starves_nobody(void **state)
{
	for (unsigned int round = 0; round < rounds(60); round++) {
		begin_round(round);
		invent_set(ADMITTED_BY_PRIORITY);
		overrun_factor = pick(2, 5);
		check_work = check_waits;
		run_set();
	}
}

/* Cases that random sets seldom meet */

static void polls_take_their_turn_like_any_task(void **state)
{
	begin_round(0);
	add_subject(ON_DEMAND, MS, US)->ops.cost_ns = 30 * US;
	for (int i = 0; i < 8; i++)
		add_subject(PLAIN, MS, 110 * US);
	/* This one makes the run long. */
	add_subject(NO_HYPLET, 50 * MS, 0);
	fill_the_core(&subjects[1].config, ADMITTED_IN_TURNS);
	assert_true(fits_as_each_joins(ADMITTED_IN_TURNS) && !is_by_priority());
	run_set();
	for (unsigned int i = 0; i < count; i++)
		check_no_miss(&core.tasks[i]);
}

static void waiting_behind_an_overlong_call_starves_no_faster_task(void **state)
{
	begin_round(0);
	add_subject(PLAIN, 100 * US, US);
	add_subject(PLAIN, 10 * MS, 7 * MS);
	add_subject(PLAIN, 10 * MS, US);
	assert_true(fits_as_each_joins(ADMITTED_BY_PRIORITY));
	overrun_factor = 4;
	check_work = check_waits;
	run_set();
}

static void a_slow_clock_makes_no_admitted_set_miss(void **state)
{
	/* Like an FU740, a JH7110, a board with a quick read but no Sstc, and one with both */
	static const struct hyplet_clock_costs boards[] = {
		{ .read_ns = 1000, .timer_ns = 1000, .tick_ns = 1000 },
		{ .read_ns = 420, .timer_ns = 400, .tick_ns = 250 },
		{ .timer_ns = 600, .tick_ns = 40 },
		{ .tick_ns = 100 },
	};
	u64 interruptions = 0;

	for (unsigned int round = 0; round < rounds(200); round++) {
		begin_round(round);
		clock_costs = boards[round % 4];
		invent_set(round % 3 ? ADMITTED_BY_PRIORITY : ADMITTED_IN_TURNS);
		if (is_by_priority())
			check_work = check_room;
		run_set();
		for (unsigned int i = 0; i < count; i++)
			check_no_miss(&core.tasks[i]);
		interruptions += core.interruptions;
	}
	assert_true(interruptions > 5000);
}

/* The last to join raises the rank of a hyplet that may have been waiting for milliseconds. */
static void a_rise_in_rank_delays_no_faster_task(void **state)
{
	for (unsigned int round = 0; round < 10; round++) {
		begin_round(round);
		add_subject(PLAIN, 100 * US, US);
		add_subject(PLAIN, 10 * MS, 6 * MS);
		add_subject(PLAIN, 20 * MS, 150 * US)->config.program = 1;
		while (count < 20)
			add_subject(NO_HYPLET, 20 * MS, 0);
		add_subject(PLAIN, 5 * MS, US)->config.program = 1;
		assert_true(fits_as_each_joins(ADMITTED_BY_PRIORITY));
		check_work = check_room;
		run_set();
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(an_admitted_set_never_misses),
		cmocka_unit_test(nothing_runs_into_a_faster_deadline),
		cmocka_unit_test(a_slow_clock_makes_no_admitted_set_miss),
		cmocka_unit_test(an_overloaded_core_starves_nobody),
		cmocka_unit_test(polls_take_their_turn_like_any_task),
		cmocka_unit_test(waiting_behind_an_overlong_call_starves_no_faster_task),
		cmocka_unit_test(a_rise_in_rank_delays_no_faster_task),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
