// SPDX-License-Identifier: GPL-2.0-only
/* Whatever Linux writes in the shared page, the worst that can come of it is its own restart. */
#include "linux_watch.h"

#include "restart_link.h"

#define LOOK_EVERY_MS 100

/* Linux says that it has panicked before it has printed all that it has to say. */
#define LAST_WORDS_MS 1000

/* A Linux that had a heartbeat until it died should have one again by then. */
#define LONGEST_BOOT_MS 300000

static struct {
	u64 next_look;
	u64 state, heartbeat; /* as they were last seen */
	u64 state_changed_at, heard_at;
	bool owes_heartbeat; /* since its restart */
	enum partition_cause stopping_for; /* 0 unless Linux has been told to stop */
	bool has_stop_to_send; /* in the next round, since each has time for one call */
} watch;

static void read_page(u64 now)
{
	u64 state = READ_ONCE(payload.page->linux_state);
	u64 heartbeat = READ_ONCE(payload.page->heartbeat);

	if (state != watch.state)
		watch.state_changed_at = now;
	if (state != watch.state || heartbeat != watch.heartbeat)
		watch.heard_at = now;
	if (state == PARTITION_LINUX_BEATS)
		watch.owes_heartbeat = false;
	watch.state = state;
	watch.heartbeat = heartbeat;
}

/* Returns 0 while Linux is to be left alone. */
static enum partition_cause reason_to_stop(u64 now)
{
	u64 in_state_ns = clock_span_ns(&payload.base.clock, now - watch.state_changed_at);
	u64 quiet_ns = clock_span_ns(&payload.base.clock, now - watch.heard_at);

	/* A hart that the panic has failed to stop may go on with the heartbeat. */
	if (watch.state == PARTITION_LINUX_PANICKED && in_state_ns > LAST_WORDS_MS * NS_IN_MS)
		return PARTITION_AFTER_PANIC;
	if (watch.state == PARTITION_LINUX_BEATS &&
	    quiet_ns > payload.manifest->settings.silence_ns)
		return PARTITION_AFTER_SILENCE;
	if (watch.owes_heartbeat && quiet_ns > LONGEST_BOOT_MS * NS_IN_MS)
		return PARTITION_AFTER_SILENCE;
	return 0;
}

static void note_restart(u64 now)
{
	struct partition_reports *reports = payload.reports;

	/* With panic=, a Linux that has panicked may stop by itself. */
	if (watch.stopping_for)
		reports->restart_cause = watch.stopping_for;
	else if (watch.state == PARTITION_LINUX_PANICKED)
		reports->restart_cause = PARTITION_AFTER_PANIC;
	else
		reports->restart_cause = PARTITION_AFTER_REBOOT;
	reports->restarted_ns = clock_time_ns(&payload.base.clock, now);
	smp_store_release(&reports->linux_restarts, reports->linux_restarts + 1);
	watch.stopping_for = 0;
	/* After a reboot it may be meant to have none, as when offlet has been removed. */
	watch.owes_heartbeat = reports->restart_cause != PARTITION_AFTER_REBOOT;
	watch.heard_at = now;
	WRITE_ONCE(payload.page->linux_state, 0);
}

/* Firmware starts Linux only once all its harts have stopped, so to try is also to ask. */
static void look(u64 now)
{
	read_page(now);
	if (watch.state == PARTITION_LINUX_POWERS_OFF && !watch.stopping_for)
		return;
	if (!watch.stopping_for)
		watch.stopping_for = reason_to_stop(now);
	if (firmware_start_linux())
		note_restart(now);
	else if (watch.stopping_for)
		watch.has_stop_to_send = true;
}

bool linux_watch_step(u64 now)
{
	u64 flags = payload.reports->flags;

	if (watch.has_stop_to_send) {
		watch.has_stop_to_send = false;
		firmware_stop_linux();
		return true;
	}
	if (now < watch.next_look)
		return false;
	watch.next_look = now + ticks_in_ms(LOOK_EVERY_MS);
	if (!(flags & PARTITION_FIRMWARE_RESTARTS)) {
		/* It is asked again and again, since at first it may still be setting up. */
		if (firmware_can_restart())
			payload.reports->flags |= PARTITION_FIRMWARE_RESTARTS;
	} else if (flags & PARTITION_RESTARTS_LINUX) {
		look(now);
	}
	return true;
}
