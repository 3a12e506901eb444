// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Why a set of tasks was refused. The module and `offletctl check` say it in the same words. */
#include "admission.h"

#ifdef __KERNEL__
#include <linux/kernel.h>
#else
#include <stdarg.h>
#include <stdio.h>
#endif

/* With more terms than this, of the longest names, the remedy might not fit in the message. */
#define MOST_TERMS 5

__attribute__((__format__(printf, 2, 3))) static void append(char *why, const char *format, ...)
{
	size_t used = strlen(why);
	va_list args;

	va_start(args, format);
	vsnprintf(why + used, HYPLET_WHY_SIZE - used, format, args);
	va_end(args);
}

static void append_core(char *why, const struct admission *set)
{
	int cpu = set->tasks[0].config->cpu;

	if (cpu >= 0)
		append(why, "CPU %d", cpu);
	else
		append(why, "one core");
}

static void append_term(char *why, const struct admission_task *task, u64 calls)
{
	append(why, "%s ", task->config->name);
	if (calls > 1)
		append(why, "%llu x ", calls);
	append(why, "%llu ns + ", task->cost_ns);
}

/* The whole sum, so that an author can see which budget to lower */
static void append_sum(char *why, const struct admission *set, u64 window_ns)
{
	u64 demand_ns = admission_demand_ns(set, set->victim, window_ns);
	u64 tasks_ns = admission_transfers_ns(set, set->victim, window_ns), unlisted_ns = 0;
	u64 edges_ns = 0;
	unsigned int terms = 0;

	if (tasks_ns)
		append(why, "transfers and their waits %llu ns + ", tasks_ns);
	for (unsigned int i = 0; i < set->count; i++) {
		const struct admission_task *task = &set->tasks[i];
		struct admission_term term = admission_term(set, set->victim, i, window_ns);
		u64 calls = term.calls;

		edges_ns += term.edges * task->step_ns;
		tasks_ns += calls * task->cost_ns;
		if (calls && (terms++ < MOST_TERMS || i == set->culprit))
			append_term(why, task, calls);
		else
			unlisted_ns += calls * task->cost_ns;
	}
	if (unlisted_ns)
		append(why, "other tasks %llu ns + ", unlisted_ns);
	if (edges_ns)
		append(why, "timed edges %llu ns + ", edges_ns);
	append(why, "switching and chores %llu ns = %llu ns", demand_ns - tasks_ns - edges_ns,
	       demand_ns);
}

/* Would the victim be late even if the culprit's hyplet took no time? */
static bool needs_lower_rate(const struct admission *set, u64 window_ns)
{
	const struct admission_task *culprit = &set->tasks[set->culprit];
	u64 calls = admission_term(set, set->victim, set->culprit, window_ns).calls;
	u64 budgets_ns = calls * (culprit->cost_ns - culprit->step_ns);

	return admission_demand_ns(set, set->victim, window_ns) >= window_ns + budgets_ns;
}

static void explain_too_slow(char *why, const struct admission *set)
{
	const struct admission_task *victim = &set->tasks[set->victim];
	const struct admission_task *culprit = &set->tasks[set->culprit];
	u64 window_ns = admission_limit_ns(set, set->victim);

	append(why, "the worst case doesn't fit on ");
	append_core(why, set);
	append(why, ": ");
	append_sum(why, set, window_ns);
	if (victim->period_ns == window_ns)
		append(why, ", against %s's period of %llu ns; ", victim->config->name, window_ns);
	else
		append(why, ", against the %llu ns that %s may wait; ", window_ns,
		       victim->config->name);
	if (2 * admission_transfers_ns(set, set->victim, window_ns) > window_ns) {
		append(why,
		       "transfers take the most, so raise their 'clock', lower their rate, or use another cpu");
		return;
	}
	append(why, "%s takes the most, so lower its ", culprit->config->name);
	if (culprit->cost_ns == culprit->step_ns)
		append(why, "rate");
	else if (needs_lower_rate(set, window_ns))
		append(why, "budget and the fastest rates");
	else
		append(why, "budget");
	append(why, ", or use another cpu");
}

static void explain_long_transfer(char *why, const struct admission_task *task)
{
	append(why,
	       "%s's transfer takes %llu ns, with %llu ns for each access to a line, but its period is %llu ns; raise its 'clock', send fewer bytes, or lower its rate",
	       task->config->name, task->transfer.whole_ns + task->step_ns,
	       bus_access_ns(task->config), task->period_ns);
}

void admission_explain(const struct admission *set, char *why)
{
	*why = '\0';
	if (set->verdict == REFUSED_TOO_SLOW) {
		explain_too_slow(why, set);
		return;
	}
	if (set->verdict == REFUSED_LONG_TRANSFER) {
		explain_long_transfer(why, &set->tasks[set->culprit]);
		return;
	}
	if (set->verdict == REFUSED_TOO_MANY) {
		append_core(why, set);
		append(why, " already has %u tasks", HYPLET_CORE_TASKS);
	} else {
		append(why, "a free-running task (rate: max) can't share ");
		append_core(why, set);
	}
	append(why, "; use another cpu");
}
