// SPDX-License-Identifier: MIT
#include "prints.h"

#include "common/print/print.h"

#define SEND_EVERY_NS 200000000
#define MOST_QUEUED 4

static void add_line(struct prints *prints, const char *line)
{
	struct text plain = text_plain(line);
	char **slot = &prints->batch[prints->count % PRINTS_BATCH];

	/* At the start of a line the journal would read <3> as a priority. */
	fprintf(stderr, "%s%s\n", *line == '<' && getenv("JOURNAL_STREAM") ? "<6>" : "", plain.s);
	if (!prints->task)
		return;
	free(*slot);
	*slot = strdup(plain.s);
	prints->count++;
}

void prints_drain(struct prints *prints, struct hyplet_shared *shared)
{
	for (int i = 0; i < HYPLET_PRINTS; i++) {
		auto_free char *text = print_take(shared);

		if (!text)
			return;
		for (char *rest = text, *line; (line = strsep(&rest, "\n")) && (*line || rest);)
			add_line(prints, line);
	}
}

/* Never waits: with the daemon or the bus stalled, lines reach only stderr. */
static void send_batch(struct prints *prints)
{
	size_t first = prints->count > PRINTS_BATCH ? prints->count - PRINTS_BATCH : 0;
	auto_message sd_bus_message *call = NULL;
	uint64_t queued = 0;
	char note[64];

	while (prints->bus && sd_bus_process(prints->bus, NULL) > 0)
		;
	if (bus_new_call(&prints->bus, prints->task, "AddPrints", &call) ||
	    sd_bus_get_n_queued_write(prints->bus, &queued) < 0 || queued > MOST_QUEUED)
		return;
	sd_bus_message_set_expect_reply(call, false);
	sd_bus_message_set_auto_start(call, false);
	sd_bus_message_open_container(call, 'a', "s");
	snprintf(note, sizeof(note), "[%zu lines are only in the task's own output]", first);
	if (first)
		sd_bus_message_append(call, "s", note);
	for (size_t i = first; i < prints->count; i++)
		sd_bus_message_append(call, "s", prints->batch[i % PRINTS_BATCH] ?: "");
	sd_bus_message_close_container(call);
	sd_bus_send(prints->bus, call, NULL);
}

bool prints_send(struct prints *prints, bool at_once)
{
	uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);

	if (!prints->count || (!at_once && now_ns - prints->sent_ns < SEND_EVERY_NS))
		return prints->count;
	send_batch(prints);
	prints->sent_ns = now_ns;
	prints->count = 0;
	return false;
}

void prints_close(struct prints *prints)
{
	for (size_t i = 0; i < PRINTS_BATCH; i++)
		free(prints->batch[i]);
	sd_bus_close_unref(prints->bus);
}
