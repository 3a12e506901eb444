// SPDX-License-Identifier: GPL-2.0-only
/*
 * From firmware to the MMU. This runs wherever the payload was loaded, so it may follow no pointer
 * that the linker has filled in.
 */
#include "hart.h"
#include "hyplet_memory.h"
#include "nanovisor.h"
#include "page_tables.h"
#include "payload.h"

/* From payload.ld and payload_start.S */
extern char payload_start[], engine_bytes[], stack_top[];
extern u64 engine_end[];

/* It returns only if it can do nothing at all. */
void payload_boot(void);

const struct engine_header engine_header __section(".engine_header") = {
	.magic = PARTITION_MAGIC,
	.version = OFFLET_VERSION,
	.protocol = PARTITION_PROTOCOL,
	.engine_bytes = (u64)engine_bytes,
	/* A circuit takes less than its parts would as circuits of one. */
	.task_bytes = round_up(sizeof(struct own_task), PAGE_SIZE) +
		      round_up(sizeof(struct job), PAGE_SIZE) + HYPLET_OWN_BYTES +
		      round_up(sizeof(struct circuit) + sizeof(struct part), PAGE_SIZE),
};

struct board board;

static u64 once_mapped(const void *own)
{
	return ENGINE_ADDRESS + ((const char *)own - payload_start);
}

/* Firmware starts this hart while its own is still setting up, and registers its calls last. */
static void await_firmware(void)
{
	while (firmware_call(SBI_EXT_TIME, SBI_EXT_TIME_SET_TIMER, ~0UL, 0, 0).error)
		continue;
	while (firmware_call(SBI_EXT_BASE, SBI_EXT_BASE_GET_SPEC_VERSION, 0, 0, 0).error)
		continue;
}

void payload_boot(void)
{
	static struct hart_boot boot;
	const struct manifest *manifest = (const void *)engine_end;
	struct arch_core *core = &own_nanovisor.arch;
	void (*start_hart)(u64 hart, struct hart_boot *boot) = (void *)hyplet_hart_start;

	if (manifest->head_checksum != manifest_head_checksum(manifest) ||
	    manifest->settings.memory.address != (u64)payload_start)
		return;
	/* After a reset, RAM may still say that the last run is under way. */
	memset((void *)manifest->settings.reports.address, 0, sizeof(struct partition_reports));
	await_firmware();
	board.counter_hz = manifest->settings.counter_hz;
	board.has_sstc = manifest->settings.has_sstc;
	core->task.kernel_sp = (void *)once_mapped(stack_top);
	core->boot = (void *)once_mapped(&boot);
	boot.table = page_tables_init(&manifest->settings);
	boot.entry = once_mapped(hyplet_hart_entry);
	boot.task = once_mapped(&core->task);

	/* This is a held hart's start too. It leads to nanovisor_main(). */
	start_hart(manifest->settings.hart, &boot);
}
