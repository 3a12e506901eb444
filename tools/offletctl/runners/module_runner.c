// SPDX-License-Identifier: MIT
/* A task in the module: on a held core, or in an interrupt. */
#include "common/bus/wait.h"
#include "common/loader/session.h"
#include "common/util/text.h"
#include "interrupts.h"
#include "runner.h"

#define POLL_MS 1000

/* After a signal, the process waits only this long to see its core back in Linux. */
#define SETTLE_PATIENCE_US (5 * USEC_PER_SEC)

static struct session session = { .fd = -1 };
static sd_bus **daemon_bus;

static int module_news(struct hyplet_news *news)
{
	return session_news(&session, news);
}

static int module_status(struct hyplet_status *status)
{
	return session_locate(&session, status);
}

static void module_stop(void)
{
	session_stop(&session);
}

static void module_keep_outputs(bool keep)
{
	session_keep_outputs(&session, keep);
}

/* The daemon answers Settle once it has given idle cores back to Linux. */
static int await_settling(void)
{
	int err = -ECANCELED;

	/* A connection doesn't notice that the bus was restarted until it is used. */
	while (*daemon_bus && sd_bus_process(*daemon_bus, NULL) > 0)
		;
	if (!interrupted)
		err = bus_call(daemon_bus, NULL, "Settle", NULL, "");
	if (err != -ECANCELED)
		return err;
	bus_give_up_on(NULL);
	bus_give_up_after(SETTLE_PATIENCE_US);
	return bus_call(daemon_bus, NULL, "Settle", NULL, "");
}

/* It leaves failure() as it was, since the caller may be about to report that. */
static void return_core(void)
{
	auto_free char *reason = strdup(failure());

	session_stop(&session);
	if (await_settling())
		fputs("offletctl: the task has ended, but offletd is down or busy; its core stays held until offletd gets to it\n",
		      stderr);
	set_failure("%s", reason ? reason : "");
}

static int module_finish(struct hyplet_status *status)
{
	int err;

	session_stop(&session);
	err = session_locate(&session, status);
	return_core();
	return err;
}

static int seal(const struct loaded *hyplet)
{
	struct hyplet_seal request = {
		.entry = (uintptr_t)hyplet->function,
		.digest = hyplet->digest,
		.values = hyplet->values,
		.params = hyplet->params,
	};
	struct ranges ranges = {};
	int err;

	loaded_connect(hyplet, session.shared);
	err = ranges_add_object(&ranges, (void *)hyplet->function, OBJECT_WHOLE);
	if (err)
		return err;
	err = ranges_add_library(&ranges, hyplet->libm);
	if (err)
		return err;
	return session_seal(&session, &request, &ranges);
}

/* If a signal ends the wait, the connection closes, and that tells the daemon to undo its work. */
static int create(const struct taskfile *task)
{
	auto_message sd_bus_message *reply = NULL;
	int err = bus_call(daemon_bus, NULL, "CreateNamedTask", &reply, "ussss", HYPLET_ABI,
			   task->config.name, task->config.origin, text_plain(task->source->path).s,
			   task->source->text);

	if (err)
		return err;
	return bus_take_descriptor(reply);
}

/* From session_open() on, a signal's handler stops the task, and the module won't start it. */
static int start(int fd, const struct loaded *hyplet, const struct options *options)
{
	int err = session_open(&session, fd);

	if (interrupted)
		return -ECANCELED;
	if (!err && hyplet)
		err = seal(hyplet);
	if (err)
		return err;
	return session_start(&session, options->duration_ns, options->fail_over_ns);
}

/* A task that is stopped before its start refuses whichever step comes next. */
static bool was_stopped(int err)
{
	return err == -EALREADY || err == -ESRCH;
}

int module_runner_start(struct runner *runner, sd_bus **bus, struct taskfile *task,
			const struct loaded *hyplet, const struct options *options)
{
	int fd, err;

	daemon_bus = bus;
	*runner = (struct runner){
		.fd = -1,
		.poll_ms = POLL_MS,
		.news = module_news,
		.status = module_status,
		.stop = module_stop,
		.finish = module_finish,
		.keep_outputs = module_keep_outputs,
	};
	fd = create(task);
	if (fd < 0)
		return fd;
	err = start(fd, hyplet, options);
	if (err) {
		return_core();
		return was_stopped(err) ? -ECANCELED : err;
	}
	runner->fd = fd;
	runner->counter_hz = session.shared->counter_hz;
	runner->shared = session.shared;
	return 0;
}
