// SPDX-License-Identifier: GPL-2.0-only
/*
 * One call does all of a swap, and owns whichever image the task doesn't. So a task that ends
 * meanwhile frees just what it always does.
 */
#include "task_swap.h"

#include <linux/delay.h>
#include <linux/sched/signal.h>

#include "config_check.h"
#include "driver/triggers/held_core.h"
#include "driver/triggers/online_guard.h"
#include "engine/swap_setup.h"
#include "nanovisor/held_swap.h"
#include "notify.h"
#include "raw_clock.h"
#include "seal.h"
#include "support/support.h"
#include "task_end.h"

/* One part's share of a request */
struct change {
	struct job_swap swap;
	struct task *task;
	struct hyplet_replacement *replacement;
	struct image *spare; /* the new image, and once the task has that, the old one */
	struct hyplet_config config; /* the task's, widened to allow for both hyplets */
	bool needs_admission;
};

struct changes {
	struct task *head;
	struct hyplet_swap *request;
	unsigned int count;
	struct change at[];
};

#define for_each_change(change, changes)                                                       \
	for (struct change *change = (changes)->at; change < (changes)->at + (changes)->count; \
	     change++)

static bool is_online(const struct change *change)
{
	return HYPLET_IS_ONLINE(change->task->config.trigger);
}

static int blame(struct changes *changes, const struct change *change, int err, const char *why)
{
	changes->request->culprit = change->task->config.circuit.part;
	strscpy(changes->request->why, why, HYPLET_WHY_SIZE);
	return err;
}

static bool is_valid(struct hyplet_replacement *replacement, const struct task *task)
{
	u64 most_ns = HYPLET_MOST_BUDGET_NS(task->config.trigger);

	if (!task->job.has_hyplet || replacement->flags & ~HYPLET_TASK_HYPLET_FLAGS)
		return false;
	/* A swap takes its memory and its addresses from the process. */
	if (task_is_encrypted(task) || replacement->flags & HYPLET_TASK_ENCRYPTED)
		return false;
	if (!replacement->budget_ns || replacement->budget_ns > most_ns ||
	    replacement->grace_ns > most_ns)
		return false;
	return !variables_check(&replacement->seal.values) &&
	       !variables_check(&replacement->seal.params);
}

/* Taking the pages may block for long, so this needs no lock. */
static int take_images(struct changes *changes, struct hyplet_replacement *replacements)
{
	u64 parts_seen = 0;

	for_each_change(change, changes) {
		struct hyplet_replacement *replacement = &replacements[change - changes->at];
		struct image *image;

		if (replacement->part >= changes->head->part_count ||
		    parts_seen & BIT_ULL(replacement->part))
			return -EINVAL;
		parts_seen |= BIT_ULL(replacement->part);
		change->task = changes->head->parts[replacement->part];
		change->replacement = replacement;
		if (!is_valid(replacement, change->task))
			return -EINVAL;
		*replacement->seal.why = '\0';
		image = image_create(&replacement->seal, change->task->config.memory_limit);
		if (IS_ERR(image))
			return blame(changes, change, PTR_ERR(image), replacement->seal.why);
		change->spare = image;
	}
	return 0;
}

static u64 *find_word(const void *image, u64 address)
{
	return image_word(image, address);
}

/* An online call flushes its own TLB entries, and no core has the table loaded between calls. */
static void switch_online_code(struct job *job, const struct job_swap *swap)
{
	arch_frame_replace(&job->call.frame, &swap->call.frame);
}

static int finish_image(struct change *change)
{
	struct hyplet_seal *seal = &change->replacement->seal;
	struct task *task = change->task;
	u64 queue_address;

	if (task->feed) {
		int err = image_add_queue(change->spare, task->feed->keeper.queue,
					  kept_feed_size(task->feed), &queue_address, seal->why);

		if (err)
			return err;
	}
	return image_finish(change->spare, seal, task->shared, &change->swap.call);
}

static int prepare_change(struct change *change)
{
	struct task *task = change->task;
	struct job_swap *swap = &change->swap;
	const struct swap_parts parts = {
		.job = &task->job,
		.snapshot = &task->snapshot,
		.config = &change->config,
		.base = &timebase,
		.replacement = change->replacement,
		.find_word = find_word,
		.old_memory = task->image,
		.new_memory = change->spare,
	};
	int err = finish_image(change);

	if (err)
		return err;
	change->config = task->config;
	change->needs_admission =
		swap_widen_config(&change->config, change->replacement) && !is_online(change);
	if (swap_prepare(swap, &parts))
		return refuse(change->replacement->seal.why, -EINVAL,
			      "the new hyplet's variables don't go on from the old one's");
	seal_limit_calls(&swap->call.frame, task, swap->budget, swap->grace_ns);
	if (is_online(change)) {
		swap->switch_code = switch_online_code;
		return 0;
	}
	swap->warm = held_swap_warm;
	swap->switch_code = held_swap_switch_code;
	arch_frame_bind(&swap->call.frame, &task->core->nanovisor->arch, task->slot);
	return 0;
}

static bool is_running(const struct task *head)
{
	return head->state == HYPLET_RUNNING && !task_is_halted(head);
}

static int prepare_changes(struct changes *changes)
{
	guard(mutex)(&hyplet_lock);
	if (!is_running(changes->head))
		return -ESRCH;
	for_each_change(change, changes) {
		int err = prepare_change(change);

		if (err)
			return blame(changes, change, err, change->replacement->seal.why);
	}
	return 0;
}

/* Sets go on during a swap, since one may feed a dead man's switch. They must suit both hyplets. */
static void restrict_sets(struct changes *changes, bool is_restricted)
{
	guard(mutex)(&changes->head->order_lock);
	for_each_change(change, changes)
		change->task->swap = is_restricted ? &change->swap : NULL;
}

/* Exchanges what admission goes by. To do it again undoes it. */
static void exchange_allowances(struct changes *changes)
{
	for_each_change(change, changes) {
		swap(change->task->config.budget_ns, change->config.budget_ns);
		swap(change->task->config.flags, change->config.flags);
	}
}

static int admit_again(struct changes *changes)
{
	exchange_allowances(changes);
	for_each_change(change, changes) {
		char *why = change->replacement->seal.why;
		int err = change->needs_admission ? held_admit(change->task, why) : 0;

		if (err) {
			exchange_allowances(changes);
			return blame(changes, change, err, why);
		}
	}
	for_each_change(change, changes)
		if (change->needs_admission)
			held_hand_out_patience(change->task);
	return 0;
}

static int post_changes(struct changes *changes)
{
	int err;

	guard(mutex)(&hyplet_lock);
	if (!is_running(changes->head))
		return -ESRCH;
	for_each_change(change, changes)
		if (!swap_params_fit(&change->swap, &change->task->job,
				     change->replacement->kept_params))
			return blame(
				changes, change, -EAGAIN,
				"a parameter has just been set to a number outside its new range; reload again");
	err = admit_again(changes);
	if (err)
		return err;
	for_each_change(change, changes)
		if (!is_online(change))
			swap_post(&change->task->job, &change->swap);
	return 0;
}

/* A process keeps its memory while a thread is in here, so nothing else would see it die. */
static void halt_if_killed(struct task *head)
{
	if (fatal_signal_pending(current))
		task_halt(head, HYPLET_PROCESS_GONE);
}

/* Returns whether the task is still live. Every way to lose a core ends the task, and the wait. */
static bool wait_a_moment(struct task *head)
{
	halt_if_killed(head);
	usleep_range(CORE_POLL_US, 2 * CORE_POLL_US);
	return task_is_live(head);
}

static bool await_cores(struct changes *changes, enum swap_stage stage)
{
	for_each_change(change, changes)
		while (!is_online(change) && !swap_has_reached(&change->swap, stage))
			if (!wait_a_moment(changes->head))
				return false;
	return true;
}

static void exchange_images(struct change *change)
{
	struct task *task = change->task;

	swap(task->image, change->spare);
	owner_watch(&task->owner, task->image);
	/* Nothing has watched the new image so far. */
	WRITE_ONCE(task->owner.may_be_unmapped, true);
}

/* Also for a task that has ended since, whose report should tell of the hyplet that it last ran */
static void publish(const struct change *change)
{
	struct task *task = change->task;

	guard(mutex)(&task->memory_lock);
	task->digest = change->replacement->seal.digest;
	task->config.budget_ns = change->swap.budget_ns;
	task->config.grace_ns = change->swap.grace_ns;
	task->snapshot.costs = job_costs(&task->config, task->job.ops);
	swap_publish(&change->swap, &task->snapshot);
}

static void swap_online(struct change *change)
{
	guard(mutex)(&hyplet_lock);
	/* A guard cuts a call off through task->image, so that changes under the same lock. */
	scoped_guard(online) {
		if (job_has_ended(&change->task->job))
			return;
		swap_make(&change->task->job, &change->swap);
		exchange_images(change);
	}
	publish(change);
}

static void see_it_through(struct changes *changes)
{
	u64 at;

	if (!await_cores(changes, SWAP_WARM))
		return;
	at = arch_counter();
	if (changes->count > 1)
		at += timebase_ticks(&timebase, SWAP_NOTICE_NS);
	for_each_change(change, changes)
		swap_give_time(&change->swap, at, changes->count > 1);
	while (arch_counter() < at)
		wait_a_moment(changes->head);
	for_each_change(change, changes)
		if (is_online(change))
			swap_online(change);
	await_cores(changes, SWAP_MADE);
}

static int conclude_changes(struct changes *changes)
{
	int err = 0;

	guard(mutex)(&hyplet_lock);
	for_each_change(change, changes) {
		if (!swap_has_reached(&change->swap, SWAP_MADE)) {
			err = -ESRCH;
		} else if (!is_online(change)) {
			publish(change);
			if (task_is_live(change->task))
				exchange_images(change);
		}
	}
	notify_state_change();
	return err;
}

static int make_changes(struct changes *changes, struct hyplet_replacement *replacements)
{
	int err = take_images(changes, replacements);

	if (!err)
		err = prepare_changes(changes);
	if (err)
		return err;
	restrict_sets(changes, true);
	err = post_changes(changes);
	if (!err) {
		see_it_through(changes);
		err = conclude_changes(changes);
	}
	restrict_sets(changes, false);
	return err;
}

static int begin_swapping(struct task *head, char *why)
{
	guard(mutex)(&hyplet_lock);
	if (head != head->head || head->config.flags & HYPLET_TASK_EMBEDDED || head->injected)
		return -EINVAL;
	if (!is_running(head))
		return -ESRCH;
	if (head->owner.mm != current->mm)
		return -EPERM;
	if (head->is_swapping)
		return refuse(why, -EBUSY, "another reload is under way; wait for it");
	head->is_swapping = true;
	return 0;
}

/* Returns whether a stranded core may yet touch the images and the swaps. */
static bool end_swapping(struct task *head)
{
	guard(mutex)(&hyplet_lock);
	head->is_swapping = false;
	return head->abandoned;
}

static void free_changes(struct changes *changes)
{
	halt_if_killed(changes->head);
	/* owner_changed() may still be looking at an image that was watched until now. */
	mmu_notifier_synchronize();
	for_each_change(change, changes)
		image_free(change->spare);
	memory_free(changes);
}

int task_swap(struct task *head, struct hyplet_swap *request,
	      struct hyplet_replacement *replacements)
{
	struct changes *changes = memory_alloc(struct_size(changes, at, request->count));
	int err;

	if (!changes)
		return -ENOMEM;
	err = begin_swapping(head, request->why);
	if (err) {
		memory_free(changes);
		return err;
	}
	changes->head = head;
	changes->request = request;
	changes->count = request->count;
	err = make_changes(changes, replacements);
	if (!end_swapping(head))
		free_changes(changes);
	return err;
}
