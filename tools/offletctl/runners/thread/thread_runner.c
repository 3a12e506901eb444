// SPDX-License-Identifier: MIT
/*
 * A task or a circuit on pinned SCHED_FIFO threads, one for each of its cores. It needs no daemon,
 * but shows itself to one if it can.
 *
 * The main thread writes rows and prints, and may block in that for ever. So whatever reaches the
 * pins has a thread of its own: each engine; the supervisor, which takes direct stops and winds the
 * task up; and thread_daemon_serve(), which takes the daemon's orders.
 */
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>

#include "common/bus/bus.h"
#include "common/taskfile/taskfile.h"
#include "common/thread/locker.h"
#include "common/thread/stop_socket.h"
#include "gpiod_pins.h"
#include "interrupts.h"
#include "local/local_feed.h"
#include "options.h"
#include "runners/runner.h"
#include "thread_core.h"
#include "thread_daemon.h"
#include "thread_engine.h"
#include "thread_recorders.h"
#include "thread_sharing.h"
#include "thread_spawn.h"
#include "thread_swap.h"

#define POLL_MS 10
#define PUBLISH_EVERY_NS 100000000
#define END_POLL_US 500

/* It leaves START_PENDING once: at the start or at a stop, whichever comes first. */
enum start { START_PENDING, START_MADE, START_CANCELLED };
static _Atomic enum start start;

/* There is one for each `cpu` that the file has, with `auto` last. */
static struct engine_thread {
	int wanted_cpu;
	int cpu; /* -1 if it has none, and so no tasks */
	pthread_t thread;
	pid_t tid;
} engines[HYPLET_MAX_PARTS];
static size_t engine_count;

/* Each engine's thread posts the first, and then waits for the second. */
static sem_t engine_exists, start_is_decided;
static pthread_t supervisor;
static struct beacon self; /* how other processes find this task */
static struct stop_socket stop_socket;
static struct earlier_run earlier = { .locker = -1 };
static int locker = -1; /* keeps the outputs claimed; see common/thread/locker.h */
static bool memory_is_locked;
static _Atomic bool engines_are_done, may_release, keep_outputs;

static void thread_stop(void)
{
	enum start pending = START_PENDING;

	atomic_compare_exchange_strong(&start, &pending, START_CANCELLED);
	thread_tasks_stop();
}

/* Clearing @keep releases the outputs at once, even after the stop. */
static void thread_keep_outputs(bool keep)
{
	keep_outputs = keep;
	if (!keep && may_release)
		locker_empty(locker);
}

static void *run_engine(void *data)
{
	struct engine_thread *engine = data;

	engine->tid = gettid();
	sem_post(&engine_exists);
	await_post(&start_is_decided);
	if (start == START_MADE)
		thread_engine_run(engine->cpu);
	return NULL;
}

/* The beacon for stops counts only while this thread exists, so it outlasts the other engines. */
static void *run_first_engine(void *data)
{
	run_engine(data);
	for (size_t i = 1; i < engine_count; i++)
		pthread_join(engines[i].thread, NULL);
	if (start != START_MADE)
		thread_tasks_cancel();
	engines_are_done = true;
	return NULL;
}

/*
 * A board may let a released line float, so after a failure the outputs stay claimed. An earlier
 * run's failure counts until this run has really started.
 */
static bool ended_in_failure(void)
{
	return thread_tasks_any_failed() || (earlier.failed && !thread_tasks_any_started());
}

static void wind_up(void)
{
	gpiod_pins_close();
	may_release = !ended_in_failure();
	if (may_release && !keep_outputs)
		locker_empty(locker);
	for (size_t part = 0; part < thread_task_count; part++)
		local_feed_close(&thread_tasks[part].local);
	thread_daemon_leave();
}

/* Returns once the engines are done: with the connection of whoever stopped it, or -1. */
static int watch_over_engines(void)
{
	u64 published_ns = 0;

	while (!engines_are_done) {
		int caller = stop_socket_accept(&stop_socket);

		if (caller >= 0)
			thread_stop();
		if (caller >= 0 && start == START_MADE) {
			while (!engines_are_done)
				usleep(END_POLL_US);
			return caller;
		}
		/* No output will move, however long the main thread waits for the daemon. */
		if (caller >= 0)
			stop_socket_answer(caller, 0);

		if (start == START_MADE &&
		    clock_ns(CLOCK_MONOTONIC) - published_ns > PUBLISH_EVERY_NS) {
			published_ns = clock_ns(CLOCK_MONOTONIC);
			gpiod_pins_look();
			thread_daemon_publish();
		}
		for (size_t part = 0; part < thread_task_count; part++)
			local_feed_tend(&thread_tasks[part].local);
		poll(&(struct pollfd){ .fd = stop_socket.fd, .events = POLLIN }, 1, POLL_MS);
	}
	return -1;
}

static void *supervise(void *unused)
{
	int caller = watch_over_engines();
	int result = gpiod_pins_write_failed() ? -EIO : 0;

	wind_up();
	if (caller >= 0)
		stop_socket_answer(caller, result);
	stop_socket_answer_all(&stop_socket, result);
	close(stop_socket.fd);
	return NULL;
}

static void plan_engine(int wanted_cpu)
{
	for (size_t i = 0; i < engine_count; i++)
		if (engines[i].wanted_cpu == wanted_cpu)
			return;
	engines[engine_count++].wanted_cpu = wanted_cpu;
}

/* Named cores come first, so that `auto` can't take one of them. */
static void plan_engines(const struct taskfile *head)
{
	bool any_auto = false;

	for (size_t part = 0; part < head->part_count; part++) {
		if (head->parts[part]->config.cpu == TASKFILE_AUTO_CPU)
			any_auto = true;
		else
			plan_engine(head->parts[part]->config.cpu);
	}
	if (any_auto)
		plan_engine(TASKFILE_AUTO_CPU);
}

/* Leaves the engines' threads waiting, so that a refusal comes before any line moves. */
static int spawn_engines_and_supervisor(const struct taskfile *head)
{
	int err;

	plan_engines(head);
	sem_init(&engine_exists, false, 0);
	sem_init(&start_is_decided, false, 0);
	for (size_t i = 0; i < engine_count; i++) {
		err = spawn_thread(&engines[i].thread, i == 0 ? run_first_engine : run_engine,
				   &engines[i], ENGINE_PRIORITY);
		if (err)
			return err;
		await_post(&engine_exists);
	}
	self.pid = getpid();
	self.tid = engines[0].tid;
	COPY_TEXT(self.name, head->config.name);
	err = stop_socket_open(&stop_socket, BEACON_STOP, &self, geteuid());
	if (err)
		return err;
	return spawn_thread(&supervisor, supervise, NULL, 0);
}

static int claim_cores(void)
{
	thread_core_give_up_all();
	for (size_t i = 0; i < engine_count; i++) {
		struct beacon claimant = self;
		int cpu;

		claimant.tid = engines[i].tid;
		cpu = thread_core_claim(&claimant, engines[i].wanted_cpu);
		/* With no core free for `auto`, its tasks join a named one, as on held cores. */
		if (cpu == -EBUSY && i > 0 && engines[i].wanted_cpu == TASKFILE_AUTO_CPU)
			cpu = -1;
		else if (cpu < 0)
			return cpu;
		engines[i].cpu = cpu;
	}
	return 0;
}

static void place_auto_parts(struct taskfile *head)
{
	int auto_cpu = engines[engine_count - 1].cpu;

	if (auto_cpu < 0)
		auto_cpu = engines[0].cpu;
	for (size_t part = 0; part < head->part_count; part++) {
		if (head->parts[part]->config.cpu != TASKFILE_AUTO_CPU)
			continue;
		head->parts[part]->config.cpu = auto_cpu;
		thread_tasks[part].local.config.cpu = auto_cpu;
	}
}

/*
 * The daemon looks for claims before it unplugs a core, and answers one request at a time. So a
 * core that is still online after its answer will stay so.
 */
static int find_cores(sd_bus **bus, struct taskfile *head)
{
	do {
		int claim_err = claim_cores();
		/* A refusal by the daemon, such as that the task runs already, says more. */
		auto_free char *no_core = claim_err ? strdup(failure()) : NULL;
		int err = thread_daemon_prepare(bus, &earlier);

		if (err)
			return err;
		if (claim_err)
			return fail(claim_err, "%s", no_core);
	} while (!thread_core_all_are_ours());
	place_auto_parts(head);
	return 0;
}

static int check_not_cancelled(void)
{
	if (interrupted || start == START_CANCELLED)
		return fail(-ECANCELED, "task %s was stopped before it started", self.name);
	return 0;
}

/* Until the daemon has attached the task, an earlier run and its outputs are as they were. */
static int make_start(sd_bus **bus, const struct checked *checked, struct thread_memory *memory)
{
	enum start pending = START_PENDING;
	pthread_t server;
	cpu_set_t others;
	int err = find_cores(bus, checked->task);

	if (!err)
		err = check_not_cancelled();
	if (err)
		return err;
	thread_core_step_aside();
	if (!sched_getaffinity(0, sizeof(others), &others))
		pthread_setaffinity_np(supervisor, sizeof(others), &others);

	err = thread_sharing_arrange(checked);
	if (err)
		return err;
	locker = gpiod_pins_request(checked->task, memory, earlier.locker);
	if (locker < 0)
		return locker;
	err = thread_tasks_join(checked);
	if (!err)
		err = thread_recorders_attach(thread_daemon_memory_fd());
	if (err)
		return err;
	memory_is_locked = !mlockall(MCL_CURRENT);
	err = check_not_cancelled();
	if (!err)
		err = thread_daemon_attach(bus, locker);
	if (!err)
		err = spawn_thread(&server, thread_daemon_serve, NULL, 0);
	if (!err)
		err = check_not_cancelled();
	if (err)
		return err;

	gpiod_pins_take_over();
	if (!atomic_compare_exchange_strong(&start, &pending, START_MADE))
		return check_not_cancelled();
	return 0;
}

static bool has_outputs(void)
{
	for (size_t part = 0; part < thread_task_count; part++)
		if (thread_tasks[part].local.config.output_count)
			return true;
	return false;
}

/* These wait until after the start, which a blocked stderr would otherwise hold up. */
static void warn_once(void)
{
	static bool warned;

	if (warned)
		return;
	warned = true;
	if (!memory_is_locked)
		fputs("offletctl: can't lock memory, so page faults may add jitter; raise `ulimit -l`\n",
		      stderr);
	if (has_outputs() && thread_daemon_absence())
		fprintf(stderr,
			"offletctl: nothing will make the outputs safe if this process is killed: %s\n",
			thread_daemon_absence());
}

static int thread_news(size_t part, struct hyplet_news *news)
{
	const struct job *job = &thread_tasks[part].local.job;

	warn_once();
	*news = (struct hyplet_news){
		.state = engines_are_done ? HYPLET_STOPPED : HYPLET_RUNNING,
		.started_ns = READ_ONCE(job->started_ns),
		.cycles = READ_ONCE(job->io.cycle),
	};
	return 0;
}

static int thread_status(size_t part, struct hyplet_status *status)
{
	thread_daemon_status(part, status);
	/* Only a daemon could keep the trace once this process has gone. */
	if (thread_daemon_absence())
		status->config.flags |= HYPLET_TASK_UNTRACED;
	return 0;
}

static int thread_open_feed(size_t part, struct feed_sender *sender)
{
	return local_feed_open(&thread_tasks[part].local, sender);
}

static void await_end(void)
{
	thread_stop();
	pthread_join(engines[0].thread, NULL);
	pthread_join(supervisor, NULL);
}

int thread_runner_start(struct runner *runner, sd_bus **bus, const struct checked *checked,
			const struct loaded *hyplets, const struct options *options)
{
	size_t part_count = checked->task->part_count;
	const struct hyplet_start limits = {
		.duration_ns = options->duration_ns,
		.fail_over_ns = options->fail_over_ns,
	};
	struct thread_memory *memory = thread_daemon_init(part_count, thread_stop);
	int err;

	if (!memory)
		return fail_memory();
	err = thread_tasks_init(checked, hyplets, memory, &limits);
	if (err)
		return err;
	err = spawn_engines_and_supervisor(checked->task);
	if (err)
		return err;

	err = make_start(bus, checked, memory);
	close_p(&earlier.locker);
	if (err) {
		thread_stop();
		thread_core_give_up_all();
	}
	for (size_t i = 0; i < engine_count; i++)
		sem_post(&start_is_decided);
	if (err) {
		await_end();
		return err;
	}
	*runner = (struct runner){
		.part_count = part_count,
		.poll_ms = POLL_MS,
		.counter_hz = NSEC_PER_SEC,
		.news = thread_news,
		.status = thread_status,
		.open_feed = thread_open_feed,
		.swap = thread_swap,
		.stop = thread_stop,
		.finish = await_end,
		.keep_outputs = thread_keep_outputs,
	};
	for (size_t part = 0; part < part_count; part++) {
		runner->fds[part] = -1;
		runner->shared[part] = &memory[part].shared;
	}
	return 0;
}
