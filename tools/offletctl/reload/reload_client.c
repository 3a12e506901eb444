// SPDX-License-Identifier: MIT
#include "reload_client.h"

#include "common/thread/stop_socket.h"
#include "reload_protocol.h"

/* The process answers at once, unless it is suspended or busy with another reload. */
#define FIRST_ANSWER_MS 20000

/* Any user can make a beacon, so only one that is an operator's counts. Returns -ESRCH at the end.
 */
static int connect_to_next(FILE *list, const json_t *report)
{
	const struct stop_socket trusted = stop_socket_rules(geteuid());
	struct beacon beacon;

	while (list && beacon_next(list, BEACON_RELOAD, &beacon)) {
		auto_close int connection = -1;

		if (strcmp(beacon.name, report_string(report, "name")) != 0)
			continue;
		connection = beacon_connect(&beacon);
		if (connection >= 0 && stop_socket_allows(&trusted, connection))
			return take_fd(&connection);
	}
	return -ESRCH;
}

static json_t *new_request(const json_t *report)
{
	return json_pack("{sI}", "started_ns", report_integer(report, "started_ns"));
}

/* Returns -ESRCH if the process runs a namesake. */
static int ask(int connection, const json_t *report, json_t **answer)
{
	auto_json json_t *request = new_request(report), *first = NULL;
	const char *name = report_string(report, "name");
	int err = reload_send(connection, request);

	/* A caller who has no right is told so at once, and its request is not read. */
	if (!err || err == -EPIPE || err == -ECONNRESET)
		err = reload_receive(connection, FIRST_ANSWER_MS, &first);
	if (err == -ETIMEDOUT)
		return fail(
			err,
			"the process of task %s doesn't answer, so nothing was applied; resume it if it is suspended, or wait for another reload to end",
			name);
	if (!err && json_is_false(report_get(first, "is_mine")))
		return -ESRCH;
	if (!err && !report_get(first, "error"))
		err = reload_receive(connection, -1, answer);
	else
		*answer = take(first);
	if (err)
		return fail(-EPIPE, "task %s ended during the reload; see `offletctl status %s`",
			    name, name);
	if (report_get(*answer, "error"))
		return fail(-EINVAL, "%s", report_string(*answer, "error"));
	return 0;
}

int reload_ask_for_swap(const json_t *report, json_t **answer)
{
	auto_fclose FILE *list = beacon_list();

	for (;;) {
		auto_close int connection = connect_to_next(list, report);
		int err;

		if (connection < 0)
			return fail(
				-ESRCH,
				"a hyplet of task %s has been rebuilt, but the task's process takes no new code, so nothing was applied; restart the task",
				report_string(report, "name"));
		err = ask(connection, report, answer);
		if (err != -ESRCH)
			return err;
	}
}

void reload_tell_applied(const json_t *report, json_t *notes)
{
	auto_fclose FILE *list = beacon_list();
	auto_json json_t *request = new_request(report);

	json_object_set(request, "applied", notes);
	for (int connection; (connection = connect_to_next(list, report)) >= 0; close(connection))
		reload_send(connection, request);
}
