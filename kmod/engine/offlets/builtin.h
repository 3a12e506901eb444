/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* The built-in offlets: how to find one, and what their files share. */
#ifndef ENGINE_OFFLETS_BUILTIN_H
#define ENGINE_OFFLETS_BUILTIN_H

#include "descriptor.h"

#define OFFLET(name) extern const struct offlet_descriptor offlet_##name;
#include "list.h"
#undef OFFLET

/* This numbers them only so as to count them. */
enum {
#define OFFLET(name) OFFLET_NUMBER_##name,
#include "list.h" /* NOLINT(readability-duplicate-include) */
#undef OFFLET
	BUILTIN_OFFLETS
};

/* What banks_setup.c gives a poller: other operations, and a stand-in for a driver's get */
extern const struct offlet_ops poller_on_one_bank;
int poller_get_as_seen(void *bank, unsigned int bit);

/* It runs between a deadline and the hyplet, so a held core rehearses it. */
unsigned int poller_fill_row(struct offlet_io *io);

/* NULL if no built-in offlet has that name */
const struct offlet_descriptor *offlet_descriptor_find(const char *name);

/* A sensor's rows, and its hyplet's arguments, start with these two. */
enum { READING_STATUS, READING_NS, READING_COLUMNS };

/* End a sensor's cycle. If the reading failed, every column but the status is null. */
static inline unsigned int offlet_reading(struct offlet_io *io, enum hyplet_reading status, u64 ns)
{
	bool ok = status == HYPLET_READING_OK;

	io->row[READING_STATUS] = io->args[READING_STATUS] = status;
	io->row[READING_NS] = io->args[READING_NS] = ok ? (long)ns : 0;
	io->nulls = ok ? 0 : ~(1ULL << READING_STATUS);
	return OFFLET_ROW;
}

#endif
