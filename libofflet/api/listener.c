// SPDX-License-Identifier: MIT
/*
 * Each hyplet has a thread here, which turns its wakes into hyp_wait()'s return, and its faults
 * into signals.
 */
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>

#include "api.h"
#include "uapi/ring.h"

#define THREAD_STACK_SIZE (1 << 20)

static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static uint64_t wakes; /* of all the program's hyplets together */
static int event_fd = -1;

static int signal_for(uint64_t reason)
{
	switch (reason) {
	case HYPLET_RUNAWAY:
		return SIGXCPU;
	case HYPLET_BAD_INSTRUCTION:
		return SIGILL;
	case HYPLET_FLOATING_POINT:
		return SIGFPE;
	case HYPLET_BREAKPOINT:
		return SIGTRAP;
	case HYPLET_ASSERTION:
		return SIGABRT;
	case HYPLET_SYSCALL:
		return SIGSYS;
	default:
		return SIGSEGV;
	}
}

/* The signal may well kill the program, so first leave the fault's place with the module. */
static void signal_fault(const struct assignment *assignment)
{
	auto_free struct hyplet_status *status = calloc(1, sizeof(*status));

	if (status && !session_locate(&assignment->session, status))
		sigqueue(getpid(), signal_for(status->fault.reason),
			 (union sigval){ .sival_ptr = (void *)status->fault.pc });
}

/* Wakes the program's waiting threads, if the hyplet has called hyp_wake() or has ended. */
static void notify_waiters(struct assignment *assignment, bool running)
{
	/* Pairs with the releases in service_wake() and job_wake(). */
	uint64_t seen = smp_load_acquire(&assignment->session.shared->wakes);
	bool woken = seen != assignment->wakes;

	hold_api_lock();
	assignment->wakes = seen;
	assignment->running = running;
	wakes += woken;
	if (!woken && running)
		return;
	pthread_cond_broadcast(&changed);
	if (event_fd >= 0)
		eventfd_write(event_fd, 1);
}

static void *listen_for_news(void *data)
{
	struct assignment *assignment = data;
	struct pollfd task = { .fd = assignment->session.fd, .events = POLLIN };
	struct hyplet_news news;

	while (!session_news(&assignment->session, &news)) {
		if (news.mishaps != assignment->mishaps)
			signal_fault(assignment);
		assignment->mishaps = news.mishaps;
		if (news.state != HYPLET_RUNNING)
			break;
		notify_waiters(assignment, true);
		poll(&task, 1, -1);
	}
	notify_waiters(assignment, false);
	return NULL;
}

/* The thread has every signal blocked, so that signals go to the program's own threads. */
int thread_start(pthread_t *thread, void *(*function)(void *), void *argument)
{
	pthread_attr_t attributes;
	sigset_t all;
	int err;

	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, THREAD_STACK_SIZE);
	pthread_attr_setsigmask_np(&attributes, &all);
	err = pthread_create(thread, &attributes, function, argument);
	pthread_attr_destroy(&attributes);
	if (err)
		return fail(-err, "can't start a thread: %s", strerror(err));
	return 0;
}

int listener_start(struct assignment *assignment)
{
	return thread_start(&assignment->listener, listen_for_news, assignment);
}

static bool any_running(void)
{
	for (const struct assignment *at = assignments; at; at = at->next)
		if (at->running)
			return true;
	return false;
}

int hyp_wait_timeout(int milliseconds)
{
	static _Thread_local uint64_t seen;
	uint64_t until_ns = clock_ns(CLOCK_MONOTONIC) + milliseconds * 1000000ULL;
	struct timespec until = { (time_t)(until_ns / NSEC_PER_SEC),
				  (long)(until_ns % NSEC_PER_SEC) };

	hold_api_lock();
	while (seen == wakes) {
		if (!any_running())
			return fail(-ECHILD,
				    "no hyplet is running; assign one, or see hyp_status()");
		if (milliseconds < 0)
			pthread_cond_wait(&changed, &api_lock);
		else if (pthread_cond_clockwait(&changed, &api_lock, CLOCK_MONOTONIC, &until) ==
			 ETIMEDOUT)
			return fail(-ETIMEDOUT, "no hyplet called hyp_wake() in time");
	}
	seen = wakes;
	return 0;
}

int hyp_wait(void)
{
	return hyp_wait_timeout(-1);
}

int hyp_wait_fd(void)
{
	hold_api_lock();

	if (event_fd < 0)
		event_fd = eventfd(wakes > 0, EFD_CLOEXEC | EFD_NONBLOCK);
	if (event_fd < 0)
		return fail(-errno, "can't make an eventfd: %m");
	return event_fd;
}
