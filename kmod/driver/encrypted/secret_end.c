// SPDX-License-Identifier: GPL-2.0-only
#include "secret_end.h"

#include "driver/resources/secret_image.h"
#include "encrypted/own_addresses.h"
#include "kept_key.h"

static u32 narrowed(u64 address)
{
	return address <= U32_MAX ? address : 0;
}

static void add_assertion(struct encrypted_place *place, const struct image *image)
{
	const struct hyplet_assertion *assertion =
		(const void *)image_word(image, ENCRYPTED_ASSERTION_ADDRESS);

	place->is_assertion = true;
	place->condition = narrowed(assertion->condition);
	place->file = narrowed(assertion->file);
	place->function = narrowed(assertion->function);
	place->line = assertion->line;
}

static void encrypt_place(struct task *task)
{
	const struct job *job = &task->job;
	struct encrypted_place place = { .pc = narrowed(job->call.secret_fault.pc) };

	memcpy(place.build_id, task->image->secret->build_id, sizeof(place.build_id));
	if (job->call.secret_fault.reason == HYPLET_ASSERTION)
		add_assertion(&place, task->image);
	memset(&task->place, 0, sizeof(task->place));
	key_encrypt_place(&place, task->place.encrypted);
	task->place_time_ns = job->fault.time_ns;
	memzero_explicit(&place, sizeof(place));
}

void secret_end(struct task *task)
{
	struct port_call *call = &task->job.call;

	if (call->secret_fault.reason)
		encrypt_place(task);
	memzero_explicit(&call->secret_fault, sizeof(call->secret_fault));
	memzero_explicit(&call->frame.saved, sizeof(call->frame.saved));
}
