// SPDX-License-Identifier: MIT
/*
 * In a process a hyplet can be preempted at any time, so its budget can't be enforced exactly. A
 * call is a runaway once it has used up its budget, its grace and a generous margin of this
 * thread's CPU time.
 */
#include <pthread.h>
#include <signal.h>

#include "runners/thread/thread_engine.h"

#define MARGIN_NS 100000000
#define LOOK_EVERY_US 20000

static pthread_t watched;
static clockid_t watched_clock;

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

static void on_fault(int number, siginfo_t *info, void *context)
{
	bool is_memory = number == SIGSEGV || number == SIGBUS;

	if (pthread_equal(pthread_self(), watched) && READ_ONCE(local.calls) % 2)
		local_leave(number == SIGXCPU ? HYPLET_RUNAWAY :
			    number == SIGTRAP ? HYPLET_BREAKPOINT :
			    number == SIGFPE  ? HYPLET_FLOATING_POINT :
			    is_memory	      ? HYPLET_BAD_ACCESS :
						HYPLET_BAD_INSTRUCTION,
			    pc_of(context), is_memory ? (uintptr_t)info->si_addr : 0);
	/* Not the hyplet's doing: let it happen again, and be fatal. */
	if (number != SIGXCPU)
		signal(number, SIG_DFL);
}

static void *watch(void *unused)
{
	u64 most_ns = local.config.budget_ns + local.config.grace_ns + MARGIN_NS;
	u64 call = 0, since_ns = 0;

	while (!READ_ONCE(local.finished)) {
		u64 now_ns = clock_ns(watched_clock), calls = READ_ONCE(local.calls);

		if (calls != call || calls % 2 == 0)
			since_ns = now_ns;
		else if (now_ns - since_ns > most_ns)
			pthread_kill(watched, SIGXCPU);
		call = calls;
		usleep(LOOK_EVERY_US);
	}
	return NULL;
}

void watchdog_start(void)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGXCPU };
	static char spare_stack[1 << 17];
	struct sigaction action = { .sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK };
	pthread_attr_t attributes;
	pthread_t thread;
	cpu_set_t cpus;

	watched = pthread_self();
	pthread_getcpuclockid(watched, &watched_clock);
	sigaltstack(&(stack_t){ .ss_sp = spare_stack, .ss_size = sizeof(spare_stack) }, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		sigaction(faults[i], &action, NULL);

	/* An ordinary thread on the process's CPUs, not a real-time one beside the hyplet. */
	pthread_attr_init(&attributes);
	pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
	pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&attributes, 1 << 18);
	if (!sched_getaffinity(getpid(), sizeof(cpus), &cpus))
		pthread_attr_setaffinity_np(&attributes, sizeof(cpus), &cpus);
	if (pthread_create(&thread, &attributes, watch, NULL))
		fputs("offletctl: can't start a watchdog, so an endless hyplet won't be stopped\n",
		      stderr);
	pthread_attr_destroy(&attributes);
}
