// SPDX-License-Identifier: MIT
/*
 * In a process a hyplet can be preempted at any time, so its budget can't be enforced exactly. A
 * call is a runaway once it has used up its budget, its grace and a generous margin of its thread's
 * CPU time.
 */
#include "watchdog.h"

#include <signal.h>
#include <sys/mman.h>

#include "common/util/util.h"
#include "debugger.h"
#include "hyplet/services.h"

#define MARGIN_NS 100000000
#define LOOK_EVERY_US 20000
#define WATCHER_STACK_SIZE (256 << 10)
#define SIGNAL_STACK_SIZE (128 << 10)

/* What the watcher sends to the hyplet's thread to end a runaway */
#define RUNAWAY_SIGNAL SIGXCPU

struct watched_thread {
	/* It goes up as a call begins and as it ends. So it is odd in a call, and tells calls
	 * apart. */
	u64 call_number;
	u64 call_limit_ns;

	pthread_t thread;
	clockid_t clock;
	watchdog_handler on_hyplet_fault;
	void *signal_stack;
	struct watched_thread *next;

	/* The watcher's notes: the call that it saw last, and when it first saw that one */
	u64 seen_number;
	u64 seen_since_ns;
};

static __thread struct watched_thread self;

/* It guards the two variables below, so that no thread gets a signal after watchdog_stop(). */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct watched_thread *watched_threads;
static bool has_watcher;

static bool yields_to_debuggers;

/* With a debugger attached, the watcher is not detached, but is joined at the end. */
static pthread_t watcher;
static bool must_join_watcher;

static bool is_in_call(u64 number)
{
	return number % 2;
}

void watchdog_begin_call(u64 limit_ns)
{
	WRITE_ONCE(self.call_limit_ns, limit_ns);
	WRITE_ONCE(self.call_number, self.call_number + 1);
}

void watchdog_end_call(void)
{
	WRITE_ONCE(self.call_number, self.call_number + 1);
}

void watchdog_pause(void)
{
	WRITE_ONCE(self.call_number, self.call_number + 1);
}

/* The call gets its own number back, so that brief pauses can't hide a runaway. */
void watchdog_resume(void)
{
	WRITE_ONCE(self.call_number, self.call_number - 1);
}

void watchdog_cut_off(pthread_t thread)
{
	pthread_kill(thread, RUNAWAY_SIGNAL);
}

void watchdog_fail_call(enum hyplet_reason reason, u64 pc)
{
	if (!is_in_call(READ_ONCE(self.call_number)))
		return;
	if (yields_to_debuggers)
		debugger_show_abort();
	self.on_hyplet_fault(reason, pc, 0);
}

static void fail_assertion(uint64_t pc)
{
	watchdog_fail_call(HYPLET_ASSERTION, pc);
}

void watchdog_yield_to_debuggers(void)
{
	WRITE_ONCE(yields_to_debuggers, true);
}

static u64 pc_of(const ucontext_t *context)
{
#if defined(__aarch64__)
	return context->uc_mcontext.pc;
#elif defined(__riscv)
	return context->uc_mcontext.__gregs[REG_PC];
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

	if (is_in_call(READ_ONCE(self.call_number)))
		self.on_hyplet_fault(reason, pc_of(context), address);
	/* It was not a hyplet's doing. The instruction runs again, and then ends the process. */
	if (number != RUNAWAY_SIGNAL)
		signal(number, SIG_DFL);
}

/* The handler has a stack of its own, since the fault may be that the hyplet overflowed its own. */
static void catch_fault_signals(void)
{
	static const int signals[] = { SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, RUNAWAY_SIGNAL };
	const struct sigaction action = {
		.sa_sigaction = on_fault_signal,
		.sa_flags = SA_SIGINFO | SA_ONSTACK,
	};

	self.signal_stack = mmap(NULL, SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
	if (self.signal_stack != MAP_FAILED)
		sigaltstack(&(stack_t){ .ss_sp = self.signal_stack, .ss_size = SIGNAL_STACK_SIZE },
			    NULL);
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		sigaction(signals[i], &action, NULL);
}

/* Each step, and each test of a breakpoint's condition, costs the hyplet's thread some CPU time. */
static void end_long_call(struct watched_thread *watched, u64 now_ns)
{
	if (READ_ONCE(yields_to_debuggers) && debugger_is_attached())
		watched->seen_since_ns = now_ns;
	else
		watchdog_cut_off(watched->thread);
}

static void look_at(struct watched_thread *watched)
{
	u64 now_ns = clock_ns(watched->clock);
	u64 number = READ_ONCE(watched->call_number);

	if (number != watched->seen_number || !is_in_call(number))
		watched->seen_since_ns = now_ns;
	else if (now_ns - watched->seen_since_ns > READ_ONCE(watched->call_limit_ns) + MARGIN_NS)
		end_long_call(watched, now_ns);
	watched->seen_number = number;
}

/* It ends once there is no thread left to watch. */
static void *watch_for_runaways(void *unused)
{
	for (bool more = true; more;) {
		usleep(LOOK_EVERY_US);
		pthread_mutex_lock(&lock);
		for (struct watched_thread *each = watched_threads; each; each = each->next)
			look_at(each);
		more = has_watcher = watched_threads != NULL;
		pthread_mutex_unlock(&lock);
	}
	return NULL;
}

/*
 * The watcher is an ordinary thread on the process's CPUs. If it took after its real-time parent it
 * would share the hyplet's core and priority, and a runaway would keep it from running.
 */
static bool spawn_watcher(void)
{
	pthread_attr_t attributes;
	cpu_set_t cpus;
	int err;

	pthread_attr_init(&attributes);
	pthread_attr_setinheritsched(&attributes, PTHREAD_EXPLICIT_SCHED);
	must_join_watcher = yields_to_debuggers && debugger_is_attached();
	if (!must_join_watcher)
		pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
	pthread_attr_setstacksize(&attributes, WATCHER_STACK_SIZE);
	if (!sched_getaffinity(getpid(), sizeof(cpus), &cpus))
		pthread_attr_setaffinity_np(&attributes, sizeof(cpus), &cpus);
	err = pthread_create(&watcher, &attributes, watch_for_runaways, NULL);
	if (err)
		fputs("offletctl: can't start a watchdog, so an endless hyplet won't be stopped\n",
		      stderr);
	pthread_attr_destroy(&attributes);
	must_join_watcher &= !err;
	return !err;
}

void watchdog_start(watchdog_handler handler)
{
	self = (struct watched_thread){ .thread = pthread_self(), .on_hyplet_fault = handler };
	pthread_getcpuclockid(self.thread, &self.clock);
	catch_fault_signals();
	services_leave_assertions_with(fail_assertion);

	pthread_mutex_lock(&lock);
	self.next = watched_threads;
	watched_threads = &self;
	if (!has_watcher)
		has_watcher = spawn_watcher();
	pthread_mutex_unlock(&lock);
}

void watchdog_stop(void)
{
	struct watched_thread **link = &watched_threads;

	if (!self.on_hyplet_fault)
		return;
	/* A handler may have jumped out of a call, which then never ended. */
	WRITE_ONCE(self.call_number, 0);
	pthread_mutex_lock(&lock);
	while (*link != &self)
		link = &(*link)->next;
	*link = self.next;
	pthread_mutex_unlock(&lock);

	/* gdb may lose track of a process that exits while a second thread is alive. */
	if (must_join_watcher)
		pthread_join(watcher, NULL);
	self.on_hyplet_fault = NULL;
	if (self.signal_stack == MAP_FAILED)
		return;
	sigaltstack(&(stack_t){ .ss_flags = SS_DISABLE }, NULL);
	munmap(self.signal_stack, SIGNAL_STACK_SIZE);
}
