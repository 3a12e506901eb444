// SPDX-License-Identifier: MIT
#include "vcpu.h"

#include <stdlib.h>
#include <string.h>

bool is_riscv;
static void *hart_id;

/* Hart 0 of sifive_u has fewer registers, and so other numbers for them. Go by hart 1's. */
static void hart_starts(uint64_t id, unsigned int hart)
{
	if (hart == 1)
		hart_id = find_register("mhartid");
}

void learn_target(uint64_t id, const void *info)
{
	/* QEMU's description of itself begins with the name of its target. */
	is_riscv = !strcmp(*(const char *const *)info, "riscv64");
	if (is_riscv)
		qemu_plugin_register_vcpu_init_cb(id, hart_starts);
}

uint32_t opcode_of(const struct qemu_insn *insn)
{
	uint32_t opcode = 0; /* a compressed instruction fills only half of it */

	qemu_plugin_insn_data(insn, &opcode, sizeof(opcode));
	return opcode;
}

void *find_register(const char *name)
{
	static const struct glib_array *list;
	const struct qemu_register *registers;

	if (!list)
		list = qemu_plugin_get_registers();
	registers = list->data;
	for (unsigned int i = 0; i < list->length; i++)
		if (!strcmp(registers[i].name, name))
			return registers[i].handle;
	abort();
}

/* Returns whether the vCPU in turn has such a register. */
static bool try_to_read(void *handle, uint64_t *value)
{
	static struct glib_array *bytes;

	if (!bytes)
		bytes = g_byte_array_new();
	bytes->length = 0;
	if (qemu_plugin_read_register(handle, bytes) != sizeof(*value))
		return false;
	memcpy(value, bytes->data, sizeof(*value));
	return true;
}

uint64_t read_register(void *handle)
{
	uint64_t value;

	if (!try_to_read(handle, &value))
		abort();
	return value;
}

static unsigned int hart_in_turn(void)
{
	uint64_t hart;

	if (!hart_id || !try_to_read(hart_id, &hart))
		return 0;
	return hart;
}

unsigned int cpu_in_turn(void)
{
	static void *affinity;

	if (is_riscv)
		return hart_in_turn();
	if (!affinity)
		affinity = find_register("VMPIDR_EL2");
	return read_register(affinity) & 0xff;
}

/* To ask is slow. A block that followed the last one before is taken for the same vCPU's. */
unsigned int cpu_in_turn_at(struct block_link *block)
{
	static struct block_link *last;
	static unsigned int last_cpu;

	if (!last || last->successor != block) {
		unsigned int cpu = cpu_in_turn();

		if (last && cpu == last_cpu)
			last->successor = block;
		last_cpu = cpu;
	}
	last = block;
	return last_cpu;
}
