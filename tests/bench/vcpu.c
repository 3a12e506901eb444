// SPDX-License-Identifier: MIT
#include "vcpu.h"

#include <stdlib.h>
#include <string.h>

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

uint64_t read_register(void *handle)
{
	static struct glib_array *bytes;
	uint64_t value;

	if (!bytes)
		bytes = g_byte_array_new();
	bytes->length = 0;
	if (qemu_plugin_read_register(handle, bytes) != sizeof(value))
		abort();
	memcpy(&value, bytes->data, sizeof(value));
	return value;
}

unsigned int cpu_in_turn(void)
{
	static void *affinity;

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
