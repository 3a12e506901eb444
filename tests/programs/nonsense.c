// SPDX-License-Identifier: MIT
/*
 * usage: nonsense SEED ROUNDS
 * Spoils valid requests a few words at a time, so that they get deep into the module, and scribbles
 * over the memory that it shares. The daemon must be stopped, and CPU 1 held.
 */
#include <fcntl.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "check.h"
#include "uapi/abi.h"

static __u64 wild(void)
{
	static const __u64 edges[] = { 0,	   1,	       31,	   32,
				       33,	   4096,       0x7fffffff, 0xffffffff,
				       1ULL << 48, 1ULL << 63, -4096ULL,   -1ULL };

	if (random() % 2)
		return edges[random() % (sizeof(edges) / sizeof(edges[0]))];
	return (__u64)random() << random() % 34;
}

static void spoil(void *request, size_t size)
{
	for (long words = random() % 3; words; words--)
		memcpy((char *)request + random() % (size / 4 - 1) * 4, &(__u64){ wild() },
		       random() % 2 ? 4 : 8);
}

static int create(int control)
{
	struct hyplet_create request = { { .name = "nonsense",
					   .offlet = "poller",
					   .flags = random() % 2,
					   .trigger = random() % 2 ? 0 : random() % HYPLET_TRIGGERS,
					   .cpu = 1,
					   .input_count = 1,
					   .output_count = 1,
					   .period_ns = 1000000,
					   .period_divisor = 1,
					   .budget_ns = 100000,
					   .memory_limit = 1 << 20,
					   .interrupt.line = { "l", "offlet-rig", 42 },
					   .inputs = { { "a", "offlet-rig", 40 } },
					   .outputs = { { "b", "offlet-rig", 41 } } } };
	struct hyplet_config *config = &request.config;

	if (HYPLET_IS_ONLINE(config->trigger))
		config->cpu = -1;
	spoil(&config->flags, (char *)config->inputs - (char *)&config->flags);
	spoil(&config->outputs[0].offset, 24);
	/* A long budget is legal, and would only make this slow. */
	config->budget_ns %= 1000000;
	return ioctl(control, HYPLET_CREATE, &request);
}

/* The hyplet is a page of nonsense too, or else a bare return. */
static void seal(int task, char *memory, void *rings)
{
	size_t page = getpagesize();
	struct hyplet_region regions[] = {
		{ (__u64)memory, page, HYPLET_TEXT },
		{ (__u64)memory + page, page, HYPLET_DATA },
		{ (__u64)rings, (sizeof(struct hyplet_shared) + page - 1) & -page, HYPLET_RINGS }
	};
	struct hyplet_seal request = { (__u64)regions,
				       3,
				       (__u64)memory,
				       (__u64)memory + page,
				       (__u64)memory + 2 * page,
				       .values = { 1, { { "v", .bits = (__u64)memory + page } } } };

	for (size_t i = 0; i < page / 4; i++)
		((__u32 *)memory)[i] = random() % 2 ? 0xd65f03c0 : (__u32)mrand48();
	spoil(regions, random() % 2 ? sizeof(regions) : 8);
	spoil(&request,
	      random() % 2 ? offsetof(struct hyplet_seal, values.at[1]) : sizeof(request));
	ioctl(task, HYPLET_SEAL, &request);
}

/* No request of the daemon's works through a task's descriptor. */
static void knock(int task, int control)
{
	static __u64 argument[2048];

	CHECK(ioctl(task, HYPLET_INFO, argument) && ioctl(task, HYPLET_CREATE, argument) &&
	      ioctl(task, HYPLET_SET, argument));
	CHECK(ioctl(task, HYPLET_CORE_STOP, argument) && ioctl(task, HYPLET_WATCH, argument) &&
	      errno == ENOTTY);
	for (size_t i = 0; i < 64; i++)
		argument[i] = wild();
	argument[0] |= 1 << 30; /* neither a core nor another task */
	ioctl(task,
	      _IOC(random() % 4, HYPLET_IOC, 0x60 + random() % 3, random() % sizeof(argument)),
	      argument);
	ioctl(task, HYPLET_STATUS, argument);
	ioctl(task, HYPLET_LOCATE, random() % 2 ? argument : (void *)wild());
	CHECK(ioctl(control, _IOWR(HYPLET_IOC, 0x41 + random() % 6, struct hyplet_core),
		    argument) ||
	      !argument[1]);
	CHECK(ioctl(control, HYPLET_SET, argument) && ioctl(control, HYPLET_STOP, argument));
}

static int round_once(int control)
{
	static char memory[2 * 16384] PAGE_ALIGNED;
	struct hyplet_start start = { wild(), wild() };
	int task = create(control), started;
	struct hyplet_shared *shared;

	if (task < 0)
		return 0;
	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, task, 0);
	CHECK(shared != MAP_FAILED);
	seal(task, memory, shared);
	started = !ioctl(task, HYPLET_START, &start);
	for (int i = 0; i < 3; i++) {
		for (size_t word = 0; word < offsetof(struct hyplet_shared, print_slots) / 8;
		     word++)
			((__u64 *)shared)[word] = wild();
		knock(task, control);
		usleep(1000);
	}
	if (random() % 2)
		ioctl(task, HYPLET_STOP, &task);
	munmap(shared, sizeof(*shared));
	close(task);
	return started;
}

int main(int argc, char **argv)
{
	int control = open("/dev/hyplet", O_RDWR), started = 0;

	CHECK(argc == 3 && control >= 0);
	srandom(strtoul(argv[1], NULL, 0));
	for (long rounds = strtol(argv[2], NULL, 0); rounds; rounds--)
		started += round_once(control);
	printf("%d\n", started);
	return 0;
}
