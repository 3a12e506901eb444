// SPDX-License-Identifier: MIT
/* The methods behind <offlet/client.h>. common/client/client_protocol.h has the overview. */
#include "service.h"
#include "tasks/describe.h"

static int find_run(sd_bus_message *call, const struct task *task,
		    const struct run_description **ret)
{
	uint64_t started_ns = ANY_RUN;
	uint32_t protocol = 0;

	sd_bus_message_read(call, "ut", &protocol, &started_ns);
	if (protocol != CLIENT_PROTOCOL)
		return fail(
			-EOPNOTSUPP,
			"this program's libofflet and offletd are of different versions; upgrade both, and restart whichever is older");
	return task_describe_run(task, started_ns, ret);
}

int describe_to_client(sd_bus_message *call, void *data, sd_bus_error *error)
{
	auto_message sd_bus_message *reply = NULL;
	const struct run_description *run = NULL;
	/*
	 * Descriptors in replies that nobody reads count against the daemon, and the bus stops
	 * reading from it at 64. So only the group gets one.
	 */
	bool gets_lifeline = !access_check(call);
	int lifeline, err = find_run(call, data, &run);

	if (err)
		return reply_done(call, error, err);
	lifeline = gets_lifeline ? task_lifeline(data, run->started_ns) : 0;
	if (lifeline < 0)
		return reply_done(call, error, lifeline);
	err = sd_bus_message_new_method_return(call, &reply);
	if (err >= 0)
		err = sd_bus_message_append(reply, "ah", gets_lifeline ? 1 : 0, lifeline);
	if (err >= 0)
		err = sd_bus_message_append_array(reply, 'y', run,
						  run_description_size(run->part_count));
	if (err < 0)
		return err;
	return sd_bus_send(NULL, reply, NULL);
}

static int reply_connection(sd_bus_message *call, const int fds[CONNECTION_FDS])
{
	if (fds[CONNECTION_NEWS] < 0)
		return sd_bus_reply_method_return(call, "ah", 0);
	if (fds[CONNECTION_ORDERS] < 0)
		return sd_bus_reply_method_return(call, "ah", 1, fds[CONNECTION_NEWS]);
	return sd_bus_reply_method_return(call, "ah", CONNECTION_FDS, fds[CONNECTION_NEWS],
					  fds[CONNECTION_ORDERS], fds[CONNECTION_MEMORY]);
}

int connect_client(sd_bus_message *call, void *data, sd_bus_error *error)
{
	int fds[CONNECTION_FDS] = { -1, -1, -1 };
	const struct run_description *run;
	const struct task *task = data;
	int result, err = access_check(call);

	if (!err)
		err = find_run(call, task, &run);
	if (!err)
		err = task->ops->connect(task, fds);
	result = err ? reply_done(call, error, err) : reply_connection(call, fds);
	for (size_t i = 0; i < CONNECTION_FDS; i++)
		close_p(&fds[i]);
	return result;
}
