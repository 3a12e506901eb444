// SPDX-License-Identifier: MIT
#include "fetch.h"

static int read_json(sd_bus_message *reply, json_t **ret)
{
	const char *text;

	*ret = sd_bus_message_read(reply, "s", &text) > 0 ? json_loads(text, 0, NULL) : NULL;
	return *ret ? 0 :
		      fail(-EPROTO,
			   "offletd's answer is not JSON; restart it, in case it is another version");
}

int fetch_report(sd_bus **bus, const char *task, json_t **ret)
{
	auto_message sd_bus_message *reply = NULL;

	return bus_call(bus, task, "Report", &reply, "") ?: read_json(reply, ret);
}

int fetch_status(sd_bus **bus, bool all, json_t **ret)
{
	auto_message sd_bus_message *reply = NULL;

	return bus_call(bus, NULL, "Status", &reply, "b", all) ?: read_json(reply, ret);
}

bool report_is_live(const json_t *report)
{
	return !strcmp(report_string(report, "state"), "running") ||
	       !strcmp(report_string(report, "state"), "starting");
}
