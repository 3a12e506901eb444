// SPDX-License-Identifier: MIT
#include "load.h"

#include <math.h>

/* `stats --reset` clears the call times but not the counters, so scale the first up to the run. */
static double time_in_calls_ns(const struct hyplet_status *task)
{
	double sum_ns = (double)task->calls.sum_ns, cycles = (double)task->counters.cycles;

	if (task->lateness.count)
		return sum_ns * cycles / (double)task->lateness.count;
	if (task->calls.count)
		return sum_ns * cycles / (double)task->calls.count;
	return 0;
}

/* Timing each step would cost more than many a step does, so admission's figure stands in. */
static double time_in_steps_ns(const struct hyplet_status *task)
{
	const struct hyplet_counters *counters = &task->counters;
	double cycles = (double)counters->cycles;
	double steps = cycles + (double)counters->extra_calls + (double)counters->timed_edges;

	return steps * (double)task->costs.step_ns + cycles * (double)task->costs.transfer_ns;
}

void core_load_add(struct core_load *load, const struct hyplet_status *task, uint64_t now_ns)
{
	const struct hyplet_config *config = &task->config;

	if (HYPLET_IS_IDLE_HEAD(config))
		return;
	if (config->trigger == HYPLET_ON_FREE_RUN) {
		load->used = load->admitted = 1;
		return;
	}
	if (!task->costs.step_ns)
		load->is_unknown = true;
	if (config->trigger == HYPLET_ON_PERIOD && config->period_ns)
		load->admitted += (double)task->costs.each_period_ns *
				  (double)config->period_divisor / (double)config->period_ns;
	if (task->started_ns && now_ns > task->started_ns)
		load->used += (time_in_calls_ns(task) + time_in_steps_ns(task)) /
			      (double)(now_ns - task->started_ns);
}

/* Worst cases can add up to more than the whole, as for a task that is alone on its core. */
static json_t *share_of(const struct core_load *load, double share)
{
	if (load->is_unknown)
		return json_null();
	return json_real(round(fmin(share, 1) * 1e6) / 1e6);
}

void core_load_report(const struct core_load *load, json_t *core)
{
	json_object_set_new(core, "load", share_of(load, load->used));
	json_object_set_new(core, "admitted_load", share_of(load, load->admitted));
}
