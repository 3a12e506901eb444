// SPDX-License-Identifier: MIT
/*
 * In a process a hyplet can be preempted at any time, so its budget can't be enforced exactly. A
 * call is a runaway once it has used up its budget, its grace and a generous margin of its thread's
 * CPU time.
 */
#include "watchdog.h"

#include <pthread.h>
#include <signal.h>

#include "common/util/util.h"

#define MARGIN_NS 100000000
#define LOOK_EVERY_US 20000
#define WATCHER_STACK_SIZE (256 << 10)
#define SIGNAL_STACK_SIZE (128 << 10)

/* What the watcher sends to the hyplet's thread to end a runaway */
#define RUNAWAY_SIGNAL SIGXCPU

static pthread_t watched;
static clockid_t watched_clock;
static watchdog_handler on_hyplet_fault;
static bool is_watching;

/* It goes up as a call begins and as it ends. So it is odd in a call, and tells calls apart. */
static u64 call_number;
static u64 call_limit_ns;

static bool is_in_call(u64 number)
{
	return number % 2;
}

void watchdog_begin_call(u64 limit_ns)
{
	WRITE_ONCE(call_limit_ns, limit_ns);
	WRITE_ONCE(call_number, call_number + 1);
}

void watchdog_end_call(void)
{
	WRITE_ONCE(call_number, call_number + 1);
}

void watchdog_pause(void)
{
	WRITE_ONCE(call_number, call_number + 1);
}

/* The call gets its own number back, so that brief pauses can't hide a runaway. */
void watchdog_resume(void)
{
	WRITE_ONCE(call_number, call_number - 1);
}

static u64 pc_of(const ucontext_t *context)
{
#if defined(__aarch64__)
	return context->uc_mcontext.pc;
#elif defined(__x86_64__)
	return context->uc_mcontext.gregs[REG_RIP];
#else
	return 0;
#endif
}

static enum hyplet_reason reason_for_signal(int number)
{
	switch (number) {
	case RUNAWAY_SIGNAL:
		return HYPLET_RUNAWAY;
	case SIGTRAP:
		return HYPLET_BREAKPOINT;
	case SIGFPE:
		return HYPLET_FLOATING_POINT;
	case SIGSEGV:
	case SIGBUS:
		return HYPLET_BAD_ACCESS;
	default:
		return HYPLET_BAD_INSTRUCTION;
	}
}

static void on_fault_signal(int number, siginfo_t *info, void *context)
{
	enum hyplet_reason reason = reason_for_signal(number);
	u64 address = reason == HYPLET_BAD_ACCESS ? (uintptr_t)info->si_addr : 0;

	if (pthread_equal(pthread_self(), watched) && is_in_call(READ_ONCE(call_number)))
		on_hyplet_fault(reason, pc_of(context), address);
	/* It was not a hyplet's doing. The instruction runs again, and then ends the process. */
	if (number != RUNAWAY_SIGNAL)
		signal(number, SIG_DFL);
}

/* The handler has a stack of its own, since the fault may be that the hyplet overflowed its own. */
static void catch_fault_signals(void)
{
	static const int signals[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, RUNAWAY_SIGNAL };
	static char stack[SIGNAL_STACK_SIZE];
	const struct sigaction action = {
		.sa_sigaction = on_fault_signal,
		.sa_flags = SA_SIGINFO | SA_ONSTACK,
	};

	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &action, NULL);
}

static void *watch_for_runaways(void *unused)
{
	u64 last_number = 0, since_ns = 0;

	while (READ_ONCE(is_watching)) {
		u64 now_ns = clock_ns(watched_clock);
		u64 number = READ_ONCE(call_number);

		if (number != last_number || !is_in_call(number))
			since_ns = now_ns;
		else if (now_ns - since_ns > READ_ONCE(call_limit_ns) + MARGIN_NS)
			pthread_kill(watched, RUNAWAY_SIGNAL);
		last_number = number;
		usleep(LOOK_EVERY_US);
	}
	return NULL;
}

/*
 * The watcher is an ordinary thread on the process's CPUs. If it took after its real-time parent it
 * would share the hyplet's core and priority, and a runaway would keep it from running.
 */
static void spawn_watcher(void)
{
	pthread_attr_t attributes;
	pthread_t thread;
	cpu_set_t cpus;

	pthread_attr_init(&attributes);
	pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&attributes, WATCHER_STACK_SIZE);
	if (!sched_getaffinity(getpid(), sizeof(cpus), &cpus))
		pthread_attr_setaffinity_np(&attributes, sizeof(cpus), &cpus);
	if (pthread_create(&thread, &attributes, watch_for_runaways, NULL))
		fputs("offletctl: can't start a watchdog, so an endless hyplet won't be stopped\n",
		      stderr);
	pthread_attr_destroy(&attributes);
}

void watchdog_start(watchdog_handler handler)
{
	watched = pthread_self();
	pthread_getcpuclockid(watched, &watched_clock);
	on_hyplet_fault = handler;
	WRITE_ONCE(is_watching, true);
	catch_fault_signals();
	spawn_watcher();
}

void watchdog_stop(void)
{
	/* A handler may have jumped out of a call, which then never ended. */
	WRITE_ONCE(call_number, 0);
	WRITE_ONCE(is_watching, false);
}
