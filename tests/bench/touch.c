// SPDX-License-Identifier: MIT
/*
 * A QEMU plugin that follows what one vCPU touches, which takes time on a board and none in QEMU.
 * That is slow, so it is dormant until the guest switches it on. It then reads its settings from
 * one file and reports to another, for tools/labkit/touches.py.
 */
#include "touch.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "prefetch.h"
#include "touch_switch.h"
#include "vcpu.h"

int qemu_plugin_version = QEMU_API_VERSION;

struct block {
	uint64_t address;
	unsigned int size;
	struct block_link link;
};

/* An instruction that does more than to be fetched, and that QEMU tells of no access for */
struct special {
	uint64_t pc;
	uint32_t opcode;
};

static uint64_t plugin;
static const char *settings_path, *report_path;
static bool takes_turns; /* under --icount */

static struct {
	unsigned int cpu;
	uint64_t gpio_start, gpio_end;
	int finds_sharing; /* in place of the rest, since it must follow every vCPU */
} settings;

static FILE *report; /* NULL while dormant */
static unsigned int cpu_of_turn;
static bool in_user;

static void *allocate(size_t size)
{
	void *memory = malloc(size);

	if (!memory)
		abort();
	return memory;
}

static bool is_watched(unsigned int told_cpu)
{
	return (takes_turns ? cpu_of_turn : told_cpu) == settings.cpu;
}

static void block_runs(unsigned int told_cpu, void *data)
{
	struct block *block = data;
	bool enters_user;

	if (takes_turns)
		cpu_of_turn = cpu_in_turn_at(&block->link);
	if (!is_watched(told_cpu)) {
		if (takes_turns)
			cold_pause();
		return;
	}
	enters_user = !in_user && is_user_address(block->address);
	in_user = is_user_address(block->address);
	if (enters_user) {
		bus_cycle();
		shared_cycle();
	}
	if (!settings.finds_sharing)
		cold_block(block->address, block->size, enters_user);
}

/* A block may be left in the middle, as it is at each access to a device. */
static void next_line_runs(unsigned int told_cpu, void *pc)
{
	if (is_watched(told_cpu))
		cold_code((uintptr_t)pc);
}

static bool is_special(uint32_t opcode)
{
	return is_look(opcode) || opcode == WFI || is_prefetch(opcode) || is_translation(opcode);
}

static void special_runs(unsigned int told_cpu, void *data)
{
	const struct special *insn = data;

	if (!is_watched(told_cpu))
		return;
	if (is_look(insn->opcode))
		cold_look(insn->pc);
	else if (insn->opcode == WFI)
		cold_sleep();
	else if (is_prefetch(insn->opcode))
		cold_prefetch(warmed_address(insn->opcode, insn->pc), insn->pc);
	else
		cold_translation(warmed_address(insn->opcode, insn->pc), insn->pc);
}

static void accessed(unsigned int told_cpu, uint32_t info, uint64_t address, void *pc)
{
	const struct qemu_hwaddr *target;
	struct access access;

	if (!is_watched(told_cpu) && !settings.finds_sharing)
		return;
	target = qemu_plugin_get_hwaddr(info, address);
	if (!target)
		return;
	access = (struct access){
		.pc = (uintptr_t)pc,
		.address = address,
		.physical = qemu_plugin_hwaddr_phys_addr(target),
		.size = 1U << qemu_plugin_mem_size_shift(info),
		.is_store = qemu_plugin_mem_is_store(info),
		.is_device = qemu_plugin_hwaddr_is_io(target),
	};
	access.is_gpio =
		access.physical >= settings.gpio_start && access.physical < settings.gpio_end;
	if (settings.finds_sharing) {
		shared_access(&access, is_watched(told_cpu));
	} else {
		bus_access(&access);
		cold_access(&access);
	}
}

static void follow_instruction(struct qemu_insn *insn, uint64_t pc, bool begins_block)
{
	uint32_t opcode = opcode_of(insn);

	qemu_plugin_register_vcpu_mem_cb(insn, accessed, 0, QEMU_READS_AND_WRITES, (void *)pc);
	if (settings.finds_sharing)
		return;
	if (!begins_block && pc % LINE_BYTES == 0)
		qemu_plugin_register_vcpu_insn_exec_cb(insn, next_line_runs, 0, (void *)pc);
	if (is_special(opcode)) {
		struct special *special = allocate(sizeof(*special));

		*special = (struct special){ pc, opcode };
		qemu_plugin_register_vcpu_insn_exec_cb(insn, special_runs, QEMU_READS_REGISTERS,
						       special);
	}
}

static void follow_block(struct qemu_tb *tb)
{
	struct block *block = allocate(sizeof(*block));

	*block = (struct block){ qemu_plugin_tb_vaddr(tb), qemu_plugin_tb_n_insns(tb) };
	qemu_plugin_register_vcpu_tb_exec_cb(tb, block_runs, QEMU_READS_REGISTERS, block);
	for (unsigned int i = 0; i < block->size; i++)
		follow_instruction(qemu_plugin_tb_get_insn(tb, i), block->address + 4ULL * i, !i);
}

static void begin_report(void)
{
	FILE *file = fopen(settings_path, "r");

	if (!file || fscanf(file, "%u %" SCNu64 " %" SCNu64 " %d", &settings.cpu,
			    &settings.gpio_start, &settings.gpio_end, &settings.finds_sharing) != 4)
		abort();
	fclose(file);
	report = fopen(report_path, "w");
	if (!report)
		abort();
	in_user = true; /* so that no cycle begins but by a real entry */
	bus_begin(report);
	cold_begin(report);
	shared_begin(report);
}

static void end_report(void)
{
	cold_end();
	shared_end();
	fclose(report);
	report = NULL;
}

static void translated(uint64_t id, struct qemu_tb *tb);

/* No vCPU runs meanwhile, and all code will be translated again. */
static void switch_over(uint64_t id)
{
	if (report)
		end_report();
	else
		begin_report();
	qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
}

static void switch_runs(unsigned int told_cpu, void *unused)
{
	qemu_plugin_reset(plugin, switch_over);
}

static void next_runs(unsigned int told_cpu, void *unused)
{
	fputs("{\"record\": \"next\"}\n", report);
	bus_begin(report);
}

static void translated(uint64_t id, struct qemu_tb *tb)
{
	if (report)
		follow_block(tb);
	if (!is_user_address(qemu_plugin_tb_vaddr(tb)))
		return;
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(tb); i++) {
		struct qemu_insn *insn = qemu_plugin_tb_get_insn(tb, i);
		uint32_t opcode = opcode_of(insn);

		if (opcode == (report ? SWITCH_OFF : SWITCH_ON))
			qemu_plugin_register_vcpu_insn_exec_cb(insn, switch_runs, 0, NULL);
		else if (report && opcode == SWITCH_NEXT)
			qemu_plugin_register_vcpu_insn_exec_cb(insn, next_runs, 0, NULL);
	}
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	if (argc != 3)
		return 1;
	plugin = id;
	settings_path = strdup(argv[0] + strlen("settings="));
	report_path = strdup(argv[1] + strlen("report="));
	takes_turns = !strcmp(argv[2], "icount=1");
	qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
	return 0;
}
