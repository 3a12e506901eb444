// SPDX-License-Identifier: MIT
/* Takes prints from a task's ring, and splits them into lines that are safe to show. */
#include "prints.h"

#include "common/print/print.h"
#include "log_sender.h"
#include "uapi/ring.h"

static void show_line(const char *line, const char *label, struct log_sender *sender)
{
	struct text plain = text_plain(line);
	/* The journal would take a leading <3> for the line's priority, so put one first. */
	bool needs_priority = *line == '<' && getenv("JOURNAL_STREAM");

	if (*label)
		fprintf(stderr, "%s: %s\n", text_plain(label).s, plain.s);
	else
		fprintf(stderr, "%s%s\n", needs_priority ? "<6>" : "", plain.s);
	if (sender)
		log_sender_add(sender, plain.s);
}

/* A newline at the very end of @text doesn't start another line. */
static void show_lines(char *text, const char *label, struct log_sender *sender)
{
	while (text && *text)
		show_line(strsep(&text, "\n"), label, sender);
}

void prints_drain(struct hyplet_shared *shared, struct log_sender *sender)
{
	prints_drain_labelled(shared, "", sender);
}

void prints_drain_labelled(struct hyplet_shared *shared, const char *label,
			   struct log_sender *sender)
{
	/* At most one ring's worth, or a hyplet that never stops printing would keep us here. */
	for (int i = 0; i < HYPLET_PRINTS; i++) {
		auto_free char *text = print_take(shared);

		if (!text)
			return;
		show_lines(text, label, sender);
	}
}

uint64_t prints_show_from(const struct hyplet_shared *shared, uint64_t position, const char *label,
			  struct log_sender *sender)
{
	uint64_t head = ring_head(&shared->prints);

	/* No ring holds that many, so a stray store has spoilt it. */
	if (head - position > HYPLET_PRINTS)
		return head;
	for (; position != head; position++) {
		auto_free char *text = print_expand(&shared->print_slots[position % HYPLET_PRINTS]);

		show_lines(text, label, sender);
	}
	return head;
}
