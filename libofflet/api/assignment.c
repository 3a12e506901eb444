// SPDX-License-Identifier: MIT
/* From a function of this program's to a running task, and back. */
#include "api.h"
#include "common/bus/bus.h"
#include "common/task/task_defaults.h"
#include "common/task/task_name.h"
#include "hyplet/dispatch.h"

struct assignment *assignments;

/* The child has neither the threads nor the rings. */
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

/* The name and the stack are for one hyplet only. */
static int use_settings(struct hyplet_config *config, struct hyplet_seal *seal,
			struct ranges *needs)
{
	static unsigned int count;
	char name[HYPLET_NAME_SIZE];
	int err = 0;

	hold_api_lock();
	snprintf(name, sizeof(name), "%.32s-%d-%u", program_invocation_short_name, getpid(),
		 ++count);
	if (*settings.name || *config->name)
		COPY_TEXT(name, *settings.name ? settings.name : config->name);
	task_name_from_path(name, config->name);
	COPY_TEXT(config->offlet, "timer");
	config->flags = settings.unguarded ? HYPLET_TASK_UNGUARDED : 0;
	config->period_divisor = 1;
	config->budget_ns = settings.budget_ns ?: default_budget(config);
	config->grace_ns = HYPLET_DEFAULT_GRACE_NS(config->budget_ns);
	config->memory_limit = settings.memory_limit ?: TASK_DEFAULT_MEMORY;
	config->interrupt.min_gap_ns = TASK_DEFAULT_GAP_NS;
	seal->stack_bottom = (uintptr_t)settings.stack;
	seal->stack_top = seal->stack_bottom + settings.stack_size;
	*settings.name = '\0';
	settings.stack = NULL;
	settings.stack_size = 0;

	for (const struct range *at = settings.ranges.at;
	     !err && at < settings.ranges.at + settings.ranges.count; at++)
		err = ranges_add(needs, (void *)at->start, at->end - at->start, false);
	if (!err && config->period_ns && config->budget_ns > config->period_ns)
		err = fail(-EINVAL,
			   "the budget exceeds the period; lower it with hyp_set_budget()");
	return err;
}

static int create(const struct hyplet_config *config, struct session *session)
{
	auto_bus sd_bus *bus = NULL;
	auto_message sd_bus_message *call = NULL, *reply = NULL;
	int err = bus_new_call(&bus, NULL, "CreateEmbeddedTask", &call), fd;

	if (err)
		return err;
	if (sd_bus_message_append(call, "u", HYPLET_ABI) < 0 ||
	    sd_bus_message_append_array(call, 'y', config, sizeof(*config)) < 0)
		return fail_memory();
	fd = bus_send(bus, call, &reply) ?: bus_take_descriptor(reply);
	return fd < 0 ? fd : session_open(session, fd);
}

/* Return only once the daemon has given the core back, and keep the caller's failure. */
static void release(struct assignment *assignment)
{
	auto_free char *reason = strdup(failure());
	auto_bus sd_bus *bus = NULL;

	if (assignment->session.fd >= 0) {
		session_stop(&assignment->session);
		bus_call(&bus, NULL, "Settle", NULL, "");
	}
	session_close(&assignment->session);
	free(assignment);
	set_failure("%s", reason ?: "");
}

int assignment_start(struct hyplet_config *config, hyp_function function, struct ranges *needs,
		     const hyp_function *rpc_table, struct assignment **ret)
{
	struct assignment *assignment = calloc(1, sizeof(*assignment));
	struct hyplet_seal seal = { .entry = (uintptr_t)function };
	struct hyplet_news before = {};
	int err;

	if (!assignment)
		return fail_memory();
	*assignment =
		(struct assignment){ .function = function, .session.fd = -1, .running = true };
	err = use_settings(config, &seal, needs)	   ?:
		      create(config, &assignment->session) ?:
		      session_news(&assignment->session, &before);
	if (!err) {
		assignment->mishaps = before.mishaps;
		rpc_table_set(assignment->session.shared, rpc_table);
		err = session_seal(&assignment->session, &seal, needs);
	}
	if (!err) {
		hold_api_lock();
		err = session_start(&assignment->session, 0, 0) ?: listener_start(assignment);
		if (!err) {
			assignment->next = assignments;
			assignments = *ret = assignment;
			return 0;
		}
	}
	release(assignment);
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
	release(assignment);
}
