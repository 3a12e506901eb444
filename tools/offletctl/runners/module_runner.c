// SPDX-License-Identifier: MIT
/* A task or a circuit in the module: on held cores, or in interrupts. */
#include "common/bus/wait.h"
#include "common/feed/refusal.h"
#include "common/loader/session.h"
#include "common/util/text.h"
#include "interrupts.h"
#include "runner.h"
#include "uapi/feed_queue.h"

#define POLL_MS 1000

/* After a signal, the process waits only this long to see its core back in Linux. */
#define SETTLE_PATIENCE_US (5 * USEC_PER_SEC)

/* One for each part. An order to the first goes for the whole circuit. */
static struct session sessions[HYPLET_MAX_PARTS] = { { .fd = -1 } };
static sd_bus **daemon_bus;
static const struct taskfile *head;

static int module_news(size_t part, struct hyplet_news *news)
{
	return session_news(&sessions[part], news);
}

static int module_status(size_t part, struct hyplet_status *status)
{
	return session_locate(&sessions[part], status);
}

static int module_open_feed(size_t part, struct feed_sender *sender)
{
	int fd = session_open_feed(&sessions[part]);

	if (fd < 0)
		return feed_refusal(fd, head->parts[part]->config.name);
	return feed_sender_adopt(sender, fd);
}

static void module_set_tails(size_t part, const struct hyplet_tails *tails)
{
	session_set_tails(&sessions[part], tails);
}

static void module_stop(void)
{
	session_stop(&sessions[0]);
}

static void module_keep_outputs(bool keep)
{
	session_keep_outputs(&sessions[0], keep);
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
static void return_cores(void)
{
	auto_free char *reason = strdup(failure());

	module_stop();
	if (await_settling())
		fputs("offletctl: the task has ended, but offletd is down or busy; its core stays held until offletd gets to it\n",
		      stderr);
	set_failure("%s", reason ? reason : "");
}

static int add_hyplet(struct ranges *ranges, const struct loaded *hyplet)
{
	int err = ranges_add_object(ranges, (void *)hyplet->function, OBJECT_WHOLE);

	return err ? err : ranges_add_library(ranges, hyplet->libm);
}

static int list_regions(struct hyplet_replacement *replacement, const struct loaded *hyplet,
			struct hyplet_region *regions)
{
	struct ranges ranges = {};
	int err = add_hyplet(&ranges, hyplet);

	if (!err && replacement->gone_values | replacement->gone_params)
		err = ranges_add(&ranges, hyplet->leftovers, 1);
	if (err)
		return err;
	return session_list_regions(&sessions[replacement->part], &replacement->seal, &ranges,
				    regions);
}

static int module_swap(struct hyplet_replacement *replacements, const struct loaded *hyplets,
		       size_t count, size_t *culprit)
{
	auto_free struct hyplet_region *regions =
		calloc(count * HYPLET_MAX_REGIONS, sizeof(*regions));
	struct hyplet_swap request = { .replacements = (uintptr_t)replacements, .count = count };
	int err;

	if (!regions)
		return fail_memory();
	for (size_t i = 0; i < count; i++) {
		*culprit = i;
		err = list_regions(&replacements[i], &hyplets[i], &regions[i * HYPLET_MAX_REGIONS]);
		if (err)
			return err;
	}
	err = session_swap(&sessions[0], &request);
	for (size_t i = 0; i < count; i++)
		if (replacements[i].part == request.culprit)
			*culprit = i;
	return err;
}

static int seal(const struct checked *checked, size_t part, const struct loaded *hyplet)
{
	const struct hyplet_config *config = &checked->task->parts[part]->config;
	const struct feed_loop *loop = &checked->loops[part];
	struct session *session = &sessions[part];
	struct hyplet_seal request = {
		.entry = (uintptr_t)hyplet->function,
		.digest = hyplet->digest,
		.values = hyplet->values,
		.params = hyplet->params,
		.columns = hyplet->columns,
		.loop = (uintptr_t)loop->words,
		.loop_rows = loop->rows,
	};
	struct ranges ranges = {};
	int err;

	if (hyplet->is_encrypted)
		return session_seal_encrypted(session, &request, checked->files[part]);
	loaded_connect(hyplet, session->shared);
	err = add_hyplet(&ranges, hyplet);
	if (err)
		return err;
	if (hyplet->columns.count) {
		err = session_place_queue(
			session,
			feed_queue_size(feed_capacity(config, loop->rows), hyplet->columns.count));
		if (err)
			return err;
	}
	return session_seal(session, &request, &ranges);
}

/* The daemon never reads a hyplet, so it is told what follows from each part's. */
static int append_hyplet_facts(sd_bus_message *call, const struct checked *checked)
{
	int err = sd_bus_message_open_container(call, 'a', "(tu)");

	for (size_t part = 0; err >= 0 && part < checked->task->part_count; part++) {
		const struct hypfile *file = checked->files[part];
		uint64_t budget_ns = file ? checked->task->parts[part]->config.budget_ns : 0;

		err = sd_bus_message_append(call, "(tu)", budget_ns, file ? file->task_flags : 0);
	}
	if (err < 0)
		return err;
	return sd_bus_message_close_container(call);
}

/* If a signal ends the wait, the connection closes, and that tells the daemon to undo its work. */
static int create(const struct checked *checked)
{
	auto_message sd_bus_message *call = NULL, *reply = NULL;
	const struct taskfile *task = checked->task;
	int err = bus_new_call(daemon_bus, NULL, "CreateNamedTask", &call);

	if (err)
		return err;
	err = sd_bus_message_append(call, "ussss", HYPLET_ABI, task->config.name,
				    task->config.origin, text_plain(task->source->path).s,
				    task->source->text);
	if (err >= 0)
		err = append_hyplet_facts(call, checked);
	if (err < 0)
		return fail(err, "can't send the task to offletd: %s", strerror(-err));
	err = bus_send(*daemon_bus, call, &reply);
	if (err)
		return err;
	return bus_take_descriptor(reply);
}

static int open_and_seal(const struct checked *checked, size_t part, const struct loaded *hyplet)
{
	int err = 0;

	if (part > 0)
		err = session_open_member(&sessions[part], &sessions[0], part);
	if (!err && checked->files[part])
		err = seal(checked, part, hyplet);
	if (err && part > 0)
		return fail(err, "%s: %s", checked->task->parts[part]->config.name, failure());
	return err;
}

/* From session_open() on, a signal's handler stops the task, and the module won't start it. */
static int start(int fd, const struct checked *checked, const struct loaded *hyplets,
		 const struct options *options)
{
	struct hyplet_start request = {
		.duration_ns = options->duration_ns,
		.fail_over_ns = options->fail_over_ns,
		.links = (uintptr_t)checked->links,
		.link_count = checked->link_count,
	};
	int err = session_open(&sessions[0], fd);

	if (interrupted)
		return -ECANCELED;
	for (size_t part = 0; !err && part < checked->task->part_count; part++)
		err = open_and_seal(checked, part, &hyplets[part]);
	if (err)
		return err;
	return session_start(&sessions[0], &request);
}

/* A task that is stopped before its start refuses whichever step comes next. */
static bool was_stopped(int err)
{
	return err == -EALREADY || err == -ESRCH;
}

int module_runner_start(struct runner *runner, sd_bus **bus, const struct checked *checked,
			const struct loaded *hyplets, const struct options *options)
{
	int fd, err;

	daemon_bus = bus;
	head = checked->task;
	*runner = (struct runner){
		.part_count = checked->task->part_count,
		.poll_ms = POLL_MS,
		.news = module_news,
		.status = module_status,
		.open_feed = module_open_feed,
		.set_tails = module_set_tails,
		.swap = module_swap,
		.stop = module_stop,
		.finish = return_cores,
		.keep_outputs = module_keep_outputs,
	};
	fd = create(checked);
	if (fd < 0)
		return fd;
	err = start(fd, checked, hyplets, options);
	if (err) {
		return_cores();
		return was_stopped(err) ? -ECANCELED : err;
	}
	for (size_t part = 0; part < runner->part_count; part++) {
		runner->fds[part] = sessions[part].fd;
		runner->shared[part] = sessions[part].shared;
		runner->is_read_only[part] = sessions[part].is_read_only;
	}
	runner->counter_hz = sessions[0].shared->counter_hz;
	return 0;
}
