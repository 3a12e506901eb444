// SPDX-License-Identifier: MIT
/*
 * A task on a pinned SCHED_FIFO thread. It needs no daemon, but shows itself to one if it can.
 *
 * The main thread writes rows and prints, and may block in that for ever. So whatever reaches the
 * pins has a thread of its own: the engine; the supervisor, which takes direct stops and winds the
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
#include "options.h"
#include "runners/runner.h"
#include "thread_core.h"
#include "thread_daemon.h"
#include "thread_engine.h"

#define PRIORITY 80
#define STACK_SIZE (1 << 20)
#define POLL_MS 10
#define PUBLISH_EVERY_NS 100000000
#define END_POLL_US 500

/* It leaves START_PENDING once: at the start or at a stop, whichever comes first. */
enum start { START_PENDING, START_MADE, START_CANCELLED };
static _Atomic enum start start;

static pthread_t engine, supervisor;
static pthread_barrier_t gate;
static struct beacon self; /* how other processes find this task */
static struct stop_socket stop_socket;
static struct earlier_run earlier = { .locker = -1 };
static int locker = -1; /* keeps the outputs claimed; see common/thread/locker.h */
static bool memory_is_locked;
static _Atomic bool engine_is_done, may_release, keep_outputs;

static void thread_stop(void)
{
	enum start pending = START_PENDING;

	atomic_compare_exchange_strong(&start, &pending, START_CANCELLED);
	local_task_stop(&thread_task);
}

/* Clearing @keep releases the outputs at once, even after the stop. */
static void thread_keep_outputs(bool keep)
{
	keep_outputs = keep;
	if (!keep && may_release)
		locker_empty(locker);
}

static void chores(void)
{
	gpiod_pins_check();
	/* Someone has unplugged the core, or moved the thread to what may be another task's. */
	if (sched_getcpu() != thread_task.config.cpu)
		thread_engine_leave(HYPLET_CORE_LOST);
}

/* It passes the gate twice: to say that it exists, and when the start is made or cancelled. */
static void *run_engine(void *unused)
{
	self.tid = gettid();
	pthread_barrier_wait(&gate);
	pthread_barrier_wait(&gate);
	if (start == START_MADE)
		thread_engine_run();
	engine_is_done = true;
	return NULL;
}

/*
 * A board may let a released line float, so after a failure the outputs stay claimed. An earlier
 * run's failure counts until this run has really started.
 */
static bool ended_in_failure(void)
{
	return thread_task.job.failed || (earlier.failed && !thread_task.job.started_ns);
}

static void wind_up(void)
{
	gpiod_pins_close();
	may_release = !ended_in_failure();
	if (may_release && !keep_outputs)
		locker_empty(locker);
	thread_daemon_leave();
}

/* Returns once the engine is done: with the connection of whoever stopped it, or -1. */
static int watch_over_engine(void)
{
	u64 published_ns = 0;

	while (!engine_is_done) {
		int caller = stop_socket_accept(&stop_socket);

		if (caller >= 0)
			thread_stop();
		if (caller >= 0 && start == START_MADE) {
			while (!engine_is_done)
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
		poll(&(struct pollfd){ .fd = stop_socket.fd, .events = POLLIN }, 1, POLL_MS);
	}
	return -1;
}

static void *supervise(void *unused)
{
	int caller = watch_over_engine();
	int result = gpiod_pins_write_failed() ? -EIO : 0;

	wind_up();
	if (caller >= 0)
		stop_socket_answer(caller, result);
	stop_socket_answer_all(&stop_socket, result);
	close(stop_socket.fd);
	return NULL;
}

/* A @priority of 0 makes an ordinary thread. */
static int spawn(pthread_t *thread, void *(*function)(void *), int priority)
{
	pthread_attr_t attributes;
	int err;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	if (priority) {
		pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
		pthread_attr_setschedpolicy(&attributes, SCHED_FIFO);
		pthread_attr_setschedparam(&attributes,
					   &(struct sched_param){ .sched_priority = priority });
	}
	err = pthread_create(thread, &attributes, function, NULL);
	pthread_attr_destroy(&attributes);
	if (err == EPERM)
		return fail(
			-err,
			"this process may not use SCHED_FIFO; run it as root, or with `ulimit -r %d`",
			priority);
	if (err)
		return fail(-err, "can't start a thread: %s; raise `ulimit -u`", strerror(err));
	return 0;
}

/* Leaves the engine's thread waiting at the gate, so that a refusal comes before any line moves. */
static int spawn_engine_and_supervisor(const char *name)
{
	int err;

	pthread_barrier_init(&gate, NULL, 2);
	err = spawn(&engine, run_engine, PRIORITY);
	if (err)
		return err;
	pthread_barrier_wait(&gate);
	self.pid = getpid();
	COPY_TEXT(self.name, name);
	err = stop_socket_open(&stop_socket, BEACON_STOP, &self, geteuid());
	if (err)
		return err;
	return spawn(&supervisor, supervise, 0);
}

/*
 * The daemon looks for claims before it unplugs a core, and answers one request at a time. So a
 * core that is still online after its answer will stay so.
 */
static int find_core(sd_bus **bus, struct taskfile *task)
{
	int wanted = task->config.cpu;

	do {
		int cpu = thread_core_claim(&self, wanted);
		/* A refusal by the daemon, such as that the task runs already, says more. */
		auto_free char *no_core = cpu < 0 ? strdup(failure()) : NULL;
		int err = thread_daemon_prepare(bus, &earlier);

		if (err)
			return err;
		if (cpu < 0)
			return fail(cpu, "%s", no_core);
		task->config.cpu = thread_task.config.cpu = cpu;
	} while (!thread_core_is_ours());
	return 0;
}

static int check_not_cancelled(void)
{
	if (interrupted || start == START_CANCELLED)
		return fail(-ECANCELED, "task %s was stopped before it started", self.name);
	return 0;
}

/* Until the daemon has attached the task, an earlier run and its outputs are as they were. */
static int make_start(sd_bus **bus, struct taskfile *task, struct thread_memory *memory)
{
	enum start pending = START_PENDING;
	pthread_t server;
	cpu_set_t others;
	int err = find_core(bus, task);

	if (!err)
		err = check_not_cancelled();
	if (err)
		return err;
	thread_core_step_aside();
	if (!sched_getaffinity(0, sizeof(others), &others))
		pthread_setaffinity_np(supervisor, sizeof(others), &others);

	locker = gpiod_pins_request(task, &thread_task.job.io, memory, earlier.locker);
	if (locker < 0)
		return locker;
	memory_is_locked = !mlockall(MCL_CURRENT);
	err = check_not_cancelled();
	if (!err)
		err = thread_daemon_attach(bus, locker);
	if (!err)
		err = spawn(&server, thread_daemon_serve, 0);
	if (!err)
		err = check_not_cancelled();
	if (err)
		return err;

	gpiod_pins_take_over();
	if (!atomic_compare_exchange_strong(&start, &pending, START_MADE))
		return check_not_cancelled();
	return 0;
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
	if (thread_task.config.output_count && thread_daemon_absence())
		fprintf(stderr,
			"offletctl: nothing will make the outputs safe if this process is killed: %s\n",
			thread_daemon_absence());
}

static int thread_news(size_t part, struct hyplet_news *news)
{
	warn_once();
	*news = (struct hyplet_news){
		.state = engine_is_done ? HYPLET_STOPPED : HYPLET_RUNNING,
		.started_ns = READ_ONCE(thread_task.job.started_ns),
		.cycles = READ_ONCE(thread_task.job.io.cycle),
	};
	return 0;
}

static int thread_status(size_t part, struct hyplet_status *status)
{
	thread_daemon_status(status);
	return 0;
}

static void await_end(void)
{
	thread_stop();
	pthread_join(engine, NULL);
	pthread_join(supervisor, NULL);
}

int thread_runner_start(struct runner *runner, sd_bus **bus, const struct checked *checked,
			const struct loaded *hyplets, const struct options *options)
{
	struct taskfile *task = checked->task;
	const struct loaded *hyplet = checked->files[0] ? &hyplets[0] : NULL;
	const struct hyplet_start limits = {
		.duration_ns = options->duration_ns,
		.fail_over_ns = options->fail_over_ns,
	};
	struct thread_memory *memory = thread_daemon_init(thread_stop);
	int err;

	if (!memory)
		return fail_memory();
	err = thread_engine_init(&task->config, hyplet, &memory->shared, &limits, chores);
	if (err)
		return err;
	err = spawn_engine_and_supervisor(task->config.name);
	if (err)
		return err;

	err = make_start(bus, task, memory);
	close_p(&earlier.locker);
	if (err) {
		thread_stop();
		thread_core_give_up();
	}
	pthread_barrier_wait(&gate);
	if (err) {
		await_end();
		return err;
	}
	*runner = (struct runner){
		.part_count = 1,
		.fds = { -1 },
		.poll_ms = POLL_MS,
		.counter_hz = NSEC_PER_SEC,
		.shared = { &memory->shared },
		.news = thread_news,
		.status = thread_status,
		.stop = thread_stop,
		.finish = await_end,
		.keep_outputs = thread_keep_outputs,
	};
	return 0;
}
