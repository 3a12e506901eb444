/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Set several of a job's outputs, in as few accesses as their chips allow. */
#ifndef ENGINE_OUTPUTS_H
#define ENGINE_OUTPUTS_H

#include "circuit.h"

/* Banks and stores go round the gates of a safe_if, so those are asked first. */
static __always_inline u32 outputs_let_through(struct job *job, u32 pins, u32 high_pins)
{
	if (likely(!job->has_gates))
		return pins;
	return interlock_let_through(job->part, pins, high_pins);
}

static inline void outputs_set_in_banks(struct job *job, u32 pins, u32 high_pins)
{
	const struct banks *banks = &job->output_banks;

	pins = outputs_let_through(job, pins, high_pins);
	for (const struct bank *bank = banks->at; bank < banks->at + banks->count; bank++)
		if (pins & bank->pins)
			bank_write(bank, pins & bank->pins, high_pins);
}

static __always_inline void output_set(struct job *job, unsigned int index, bool active)
{
	const struct offlet_pin *pin = &job->io.outputs[index];
	unsigned int level = active ^ pin->active_low;
	const struct line_store *store = &job->stores[index][level];

	if (!store->at)
		pin->set(pin->chip, pin->offset, (int)level);
	else if (outputs_let_through(job, 1U << index, level << index))
		bank_register_write(store->at, store->value);
}

/* Give each output in the mask @pins its bit of @active. */
static __always_inline void outputs_set(struct job *job, u32 pins, u32 active)
{
	u32 banked = pins & job->output_banks.pins;

	if (!pins)
		return;
	/* One line by itself is quicker without a translation. */
	if (unlikely(banked & (banked - 1))) {
		outputs_set_in_banks(job, banked, active ^ job->output_banks.active_low);
		pins &= ~banked;
	}
	for (; pins; pins &= pins - 1) {
		unsigned int i = __builtin_ctz(pins);

		output_set(job, i, active >> i & 1);
	}
	banks_await_writes(&job->output_banks);
}

#endif
