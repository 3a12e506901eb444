// SPDX-License-Identifier: MIT
/*
 * A QEMU plugin for sifive_u. It logs how many instructions one hart has run at each mark, at each
 * entry to user mode, and as it enters and leaves some functions, which may be firmware's.
 * tools/labkit/waypoints.py chooses those, and reads the log, through a shared file.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "vcpu.h"

int qemu_plugin_version = QEMU_API_VERSION;

#define FUNCTIONS 16
#define EVENTS (1 << 20)

enum place {
	AT_MARK,
	INTO_USER,
	FIRST_FUNCTION, /* each has two places: its entry, and the instruction that it returns to */
};

struct event {
	uint64_t place;
	uint64_t own; /* how many instructions the hart had run before the one at this place */
	uint64_t others; /* and all other harts, if they take turns with it */
	uint64_t argument; /* a0 */
};

static struct {
	/* The lab writes these two. Hart 0 has no S-mode, and stands for none. */
	uint64_t hart, functions[FUNCTIONS];
	uint64_t event_count; /* it goes on when the log is full */
	struct event events[EVENTS];
} *shared;

struct block {
	uint64_t address;
	unsigned int size;
	int mark; /* how many instructions come before its mark; -1 if there is none */
	struct block_link link;
};

static uint64_t own, others, return_addresses[FUNCTIONS];
static bool in_user;

/* Under --icount, the vCPUs take turns on one thread. */
static bool takes_turns;

static void note(unsigned int place, uint64_t count)
{
	static void *a0;

	if (!a0)
		a0 = find_register("a0");
	if (shared->event_count < EVENTS)
		shared->events[shared->event_count] =
			(struct event){ place, count, others, read_register(a0) };
	shared->event_count++;
}

/* A jump ends a block, so a function's entry and the place of its return each begin one. */
static void follow_functions(uint64_t address)
{
	for (unsigned int i = 0; i < FUNCTIONS && shared->functions[i]; i++) {
		if (address == shared->functions[i]) {
			return_addresses[i] = read_register(find_register("ra"));
			note(FIRST_FUNCTION + 2 * i, own);
		} else if (address == return_addresses[i]) {
			return_addresses[i] = 0;
			note(FIRST_FUNCTION + 2 * i + 1, own);
		}
	}
}

static void block_runs(unsigned int hart, void *data)
{
	struct block *block = data;

	if (!shared->hart)
		return;
	if (takes_turns)
		hart = cpu_in_turn_at(&block->link);
	if (hart != shared->hart) {
		if (takes_turns)
			others += block->size;
		return;
	}
	if (!is_riscv_firmware(block->address)) {
		if (is_user_address(block->address) && !in_user)
			note(INTO_USER, own);
		in_user = is_user_address(block->address);
	}
	follow_functions(block->address);
	if (block->mark >= 0)
		note(AT_MARK, own + block->mark);
	own += block->size;
}

static void translated(uint64_t id, struct qemu_tb *tb)
{
	struct block *block = malloc(sizeof(*block));

	if (!block)
		abort();
	*block = (struct block){ qemu_plugin_tb_vaddr(tb), qemu_plugin_tb_n_insns(tb), -1 };
	for (unsigned int i = 0; i < block->size; i++)
		if (opcode_of(qemu_plugin_tb_get_insn(tb, i)) == RISCV_MARKER)
			block->mark = (int)i;
	qemu_plugin_register_vcpu_tb_exec_cb(tb, block_runs, QEMU_READS_REGISTERS, block);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	int fd = argc == 2 ? open(argv[0] + strlen("log="), O_RDWR) : -1;

	shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (shared == MAP_FAILED)
		return 1;
	takes_turns = !strcmp(argv[1], "icount=1");
	learn_target(id, info);
	qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
	return 0;
}
