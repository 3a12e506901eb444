// SPDX-License-Identifier: MIT
#include "thread_daemon.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "common/util/pass_descriptor.h"
#include "local/local_feed.h"
#include "thread_clients.h"
#include "thread_core.h"
#include "thread_tasks.h"

#define ATTACH_EVERY_US 1000000

static struct thread_memory *memory; /* one for each part */
static int memory_fd = -1, own_locker = -1;
static void (*stop_task)(void);
static struct text absence; /* why there is no daemon, or "" */

/*
 * It guards the two variables below and each `status` in `memory`. It also keeps orders to the
 * engines and readings of a status to one at a time.
 */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int orders = -1; /* the socket on which the daemon sends them */
static bool has_ended;

struct thread_memory *thread_daemon_init(size_t part_count, void (*stop)(void))
{
	size_t size = part_count * sizeof(*memory);

	stop_task = stop;
	memory_fd = memfd_create("offlet-task", MFD_CLOEXEC);
	if (memory_fd < 0 || ftruncate(memory_fd, (off_t)(part_count * THREAD_PART_BYTES)))
		return NULL;
	memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, memory_fd, 0);
	return memory == MAP_FAILED ? NULL : memory;
}

int thread_daemon_memory_fd(void)
{
	return memory_fd;
}

bool thread_daemon_has_taken_outputs(void)
{
	return READ_ONCE(memory[0].stopped_by_daemon);
}

void thread_daemon_status(size_t part, struct hyplet_status *status)
{
	pthread_mutex_lock(&lock);
	local_task_status(&thread_tasks[part].local, status);
	pthread_mutex_unlock(&lock);
}

/* It is built aside, so that a process that is killed in here leaves no field blank. */
static void publish_part(size_t part)
{
	static struct hyplet_status status;
	struct thread_memory *own = &memory[part];

	local_task_status(&thread_tasks[part].local, &status);
	WRITE_ONCE(own->version, own->version + 1);
	/* This barrier and the release pair with the barrier in the daemon's read_at(). */
	smp_wmb();
	own->status = status;
	smp_store_release(&own->version, own->version + 1);
}

static void publish(void)
{
	for (size_t part = 0; part < thread_task_count; part++)
		publish_part(part);
}

void thread_daemon_publish(void)
{
	/* An order can wait long for the engine, and is followed by a publish() anyway. */
	if (pthread_mutex_trylock(&lock))
		return;
	publish();
	pthread_mutex_unlock(&lock);
}

void thread_daemon_hold_orders(void)
{
	pthread_mutex_lock(&lock);
}

void thread_daemon_release_orders(void)
{
	publish();
	pthread_mutex_unlock(&lock);
}

void thread_daemon_leave(void)
{
	pthread_mutex_lock(&lock);
	has_ended = true;
	publish();
	thread_clients_hang_up();
	if (orders >= 0)
		shutdown(orders, SHUT_RDWR);
	pthread_mutex_unlock(&lock);
}

/* Turns the errors that mean "no daemon for you" into success. */
static int unless_absent(int err)
{
	if (err != -EHOSTDOWN && err != -EACCES)
		return err;
	COPY_TEXT(absence.s, failure());
	return 0;
}

const char *thread_daemon_absence(void)
{
	return *absence.s ? absence.s : NULL;
}

static int read_earlier_run(sd_bus_message *reply, struct earlier_run *earlier)
{
	const char *task;
	int failed = false;
	uint32_t cpu;

	sd_bus_message_enter_container(reply, 'a', "(us)");
	while (sd_bus_message_read(reply, "(us)", &cpu, &task) > 0)
		thread_core_note_taken(cpu, task);
	sd_bus_message_exit_container(reply);
	sd_bus_message_read(reply, "b", &failed);
	earlier->failed = failed;

	sd_bus_message_enter_container(reply, 'a', "h");
	if (sd_bus_message_at_end(reply, false))
		return 0;
	earlier->locker = bus_take_descriptor(reply);
	return earlier->locker < 0 ? earlier->locker : 0;
}

int thread_daemon_prepare(sd_bus **bus, struct earlier_run *earlier)
{
	auto_message sd_bus_message *reply = NULL;
	int err;

	close_p(&earlier->locker);
	*earlier = (struct earlier_run){ .locker = -1 };
	thread_daemon_publish();
	err = bus_call(bus, NULL, "PrepareThreadTask", &reply, "uh", THREAD_PROTOCOL, memory_fd);
	if (err)
		return unless_absent(err);
	return read_earlier_run(reply, earlier);
}

/* Returns the daemon's end, or -ESRCH if the task has ended. */
static int renew_socket(void)
{
	int ends[2], result;

	pthread_mutex_lock(&lock);
	if (has_ended) {
		result = -ESRCH;
	} else if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends)) {
		result = fail(-errno, "can't make a socket: %m; raise `ulimit -n`");
	} else {
		close_p(&orders);
		orders = ends[0];
		result = ends[1];
	}
	pthread_mutex_unlock(&lock);
	return result;
}

/*
 * The socket stays open even if this fails: a daemon that was only slow may still take it, and
 * would read a closed one as the task's death. If no daemon takes it, its other end closes.
 */
static int attach(sd_bus **bus)
{
	auto_close int daemons_end = renew_socket();

	if (daemons_end < 0)
		return daemons_end;
	return bus_call(bus, NULL, "AttachThreadTask", NULL, "uhhh", THREAD_PROTOCOL, daemons_end,
			memory_fd, own_locker);
}

int thread_daemon_attach(sd_bus **bus, int locker)
{
	own_locker = locker;
	*absence.s = '\0';
	thread_daemon_publish();
	return unless_absent(attach(bus));
}

static int apply(const struct thread_order *order, int *fd)
{
	if (clock_ns(CLOCK_MONOTONIC) > order->expires_ns)
		return -ETIMEDOUT;
	if (order->verb == THREAD_SET)
		return thread_tasks_set(order->sets);
	if (order->verb == THREAD_CLEAR_STATS && order->part < thread_task_count)
		return thread_tasks_clear_stats(order->part);
	if (order->verb == THREAD_OPEN_FEED && order->part < thread_task_count)
		return *fd < 0 ? -EMFILE :
				 local_feed_admit(&thread_tasks[order->part].local, take_fd(fd));
	return -EINVAL;
}

static void apply_and_answer(int socket, const struct thread_order *order, int *fd)
{
	int result;

	pthread_mutex_lock(&lock);
	result = apply(order, fd);
	publish();
	order_answer(socket, order, result, NULL);
	pthread_mutex_unlock(&lock);
}

static void answer_with_view(int socket, const struct thread_order *order)
{
	struct hyplet_view view = { .part = order->part };

	pthread_mutex_lock(&lock);
	thread_tasks_view(order->part, &view);
	pthread_mutex_unlock(&lock);
	order_answer(socket, order, 0, &view);
}

static void obey_client(int socket, const struct thread_order *order)
{
	if (order->verb == THREAD_SET)
		apply_and_answer(socket, order, &(int){ -1 });
	else if (order->verb == THREAD_VIEW && order->part < thread_task_count)
		answer_with_view(socket, order);
	else
		order_answer(socket, order, -EINVAL, NULL);
}

static void obey(const struct thread_order *order, int *fd)
{
	if (order->verb == THREAD_STOP) {
		stop_task();
	} else if (order->verb == THREAD_CONNECT && order->part < thread_task_count) {
		int err = thread_clients_add(fd, &memory[order->part].shared.rows, obey_client);

		order_answer(orders, order, err, NULL);
	} else {
		apply_and_answer(orders, order, fd);
	}
}

/* Returns false once the daemon has gone. */
static bool obey_next_order(void)
{
	struct thread_order order;
	auto_close int fd = -1;

	if (receive_with_descriptor(orders, &order, sizeof(order), &fd) != sizeof(order))
		return false;
	obey(&order, &fd);
	return true;
}

/* Returns -ESRCH once the task has ended. The main thread's connection is not this one's to use. */
static int attach_again(void)
{
	sd_bus *bus cleanup(sd_bus_close_unrefp) = NULL;

	return attach(&bus);
}

void *thread_daemon_serve(void *unused)
{
	for (;;) {
		while (obey_next_order())
			;
		usleep(ATTACH_EVERY_US);
		if (thread_daemon_has_taken_outputs() || attach_again() == -ESRCH)
			return NULL;
	}
}
