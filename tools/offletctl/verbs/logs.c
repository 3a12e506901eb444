// SPDX-License-Identifier: MIT
/*
 * offletctl logs. To follow, it asks again and again instead of listening for Printed: signals
 * that a stalled listener doesn't take pile up in the bus, until the bus stops hearing the daemon.
 */
#include "client/fetch.h"
#include "interrupts.h"
#include "options.h"
#include "output/terminal.h"

#define ASK_EVERY_US 100000

/* A task's process hands its last lines on just after the task has ended. */
#define ASKS_AFTER_END 5

struct reading {
	const char *task;
	bool json;
	sd_bus *bus;
	struct text daemon; /* its unique name on the bus; "" before the first answer */
	uint64_t next; /* the number of the next line to show */
	bool is_live;
};

static void show_line(const struct reading *reading, uint64_t number, const char *line)
{
	auto_json json_t *object = NULL;

	if (reading->json)
		object = json_pack("{sI ss}", "seq", (json_int_t)number, "text", line);
	if (object)
		show_json(stdout, object, SHOW_ON_ONE_LINE);
	else
		printf("%s\n", text_plain(line).s);
}

static void show_lines(struct reading *reading, sd_bus_message *reply, bool is_first)
{
	const char *line;
	uint64_t number;

	sd_bus_message_enter_container(reply, 'a', "(ts)");
	while (sd_bus_message_read(reply, "(ts)", &number, &line) > 0) {
		if (!is_first && number > reading->next) {
			fflush(stdout);
			fprintf(stderr,
				"offletctl: %ju lines went by too fast; they are in the task's own output\n",
				(uintmax_t)(number - reading->next));
		}
		show_line(reading, number, line);
		reading->next = number + 1;
	}
}

static int show_new_lines(struct reading *reading)
{
	auto_message sd_bus_message *reply = NULL;
	bool is_first = !*reading->daemon.s, is_same_daemon;
	const char *state;
	uint64_t count;
	int err = bus_call(&reading->bus, reading->task, "PrintsFrom", &reply, "t", reading->next);

	if (err)
		return err;
	if (sd_bus_message_read(reply, "st", &state, &count) <= 0)
		return fail(
			-EPROTO,
			"offletd's answer has no lines; restart it, in case it is another version");
	reading->is_live = state_is_live(state);
	is_same_daemon = !strcmp(reading->daemon.s, sd_bus_message_get_sender(reply));
	COPY_TEXT(reading->daemon.s, sd_bus_message_get_sender(reply));

	/* A new daemon, or a task that was reset, numbers its lines from 0 again. */
	if (reading->next && (!is_same_daemon || count < reading->next))
		reading->next = 0;
	else
		show_lines(reading, reply, is_first);
	return 0;
}

/* There is nothing to tidy up, and a write to a blocked stdout would never return. */
static void exit_at_once(void)
{
	_exit(0);
}

static int follow(struct reading *reading)
{
	catch_interrupts(exit_at_once);
	for (int asks_left = ASKS_AFTER_END; asks_left && !fflush(stdout);) {
		int err;

		usleep(ASK_EVERY_US);
		err = show_new_lines(reading);
		if (err == -ESRCH)
			break;
		/* With the daemon down the task runs on, and so does this. */
		if (err && err != -EHOSTDOWN)
			return err;
		if (reading->is_live)
			asks_left = ASKS_AFTER_END;
		else
			asks_left--;
	}
	return 0;
}

static void reading_clear(struct reading *reading)
{
	sd_bus_close_unref(reading->bus);
}

static int logs_main(const struct options *options)
{
	struct reading reading cleanup(reading_clear) = {
		.task = options->words[0],
		.json = options->json,
	};
	int err = show_new_lines(&reading);

	if (err)
		return explain_unknown_member(&reading.bus, reading.task, err);
	if (!options->follow)
		return 0;
	return follow(&reading);
}

const struct verb verb_logs = {
	.name = "logs",
	.summary = "Show a task's latest prints",
	.arguments = "TASK",
	.least_words = 1,
	.most_words = 1,
	.options = { OPTION_FOLLOW, OPTION_JSON },
	.examples = { "spindle --follow", "rover", "rover:loop" },
	.run = logs_main,
};
