// SPDX-License-Identifier: GPL-2.0-only
/* What the timer's interrupt means for the hyplet that it has stopped. The rules are arm64's. */
#include <linux/minmax.h>

#include "hart.h"

/* For the lab's tests, two things that a board does and QEMU doesn't. The hart stalls once: */
static u64 stall_for_lab(struct arch_frame *frame, u64 now)
{
#ifdef HYPLET_LAB
	now = arch_spin(now + frame->lab_stall);
	frame->lab_stall = 0;
#endif
	return now;
}

/* And the interrupt comes again although the timer has moved, lab_bounces times in all. */
static bool bounces_for_lab(struct arch_frame *frame)
{
#ifdef HYPLET_LAB
	if (frame->lab_bounces) {
		frame->lab_bounces--;
		return true;
	}
#endif
	return false;
}

static u64 end_of_time(const struct arch_frame *frame)
{
	if (frame->expiries)
		return frame->grace_ends;
	return frame->start + frame->budget;
}

/* The call has used its budget, its grace or a slice. Returns whether it gets more time. */
static bool allow_more(struct arch_frame *frame, u64 *now)
{
	u64 earlier_expiries = frame->expiries++;

	if (!earlier_expiries) {
		/* The grace counts from now, so a stall until now has used none of it. */
		*now = stall_for_lab(frame, *now);
		(*frame->over_budget)++;
		frame->grace_ends = *now + frame->grace;
		return frame->grace != 0;
	}
	if (earlier_expiries > frame->slices)
		return false;
	/* An emulator can be so slow that each resumption ends before the hyplet has moved. */
	frame->interrupt_at = ~0ULL;
	frame->grace_ends = *now + frame->slice;
	return true;
}

static long look_at_timer(struct arch_frame *frame)
{
	u64 now = arch_counter();

	/*
	 * A withdrawal may take time to have its effect, so this may be the last expiry again.
	 * Firmware keeps an interrupt that it has passed on pending until the timer is next set.
	 */
	if (now < frame->timer_due) {
		arch_timer_set(frame->timer_due);
		return TIMER_CARRY_ON;
	}
	/* The timer was set before the deadline, so a call that began late may still have time. */
	if (now >= end_of_time(frame) && !allow_more(frame, &now))
		return SYNDROME_BUDGET;
	if (now >= frame->interrupt_at) {
		frame->paused_at = now;
		return SYNDROME_INTERRUPTED;
	}
	set_timer_for_call(frame, end_of_time(frame));
	return TIMER_CARRY_ON;
}

/* Returns TIMER_CARRY_ON, or the syndrome that the call ends with. */
long budget_timer_expired(struct arch_frame *frame)
{
	long verdict;

	do
		verdict = look_at_timer(frame);
	while (verdict == TIMER_CARRY_ON && bounces_for_lab(frame));
	return verdict;
}

/*
 * What firmware's part in the interruption has cost the call. That was measured at another time,
 * perhaps with a slower CPU clock, so each turn still costs a tick, and a runaway's budget runs
 * out.
 */
static u64 refund_firmware_time(struct arch_frame *frame)
{
	u64 used = frame->paused_at - frame->start;
	u64 in_last_turn = used - frame->used_before;
	u64 refund = 0;

	if (in_last_turn)
		refund = min(board.resume_ticks, in_last_turn - 1);
	frame->used_before = used - refund;
	return refund;
}

/* The pause counts against neither the budget, the grace nor the call's time. */
void budget_timer_resume(struct arch_frame *frame)
{
	u64 pause = arch_counter() - frame->paused_at + refund_firmware_time(frame);

	frame->start += pause;
	frame->grace_ends += pause;
	set_timer_for_call(frame, end_of_time(frame));
}
