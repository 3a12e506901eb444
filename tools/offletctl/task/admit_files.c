// SPDX-License-Identifier: MIT
#include "admit_files.h"

#include "common/machine/machine.h"
#include "common/util/text.h"
#include "engine/admission.h"

/* One part of one file, which wants a core */
struct tenant {
	struct checked *file;
	size_t part;
	bool is_judged;
};

/* The tenants of one core. There is room for one too many, who is then the culprit. */
struct core_plan {
	size_t count;
	const struct tenant *tenants[HYPLET_CORE_TASKS + 1];
	struct hyplet_config configs[HYPLET_CORE_TASKS + 1];
	struct admission admission;
};

static const struct taskfile *task_of(const struct tenant *tenant)
{
	return tenant->file->task->parts[tenant->part];
}

static bool wants_a_core(const struct taskfile *task)
{
	return task->runtime != RUNTIME_SIMULATE && !HYPLET_IS_ONLINE(task->config.trigger);
}

/* With auto, each file gets a core of its own. */
static bool share_a_core(const struct tenant *a, const struct tenant *b)
{
	int cpu = task_of(a)->config.cpu;

	return cpu == task_of(b)->config.cpu && (cpu != TASKFILE_AUTO_CPU || a->file == b->file);
}

/* Lines that have not been looked up get the cheapest driver and, in the module, one bank. */
static void assume_costs(struct hyplet_pin *pins, size_t count, bool is_in_module)
{
	for (struct hyplet_pin *pin = pins; pin < pins + count; pin++) {
		if (pin->cost_ns)
			continue;
		pin->cost_ns = GPIO_LEAST_COST_NS;
		if (is_in_module && pin->drive != HYPLET_OPEN_DRAIN) {
			pin->chip[0] = '\0';
			pin->bank = 1;
		}
	}
}

static void add_tenant(struct core_plan *plan, const struct tenant *tenant)
{
	/* Only the module knows what another module's offlet costs. */
	static const struct offlet_ops unknown_offlet;
	const struct offlet_ops *ops = offlet_builtin(task_of(tenant)->config.offlet);
	bool is_in_module = task_of(tenant)->runtime == RUNTIME_OFFLINE;
	struct hyplet_config *config;

	if (plan->count == ARRAY_SIZE(plan->tenants))
		return;
	if (!ops)
		ops = &unknown_offlet;
	config = &plan->configs[plan->count];
	*config = task_of(tenant)->config;
	assume_costs(config->inputs, config->input_count, is_in_module);
	assume_costs(config->outputs, config->output_count, is_in_module);
	plan->tenants[plan->count++] = tenant;
	admission_add(&plan->admission, config, ops);
}

/* The key that the culprit's author is most likely to change */
static struct position position_to_blame(const struct taskfile *task,
					 enum admission_verdict verdict)
{
	bool has_hyplet = task->config.flags & HYPLET_TASK_HAS_HYPLET;

	if (verdict == REFUSED_TOO_SLOW && has_hyplet && task->has_own_budget)
		return task->budget_at;
	if (verdict != REFUSED_TOO_MANY && task->period_at.line)
		return task->period_at;
	return task->name_at.line ? task->name_at : task->cpu_at;
}

static void refuse(const struct core_plan *plan)
{
	const struct admission *admission = &plan->admission;
	size_t index = admission->has_too_many ? HYPLET_CORE_TASKS : admission->culprit;
	const struct taskfile *culprit = task_of(plan->tenants[index]);
	struct position at = position_to_blame(culprit, admission->verdict);
	bool has_hyplet = culprit->config.flags & HYPLET_TASK_HAS_HYPLET;
	char why[HYPLET_WHY_SIZE];

	admission_explain(admission, why);
	/* The remedy is to lower a budget, and the author would look for it in vain. */
	if (admission->verdict == REFUSED_TOO_SLOW && has_hyplet && !culprit->has_own_budget)
		source_error(culprit->source, at, "%s (it has no 'budget' key, and so gets %s)",
			     why, text_duration((double)culprit->config.budget_ns).s);
	else
		source_error(culprit->source, at, "%s", why);
}

/* A thread has its core to itself. Returns whether one has to share it with another file. */
static bool refuse_shared_thread(const struct core_plan *plan)
{
	const struct taskfile *first = task_of(plan->tenants[0]);

	for (size_t i = 1; i < plan->count; i++) {
		const struct taskfile *task = task_of(plan->tenants[i]);

		if (task->source == first->source ||
		    (task->runtime != RUNTIME_THREAD && first->runtime != RUNTIME_THREAD))
			continue;
		source_error(
			task->source, task->cpu_at,
			"%s also names CPU %d, and a thread shares its core with no other file's tasks; use another cpu",
			first->source->path, task->config.cpu);
		return true;
	}
	return false;
}

/* A core takes one device's interrupt. Returns whether two tenants want it to take theirs. */
static bool refuse_second_device(const struct core_plan *plan)
{
	const struct taskfile *first = NULL;

	for (size_t i = 0; i < plan->count; i++) {
		const struct taskfile *task = task_of(plan->tenants[i]);

		if (task->config.trigger != HYPLET_ON_ROUTED_IRQ)
			continue;
		if (first) {
			source_error(
				task->source, task->device_at,
				"a core takes only one device's interrupt, and this one has %s's; give %s another 'cpu'",
				first->config.name, task->config.name);
			return true;
		}
		first = task;
	}
	return false;
}

/* Judges the core of the first of @tenants, with all the others that are on it. */
static int judge_core(struct tenant *tenants, size_t count)
{
	auto_free struct core_plan *plan = calloc(1, sizeof(*plan));

	if (!plan)
		return fail_memory();
	add_tenant(plan, &tenants[0]);
	for (size_t i = 1; i < count; i++) {
		if (!share_a_core(&tenants[0], &tenants[i]))
			continue;
		tenants[i].is_judged = true;
		add_tenant(plan, &tenants[i]);
	}
	if (refuse_shared_thread(plan) || refuse_second_device(plan))
		return 0;
	if (!admission_decide(&plan->admission)) {
		refuse(plan);
		return 0;
	}
	for (size_t i = 0; i < plan->count; i++) {
		const struct tenant *tenant = plan->tenants[i];

		tenant->file->response_ns[tenant->part] = plan->admission.tasks[i].response_ns;
		tenant->file->patience_ns[tenant->part] =
			admission_patience_ns(&plan->admission, i);
		tenant->file->spare_calls[tenant->part] =
			admission_spare_calls(&plan->admission, i);
	}
	return 0;
}

int admit_files(struct checked *const *files, size_t count)
{
	auto_free struct tenant *tenants = calloc(count + 1, HYPLET_MAX_PARTS * sizeof(*tenants));
	size_t tenant_count = 0;
	int err = 0;

	if (!tenants)
		return fail_memory();
	for (size_t i = 0; i < count; i++) {
		const struct taskfile *head = files[i]->task;

		memset(files[i]->response_ns, 0, sizeof(files[i]->response_ns));
		for (size_t part = 0; part < head->part_count; part++)
			if (wants_a_core(head->parts[part]))
				tenants[tenant_count++] =
					(struct tenant){ .file = files[i], .part = part };
	}
	for (size_t i = 0; !err && i < tenant_count; i++)
		if (!tenants[i].is_judged)
			err = judge_core(&tenants[i], tenant_count - i);
	return err;
}
