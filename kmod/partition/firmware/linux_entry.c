// SPDX-License-Identifier: GPL-2.0-only OR MIT
/*
 * What Linux's first hart runs before Linux, at boot and at each restart. It lies in the store,
 * which is read-only and may be at any address, so it has no variables and stores no pointers.
 */
#include "partition/protocol/linux_entry_table.h"

/* The PLIC's registers, as offsets in bytes */
#define PLIC_PRIORITY(source) (4 * (source))
#define PLIC_ENABLES(context, source) (0x2000 + 0x80 * (context) + (source) / 32 * 4)
#define PLIC_THRESHOLD(context) (0x200000 + 0x1000 * (context))
#define PLIC_CLAIM(context) (PLIC_THRESHOLD(context) + 4) /* a write completes the claim */

#define BLOCK_WORDS (LINUX_ENTRY_BLOCK_BYTES / sizeof(u64))

/* offletctl fills in the rest. linux_entry() is given its address, so the compiler folds no zero.
 */
const struct linux_entry_table linux_entry_table __attribute__((section(".table"))) = {
	.magic = LINUX_ENTRY_MAGIC,
	.version = OFFLET_VERSION,
};

static u64 read_counter(void)
{
	u64 ticks;

	asm volatile("rdtime %0" : "=r"(ticks));
	return ticks;
}

/*
 * RAM can outlast the board's reset, so reports that say "under way" are believed only once their
 * progress has moved. The payload clears that along with the state, so it is read first.
 */
static bool has_begun(const volatile struct partition_reports *reports, u64 first_progress)
{
	bool has_moved = reports->progress != first_progress;
	u64 state;

	asm volatile("fence r, r" : : : "memory");
	state = reports->state;
	if (reports->magic != PARTITION_MAGIC || state == PARTITION_BOOTING)
		return false;
	return state != PARTITION_UNDER_WAY || has_moved;
}

/* So that the partition's pins move before Linux's first instruction */
static void wait_for_partition(const struct linux_entry_table *table)
{
	const volatile struct partition_reports *reports = (void *)table->reports;
	u64 began = read_counter(), first_progress = reports->progress;

	while (!has_begun(reports, first_progress))
		if (read_counter() - began > table->patience_ticks)
			return;
}

/* The fence keeps each access to a device in order with the one before it. */
static volatile u32 *plic_register(const struct linux_entry_devices *devices, u64 offset)
{
	asm volatile("fence io, io" : : : "memory");
	return (volatile u32 *)(devices->plic + offset);
}

/* At the board's reset firmware sets every priority to 0, and Linux raises those that it uses. */
static bool linux_has_run(const struct linux_entry_devices *devices)
{
	for (u64 source = 1; source <= devices->source_count; source++)
		if (*plic_register(devices, PLIC_PRIORITY(source)))
			return true;
	return false;
}

/* SiFive's driver crashes if an interrupt comes while it is still setting its port up. */
static void silence_uart(const struct linux_entry_uart *uart)
{
	if (uart->width == sizeof(u32))
		*(volatile u32 *)uart->address = 0;
	else
		*(volatile unsigned char *)uart->address = 0;
}

/*
 * A source that a dead Linux had claimed stays blocked until it is completed, and then a request
 * that was latched behind it comes through. The PLIC completes only a source that is enabled. One
 * at a time is, so that a device that still asks hides no other.
 */
static void drain_context(const struct linux_entry_devices *devices, u64 context)
{
	for (u64 source = 0; source <= devices->source_count; source += 32)
		*plic_register(devices, PLIC_ENABLES(context, source)) = 0;
	*plic_register(devices, PLIC_THRESHOLD(context)) = 0;

	for (u64 source = 1; source <= devices->source_count; source++) {
		*plic_register(devices, PLIC_PRIORITY(source)) = 1;
		*plic_register(devices, PLIC_ENABLES(context, source)) = 1U << source % 32;
		*plic_register(devices, PLIC_CLAIM(context)) = source;
		if (*plic_register(devices, PLIC_CLAIM(context)) == source)
			*plic_register(devices, PLIC_CLAIM(context)) = source;
		*plic_register(devices, PLIC_ENABLES(context, source)) = 0;
		*plic_register(devices, PLIC_PRIORITY(source)) = 0;
	}
}

/* A restart resets no device. At the first boot they are left alone, as some have no clock yet. */
static void quiet_devices(const struct linux_entry_devices *devices)
{
	if (!linux_has_run(devices))
		return;
	for (u64 i = 0; i < devices->uart_count; i++)
		silence_uart(&devices->uarts[i]);
	for (u64 i = 0; i < devices->context_count; i++)
		drain_context(devices, devices->contexts[i]);
}

static void copy_file(const struct linux_entry_copy *copy)
{
	const u64 *from = (const u64 *)copy->from;
	/* Without volatile the compiler would call memcpy(), which isn't here. */
	volatile u64 *to = (u64 *)copy->to;

	for (u64 block = 0; block < copy->blocks; block++) {
#pragma GCC unroll 8
		for (u64 i = 0; i < BLOCK_WORDS; i++)
			*to++ = *from++;
	}
}

void linux_entry(u64 hart, const struct linux_entry_table *table);

void linux_entry(u64 hart, const struct linux_entry_table *table)
{
	void (*image)(u64 hart, u64 tree) = (void *)table->copies[LINUX_ENTRY_IMAGE].to;

	if (table->reports)
		wait_for_partition(table);
	quiet_devices(&table->devices);
	for (int file = 0; file < LINUX_ENTRY_FILES; file++)
		copy_file(&table->copies[file]);
	asm volatile("fence.i" : : : "memory");
	image(hart, table->copies[LINUX_ENTRY_TREE].to);
}
