// SPDX-License-Identifier: MIT
/*
 * A QEMU plugin that counts instructions for two vCPUs. It keeps histograms in a shared file, which
 * tools/labkit/counts.py reads before and after a run.
 */
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "vcpu.h"

int qemu_plugin_version = QEMU_API_VERSION;

#define CPUS 2
#define BINS 65536
#define PL061_DATA 0x9030000
#define MARKER 0xd2817c1f /* mov xzr, #0xbe0 */

/* On RISC-V, only the paths that end in user code or at a mark are counted. */
#define RISCV_WFI 0x10500073
#define RISCV_SRET 0x10200073

enum path {
	/* From the last look at the clock that was too early, in the nanovisor's spin */
	LOOK_TO_USER,
	LOOK_TO_PIN, /* likewise, to the store that moves a pin */
	USER_LOOK_TO_PIN, /* the same for a spin in user space */
	SLEEP_TO_USER, /* from WFI */
	WHOLE_CYCLE, /* from one entry to user code to the next, less repeated looks */
	MARK_TO_MARK,
	/* These count a block once however often it runs, which takes waiting out of the count. */
	MARK_TO_MARK_ONCE,
	CYCLE_ONCE,
	WORK_BETWEEN_MARKS, /* from mark to mark, less repeated looks */
	/* These leave out the rig, which is both a GPIO driver and the devices on its lines. */
	CYCLE_BUT_RIG,
	MARK_TO_MARK_BUT_RIG,
	CYCLE_IN_RIG, /* only what those leave out. The lab may name other code as the rig's. */
	LOOK_TO_USER_BUT_FIRMWARE, /* which answers each look, where the clock traps */
	PATHS
};

static struct {
	uint64_t module_start, module_end, rig_start, rig_end; /* written by the lab */
	uint64_t in_linux[CPUS], in_firmware[CPUS];
	uint32_t paths[CPUS][PATHS][BINS];
} *counts;

struct block {
	uint64_t address;
	unsigned int size;
	int look; /* how many instructions follow a read of the counter; -1 if there is none */
	uint64_t look_pc;
	bool sleeps, marks, is_firmware, has_sret;
	struct block_link link;
	uint64_t mark_seen[CPUS], cycle_seen[CPUS];
};

struct looks {
	uint64_t pc, last, before;
	bool spun;
	uint64_t firmware_by_last, firmware_by_before;
};

static struct vcpu {
	uint64_t now, slept, marked, entered, waited, waited_since_mark, firmware;
	uint64_t marks, cycles, once_since_mark, once_since_entry;
	uint64_t rig_since_mark, rig_since_entry;
	uint64_t block_end; /* the address after the latest block */
	struct looks looks[2]; /* in the kernel, and in user space */
	bool in_user, after_sret;
} __attribute__((aligned(128))) vcpus[CPUS];

/* Under --icount, the vCPUs take turns on one thread. */
static bool takes_turns;

/* QEMU's number for the vCPU that is counted as CPU 0. sifive_u has a hart before Linux's. */
static unsigned int first_cpu;

/* Nothing is counted while the guest boots, so it doesn't matter then which vCPU runs. */
static bool must_ask_for_cpu(void)
{
	return takes_turns && counts->module_start;
}

static void record(unsigned int cpu, enum path path, uint64_t count)
{
	counts->paths[cpu][path][count < BINS ? count : BINS - 1]++;
}

static void entered_user(unsigned int cpu, struct vcpu *vcpu)
{
	if (vcpu->looks[0].spun) {
		uint64_t path = vcpu->now - vcpu->looks[0].before;
		uint64_t firmware = vcpu->firmware - vcpu->looks[0].firmware_by_before;

		record(cpu, LOOK_TO_USER, path);
		record(cpu, LOOK_TO_USER_BUT_FIRMWARE, path - firmware);
	}
	if (vcpu->slept)
		record(cpu, SLEEP_TO_USER, vcpu->now - vcpu->slept);
	record(cpu, WHOLE_CYCLE, vcpu->now - vcpu->entered - vcpu->waited);
	record(cpu, CYCLE_BUT_RIG,
	       vcpu->now - vcpu->entered - vcpu->waited - vcpu->rig_since_entry);
	record(cpu, CYCLE_IN_RIG, vcpu->rig_since_entry);
	record(cpu, CYCLE_ONCE, vcpu->once_since_entry);
	vcpu->entered = vcpu->now;
	vcpu->slept = vcpu->waited = vcpu->once_since_entry = vcpu->rig_since_entry = 0;
	vcpu->looks[0] = (struct looks){};
	vcpu->cycles++;
}

static void looked(struct vcpu *vcpu, const struct block *block)
{
	struct looks *looks = &vcpu->looks[vcpu->in_user];
	uint64_t pc = block->look_pc, at = vcpu->now - block->look;

	*looks = (struct looks){
		.pc = pc,
		.last = at,
		.before = looks->last,
		.spun = pc == looks->pc,
		.firmware_by_last = vcpu->firmware,
		.firmware_by_before = looks->firmware_by_last,
	};
	if (looks->spun) {
		vcpu->waited += at - looks->before;
		vcpu->waited_since_mark += at - looks->before;
	}
}

static void block_runs(unsigned int told_cpu, void *data)
{
	struct block *block = data;
	unsigned int cpu = must_ask_for_cpu() ? cpu_in_turn_at(&block->link) : told_cpu;
	bool user = is_user_address(block->address);
	struct vcpu *vcpu;

	cpu -= first_cpu;
	if (cpu >= CPUS)
		return;
	vcpu = &vcpus[cpu];
	/* It is on the path of whatever it has interrupted, and is neither side of that. */
	if (block->is_firmware) {
		vcpu->now += block->size;
		vcpu->firmware += block->size;
		counts->in_firmware[cpu] += block->size;
		return;
	}
	if (user && !vcpu->in_user)
		entered_user(cpu, vcpu);
	/* A budget can run out before the hyplet's first instruction. Its handler isn't a spin. */
	if (vcpu->after_sret)
		vcpu->looks[0] = (struct looks){};
	vcpu->after_sret = block->has_sret;
	vcpu->in_user = user;
	vcpu->now += block->size;
	vcpu->block_end = block->address + 4ULL * block->size;
	if (!user &&
	    (block->address < counts->module_start || block->address >= counts->module_end))
		counts->in_linux[cpu] += block->size;
	if (block->address >= counts->rig_start && block->address < counts->rig_end) {
		vcpu->rig_since_mark += block->size;
		vcpu->rig_since_entry += block->size;
	}
	vcpu->once_since_mark += block->mark_seen[cpu] != vcpu->marks ? block->size : 0;
	vcpu->once_since_entry += block->cycle_seen[cpu] != vcpu->cycles ? block->size : 0;
	block->mark_seen[cpu] = vcpu->marks;
	block->cycle_seen[cpu] = vcpu->cycles;

	if (block->look >= 0)
		looked(vcpu, block);
	if (block->sleeps)
		vcpu->slept = vcpu->now;
	if (block->marks) {
		record(cpu, MARK_TO_MARK, vcpu->now - vcpu->marked);
		record(cpu, MARK_TO_MARK_ONCE, vcpu->once_since_mark);
		record(cpu, WORK_BETWEEN_MARKS, vcpu->now - vcpu->marked - vcpu->waited_since_mark);
		record(cpu, MARK_TO_MARK_BUT_RIG, vcpu->now - vcpu->marked - vcpu->rig_since_mark);
		vcpu->marked = vcpu->now;
		vcpu->once_since_mark = vcpu->waited_since_mark = vcpu->rig_since_mark = 0;
		vcpu->marks++;
	}
}

/* A store sets a PL061's pins if it is in the first KiB, with their mask in bits 2 to 9. */
static bool moves_a_pin(uint32_t info, uint64_t address)
{
	const struct qemu_hwaddr *target;

	if (!(address & 0xffc) || (address & 0xfff) >= 0x400)
		return false;
	target = qemu_plugin_get_hwaddr(info, address);
	return target && qemu_plugin_hwaddr_phys_addr(target) >> 10 == PL061_DATA >> 10;
}

/*
 * QEMU leaves a block at an access to a device, and makes the access in a block of its own, which
 * it doesn't tell of. So the rest of the block that was counted last has not run yet.
 */
static void stored(unsigned int told_cpu, uint32_t info, uint64_t address, void *pc)
{
	uint64_t following;
	struct vcpu *vcpu;
	unsigned int cpu;

	if (!moves_a_pin(info, address))
		return;
	cpu = (must_ask_for_cpu() ? cpu_in_turn() : told_cpu) - first_cpu;
	if (cpu >= CPUS)
		return;
	vcpu = &vcpus[cpu];
	following = (vcpu->block_end - (uintptr_t)pc) / 4 - 1;
	for (int user = 0; user < 2; user++) {
		if (vcpu->looks[user].spun)
			record(cpu, user ? USER_LOOK_TO_PIN : LOOK_TO_PIN,
			       vcpu->now - following - vcpu->looks[user].before);
		vcpu->looks[user] = (struct looks){};
	}
}

/* To follow every store would be slow. These are any strb, and str wN, [xM]. */
static bool may_move_a_pin(uint32_t opcode)
{
	return (opcode & 0xfec00000) == 0x38000000 || (opcode & 0xfffffc00) == 0xb9000000;
}

/* rdtime xN */
static bool is_riscv_look(uint32_t opcode)
{
	return (opcode & 0xfffff07f) == 0xc0102073;
}

static void translated(uint64_t id, struct qemu_tb *tb)
{
	struct block *block = malloc(sizeof(*block));
	int flags = takes_turns ? QEMU_READS_REGISTERS : 0;

	if (!block)
		abort();
	*block = (struct block){ qemu_plugin_tb_vaddr(tb), qemu_plugin_tb_n_insns(tb), -1 };
	block->is_firmware = is_riscv_firmware(block->address);
	for (unsigned int i = 0; i < block->size; i++) {
		struct qemu_insn *insn = qemu_plugin_tb_get_insn(tb, i);
		uint32_t opcode = opcode_of(insn);

		if (is_riscv ? is_riscv_look(opcode) : is_look(opcode)) {
			block->look = (int)(block->size - 1 - i);
			block->look_pc = qemu_plugin_insn_vaddr(insn);
		}
		block->sleeps |= opcode == (is_riscv ? RISCV_WFI : WFI);
		block->has_sret |= is_riscv && opcode == RISCV_SRET;
		block->marks |= opcode == (is_riscv ? RISCV_MARKER : MARKER);
		if (!is_riscv && !is_user_address(block->address) && may_move_a_pin(opcode))
			qemu_plugin_register_vcpu_mem_cb(insn, stored, flags, QEMU_WRITES,
							 (void *)(block->address + 4ULL * i));
	}
	qemu_plugin_register_vcpu_tb_exec_cb(tb, block_runs, flags, block);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	int fd = argc == 3 ? open(argv[0] + strlen("counts="), O_RDWR) : -1;

	counts = mmap(NULL, sizeof(*counts), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (counts == MAP_FAILED)
		return 1;
	takes_turns = !strcmp(argv[1], "icount=1");
	first_cpu = strtoul(argv[2] + strlen("first_cpu="), NULL, 10);
	learn_target(id, info);
	qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
	return 0;
}
