// SPDX-License-Identifier: MIT
/* offletctl logs */
#include "common.h"

#define CHECK_EVERY_US 500000

struct reading {
	bool json;
	sd_bus_message *first_lines; /* until a signal comes that was sent after them */
};

static void show_line(const struct reading *reading, uint64_t number, const char *line)
{
	auto_json json_t *object =
		reading->json ? json_pack("{sI ss}", "seq", (json_int_t)number, "text", line) :
				NULL;

	if (object)
		show_json(stdout, object, false);
	else
		printf("%s\n", text_plain(line).s);
}

/* By the daemon's count of its messages. The lines' own numbers start again with each run. */
static bool was_sent_before(sd_bus_message *message, sd_bus_message *other)
{
	uint64_t cookie = 0, other_cookie = 0;

	sd_bus_message_get_cookie(message, &cookie);
	sd_bus_message_get_cookie(other, &other_cookie);
	return cookie < other_cookie && !strcmp(sd_bus_message_get_sender(message) ?: "",
						sd_bus_message_get_sender(other) ?: "");
}

/* Lines printed while the first ones were being fetched come twice. */
static int on_printed(sd_bus_message *message, void *data, sd_bus_error *error)
{
	struct reading *reading = data;
	const char *line;
	uint64_t number;

	if (reading->first_lines && was_sent_before(message, reading->first_lines))
		return 0;
	reading->first_lines = NULL;
	if (sd_bus_message_read(message, "ts", &number, &line) > 0)
		show_line(reading, number, line);
	return 0;
}

static int follow(sd_bus *bus, const char *task)
{
	auto_bus sd_bus *asking = NULL;

	for (bool live = true; !interrupted;) {
		auto_json json_t *report = NULL;
		int result = sd_bus_process(bus, NULL);

		if (result < 0)
			return fail(result, "lost the system bus; run this again");
		if (result)
			continue;
		if (fflush(stdout) || !live)
			break;
		if (sd_bus_wait(bus, CHECK_EVERY_US))
			continue;
		result = fetch_report(&asking, task, &report);
		live = result == -EHOSTDOWN || report_is_live(report);
	}
	return 0;
}

int verb_logs(const struct options *options)
{
	auto_bus sd_bus *bus = NULL;
	auto_message sd_bus_message *reply = NULL;
	struct reading reading = { options->json };
	const char *task = options->words[0], *line;
	int err = bus_connect(&bus);
	uint64_t number;

	if (!err && options->follow)
		sd_bus_match_signal(bus, NULL, BUS_NAME, bus_task_path(task).s, BUS_TASK, "Printed",
				    on_printed, &reading);
	err = err ?: bus_call(&bus, task, "Prints", &reply, "");
	if (err)
		return err;
	sd_bus_message_enter_container(reply, 'a', "(ts)");
	while (sd_bus_message_read(reply, "(ts)", &number, &line) > 0)
		show_line(&reading, number, line);
	reading.first_lines = reply;
	catch_interrupts(NULL);
	return options->follow ? follow(bus, task) : 0;
}
