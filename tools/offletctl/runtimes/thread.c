// SPDX-License-Identifier: MIT
/* A task on a pinned SCHED_FIFO thread. It needs no daemon, but shows itself to one if it can. */
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "gpiod_pins.h"
#include "local.h"
#include "machine/machine.h"
#include "runner.h"

#define PRIORITY 80
#define STACK_SIZE (1 << 20)
#define POLL_MS 10
#define PUBLISH_EVERY_NS 100000000
#define REGISTER_EVERY_NS NSEC_PER_SEC

static struct thread_memory *memory;
static int memory_fd = -1, orders = -1;
static sd_bus **daemon_bus;
static pthread_t thread;

static void publish(void)
{
	WRITE_ONCE(memory->version, memory->version + 1);
	/* This barrier and the release pair with the barrier in the daemon's read_at(). */
	smp_wmb();
	local_status(&memory->status);
	smp_store_release(&memory->version, memory->version + 1);
}

static int show_to_daemon(void)
{
	int ends[2], err;

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends))
		return fail(-errno, "can't make a socket: %m");
	err = bus_call(daemon_bus, NULL, "RegisterThreadTask", NULL, "hh", ends[1], memory_fd);
	close(ends[1]);
	if (err)
		close(ends[0]);
	else
		orders = ends[0];
	return err;
}

static void obey(const struct thread_order *order)
{
	if (order->verb == THREAD_STOP)
		local_stop();
	else if (order->verb == THREAD_SET)
		local_set(&order->set);
	else
		local_clear_stats();
	publish();
}

static int thread_news(struct hyplet_news *news)
{
	static u64 published_ns, tried_ns;
	u64 now_ns = clock_ns(CLOCK_MONOTONIC);
	struct thread_order order;
	ssize_t got = orders < 0 ? -1 : recv(orders, &order, sizeof(order), 0);

	if (got == sizeof(order))
		obey(&order);
	if (!got)
		close(take_fd(&orders));
	if (orders < 0 && now_ns - tried_ns > REGISTER_EVERY_NS) {
		tried_ns = now_ns;
		show_to_daemon();
	}
	if (now_ns - published_ns > PUBLISH_EVERY_NS) {
		published_ns = now_ns;
		publish();
	}
	*news = (struct hyplet_news){ READ_ONCE(local.finished) ? HYPLET_STOPPED : HYPLET_RUNNING,
				      READ_ONCE(local.job.started_ns),
				      READ_ONCE(local.job.io.cycle) };
	return 0;
}

static int thread_status(struct hyplet_status *status)
{
	local_status(status);
	return 0;
}

static int thread_finish(struct hyplet_status *status)
{
	local_stop();
	pthread_join(thread, NULL);
	publish();
	*status = memory->status;
	close_p(&orders);
	return 0;
}

static void check_pins(void)
{
	if (gpiod_pins_are_gone())
		local_leave(HYPLET_DEVICE_GONE, 0, 0);
}

static void *run_engine(void *gate)
{
	pthread_barrier_wait(gate);
	if (!READ_ONCE(local.job.mail.stop_cleanly))
		local_run();
	return NULL;
}

/* A core that Linux keeps quiet, if there is one; else the last that this process may use. */
static int choose_cpu(void)
{
	char isolated[256];
	cpu_set_t allowed;
	int last = 0;

	read_line(isolated, sizeof(isolated), "/sys/devices/system/cpu/isolated");
	sched_getaffinity(0, sizeof(allowed), &allowed);
	for (int cpu = 0; cpu < HYPLET_MAX_CPUS; cpu++)
		if (*isolated ? cpu_list_has(isolated, cpu) : CPU_ISSET(cpu, &allowed))
			last = cpu;
	return last;
}

/* Returns with the thread waiting at @gate, so that its refusal comes before any line moves. */
static int spawn(int cpu, pthread_barrier_t *gate)
{
	pthread_attr_t attributes;
	cpu_set_t cpus;
	int err;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	pthread_attr_init(&attributes);
	pthread_attr_setaffinity_np(&attributes, sizeof(cpus), &cpus);
	pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
	pthread_attr_setschedpolicy(&attributes, SCHED_FIFO);
	pthread_attr_setschedparam(&attributes, &(struct sched_param){ PRIORITY });
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	err = pthread_create(&thread, &attributes, run_engine, gate);
	pthread_attr_destroy(&attributes);
	if (err == EPERM)
		return fail(
			-err,
			"this process may not use SCHED_FIFO; run it as root, or with `ulimit -r %d`",
			PRIORITY);
	if (err)
		return fail(-err, "can't start a thread on CPU %d: %s; name a cpu that is online",
			    cpu, strerror(err));

	/* The rest of the process would starve behind it. */
	if (!sched_getaffinity(0, sizeof(cpus), &cpus) && CPU_COUNT(&cpus) > 1) {
		CPU_CLR(cpu, &cpus);
		sched_setaffinity(0, sizeof(cpus), &cpus);
	}
	return 0;
}

static int make_memory(void)
{
	memory_fd = memfd_create("offlet-task", MFD_CLOEXEC);
	if (memory_fd < 0 || ftruncate(memory_fd, sizeof(*memory)))
		return fail_memory();
	memory = mmap(NULL, sizeof(*memory), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE,
		      memory_fd, 0);
	return memory == MAP_FAILED ? fail_memory() : 0;
}

int thread_start(struct runner *runner, sd_bus **bus, struct taskfile *task,
		 const struct loaded *hyplet, const struct options *options)
{
	static pthread_barrier_t gate;
	int err;

	daemon_bus = bus;
	if (task->config.cpu == TASKFILE_AUTO_CPU)
		task->config.cpu = choose_cpu();
	local.chores = check_pins;
	pthread_barrier_init(&gate, NULL, 2);
	err = make_memory() ?:
		      local_init(&task->config, hyplet, &memory->shared, &(struct hyplet_start){ options->duration_ns, options->fail_over_ns }) ?:
		      spawn(task->config.cpu, &gate);
	if (err)
		return err;
	publish();
	err = show_to_daemon() == -EEXIST ? -EEXIST : gpiod_pins_request(task, &local.job.io);
	if (err) {
		local_stop();
		memory->status.state = HYPLET_STOPPED;
	} else if (mlockall(MCL_CURRENT)) {
		fputs("offletctl: can't lock memory, so page faults may add jitter; raise `ulimit -l`\n",
		      stderr);
	}
	pthread_barrier_wait(&gate);
	*runner = (struct runner){ -1,		POLL_MS,       NSEC_PER_SEC, &memory->shared,
				   thread_news, thread_status, local_stop,   thread_finish };
	return err;
}
