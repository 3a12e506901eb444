/* SPDX-License-Identifier: MIT */
/* What the plugins ask about a vCPU: which one runs, what it runs, and its registers. */
#ifndef BENCH_VCPU_H
#define BENCH_VCPU_H

#include "qemu_api.h"

#define WFI 0xd503207f
#define RISCV_MARKER 0x00be0037 /* lui zero, 0xbe0 */
#define RISCV_FIRMWARE 0x80000000 /* it runs at its physical address, where no program is */
#define RISCV_FIRMWARE_SIZE 0x200000

extern bool is_riscv;

/* A plugin that runs on RISC-V passes on what qemu_plugin_install() is told. */
void learn_target(uint64_t id, const void *info);

/* One for each translated block */
struct block_link {
	const struct block_link *successor; /* the last that followed it on the same vCPU */
};

/* mrs xN, cntvct_el0 */
static inline bool is_look(uint32_t opcode)
{
	return (opcode & 0xffffffe0) == 0xd53be040;
}

static inline bool is_user_address(uint64_t address)
{
	return !(address >> 55);
}

static inline bool is_riscv_firmware(uint64_t address)
{
	return is_riscv && address - RISCV_FIRMWARE < RISCV_FIRMWARE_SIZE;
}

uint32_t opcode_of(const struct qemu_insn *insn);

/* These are for callbacks that have QEMU_READS_REGISTERS, and for one thread at a time. */
void *find_register(const char *name);
uint64_t read_register(void *handle);

/*
 * Under --icount the vCPUs take turns on one thread. QEMU then tells a callback which one
 * translated the block, and not which one runs it. Code that Linux ran first, such as a GPIO
 * driver's, would never count for a held core. So these two read a register.
 */
unsigned int cpu_in_turn(void);
/* Quicker, if it is called at the start of every block */
unsigned int cpu_in_turn_at(struct block_link *block);

#endif
