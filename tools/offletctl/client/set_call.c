// SPDX-License-Identifier: MIT
#include "set_call.h"

static int open_call(sd_bus **bus, const char *task, const char *method, sd_bus_message **call)
{
	int err = bus_new_call(bus, task, method, call);

	if (err)
		return err;
	if (sd_bus_message_open_container(*call, 'a', "{sv}") < 0)
		return fail_memory();
	return 0;
}

int set_call_open(sd_bus **bus, const char *task, sd_bus_message **call)
{
	return open_call(bus, task, "Set", call);
}

int set_call_open_to_save(sd_bus **bus, const char *task, sd_bus_message **call)
{
	return open_call(bus, task, "SetAndSave", call);
}

void set_call_add(sd_bus_message *call, const char *name, const char *value)
{
	sd_bus_message_append(call, "{sv}", name, "s", value);
}

int set_call_send(sd_bus *bus, sd_bus_message *call)
{
	if (sd_bus_message_close_container(call) < 0)
		return fail_memory();
	return bus_send_new_method(bus, call, NULL);
}
