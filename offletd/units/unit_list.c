// SPDX-License-Identifier: MIT
/* Calls systemd's ListUnitsByPatterns, and reads its reply. */
#include "unit_list.h"

#include "common/taskfile/taskfile.h"

int unit_list_ask(sd_bus *bus, sd_bus_message_handler_t on_list, void *data)
{
	int err =
		sd_bus_call_method_async(bus, NULL, SYSTEMD_MANAGER, "ListUnitsByPatterns", on_list,
					 data, "asas", 0, 1, UNIT_PREFIX "*" UNIT_SUFFIX);

	if (err < 0)
		return fail(-EIO, "can't ask systemd for its units: %s", strerror(-err));
	return 0;
}

void unit_list_rewind(sd_bus_message *list)
{
	sd_bus_message_rewind(list, true);
	sd_bus_message_enter_container(list, 'a', "(ssssssouso)");
}

bool unit_list_next(sd_bus_message *list, struct listed_unit *unit)
{
	size_t length;

	if (sd_bus_message_read(list, "(ssssssouso)", &unit->name, NULL, NULL, &unit->state, NULL,
				NULL, NULL, NULL, &unit->job_type, NULL) <= 0)
		return false;
	length = strlen(unit->name) - strlen(UNIT_PREFIX UNIT_SUFFIX);
	snprintf(unit->instance.s, sizeof(unit->instance.s), "%.*s", (int)length,
		 unit->name + strlen(UNIT_PREFIX));
	taskfile_meant_name(unit->instance.s, unit->task);
	return true;
}
