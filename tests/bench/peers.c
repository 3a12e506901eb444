// SPDX-License-Identifier: MIT
/* Small loops for the benchmark. The plugin counts the instructions from one marker to the next. */
#include <fcntl.h>
#include <linux/futex.h>
#include <linux/spi/spidev.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "../programs/check.h"
#include "marker.h"

#define ROUNDS 3000

/* gcc has no such attribute for RISC-V, where it uses floating point only if the source does. */
#ifdef __riscv
#define INTEGER_ONLY
#else
#define INTEGER_ONLY __attribute__((target("general-regs-only")))
#endif

static void pass_turn(int *turn, int to)
{
	/* Pairs with the acquire in await_turn(). */
	__atomic_store_n(turn, to, __ATOMIC_RELEASE);
	syscall(SYS_futex, turn, FUTEX_WAKE, 1);
}

static void await_turn(int *turn, int own)
{
	/* Pairs with the release in pass_turn(). */
	while (__atomic_load_n(turn, __ATOMIC_ACQUIRE) != own)
		syscall(SYS_futex, turn, FUTEX_WAIT, !own, NULL);
}

/* Two processes on one core, which is the round trip's cheapest form. */
static void futex(const char *unused)
{
	int *turn = mmap(NULL, sizeof(*turn), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
			 -1, 0);
	int own = !fork();

	for (int i = 0; i < ROUNDS; i++) {
		await_turn(turn, own);
		if (!own)
			mark();
		pass_turn(turn, !own);
	}
	if (own)
		_exit(0);
}

static INTEGER_ONLY long add(long a, long b, long c, long d)
{
	return a + b;
}

static void call_often(void)
{
	struct hyp_client *client;
	long result;

	CHECK(!hyp_client_open("bench", &client));
	for (long i = 0; i < ROUNDS; i++) {
		mark();
		CHECK(!hyp_client_call(client, 0, i, 1, 0, 0, &result) && result == i + 1);
	}
	_exit(0);
}

static void rpc(const char *where)
{
	struct hyp_server *server;
	int status;

	CHECK(!hyp_set_budget(100000000) && !hyp_server_new("bench", &server) &&
	      !hyp_server_publish(server, 0, add));
	CHECK(!hyp_server_start(server, *where == 's' ? HYP_SAME_CPU : 1, NULL, NULL));
	if (!fork())
		call_often();
	CHECK(wait(&status) > 0 && !status);
	hyp_server_free(server);
}

/* Reads an MCP3208, with one ioctl for each sample, with no sleep between them. */
static void spidev(const char *path)
{
	unsigned char out[3] = { 0x06 }, in[3] = {};
	struct spi_ioc_transfer transfer = {
		.tx_buf = (unsigned long)out,
		.rx_buf = (unsigned long)in,
		.len = sizeof(out),
	};
	int fd = open(path, O_RDWR);

	CHECK(fd >= 0);
	for (int i = 0; i < ROUNDS; i++) {
		mark();
		CHECK(ioctl(fd, SPI_IOC_MESSAGE(1), &transfer) == sizeof(out));
	}
	close(fd);
}

static int switch_cpu(const char *state)
{
	int fd = open("/sys/devices/system/cpu/cpu1/online", O_WRONLY);

	return write(fd, state, 1) != 1 || close(fd);
}

/* Each step starts from rest, since one that follows another closely skips a wait in Linux. */
#define TIME_NS(step)                     \
	({                                \
		long start_ns;            \
                                          \
		usleep(100000);           \
		start_ns = hyp_gettime(); \
		CHECK(!(step));           \
		hyp_gettime() - start_ns; \
	})

/* Prints the nanoseconds of a plain offline and online, and of a hold and release, in turns. */
static void hotplug(const char *unused)
{
	for (int i = 0; i < 15; i++) {
		long plain_ns = TIME_NS(switch_cpu("0")), ours_ns;

		plain_ns += TIME_NS(switch_cpu("1"));
		ours_ns = TIME_NS(hyplet_drop_cpu(1));
		ours_ns += TIME_NS(hyplet_return_cpu(1));
		printf("%ld %ld\n", plain_ns, ours_ns);
	}
}

/* Until it is killed: fork and unmap storms. */
static void storm(const char *unused)
{
	for (;;) {
		munmap(mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
		       1 << 20);
		if (!fork())
			_exit(0);
		wait(NULL);
	}
}

int main(int argc, char **argv)
{
	static const struct scenario scenarios[] = {
		{ "futex", futex }, { "rpc", rpc },	  { "hotplug", hotplug },
		{ "storm", storm }, { "spidev", spidev }, {},
	};

	return run_scenario(scenarios, argc, argv);
}
