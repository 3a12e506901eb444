/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Whole banks of lines, each read or written at once. Two kinds of mask meet here. A mask of *pins*
 * has a bit for each of a job's inputs or outputs, and one of *lines* is as a bank's registers have
 * it. banks_setup.c fills all this in.
 */
#ifndef ENGINE_BANKS_H
#define ENGINE_BANKS_H

#include "include/offlet.h"
#include "uapi/gpio_banks.h"

/* No barrier is needed: nothing here orders a register against memory, as a DMA would. */
#ifdef __KERNEL__
#include <linux/io.h>
typedef u32 __iomem *bank_register;
#define bank_register_read(at) readl_relaxed(at)
#define bank_register_write(at, value) writel_relaxed(value, at)
/* This kind of read has its answer before the counter can be read again. */
#define bank_register_await(at) readl(at)
#else
typedef u32 *bank_register;
#define bank_register_read(at) READ_ONCE(*(at))
#define bank_register_write(at, value) WRITE_ONCE(*(at), value)
#define bank_register_await(at) READ_ONCE(*(at))
#endif

/* For a job's inputs, and again for its outputs. Lines in further banks go one at a time. */
#define JOB_MAX_BANKS 4

#define BANK_NOT_READ_YET (~0ULL)

/* The mask of all of @count pins, for 0 to 32 of them */
static __always_inline u32 all_pins(unsigned int count)
{
	return (u32)((1ULL << count) - 1);
}

struct bank {
	bank_register level; /* NULL with GPIO_BANK_BY_DRIVER */
	u64 seen; /* the lines that were high at the last read */
	u32 lines; /* those that the job has */
	u32 pins;
	u32 high_pins; /* `seen`, translated */
	u32 kind; /* enum gpio_bank_kind */
	bank_register set; /* with GPIO_BANK_MASKED, the address for no lines */
	bank_register clear;
	bool rests_high; /* every output's safe level */
	unsigned int number; /* on its chip */
	void *chip;
	int (*get_several)(void *chip, unsigned long *lines, unsigned long *levels);
	void (*set_several)(void *chip, unsigned long *lines, unsigned long *levels);
	/* For each four bits: from lines to pins for inputs, and the reverse for outputs */
	u32 table[8][16];
};

struct banks {
	unsigned int count;
	u32 pins; /* those that the tables translate; the rest have their own get or set */
	u32 active_low;
	bank_register read_back; /* or NULL */
	struct bank at[JOB_MAX_BANKS];
};

/* The one store that gives one output one level, worked out beforehand */
struct line_store {
	bank_register at; /* NULL if only its driver can */
	u32 value;
};

/* This takes the same time however many bits are set, and in whatever order they are wired. */
static __always_inline u32 bank_translate(const struct bank *bank, u32 bits)
{
	u32 translated = 0;

#pragma GCC unroll 8
	for (unsigned int i = 0; i < 8; i++)
		translated |= bank->table[i][bits >> 4 * i & 15];
	return translated;
}

/* Returns the job's lines that are high. */
static __always_inline u32 bank_read(const struct bank *bank)
{
	unsigned long lines = bank->lines, levels = 0;

	if (bank->level)
		return bank_register_read(bank->level) & bank->lines;
	bank->get_several(bank->chip, &lines, &levels);
	return levels & bank->lines;
}

static __always_inline void bank_note_levels(struct bank *bank, u32 levels)
{
	bank->seen = levels;
	bank->high_pins = bank_translate(bank, levels);
}

/* Returns which of banks->pins are active. */
static __always_inline u32 banks_read(struct banks *banks)
{
	u32 high_pins = 0;

	for (struct bank *bank = banks->at; bank < banks->at + banks->count; bank++) {
		u32 levels = bank_read(bank);

		if (levels != bank->seen)
			bank_note_levels(bank, levels);
		high_pins |= bank->high_pins;
	}
	return high_pins ^ banks->active_low;
}

/* If all of the bank's outputs rest at one level, lines go there before others leave it. */
static __always_inline void bank_set_and_clear(const struct bank *bank, u32 rising, u32 falling)
{
	if (falling && !bank->rests_high)
		bank_register_write(bank->clear, falling);
	if (rising)
		bank_register_write(bank->set, rising);
	if (falling && bank->rests_high)
		bank_register_write(bank->clear, falling);
}

/*
 * Writes to a PCIe device queue up while its link wakes, and then arrive together, so a pulse would
 * shrink to nothing. A read doesn't overtake them. After it the pins have moved.
 */
static __always_inline void banks_await_writes(const struct banks *banks)
{
	if (unlikely(banks->read_back))
		(void)bank_register_await(banks->read_back);
}

/* This keeps no state, so Linux may call it while a core has the job. */
static __always_inline void bank_write(const struct bank *bank, u32 pins, u32 high_pins)
{
	u32 lines = bank_translate(bank, pins), high = bank_translate(bank, high_pins & pins);

	if (bank->kind == GPIO_BANK_MASKED) {
		bank_register_write(bank->set + lines, high);
	} else if (bank->kind == GPIO_BANK_SET_CLEAR) {
		bank_set_and_clear(bank, high, lines & ~high);
	} else {
		unsigned long mask = lines, levels = high;

		bank->set_several(bank->chip, &mask, &levels);
	}
}

#endif
