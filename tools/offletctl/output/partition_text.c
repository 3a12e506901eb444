// SPDX-License-Identifier: MIT
#include "partition_text.h"

static bool is_true(const json_t *partition, const char *key)
{
	return json_is_true(report_get(partition, key));
}

static const char *restart_cause_text(const char *cause)
{
	if (!strcmp(cause, "reboot"))
		return "a reboot";
	if (!strcmp(cause, "panic"))
		return "a panic";
	if (!strcmp(cause, "silence"))
		return "a lost heartbeat";
	return "something unknown";
}

static struct text restarts_text(const json_t *partition)
{
	const char *cause = restart_cause_text(report_string(partition, "restart_cause"));
	json_int_t count = report_integer(partition, "linux_restarts");
	struct text text;

	if (!json_is_boolean(report_get(partition, "can_restart_linux")))
		return (struct text){};
	if (!is_true(partition, "can_restart_linux"))
		return (struct text){ ", and can't restart Linux" };
	if (!count)
		return (struct text){ ", and can restart Linux, but hasn't had to" };
	if (count == 1)
		snprintf(text.s, sizeof(text.s), ", and has restarted Linux once, after %s", cause);
	else
		snprintf(text.s, sizeof(text.s),
			 ", and has restarted Linux %lld times, the last after %s", count, cause);
	return text;
}

static const char *state_text(const json_t *partition)
{
	const char *state = report_string(partition, "state");

	if (is_true(partition, "own_payload"))
		return "has a payload of your own";
	if (!strcmp(state, "running"))
		return "is running";
	if (!strcmp(state, "starting"))
		return "is starting";
	if (!strcmp(state, "failed"))
		return "has failed";
	return "can't be read";
}

struct text partition_text(const json_t *partition)
{
	char hart[32] = "its hart";
	struct text text;

	if (json_is_integer(report_get(partition, "hart")))
		snprintf(hart, sizeof(hart), "hart %lld", report_integer(partition, "hart"));
	snprintf(text.s, sizeof(text.s), "%s %s%.128s", hart, state_text(partition),
		 report_is_trouble(partition) ? "" : restarts_text(partition).s);
	return text;
}

struct text partition_complaint(const json_t *partition)
{
	if (*report_string(partition, "cause"))
		return text_plain(report_string(partition, "cause"));
	if (is_true(partition, "asks_to_restart_linux") && !is_true(partition, "can_restart_linux"))
		return (struct text){
			"the partition's file has `restart_after`, but the firmware lacks offlet's extension for restarts; boot an OpenSBI that is built with offlet_restart.c"
		};
	return (struct text){};
}

void show_partition(const json_t *partition)
{
	struct text complaint = partition_complaint(partition);

	if (!json_is_object(partition))
		return;
	printf("Partition: %s.\n", partition_text(partition).s);
	if (*complaint.s)
		printf("  %s%s%s\n", colour(stdout, report_is_trouble(partition) ? RED : YELLOW),
		       complaint.s, colour(stdout, PLAIN));
}
