// SPDX-License-Identifier: GPL-2.0-only
#include "rehearsal.h"

#include "engine/offlets/builtin.h"
#include "nanovisor.h"

enum touch_kind {
	TOUCH_DATA = 0,
	TOUCH_CODE = BIT(TOUCH_CODE_BIT),
	TOUCH_PAGE = BIT(TOUCH_PAGE_BIT), /* a device's registers, or code that can't be read */
	TOUCH_CALLER = BIT(TOUCH_FROM_CALLER_BIT) | TOUCH_CODE, /* what follows port_rehearse() */
	TOUCH_STACK = BIT(TOUCH_FROM_STACK_BIT),
	TOUCH_HYPLET_DATA = BIT(TOUCH_HYPLET_BIT),
	TOUCH_HYPLET_CODE = TOUCH_HYPLET_DATA | TOUCH_CODE,
};

/* C has no way to ask for these lengths. CI's count of cold lines shows if one is too short. */
#define CALLER_BYTES 576
#define FUNCTION_BYTES 256
#define BEGIN_BYTES 576
#define STACK_BYTES_BELOW 128
#define STACK_BYTES_ABOVE 192

static void add(struct rehearsal *rehearsal, enum touch_kind kind, u64 start, size_t size)
{
	u64 first = round_down(start, TOUCH_LINE);

	for (u64 line = first; line - first < start - first + size; line += TOUCH_LINE)
		if (rehearsal->end < rehearsal->touches + REHEARSAL_TOUCHES)
			*rehearsal->end++ = line | kind;
}

static void add_data(struct rehearsal *rehearsal, const void *start, const void *end)
{
	add(rehearsal, TOUCH_DATA, (u64)start, end - start);
}

static void add_function(struct rehearsal *rehearsal, const void *function)
{
	if (function)
		add(rehearsal, TOUCH_CODE, (u64)function, FUNCTION_BYTES);
}

static void add_register(struct rehearsal *rehearsal, bank_register at)
{
	if (at)
		add(rehearsal, TOUCH_PAGE, (__force u64)at, 1);
}

static void add_debounces(struct rehearsal *rehearsal, const struct job *job)
{
	bool is_first = true;

	for (unsigned int i = 0; i < job->io.input_count; i++) {
		const struct debounce *filter = &job->debounces[i];

		if (!filter->driver_get)
			continue;
		add_data(rehearsal, filter, filter + 1);
		if (is_first) {
			add_function(rehearsal, job->io.inputs[i].get);
			add_function(rehearsal, filter->driver_get);
		}
		is_first = false;
	}
}

static void add_inputs(struct rehearsal *rehearsal, const struct job *job)
{
	const struct banks *banks = &job->input_banks;
	const struct offlet_pin *inputs = job->io.inputs;

	if (job->ops->begin)
		add(rehearsal, TOUCH_CODE, (u64)job->ops->begin, BEGIN_BYTES);
	if (!job->io.input_count)
		return;
	add_function(rehearsal, poller_fill_row);
	add_data(rehearsal, job->io.row, job->io.row + job->io.input_count);
	add_data(rehearsal, banks, banks->at + banks->count);
	for (const struct bank *bank = banks->at; bank < banks->at + banks->count; bank++) {
		add_register(rehearsal, bank->level);
		add_function(rehearsal, bank->get_several);
	}
	if (banks->pins == all_pins(job->io.input_count))
		return;
	/* A driver's own data is out of reach. Most tasks have one driver for all their lines. */
	add_data(rehearsal, inputs, inputs + job->io.input_count);
	add_function(rehearsal, inputs[0].get);
	add_debounces(rehearsal, job);
}

static void add_outputs(struct rehearsal *rehearsal, const struct job *job)
{
	const struct banks *banks = &job->output_banks;
	unsigned int count = job->io.output_count;

	if (!count)
		return;
	add_register(rehearsal, job->stores[0][0].at);
	add_register(rehearsal, job->stores[0][1].at);
	if (!job->stores[0][0].at)
		add_function(rehearsal, job->io.outputs[0].set);
	add_data(rehearsal, job->stores, job->stores + count);
	add_data(rehearsal, job->io.outputs, job->io.outputs + count);
	add_data(rehearsal, &job->mail, &job->mail.order);
	add_data(rehearsal, banks, banks->at + banks->count);
	add_function(rehearsal, job->ops->finish);
}

void rehearsal_plan_hyplet(struct job *job)
{
	struct rehearsal *rehearsal = &job->call.rehearsal;
	const struct first_lines *lines = &job->call.first_lines;

	rehearsal->end = rehearsal->engine_end;
	for (size_t i = 0; i < ARRAY_SIZE(lines->code) && lines->code[i]; i++)
		add(rehearsal, TOUCH_HYPLET_CODE, lines->code[i], 1);
	for (size_t i = 0; i < ARRAY_SIZE(lines->data) && lines->data[i]; i++)
		add(rehearsal, TOUCH_HYPLET_DATA, lines->data[i], 1);
	if (job->has_hyplet)
		add(rehearsal, TOUCH_PAGE, ARCH_STUB_ADDRESS, 1);
}

void rehearsal_plan(struct job *job, u64 ends_before)
{
	struct rehearsal *rehearsal = &job->call.rehearsal;

	rehearsal->ends_before = ends_before;
	rehearsal->end = rehearsal->touches;
	add(rehearsal, TOUCH_CALLER, 0, CALLER_BYTES);
	add(rehearsal, TOUCH_STACK, -STACK_BYTES_BELOW, STACK_BYTES_BELOW + STACK_BYTES_ABOVE);
	add_data(rehearsal, job, job->io.inputs);
	if (job->has_hyplet) {
		add_data(rehearsal, &job->call.frame, &job->call.frame.over_budget);
		add_data(rehearsal, &job->shared->now_ns, &job->shared->wakes);
		add(rehearsal, TOUCH_CODE, (u64)hyplet_enter, hyplet_enter_end - hyplet_enter);
		add(rehearsal, TOUCH_CODE, (u64)hyplet_vectors + ARCH_RETURN_VECTOR, 1);
	}
	add_inputs(rehearsal, job);
	add_outputs(rehearsal, job);
	rehearsal->engine_end = rehearsal->end;
	rehearsal_plan_hyplet(job);
}
