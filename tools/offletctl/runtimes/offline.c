// SPDX-License-Identifier: MIT
/* A task in the module: on a held core, or in an interrupt. */
#include "loader/session.h"
#include "runner.h"

static struct session session = { -1 };
static sd_bus **daemon_bus;

static int offline_news(struct hyplet_news *news)
{
	return session_news(&session, news);
}

static int offline_status(struct hyplet_status *status)
{
	return session_status(&session, status);
}

static void offline_stop(void)
{
	session_stop(&session);
}

static void return_core(void)
{
	auto_free char *reason = strdup(failure());

	session_stop(&session);
	/* A connection doesn't notice that the bus was restarted until it is used. */
	while (*daemon_bus && sd_bus_process(*daemon_bus, NULL) > 0)
		;
	if (bus_call(daemon_bus, NULL, "Settle", NULL, ""))
		fputs("offletctl: the task has ended, but offletd is down; its core stays held until offletd starts\n",
		      stderr);
	set_failure("%s", reason ?: "");
}

static int offline_finish(struct hyplet_status *status)
{
	int err;

	session_stop(&session);
	err = session_locate(&session, status);
	return_core();
	return err;
}

static int seal(const struct loaded *hyplet)
{
	struct hyplet_seal request = { .entry = (uintptr_t)hyplet->function,
				       .values = hyplet->values,
				       .params = hyplet->params };
	struct ranges ranges = {};

	loaded_connect(hyplet, session.shared);
	return ranges_add_object(&ranges, (void *)hyplet->function, OBJECT_WHOLE) ?:
		       ranges_add_library(&ranges, hyplet->libm)		  ?:
		       session_seal(&session, &request, &ranges);
}

int offline_start(struct runner *runner, sd_bus **bus, struct taskfile *task,
		  const struct loaded *hyplet, const struct options *options)
{
	auto_message sd_bus_message *reply = NULL;
	int fd, err;

	daemon_bus = bus;
	fd = bus_call(bus, NULL, "CreateTask", &reply, "ss", text_plain(task->source.path).s, task->source.text) ?: bus_take_descriptor(reply);
	if (fd < 0)
		return fd;
	err = session_open(&session, fd) ?: hyplet ? seal(hyplet) : 0;
	err = err ?: session_start(&session, options->duration_ns, options->fail_over_ns);
	if (err) {
		return_core();
		return err;
	}
	*runner = (struct runner){ fd,
				   1000,
				   session.shared->counter_hz,
				   session.shared,
				   offline_news,
				   offline_status,
				   offline_stop,
				   offline_finish };
	return 0;
}
