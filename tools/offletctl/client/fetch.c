// SPDX-License-Identifier: MIT
#include "fetch.h"

static int read_json(sd_bus_message *reply, json_t **ret)
{
	json_t *json = NULL;
	const char *text;

	if (sd_bus_message_read(reply, "s", &text) > 0)
		json = json_loads(text, 0, NULL);
	if (!json)
		return fail(
			-EPROTO,
			"offletd's answer is not JSON; restart it, in case it is another version");
	*ret = json;
	return 0;
}

int fetch_report(sd_bus **bus, const char *task, json_t **ret)
{
	auto_message sd_bus_message *reply = NULL;
	int err = bus_call(bus, task, "Report", &reply, "");

	if (err)
		return err;
	return read_json(reply, ret);
}

int fetch_status(sd_bus **bus, bool all, json_t **ret)
{
	auto_message sd_bus_message *reply = NULL;
	int err = bus_call(bus, NULL, "Status", &reply, "b", all);

	if (err)
		return err;
	return read_json(reply, ret);
}

bool state_is_live(const char *state)
{
	return !strcmp(state, "running") || !strcmp(state, "starting");
}

bool report_is_live(const json_t *report)
{
	return state_is_live(report_string(report, "state"));
}
