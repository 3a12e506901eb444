// SPDX-License-Identifier: MIT
/* From a function of this program's to a running task, and back. */
#include "api.h"
#include "common/bus/bus.h"
#include "common/task/task_defaults.h"
#include "common/task/task_name.h"
#include "hyplet/dispatch.h"

struct assignment *assignments;

/* A forked child has neither the listeners' threads nor the rings, so it has no hyplets. */
static void forget_in_child(void)
{
	for (struct assignment *at = assignments; at; at = at->next)
		close(at->session.fd);
	assignments = NULL;
	pthread_mutex_init(&api_lock, NULL);
}

static void __attribute__((constructor)) watch_forks(void)
{
	pthread_atfork(NULL, NULL, forget_in_child);
}

/* The papers' free-running hyplet paces itself, so it may wait long within one call. */
static uint64_t default_budget(const struct hyplet_config *config)
{
	if (config->trigger == HYPLET_ON_FREE_RUN)
		return HYPLET_MAX_BUDGET_NS;
	return task_default_budget_ns(config->trigger, config->period_ns);
}

/* The name is the one from hyp_set_name(), or else the one in @config, or else PROGRAM-PID-N. */
static void choose_name(struct hyplet_config *config)
{
	static unsigned int count;
	char name[HYPLET_NAME_SIZE];

	count++;
	if (*settings.name)
		COPY_TEXT(name, settings.name);
	else if (*config->name)
		COPY_TEXT(name, config->name);
	else
		snprintf(name, sizeof(name), "%.32s-%d-%u", program_invocation_short_name, getpid(),
			 count);
	task_name_from_path(name, config->name);
}

static void choose_limits(struct hyplet_config *config)
{
	config->budget_ns = settings.budget_ns;
	if (!config->budget_ns)
		config->budget_ns = default_budget(config);
	config->grace_ns = HYPLET_DEFAULT_GRACE_NS(config->budget_ns);
	config->memory_limit = settings.memory_limit ? settings.memory_limit : TASK_DEFAULT_MEMORY;
	config->interrupt.min_gap_ns = TASK_DEFAULT_GAP_NS;
}

/* Completes @config, @seal and @needs with what the program has set. */
static int use_settings(struct hyplet_config *config, struct hyplet_seal *seal,
			struct ranges *needs)
{
	hold_api_lock();

	choose_name(config);
	choose_limits(config);
	COPY_TEXT(config->offlet, "timer");
	config->flags = settings.unguarded ? HYPLET_TASK_UNGUARDED : 0;
	config->period_divisor = 1;
	seal->stack_bottom = (uintptr_t)settings.stack;
	seal->stack_top = seal->stack_bottom + settings.stack_size;

	/* The name and the stack are for one hyplet only. */
	*settings.name = '\0';
	settings.stack = NULL;
	settings.stack_size = 0;

	for (size_t i = 0; i < settings.ranges.count; i++) {
		const struct range *range = &settings.ranges.at[i];
		int err = ranges_add(needs, (void *)range->start, range->end - range->start);

		if (err)
			return err;
	}
	if (config->period_ns && config->budget_ns > config->period_ns)
		return fail(-EINVAL,
			    "the budget exceeds the period; lower it with hyp_set_budget()");
	return 0;
}

/* Only the daemon may make a task. It hands back the task's descriptor. */
static int create_task(const struct hyplet_config *config, struct session *session)
{
	auto_bus sd_bus *bus = NULL;
	auto_message sd_bus_message *call = NULL, *reply = NULL;
	int err, fd;

	err = bus_new_call(&bus, NULL, "CreateEmbeddedTask", &call);
	if (err)
		return err;
	if (sd_bus_message_append(call, "u", HYPLET_ABI) < 0 ||
	    sd_bus_message_append_array(call, 'y', config, sizeof(*config)) < 0)
		return fail_memory();
	err = bus_send(bus, call, &reply);
	if (err)
		return err;
	fd = bus_take_descriptor(reply);
	if (fd < 0)
		return fd;
	return session_open(session, fd);
}

/* Returns only once the daemon has given the core back, and leaves failure() as it was. */
static void assignment_free(struct assignment *assignment)
{
	auto_free char *reason = strdup(failure());
	auto_bus sd_bus *bus = NULL;

	if (assignment->session.fd >= 0) {
		session_stop(&assignment->session);
		bus_call(&bus, NULL, "Settle", NULL, "");
	}
	session_close(&assignment->session);
	free(assignment);
	set_failure("%s", reason ? reason : "");
}

static int create_and_seal(struct assignment *assignment, struct hyplet_config *config,
			   struct ranges *needs, const hyp_function *rpc_table)
{
	struct hyplet_seal seal = { .entry = (uintptr_t)assignment->function };
	struct hyplet_news news = {};
	int err;

	err = use_settings(config, &seal, needs);
	if (err)
		return err;
	err = create_task(config, &assignment->session);
	if (err)
		return err;
	/* A task inherits an earlier run's count of mishaps, and those must raise no signal. */
	err = session_news(&assignment->session, &news);
	if (err)
		return err;
	assignment->mishaps = news.mishaps;
	rpc_table_set(assignment->session.shared, rpc_table);
	return session_seal(&assignment->session, &seal, needs);
}

/* The lock is held throughout, so that the listener reports nothing before it is in the list. */
static int start_and_list(struct assignment *assignment, struct assignment **ret)
{
	int err;

	hold_api_lock();
	err = session_start(&assignment->session, &(struct hyplet_start){});
	if (err)
		return err;
	err = listener_start(assignment);
	if (err)
		return err;
	assignment->next = assignments;
	assignments = assignment;
	*ret = assignment;
	return 0;
}

int assignment_start(struct hyplet_config *config, hyp_function function, struct ranges *needs,
		     const hyp_function *rpc_table, struct assignment **ret)
{
	struct assignment *assignment = calloc(1, sizeof(*assignment));
	int err;

	if (!assignment)
		return fail_memory();
	assignment->function = function;
	assignment->session.fd = -1;
	assignment->running = true;

	err = create_and_seal(assignment, config, needs, rpc_table);
	if (!err)
		err = start_and_list(assignment, ret);
	if (err)
		assignment_free(assignment);
	return err;
}

void assignment_end(struct assignment *assignment)
{
	session_stop(&assignment->session);
	pthread_join(assignment->listener, NULL);

	pthread_mutex_lock(&api_lock);
	flush_prints(assignment);
	for (struct assignment **link = &assignments; *link; link = &(*link)->next) {
		if (*link == assignment) {
			*link = assignment->next;
			break;
		}
	}
	pthread_mutex_unlock(&api_lock);
	assignment_free(assignment);
}
