// SPDX-License-Identifier: MIT
/* From a task file, or a program's config, to a task in hyplet.ko that is ready to be started. */
#include "create.h"

#include <grp.h>
#include <sys/ioctl.h>

#include "common/taskfile/taskfile.h"
#include "cores/cores.h"
#include "cores/placement.h"
#include "module/module.h"
#include "tasks.h"
#include "threads/thread_rerun.h"
#include "module/upgrade.h"

/* Checks the core that @config names, or replaces `auto` with a free one. */
static int choose_or_check_core(struct hyplet_config *config)
{
	int cpu = config->cpu;

	if (HYPLET_IS_ONLINE(config->trigger))
		return 0;
	if (cpu != TASKFILE_AUTO_CPU)
		return core_check(cpu);
	cpu = core_choose();
	config->cpu = cpu;
	if (cpu < 0)
		return cpu;
	return 0;
}

/* The module then lets the group's members stop tasks with no daemon. Root can in any case. */
static void tell_module_the_group(void)
{
	const struct group *group = getgrnam(BUS_GROUP);

	if (group)
		module_request(HYPLET_OPERATORS, &(__u32){ group->gr_gid }, NULL);
}

/* The module admits the task first, so that no core is unplugged for one that it would refuse. */
static int create(const struct hyplet_config *config)
{
	static struct hyplet_create request;
	auto_close int fd = -1;
	int err = rerun_check_to_module(config);

	if (err)
		return err;
	tell_module_the_group();
	request = (struct hyplet_create){ .config = *config };
	fd = module_create(&request);
	if (fd < 0)
		return fd;
	if (!HYPLET_IS_ONLINE(config->trigger))
		err = core_hold(config->cpu, 0);
	if (!err)
		return take_fd(&fd);
	/* Merely closing it would count as a killed task, whose outputs stay claimed. */
	ioctl(fd, HYPLET_STOP, &(__u32){ 0 });
	return err;
}

static void resolve_lines(struct taskfile *task)
{
	for (struct task_line *line = task->lines; line < task->lines + task->line_count; line++) {
		if (gpio_pin_resolve(line->pin, task->config.name, task->trust_gpio_driver)) {
			source_error(task->source, line->at, "%s", failure());
			continue;
		}
		for (const struct task_line *other = task->lines; other < line; other++)
			if (other->pin->offset == line->pin->offset &&
			    !strcmp(other->pin->chip, line->pin->chip))
				source_error(task->source, line->at,
					     "this line is also used for '%s'; give each its own",
					     other->pin->name);
	}
}

int create_from_file(const struct task_source *source)
{
	struct taskfile *task cleanup(taskfile_free_p) = NULL;
	int err;

	if (taskfile_parse(source->path, source->text, strlen(source->text), &task) ||
	    source_verdict(task->source))
		return -EBADMSG;
	task_name_from_stem(source->name, task->config.name);
	COPY_TEXT(task->config.origin, source->origin);
	if (task->runtime != RUNTIME_OFFLINE)
		return fail(-EINVAL,
			    "a task of the %s runtime runs in its own process; use `offletctl run`",
			    runtime_names[task->runtime]);
	err = task_check_name(task->config.name);
	if (err)
		return err;
	err = upgrade_prepare(HYPLET_ABI);
	if (err)
		return err;
	resolve_lines(task);
	/* If the file has a `cpu` key, an error about the core should point at that key. */
	if (task->cpu_at.line && choose_or_check_core(&task->config))
		source_error(task->source, task->cpu_at, "%s", failure());
	if (source_verdict(task->source))
		return -EBADMSG;
	err = choose_or_check_core(&task->config);
	if (err)
		return err;
	return create(&task->config);
}

int create_embedded(const struct hyplet_config *wanted)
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
	config.input_count = config.output_count = 0;
	COPY_TEXT(config.offlet, "timer");
	line->chip[sizeof(line->chip) - 1] = '\0';
	/* The line is only listened to, through Linux's own driver, so any driver will do. */
	if (config.trigger == HYPLET_ON_EDGE && gpio_pin_resolve(line, config.name, true))
		return -ENODEV;
	err = task_check_name(config.name);
	if (err)
		return err;
	err = choose_or_check_core(&config);
	if (err)
		return err;
	return create(&config);
}
