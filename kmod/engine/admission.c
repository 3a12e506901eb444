// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "admission.h"

/* A set that needs more rounds than this leaves its core well under 1% of slack. */
#define MOST_ROUNDS 4096

/* A task with no period has no deadline, but it must get the core in the end. */
#define LONGEST_RESPONSE_NS HYPLET_MAX_PERIOD_NS

/* No call is shorter, with the switch to it. */
#define CLOSEST_SPARE_CALLS_NS 2000

/* Release 0.1.0 let this many tasks take turns, with no allowance for choosing among them. */
#define FEW_TASKS 16

/* Sums stop growing here, far beyond any period, so that they can't wrap. */
#define ENDLESS_NS (1ULL << 56)

void admission_add(struct admission *set, const struct hyplet_config *config,
		   const struct offlet_ops *ops)
{
	if (set->count == HYPLET_CORE_TASKS) {
		set->has_too_many = true;
		return;
	}
	set->clock_costs = config->clock_costs;
	set->port_chores_ns = port_chores_ns(config, set->count + 1);
	set->tasks[set->count++] = (struct admission_task){
		.config = config,
		.cost_ns = job_cost_ns(config, ops),
		.step_ns = job_step_cost_ns(config, ops),
		.period_ns = job_period_ns(config),
		.transfer = bus_cycle_time(config),
		.polls = ops->poll,
		.may_ask = job_may_ask(config, ops),
		.may_queue_edges = job_may_queue_edges(config, ops),
	};
}

static bool is_idle(const struct admission_task *task)
{
	return HYPLET_IS_IDLE_HEAD(task->config);
}

/* Hyplets of one program can't interrupt each other, so all rank as the fastest of them does. */
static void rank_tasks(struct admission *set)
{
	for (unsigned int i = 0; i < set->count; i++) {
		struct admission_task *task = &set->tasks[i];
		u32 program = task->config->program;

		task->rank = job_rank(task->period_ns);
		for (unsigned int other = 0; program && other < set->count; other++)
			if (set->tasks[other].config->program == program &&
			    job_rank(set->tasks[other].period_ns) < task->rank)
				task->rank = job_rank(set->tasks[other].period_ns);
	}
}

static u64 fastest_rank(const struct admission *set)
{
	u64 rank = JOB_RANK_LAST;

	for (unsigned int i = 0; i < set->count; i++)
		if (set->tasks[i].rank < rank)
			rank = set->tasks[i].rank;
	return rank;
}

static u64 chores_cost_ns(const struct admission *set)
{
	return CHORES_COST_NS(set->count) + set->port_chores_ns;
}

/* Before a faster task's deadline the core may stand idle, for want of room for the longest step.
 */
static u64 switch_cost_ns(const struct admission *set)
{
	u64 longest_ns = chores_cost_ns(set);
	u64 fastest = fastest_rank(set);

	for (unsigned int i = 0; i < set->count; i++) {
		const struct admission_task *task = &set->tasks[i];

		if ((task->rank != fastest || task->polls) && task->step_ns > longest_ns)
			longest_ns = task->step_ns;
	}
	return longest_ns + LEAD_NS(set->count) + RESUME_COST_NS +
	       clock_switch_ns(&set->clock_costs);
}

static bool has_same_deadlines(const struct hyplet_config *one, const struct hyplet_config *other)
{
	return one->trigger == other->trigger && one->period_ns == other->period_ns &&
	       one->period_divisor == other->period_divisor && one->phase_ns == other->phase_ns;
}

/* Tasks that fall due together run back to back, so only the first pays for the interruption. */
static bool follows_another(const struct admission *set, unsigned int task)
{
	for (unsigned int i = 0; i < task; i++)
		if (set->tasks[i].rank == set->tasks[task].rank && !is_idle(&set->tasks[i]) &&
		    has_same_deadlines(set->tasks[i].config, set->tasks[task].config))
			return true;
	return false;
}

/* A hyplet that may have both kinds of extra step is charged for the dearer. */
static void add_extra_steps(struct admission_term *term, const struct admission_task *task,
			    u64 steps)
{
	if (task->may_ask)
		term->calls += steps;
	else if (task->may_queue_edges)
		term->edges += steps;
}

struct admission_term admission_term(const struct admission *set, unsigned int task,
				     unsigned int other, u64 window_ns)
{
	const struct admission_task *rival = &set->tasks[other];
	u64 own_rank = set->tasks[task].rank;
	struct admission_term term = {};
	u64 cycles;

	if (is_idle(rival) || rival->rank > own_rank)
		return term;
	if (rival->rank == own_rank) {
		term.calls = 1;
		add_extra_steps(&term, rival, 1);
		return term;
	}

	/* A hyplet with no period that ranks with its program's others may run back to back. */
	cycles = admission_periods_in(window_ns,
				      rival->period_ns ? rival->period_ns : rival->cost_ns);
	/* Such calls can come late in their periods, so one more may spill into the window. */
	if (admission_has_extra_steps(rival) || (rival->polls && rival->cost_ns > rival->step_ns))
		cycles++;
	term.calls = cycles;
	if (!rival->follows_another)
		term.switches = cycles;
	if (admission_has_extra_steps(rival)) {
		u64 extra_steps = cycles * (1 + admission_spare_calls(set, other));

		add_extra_steps(&term, rival, extra_steps);
		term.switches += extra_steps;
	}
	return term;
}

static u64 product_ns(u64 count, u64 each_ns)
{
	u64 ns;

	if (__builtin_mul_overflow(count, each_ns, &ns) || ns > ENDLESS_NS)
		return ENDLESS_NS;
	return ns;
}

/* The chores, and the polls of offlets that wait */
static u64 housekeeping_ns(const struct admission *set, unsigned int task, u64 window_ns)
{
	u64 chores_ns = chores_cost_ns(set);
	u64 round_ns = 0;

	/* A transfer is in the rounds of polls already, and they stop for the chores at no cost. */
	if (set->tasks[task].transfer_ns && !admission_has_long_call(&set->tasks[task]))
		return product_ns(admission_periods_in(window_ns, CHORES_EVERY_NS), chores_ns);
	chores_ns += set->switch_ns;
	for (unsigned int i = 0; i < set->count; i++)
		if (set->tasks[i].polls)
			round_ns += set->tasks[i].step_ns;
	if (round_ns)
		round_ns += set->switch_ns;
	return product_ns(admission_periods_in(window_ns, CHORES_EVERY_NS), chores_ns) +
	       product_ns(admission_periods_in(window_ns, MAX_POLL_GAP_NS), round_ns);
}

u64 admission_demand_ns(const struct admission *set, unsigned int task, u64 window_ns)
{
	/* The task's own last step needs room before whichever deadline follows the window. */
	u64 sum_ns = set->switch_ns + housekeeping_ns(set, task, window_ns);

	sum_ns += admission_transfers_ns(set, task, window_ns);
	for (unsigned int i = 0; i < set->count; i++) {
		struct admission_term term = admission_term(set, task, i, window_ns);

		sum_ns +=
			product_ns(term.calls, set->tasks[i].cost_ns + CHOICE_COST_NS(set->count));
		sum_ns +=
			product_ns(term.edges, set->tasks[i].step_ns + CHOICE_COST_NS(set->count));
		sum_ns += product_ns(term.switches, set->switch_ns);
	}
	return sum_ns;
}

u64 admission_limit_ns(const struct admission *set, unsigned int task)
{
	u64 rank = set->tasks[task].rank;

	return rank == JOB_RANK_LAST ? LONGEST_RESPONSE_NS : rank;
}

/* Widen the window until it holds all that can come in it. Returns 0 if that is too late. */
static u64 find_response_ns(const struct admission *set, unsigned int task)
{
	u64 limit_ns = admission_limit_ns(set, task);
	u64 window_ns = set->tasks[task].cost_ns;

	if (is_idle(&set->tasks[task]))
		return LONGEST_RESPONSE_NS;
	for (unsigned int round = 0; round < MOST_ROUNDS && window_ns <= limit_ns; round++) {
		u64 demand_ns = admission_demand_ns(set, task, window_ns);

		if (demand_ns <= window_ns)
			return window_ns;
		window_ns = demand_ns;
	}
	/* Slow to settle, but if the whole period holds its demand, it bounds the response. */
	if (window_ns <= limit_ns && admission_demand_ns(set, task, limit_ns) <= limit_ns)
		return limit_ns;
	return 0;
}

static void blame(struct admission *set, unsigned int victim)
{
	u64 window_ns = admission_limit_ns(set, victim);
	u64 most_ns = 0;

	set->victim = victim;
	for (unsigned int i = 0; i < set->count; i++) {
		u64 calls = admission_term(set, victim, i, window_ns).calls;
		u64 ns = product_ns(calls, set->tasks[i].cost_ns);

		if (ns >= most_ns) {
			most_ns = ns;
			set->culprit = i;
		}
	}
}

static bool fits_by_priority(struct admission *set)
{
	bool fits = true;

	set->switch_ns = switch_cost_ns(set);
	for (unsigned int i = 0; i < set->count; i++)
		set->tasks[i].follows_another = follows_another(set, i);
	for (unsigned int i = 0; i < set->count; i++) {
		/* The fastest that doesn't fit is named: it may be the others' trouble too. */
		if (!fits && set->tasks[i].rank >= set->tasks[set->victim].rank)
			continue;
		set->tasks[i].response_ns = find_response_ns(set, i);
		if (!set->tasks[i].response_ns) {
			fits = false;
			blame(set, i);
		}
	}
	return fits;
}

static bool fits_with_spare_calls(struct admission *set)
{
	for (unsigned int i = 0; i < set->count; i++) {
		set->tasks[i].patience_ns = find_response_ns(set, i);
		if (!set->tasks[i].patience_ns)
			return false;
	}
	return true;
}

/* The set fits by priority. So this ends, at the latest when no period has room for a spare call.
 */
static void share_out_spare_calls(struct admission *set)
{
	set->spare_every_ns = CLOSEST_SPARE_CALLS_NS;
	while (!fits_with_spare_calls(set))
		set->spare_every_ns *= 2;
}

/* What the engine's own work adds to one round of turns */
static u64 reserve_ns(const struct admission *set)
{
	const struct hyplet_clock_costs *clock = &set->clock_costs;
	bool has_parts = false;

	for (unsigned int i = 0; i < set->count; i++)
		if (HYPLET_IN_CIRCUIT(set->tasks[i].config))
			has_parts = true;
	if (!has_parts && set->count <= FEW_TASKS)
		return ADMISSION_RESERVE_NS + 2ULL * clock->read_ns + clock->tick_ns +
		       set->port_chores_ns;
	/* On a core with a circuit, the chores may interrupt a call. */
	return chores_cost_ns(set) + LEAD_NS(set->count) + RESUME_COST_NS +
	       set->count * CHOICE_COST_NS(set->count) + clock_switch_ns(clock);
}

/* Any task may then wait for one cycle of each. */
static bool fits_in_turns(struct admission *set, unsigned int busy_tasks)
{
	u64 round_ns = reserve_ns(set);
	bool has_transfers = false;

	for (unsigned int i = 0; i < set->count; i++) {
		if (!is_idle(&set->tasks[i]))
			round_ns += set->tasks[i].cost_ns + set->tasks[i].transfer_ns;
		if (set->tasks[i].transfer_ns)
			has_transfers = true;
	}
	/* The polls stop short of each deadline. */
	if (has_transfers && busy_tasks > 1)
		round_ns += busy_tasks * set->switch_ns;
	if (busy_tasks > 1 && round_ns > fastest_rank(set))
		return false;
	for (unsigned int i = 0; i < set->count; i++)
		set->tasks[i].response_ns = round_ns;
	return true;
}

static bool each_transfer_fits(struct admission *set)
{
	for (unsigned int i = 0; i < set->count; i++) {
		const struct admission_task *task = &set->tasks[i];

		if (task->transfer.whole_ns && task->period_ns &&
		    task->transfer.whole_ns + task->step_ns > task->period_ns) {
			set->culprit = i;
			return false;
		}
	}
	return true;
}

static enum admission_verdict judge(struct admission *set)
{
	unsigned int busy_tasks = 0;
	bool has_free_runner = false;

	if (set->has_too_many) {
		set->culprit = set->count - 1;
		return REFUSED_TOO_MANY;
	}
	for (unsigned int i = 0; i < set->count; i++) {
		if (!is_idle(&set->tasks[i]))
			busy_tasks++;
		if (set->tasks[i].config->trigger == HYPLET_ON_FREE_RUN) {
			has_free_runner = true;
			set->culprit = i;
		}
	}
	if (has_free_runner && busy_tasks > 1)
		return REFUSED_FREE_RUNNING;
	if (!each_transfer_fits(set))
		return REFUSED_LONG_TRANSFER;

	rank_tasks(set);
	admission_time_transfers(set);
	set->spare_every_ns = 0;
	if (busy_tasks > 1 && fits_by_priority(set)) {
		share_out_spare_calls(set);
		return ADMITTED_BY_PRIORITY;
	}
	if (fits_in_turns(set, busy_tasks))
		return ADMITTED_IN_TURNS;
	return REFUSED_TOO_SLOW;
}

bool admission_decide(struct admission *set)
{
	set->verdict = judge(set);
	return set->verdict == ADMITTED_BY_PRIORITY || set->verdict == ADMITTED_IN_TURNS;
}
