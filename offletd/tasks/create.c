// SPDX-License-Identifier: MIT
/* From a task file, or a program's config, to a task or a circuit in hyplet.ko, ready to start. */
#include "create.h"

#include <grp.h>
#include <sys/ioctl.h>

#include "common/machine/bus_controllers.h"
#include "common/taskfile/taskfile.h"
#include "cores/cores.h"
#include "cores/placement.h"
#include "module/module.h"
#include "tasks.h"
#include "threads/thread_rerun.h"
#include "module/upgrade.h"
#include "uapi/pi_controllers.h"

/* Checks the core that @config names, or replaces `auto` with a free one. */
static int choose_or_check_core(struct hyplet_config *config)
{
	static const struct core_plan no_others;
	int cpu = config->cpu;

	if (HYPLET_IS_ONLINE(config->trigger))
		return 0;
	if (cpu != TASKFILE_AUTO_CPU)
		return core_check(cpu);
	cpu = core_choose(&no_others);
	if (cpu < 0)
		return cpu;
	config->cpu = cpu;
	return 0;
}

/* The module then lets the group's members stop tasks with no daemon. Root can in any case. */
static void tell_module_the_group(void)
{
	const struct group *group = getgrnam(BUS_GROUP);

	if (group)
		module_request(HYPLET_OPERATORS, &(__u32){ group->gr_gid }, NULL);
}

/* Merely closing its descriptor would count as a killed task, whose outputs stay claimed. */
static void cancel(int fd)
{
	ioctl(fd, HYPLET_STOP, &(__u32){ 0 });
	close(fd);
}

/* The module admits the task first, so that no core is unplugged for one that it would refuse. */
static int create_task(const struct hyplet_config *config)
{
	static struct hyplet_create request;
	int fd, err = rerun_check_to_module(config);

	if (err)
		return err;
	tell_module_the_group();
	request = (struct hyplet_create){ .config = *config };
	fd = module_create(&request);
	if (fd < 0 || HYPLET_IS_ONLINE(config->trigger))
		return fd;
	err = core_hold(config->cpu, 0);
	if (!err)
		return fd;
	cancel(fd);
	return err;
}

/* Adds to failure() the place of the task's `bus`. */
static int blame_bus(const struct taskfile *task)
{
	source_error(task->source, task->bus_at, "%s", failure());
	source_verdict(task->source);
	return -ENODEV;
}

/* Adds to failure() the place of the @part that it is about, and gives @err. */
static int blame(const struct taskfile *part, int err)
{
	if (err == HYPLET_CONTROLLER_REFUSED)
		return blame_bus(part);
	/* The head's place is its `record`, which can only be at fault by not fitting. */
	if (HYPLET_IS_HEAD(&part->config) && (err != -ENOSPC || !part->name_at.line))
		return err;
	source_error(part->source, part->name_at, "%s", failure());
	source_verdict(part->source);
	return err;
}

static int admit_circuit(const struct taskfile *head)
{
	static struct hyplet_config configs[HYPLET_MAX_PARTS];
	struct hyplet_create_circuit request = { .configs = (uintptr_t)configs,
						 .parts = head->part_count };
	int fd;

	for (size_t part = 0; part < head->part_count; part++) {
		int err = rerun_check_to_module(&head->parts[part]->config);

		if (err)
			return blame(head->parts[part], err);
		configs[part] = head->parts[part]->config;
	}
	tell_module_the_group();
	fd = module_request(HYPLET_CREATE_CIRCUIT, &request, request.why);
	if (fd < 0 && request.culprit < head->part_count)
		return blame(head->parts[request.culprit], fd);
	return fd;
}

/* If one core can't be held, sync_tasks_and_cores() gives back those before it. */
static int create_circuit(const struct taskfile *head, const struct core_plan *plan)
{
	int fd = admit_circuit(head);

	for (size_t i = 0; fd >= 0 && i < plan->count; i++) {
		int err = core_hold(plan->cpus[i], 0);

		if (err) {
			cancel(fd);
			return err;
		}
	}
	return fd;
}

static void resolve_lines(struct taskfile *task)
{
	for (struct task_line *line = task->lines; line < task->lines + task->line_count; line++) {
		if (gpio_pin_resolve_for_module(line->pin, &task->config, line->input_key,
						task->trust_gpio_driver)) {
			source_error(task->source, line->at, "%s", failure());
			continue;
		}
		taskfile_check_own_line(task, line);
	}
}

static bool wants_auto_core(const struct taskfile *part)
{
	return !HYPLET_IS_ONLINE(part->config.trigger) && part->config.cpu == TASKFILE_AUTO_CPU;
}

/* Parts that have the circuit's `cpu` share its place in the file, where one error is enough. */
static bool is_first_with_its_cpu(const struct taskfile *head, size_t part)
{
	for (size_t earlier = 0; earlier < part; earlier++)
		if (head->parts[earlier]->config.cpu == head->parts[part]->config.cpu)
			return false;
	return true;
}

static void plan_named_cores(struct taskfile *head, struct core_plan *plan)
{
	for (size_t i = 0; i < head->part_count; i++) {
		const struct taskfile *part = head->parts[i];

		if (HYPLET_IS_ONLINE(part->config.trigger) || wants_auto_core(part) ||
		    !is_first_with_its_cpu(head, i))
			continue;
		if (core_plan_add(plan, part->config.cpu))
			source_error(head->source, part->cpu_at, "%s", failure());
	}
}

/* All parts that are left at `auto` share a core. With none free, they join one that is named. */
static int plan_auto_core(struct taskfile *head, struct core_plan *plan)
{
	const struct taskfile *first = NULL;
	int cpu;

	for (size_t i = 0; !first && i < head->part_count; i++)
		if (wants_auto_core(head->parts[i]))
			first = head->parts[i];
	if (!first)
		return 0;
	cpu = core_choose(plan);
	if (cpu >= 0)
		plan->cpus[plan->count++] = cpu;
	else if (plan->count)
		cpu = (int)plan->cpus[0];
	/* If the file has a `cpu` key, an error about the core should point at that key. */
	if (cpu < 0 && first->cpu_at.line) {
		source_error(head->source, first->cpu_at, "%s", failure());
		return 0;
	}
	if (cpu < 0)
		return cpu;
	for (size_t i = 0; i < head->part_count; i++)
		if (wants_auto_core(head->parts[i]))
			head->parts[i]->config.cpu = cpu;
	return 0;
}

/* Otherwise the module would veto the unplugging, and all that Linux says of that is "busy". */
static void check_guards_have_cores(const struct taskfile *head, const struct core_plan *plan)
{
	for (size_t i = 1; i < head->part_count; i++) {
		const struct taskfile *member = head->parts[i];

		if (!HYPLET_IS_ONLINE(member->config.trigger) ||
		    member->config.flags & HYPLET_TASK_UNGUARDED)
			continue;
		if (core_plan_count_left(plan) == 1)
			source_error(
				head->source, member->name_at,
				"'%s' runs on Linux's cores, and the circuit would leave Linux only one, so none could stop an endless hyplet; hold fewer cores, or accept that with `unguarded`",
				taskfile_short_name(member));
	}
}

/* The file's mistakes say more than the lack of a core, so they come first. */
static int find_lines_and_cores(struct taskfile *head, struct core_plan *plan)
{
	int err;

	for (size_t i = 0; i < head->part_count; i++) {
		struct taskfile *part = head->parts[i];

		if (bus_controller_check(&part->config.bus, &machine))
			source_error(part->source, part->bus_at, "%s", failure());
		resolve_lines(part);
	}
	taskfile_share_lines(head);
	plan_named_cores(head, plan);
	err = plan_auto_core(head, plan);
	if (!err)
		check_guards_have_cores(head, plan);
	if (source_verdict(head->source))
		return -EBADMSG;
	return err;
}

/* The reader has named the parts after the path, which is only the client's way to the file. */
static int name_parts(struct taskfile *head, const struct task_source *source)
{
	task_name_from_stem(source->name, head->config.name);
	COPY_TEXT(head->config.origin, source->origin);
	for (size_t part = 1; part < head->part_count; part++) {
		struct taskfile *member = head->parts[part];
		struct text name;

		snprintf(name.s, sizeof(name.s), "%s:%s", head->config.name,
			 taskfile_short_name(member));
		if (!COPY_TEXT(member->config.name, name.s))
			return fail(-EINVAL, "the name '%s' is over %d bytes; shorten it", name.s,
				    HYPLET_NAME_SIZE - 1);
		COPY_TEXT(member->config.origin, source->origin);
	}
	return 0;
}

static int apply_hyplet_facts(struct taskfile *head, const struct task_source *source)
{
	if (source->fact_count && source->fact_count != head->part_count)
		return fail(
			-EINVAL,
			"the call describes %zu hyplets, but the file has %zu parts; send one for each part, or none",
			source->fact_count, head->part_count);
	for (size_t part = 0; part < source->fact_count; part++)
		taskfile_apply_hyplet(head->parts[part], source->facts[part].budget_ns,
				      source->facts[part].flags);
	return 0;
}

int create_from_file(const struct task_source *source)
{
	struct taskfile *task cleanup(taskfile_free_p) = NULL;
	struct core_plan plan = {};
	int err, fd;

	if (taskfile_parse(source->path, source->text, strlen(source->text), &task) ||
	    source_verdict(task->source))
		return -EBADMSG;
	if (task->runtime != RUNTIME_OFFLINE)
		return fail(-EINVAL,
			    "a task of the %s runtime runs in its own process; use `offletctl run`",
			    runtime_names[task->runtime]);
	err = name_parts(task, source);
	if (!err)
		err = apply_hyplet_facts(task, source);
	if (!err)
		err = task_check_name(task->config.name);
	if (!err)
		err = upgrade_prepare(HYPLET_ABI);
	if (!err)
		err = find_lines_and_cores(task, &plan);
	if (err)
		return err;
	if (task->part_count > 1)
		return create_circuit(task, &plan);
	fd = create_task(&task->config);
	return fd == HYPLET_CONTROLLER_REFUSED ? blame_bus(task) : fd;
}

int create_embedded(const struct hyplet_config *wanted, uint32_t program)
{
	struct hyplet_config config = *wanted;
	struct hyplet_pin *line = &config.interrupt.line;
	char name[HYPLET_NAME_SIZE];
	int err;

	/* @wanted is the client's own bytes, so overwrite all that a program may not choose. */
	snprintf(name, sizeof(name), "%.*s", HYPLET_NAME_SIZE - 1, config.name);
	task_name_from_path(name, config.name);
	config.flags = (config.flags & HYPLET_TASK_UNGUARDED) | HYPLET_TASK_EMBEDDED |
		       HYPLET_TASK_HAS_HYPLET;
	*config.origin = '\0';
	config.program = program;
	config.circuit = (struct hyplet_membership){};
	config.input_count = config.output_count = 0;
	COPY_TEXT(config.offlet, "timer");
	line->chip[sizeof(line->chip) - 1] = '\0';
	/* The line is only listened to, through Linux's own driver, so any driver will do. */
	if (config.trigger == HYPLET_ON_EDGE && gpio_pin_resolve(line, &config, true))
		return -ENODEV;
	err = task_check_name(config.name);
	if (err)
		return err;
	err = choose_or_check_core(&config);
	if (err)
		return err;
	return create_task(&config);
}
