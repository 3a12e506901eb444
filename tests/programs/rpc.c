// SPDX-License-Identifier: MIT
/* hypRPC. The argument is "same" or "held": where the server's functions run. */
#include <sys/mman.h>

#include "api/rpc_caller.h"
#include "check.h"

#define CLIENTS 3

#ifdef __riscv
/* Only a call on the same core must do without floating point, and RISC-V has no such calls. */
#define INTEGER_ONLY
#define WAIT_A_MOMENT ".insn 0x0100000f" /* pause */
#define SPOIL_REGISTERS "li tp, 0; li gp, 0; fmv.d.x fs0, zero; fsrm %0"
#define OTHER_ROUNDING 3L
#define READ_MODE_AND_THREAD "frrm %0; mv %1, tp"
#define KEPT_REGISTER "fs0"
#define KEPT_CONSTRAINT "+f"
#else
#define INTEGER_ONLY __attribute__((target("general-regs-only")))
#define WAIT_A_MOMENT "wfe"
#define SPOIL_REGISTERS "msr tpidr_el0, xzr; movi d8, #0; msr fpcr, %0"
#define OTHER_ROUNDING (3L << 22)
#define READ_MODE_AND_THREAD "mrs %0, fpcr; mrs %1, tpidr_el0"
#define KEPT_REGISTER "d8"
#define KEPT_CONSTRAINT "+w"
#endif

enum { SUM, STRAY, ENDLESS, VANDAL, LOCK, DAWDLE, COUNT };

struct tally {
	long calls[CLIENTS], versions[2], signal, ready, want_lock, lock_result;
};

static volatile struct tally *tally;

static INTEGER_ONLY long sum(long a, long b, long c, long d)
{
	return 2 * (a + 3 * b + 5 * c + 7 * d);
}

static INTEGER_ONLY long sum_again(long a, long b, long c, long d)
{
	return sum(a, b, c, d) + 1;
}

static INTEGER_ONLY long stray(long address, long b, long c, long d)
{
	return *(long *)address = 1;
}

static INTEGER_ONLY long endless(long a, long b, long c, long d)
{
	for (;;)
		__asm__ volatile(WAIT_A_MOMENT);
	return 0;
}

static long spoil_registers(void)
{
	__asm__ volatile(SPOIL_REGISTERS : : "r"(OTHER_ROUNDING));
	return 0;
}

static INTEGER_ONLY long vandal(long function, long b, long c, long d)
{
	return ((long (*)(void))function)();
}

static hyp_spinlock lock;

static INTEGER_ONLY long take_lock(long then_fault, long b, long c, long d)
{
	long result = hyp_lock(&lock);

	if (then_fault)
		return *(volatile long *)then_fault;
	hyp_unlock(&lock);
	return result;
}

static int only_root(pid_t pid, uid_t uid, gid_t gid, void *data)
{
	return !uid;
}

static void tell_signal(int number)
{
	tally->signal = number;
}

static pid_t start_server(const char *where, long budget_ns)
{
	struct hyp_server *server;
	pid_t pid;

	tally = mmap(NULL, sizeof(*tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	pid = fork();
	if (pid) {
		AWAIT(tally->ready || waitpid(pid, NULL, WNOHANG));
		CHECK(tally->ready);
		return pid;
	}
	signal(SIGSEGV, tell_signal);
	signal(SIGXCPU, tell_signal);
	signal(SIGFPE, tell_signal);
	CHECK(!hyp_server_new("sums", &server) && hyp_server_new("sums", &server) == -EADDRINUSE);
	CHECK(!hyp_server_publish(server, SUM, sum) && !hyp_server_publish(server, STRAY, stray));
	CHECK(!hyp_server_publish(server, ENDLESS, endless) &&
	      !hyp_server_publish(server, VANDAL, vandal));
	CHECK(!hyp_map(&lock, sizeof(lock)) && !hyp_server_publish(server, LOCK, take_lock));
	CHECK(!hyp_set_budget(budget_ns) &&
	      !hyp_server_start(server, *where == 's' ? HYP_SAME_CPU : HYP_ANY_CPU, only_root,
				NULL));
	tally->ready = 1;
	for (long turn = 0;; turn++) {
		CHECK(!hyp_server_publish(server, SUM, turn % 2 ? sum_again : sum));
		if (tally->want_lock) {
			tally->lock_result = hyp_lock(&lock);
			hyp_unlock(&lock);
			tally->want_lock = 0;
		}
		usleep(50000);
	}
}

static void call_until_gone(int index)
{
	struct hyp_client *client;
	long result;
	int err;

	CHECK(!hyp_client_open("sums", &client));
	for (long n = 0; !(err = hyp_client_call(client, SUM, n, index, -n, 1L << 40, &result));
	     n++) {
		CHECK(result / 2 == sum(n, index, -n, 1L << 40) / 2);
		tally->versions[result % 2] = 1;
		tally->calls[index]++;
	}
	CHECK(err == -EPIPE && hyp_client_call(client, SUM, 0, 0, 0, 0, &result) == -EPIPE);
	_exit(0);
}

static void crowd(const char *where)
{
	const char *calls_wanted = getenv("CALLS");
	long wanted = calls_wanted ? strtol(calls_wanted, NULL, 10) : 1000000;
	pid_t server = start_server(where, 100000000), clients[CLIENTS];
	struct hyp_client *late;
	int status;

	for (int i = 0; i < CLIENTS; i++) {
		clients[i] = fork();
		if (!clients[i])
			call_until_gone(i);
	}
	while (tally->calls[0] + tally->calls[1] + tally->calls[2] < wanted ||
	       !tally->versions[1]) {
		CHECK(!waitpid(-1, NULL, WNOHANG));
		usleep(200000);
	}
	kill(server, SIGKILL);
	for (int i = 0; i < CLIENTS; i++)
		CHECK(waitpid(clients[i], &status, 0) > 0 && !status && tally->calls[i]);
	CHECK(waitpid(server, NULL, 0) > 0 && tally->versions[0] &&
	      hyp_client_open("sums", &late) == -ECONNREFUSED);
}

static void check_registers_survive(struct hyp_client *client, int expected)
{
	register double kept __asm__(KEPT_REGISTER) = 1.25;
	void *thread = __builtin_thread_pointer();
	long result, mode, thread_after;

	__asm__ volatile("" : KEPT_CONSTRAINT(kept));
	CHECK(hyp_client_call(client, VANDAL, (long)spoil_registers, 0, 0, 0, &result) == expected);
	__asm__ volatile(READ_MODE_AND_THREAD
			 : "=r"(mode), "=r"(thread_after), KEPT_CONSTRAINT(kept));
	CHECK(kept == 1.25 && !mode && thread_after == (long)thread);
}

static void check_lock_is_recovered(struct hyp_client *client)
{
	long result;

	CHECK(hyp_client_call(client, LOCK, 8, 0, 0, 0, &result) == -EFAULT);
	CHECK(!hyp_client_call(client, LOCK, 0, 0, 0, 0, &result) && result == 1);
	CHECK(!hyp_client_call(client, LOCK, 0, 0, 0, 0, &result) && result == 0);
	CHECK(hyp_client_call(client, LOCK, 8, 0, 0, 0, &result) == -EFAULT);
	tally->want_lock = 1;
	AWAIT(!tally->want_lock);
	CHECK(tally->lock_result == 1);
}

static void faults(const char *where)
{
	pid_t server = start_server(where, 20000000);
	struct hyp_client *client;
	long result = 7, own = 0;
	int status;

	CHECK(!hyp_client_open("sums", &client) && !hyp_client_server_uid(client));
	CHECK(hyp_client_call(client, 99, 0, 0, 0, 0, &result) == -ENOENT);
	CHECK(hyp_client_call(client, 100000, 0, 0, 0, 0, &result) == -ENOENT);
	CHECK(hyp_client_call(client, STRAY, (long)&own, 0, 0, 0, &result) == -EFAULT && !own &&
	      result == 7);
	AWAIT(tally->signal == SIGSEGV);
	for (int i = 0; i < 10; i++)
		CHECK(hyp_client_call(client, ENDLESS, 0, 0, 0, 0, &result) == -ETIME);
	AWAIT(tally->signal == SIGXCPU);
	check_registers_survive(client, *where == 's' ? -EFAULT : 0);
	check_lock_is_recovered(client);
	CHECK(!hyp_client_call(client, SUM, 1, 0, 0, 0, &result) && result / 2 == 1);

	if (!fork())
		_exit(setuid(1001) || hyp_client_open("sums", &client) != -EACCES);
	CHECK(wait(&status) > 0 && !status);
	kill(server, SIGKILL);
}

static volatile struct {
	long dawdling, hurry, runs[2];
} visits PAGE_ALIGNED;

static long dawdle(long a, long b, long c, long d)
{
	visits.dawdling = 1;
	while (!visits.hurry)
		;
	return 0;
}

static long count(long who, long b, long c, long d)
{
	return ++visits.runs[who];
}

/* The two halves of hyp_client_call(), without its wait for the answer */
static void write_arguments(struct hyp_client *client, unsigned int id, long first)
{
	client->mailbox->args[0] = id;
	client->mailbox->args[1] = first;
}

static void raise_question(struct hyp_client *client)
{
	/* Pairs with the acquire in mailbox_poll(). */
	__atomic_store_n(&client->mailbox->asked, client->mailbox->asked + 1, __ATOMIC_RELEASE);
}

static int is_answered(const struct hyp_client *client)
{
	/* Pairs with the release in answer_client(). */
	return __atomic_load_n(&client->mailbox->answered, __ATOMIC_ACQUIRE) ==
	       client->mailbox->asked;
}

/*
 * A client dies with a question unserved while the core is busy. The next one is interrupted
 * between writing its arguments and asking, for as long as the core takes to look in every mailbox.
 */
static void orphan(const char *unused)
{
	enum { DEAD, NEXT };
	struct hyp_client *busy, *dead, *next;
	struct hyp_server *server;
	long result;

	catch_faults();
	CHECK(!hyp_server_new("visits", &server) && !hyp_map((void *)&visits, sizeof(visits)));
	CHECK(!hyp_server_publish(server, DAWDLE, dawdle) &&
	      !hyp_server_publish(server, COUNT, count));
	CHECK(!hyp_set_budget(1000000000) && !hyp_server_start(server, HYP_ANY_CPU, NULL, NULL));
	CHECK(!hyp_client_open("visits", &busy));

	/* More rounds than there are mailboxes, so that none may be lost on the way. */
	for (long round = 1; round <= HYPLET_MAX_CLIENTS + 1; round++) {
		CHECK(!hyp_client_open("visits", &dead));
		visits.dawdling = visits.hurry = 0;
		write_arguments(busy, DAWDLE, 0);
		raise_question(busy);
		AWAIT(visits.dawdling);
		write_arguments(dead, COUNT, DEAD);
		raise_question(dead);
		hyp_client_close(dead);

		CHECK(!hyp_client_open("visits", &next));
		write_arguments(next, COUNT, NEXT);
		visits.hurry = 1;
		AWAIT(is_answered(busy));
		CHECK(!hyp_client_call(busy, DAWDLE, 0, 0, 0, 0, &result));
		raise_question(next);
		AWAIT(is_answered(next));
		CHECK(visits.runs[NEXT] == round && visits.runs[DEAD] <= round);
		hyp_client_close(next);
	}
	hyp_client_close(busy);
	hyp_server_free(server);
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "crowd", crowd }, { "faults", faults }, { "orphan", orphan }, {}
	};

	return run_scenario(scenarios, argc, argv);
}
