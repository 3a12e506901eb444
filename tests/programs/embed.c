// SPDX-License-Identifier: MIT
/* libofflet, as a program with hyplets of its own uses it. */
#include <assert.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>

#include "check.h"

#define MS 1000000L

static volatile struct {
	long calls, other_calls, wake, first, second, torn, busy, mode;
	double real;
	char text[32];
	long *pointer;
} PAGE_ALIGNED shared;

static hyp_spinlock lock PAGE_ALIGNED;
static volatile long in_section PAGE_ALIGNED __attribute__((section("hyp")));
static volatile long beside_it __attribute__((section("hyp")));
static volatile long unmapped[8192] PAGE_ALIGNED;

static void map_shared(void)
{
	CHECK(!hyp_map((void *)&shared, sizeof(shared)) && !hyp_map(&lock, sizeof(lock)));
}

static long count(long now_ns, long cycle, long b, long c)
{
	shared.calls++;
	if (shared.wake) {
		shared.wake = 0;
		hyp_print("%s at %ld, %.1f\n", "woken", shared.first, 2.5);
		hyp_wake();
	}
	return 0;
}

static long paced(long now_ns, long cycle, long b, long c)
{
	while (hyp_gettime() - now_ns < MS / 10)
		;
	shared.other_calls++;
	return 0;
}

static void periodic(const char *unused)
{
	long calls;

	map_shared();
	CHECK(!hyp_assign_periodic(1, count, MS));
	AWAIT(shared.calls > 20);
	CHECK(status_of(count).running && status_of(count).cycles >= 20);
	CHECK(status_of(count).p99_call_ns > 0 && status_of(count).max_call_ns > 0);
	CHECK(!hyp_unassign_offlet(count));
	calls = shared.calls;
	usleep(20000);
	CHECK(shared.calls == calls && hyp_unassign_offlet(count) == -ENOENT &&
	      hyp_wait() == -ECHILD);
}

/* It exits with its hyplet running. */
static void paper(const char *unused)
{
	static char stack[16384] PAGE_ALIGNED;

	CHECK(!hyplet_drop_cpu(1) && !hyp_map_all() && !hyp_set_stack(stack, sizeof(stack)));
	CHECK(!hyp_assign_offlet(1, paced));
	AWAIT(shared.other_calls > 20);
	CHECK(hyp_assign_periodic(1, count, MS) == -ENOSPC && strstr(hyp_error(), "free-running"));
}

static long delicate(long now_ns, long cycle, long b, long c)
{
	beside_it = ++in_section;
	return in_section > 20 ? unmapped[4096] : 0;
}

static void section(const char *unused)
{
	catch_faults();
	CHECK(hyp_map_section("nothing") == -ENOENT && !hyp_map_section("hyp"));
	CHECK(!hyp_map_vma((void *)unmapped, 8) && !hyp_unmap((void *)unmapped) &&
	      !hyp_map_section("hyp"));
	CHECK(hyp_unmap((void *)&unmapped[4096]) == -ENOENT && hyp_map(NULL, 8) == -EFAULT);
	CHECK(!hyp_assign_periodic(1, delicate, MS));
	AWAIT(caught);
	CHECK(caught == SIGSEGV && beside_it == 21 &&
	      !strcmp(status_of(delicate).symbol, "delicate"));
}

static void *wait_once(void *result)
{
	*(int *)result = hyp_wait();
	return NULL;
}

static void waiting(const char *unused)
{
	struct pollfd event = { hyp_wait_fd(), POLLIN };
	pthread_t threads[8];
	int results[8];

	map_shared();
	CHECK(!hyp_assign_periodic(1, count, MS));
	for (int i = 0; i < 8; i++)
		CHECK(!pthread_create(&threads[i], NULL, wait_once, &results[i]));
	CHECK(hyp_wait_timeout(50) == -ETIMEDOUT && !poll(&event, 1, 0));
	shared.first = 42;
	shared.wake = 1;
	for (int i = 0; i < 8; i++)
		CHECK(!pthread_join(threads[i], NULL) && !results[i]);
	CHECK(poll(&event, 1, -1) == 1 && !hyp_wait() && print_hyp() == 1 && !print_hyp());
}

static void change_both(void)
{
	shared.torn += shared.first != shared.second;
	shared.first++;
	for (volatile int i = 0; i < 50; i++)
		;
	shared.second++;
}

static long locker(long now_ns, long cycle, long b, long c)
{
	if (hyp_lock(&lock)) {
		shared.busy++;
		return 0;
	}
	change_both();
	shared.calls++;
	if (shared.mode)
		return unmapped[4096];
	hyp_unlock(&lock);
	return 0;
}

static void *die_holding(void *unused)
{
	CHECK(!hyp_lock(&lock));
	return NULL;
}

static void locking(const char *second_cpu)
{
	long own = 0, busy;
	pthread_t thread;

	catch_faults();
	map_shared();
	CHECK(!hyp_assign_periodic(1, locker, MS / 10));
	CHECK(!*second_cpu || !hyp_assign_periodic(2, locker, MS / 10));
	for (; shared.calls < 2000; own++) {
		CHECK(!hyp_lock(&lock));
		change_both();
		hyp_unlock(&lock);
		usleep(10);
	}
	CHECK(!pthread_create(&thread, NULL, die_holding, NULL) && !pthread_join(thread, NULL));
	CHECK(!shared.torn && shared.first == own + shared.calls);
	busy = shared.busy;
	AWAIT(shared.busy > busy + 10);
	CHECK(status_of(locker).running && hyp_lock(&lock) == 1 && hyp_lock(&lock) == -EDEADLK);

	shared.mode = 1;
	hyp_unlock(&lock);
	AWAIT(caught);
	CHECK(hyp_lock(&lock) == 1);
}

static long mistaken(long now_ns, long cycle, long b, long c)
{
	/* Through a pointer, which the analyser can't follow */
	return ((long (*)(void))(void *)shared.pointer)();
}

static long privileged(void)
{
#ifdef __riscv
	__asm__ volatile("csrr a0, sstatus" : : : "a0");
#else
	__asm__ volatile("mrs x0, sctlr_el1" : : : "x0");
#endif
	return 0;
}

static long system_call(void)
{
#ifdef __riscv
	__asm__ volatile("ecall");
#else
	__asm__ volatile("svc #0");
#endif
	return 0;
}

static long endless(void)
{
	for (;;)
		__asm__ volatile("");
	return 0;
}

static long asserting(long now_ns, long cycle, long b, long c)
{
	assert(cycle < 3);
	return 0;
}

static void signals(const char *unused)
{
	static const struct {
		long (*mistake)(void);
		int number;
		const char *reason, *symbol;
	} cases[] = { { privileged, SIGILL, "instruction", "privileged" },
		      { system_call, SIGSYS, "syscall", "system_call" },
		      { endless, SIGXCPU, "runaway", "endless" },
		      { NULL, SIGSEGV, "memory", "" } };

	catch_faults();
	map_shared();
	for (size_t i = 0; i < sizeof(cases) / sizeof(cases[0]); i++) {
		caught = 0;
		shared.pointer = (void *)cases[i].mistake;
		CHECK(!hyp_assign_periodic(1, mistaken, MS) && hyp_wait() == -ECHILD);
		AWAIT(caught);
		CHECK(caught == cases[i].number &&
		      !strcmp(status_of(mistaken).reason, cases[i].reason));
		CHECK(!strcmp(status_of(mistaken).symbol, cases[i].symbol) &&
		      !hyp_unassign_offlet(mistaken));
	}

	caught = 0;
	CHECK(!hyp_assign_periodic(1, asserting, MS) && hyp_wait() == -ECHILD);
	AWAIT(caught);
	CHECK(caught == SIGABRT && !strcmp(status_of(asserting).reason, "assert"));
	CHECK(strstr(status_of(asserting).symbol, "asserting") && !hyp_unassign_offlet(asserting));
}

static __attribute__((noinline)) void helper(long cycle)
{
	printf("%ld", cycle);
}

static long printing(long now_ns, long cycle, long b, long c)
{
	helper(cycle);
	return 0;
}

#ifdef __riscv
/* Compilers put small constants in this section, which is linked among the variables. */
static const volatile long small_constant PAGE_ALIGNED __attribute__((section(".srodata"))) = 7;

/* It jumps over a constant that reads as ecall, and over another that puts a reader out of step. */
long past_constants(long a, long b, long c, long d);
__asm__(".text; .type past_constants, %function; .global past_constants; past_constants: j 1f\n"
	".word 0x00000073; .byte 0x03, 0; 1: tail system_call\n"
	".size past_constants, . - past_constants");

static long reads_constant(long now_ns, long cycle, long b, long c)
{
	shared.second = small_constant;
	return 0;
}

static void check_constants(void)
{
	CHECK(hyp_assign_offlet(1, past_constants) == -ENOEXEC &&
	      strstr(hyp_error(), "system_call()"));
	CHECK(!hyp_assign_periodic(1, reads_constant, 10 * MS));
	AWAIT(shared.second == 7);
	CHECK(!hyp_unassign_offlet(reads_constant));
}
#endif

static long libraries(long now_ns, long cycle, long b, long c)
{
	memcpy((void *)shared.text, "a held core", (size_t)shared.first);
	shared.real = cos((double)shared.first);
	__atomic_fetch_add(&shared.calls, 1, __ATOMIC_SEQ_CST);
	return 0;
}

/* A load at the offset of fprintf's slot, but from a variable's address in the same page */
long beside_a_slot(long a, long b, long c, long d);
#ifdef __riscv
__asm__(".text; .type beside_a_slot, %function; .global beside_a_slot; beside_a_slot:\n"
	"1: auipc a1, %got_pcrel_hi(fprintf); addi a1, a1, 8; ld a0, %pcrel_lo(1b)(a1); ret\n"
	".size beside_a_slot, . - beside_a_slot");
#else
__asm__(".text; .type beside_a_slot, %function; .global beside_a_slot; beside_a_slot: adrp x1, :got:fprintf\n"
	"add x1, x1, #8; ldr x0, [x1, :got_lo12:fprintf]; ret\n"
	".size beside_a_slot, . - beside_a_slot");
#endif

static void variable_beside_a_slot(const char *unused)
{
	struct hyp_server *server;

	CHECK(!hyp_server_new("slots", &server) && !hyp_server_publish(server, 0, beside_a_slot));
	hyp_server_free(server);
}

static void analyser(const char *unused)
{
	size_t size = 65 << 20;
	void *large = malloc(size);

	CHECK(hyp_assign_offlet(1, printing) == -ENOEXEC && strstr(hyp_error(), "helper") &&
	      strstr(hyp_error(), "hyp_print") && strstr(hyp_error(), " in embed.c:"));
	CHECK(hyp_assign_offlet(1, (hyp_function)(void *)privileged) == -ENOEXEC &&
	      strstr(hyp_error(), "privileged"));
	CHECK(hyp_assign_offlet(1, (hyp_function)(void *)&shared) == -ENOEXEC &&
	      strstr(hyp_error(), "outside"));
	CHECK(!hyp_map(large, size) && hyp_assign_offlet(1, count) == -E2BIG &&
	      strstr(hyp_error(), "limit"));
	CHECK(!hyp_unmap(large));
	free(large);

	map_shared();
#ifdef __riscv
	check_constants();
#endif
	shared.first = 12;
	CHECK(!hyp_assign_periodic(1, libraries, 10 * MS));
	AWAIT(shared.calls);
	CHECK(!strcmp((char *)shared.text, "a held core") && shared.real == cos(12));
}

static long through_pointer(long now_ns, long cycle, long b, long c)
{
	return ++*shared.pointer;
}

static void discard(const char *how)
{
	volatile long *page =
		mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	long before;

	catch_faults();
	map_shared();
	shared.pointer = (long *)page;
	CHECK(!hyp_map((void *)page, 1) && !hyp_assign_periodic(1, through_pointer, MS));

	/* A fork must not part the two. */
	if (!fork())
		_exit(0);
	wait(NULL);
	page[1] = 1;
	before = page[0];
	AWAIT(page[0] > before + 50);
	CHECK(status_of(through_pointer).running);

	CHECK(!(*how == 'u' ? munmap((void *)page, 1) : madvise((void *)page, 1, MADV_DONTNEED)));
	AWAIT(caught);
	CHECK(!strcmp(status_of(through_pointer).reason, "unmapped"));
}

/* A file that is written back to a disk can't be shared. One that is only in memory can. */
static void shared_file(const char *path)
{
	int files[] = { open(path, O_RDWR | O_CREAT, 0600), memfd_create("page", 0) };
	int expected[] = { -EFAULT, 0 };

	for (int i = 0; i < 2; i++) {
		CHECK(!ftruncate(files[i], getpagesize()));
		shared.pointer = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED, files[i], 0);
		map_shared();
		CHECK(!hyp_map(shared.pointer, 1));
		CHECK(hyp_assign_periodic(1, through_pointer, MS) == expected[i]);
		CHECK(!expected[i] || strstr(hyp_error(), "shared mapping of a file"));
		CHECK(!hyp_unmap(shared.pointer));
	}
	AWAIT(*(volatile long *)shared.pointer);
}

/* A bare clone skips the library's fork handler, so the child keeps the task's descriptor. */
static void orphan(const char *unused)
{
	map_shared();
	CHECK(!hyp_set_name("orphan") && !hyp_assign_periodic(1, count, MS));
	if (!_Fork()) {
		pause();
		_exit(0);
	}
	raise(SIGKILL);
}

static void inject(const char *unused)
{
	map_shared();
	CHECK(!hyp_set_name("injected") && !hyp_assign_periodic(1, count, MS) &&
	      !hyp_inject(count));
}

static long tick(long now_ns, long cycle, long b, long c)
{
	return ++shared.calls == 25;
}

static void timer(const char *unused)
{
	map_shared();
	CHECK(hyp_assign_timer(5000, tick) == -EINVAL && strstr(hyp_error(), "from 10 us"));
	CHECK(hyp_assign_timer(MS, count) == -ENOEXEC && strstr(hyp_error(), "floating"));
	CHECK(!hyp_assign_timer(MS, tick) && !hyp_wait() && shared.calls >= 25 &&
	      !hyp_unassign_offlet(tick));
}

static long every_other(long now_ns, long cycle, long b, long c)
{
	return ++shared.calls % 2 == 0;
}

static void raise_alarm(long calls)
{
	CHECK(!system("busybox devmem 0x9010004 32 $(($(busybox devmem 0x9010000) + 1))"));
	AWAIT(shared.calls == calls);
}

static void device(const char *unused)
{
	map_shared();
	CHECK(!hyp_assign_device(1, &(struct hyp_device){ "9010000.pl031", 0, 0x1c, 1 },
				 every_other));
	raise_alarm(1);
	CHECK(hyp_wait_timeout(100) == -ETIMEDOUT);
	raise_alarm(2);
	CHECK(!hyp_wait() && !hyp_unassign_offlet(every_other));
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "periodic", periodic },
		{ "paper", paper },
		{ "section", section },
		{ "waiting", waiting },
		{ "locking", locking },
		{ "signals", signals },
		{ "analyser", analyser },
		{ "slot", variable_beside_a_slot },
		{ "discard", discard },
		{ "orphan", orphan },
		{ "inject", inject },
		{ "timer", timer },
		{ "device", device },
		{ "file", shared_file },
		{},
	};

	return run_scenario(scenarios, argc, argv);
}
