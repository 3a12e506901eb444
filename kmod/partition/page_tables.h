/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The payload's Sv39 page tables. A hyplet has the lower half of its own. The upper half is the
 * same in all: a *window* that has the partition's regions at a fixed distance from their physical
 * addresses, and at the top the engine.
 */
#ifndef PARTITION_PAGE_TABLES_H
#define PARTITION_PAGE_TABLES_H

#include "arch.h"
#include "protocol/manifest.h"

#define WINDOW_ADDRESS 0xffffffc000000000ULL
#define ENGINE_ADDRESS 0xffffffffc0000000ULL

static inline void *in_window(u64 physical)
{
	return (void *)(WINDOW_ADDRESS + physical);
}

static inline u64 physical_of(const void *in_the_window)
{
	return (u64)in_the_window - WINDOW_ADDRESS;
}

/* While the MMU is off. Returns the table that has only the upper half, as satp takes it. */
u64 page_tables_init(const struct manifest_settings *settings);

/* Where one of the engine's own constants or variables is in the window */
void *engine_in_window(const void *own);

/* The rest are for a hyplet's space. They take the tables from arena.h. */
u64 *space_create(void); /* returns its root table */
u64 space_register(const u64 *root);

/* @memory is whole pages, in the window. */
void space_map(u64 *root, u64 address, void *memory, u64 size, enum arch_access access);

/* Where the hyplet's @address is in the window, or NULL if it doesn't have that @access there */
void *space_find(const u64 *root, u64 address, enum arch_access access);

#endif
