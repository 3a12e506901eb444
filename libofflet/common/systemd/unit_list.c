// SPDX-License-Identifier: MIT
/* Calls systemd's ListUnitsByPatterns, and reads its reply. */
#include "unit_list.h"

#include "common/taskfile/taskfile.h"

static int new_list_call(sd_bus *bus, sd_bus_message **call)
{
	int err = sd_bus_message_new_method_call(bus, call, SYSTEMD_MANAGER, "ListUnitsByPatterns");

	if (err < 0)
		return err;
	return sd_bus_message_append(*call, "asas", 0, 1, UNIT_PREFIX "*" UNIT_SUFFIX);
}

int unit_list_ask(sd_bus *bus, sd_bus_message_handler_t on_list, void *data)
{
	auto_message sd_bus_message *call = NULL;
	int err = new_list_call(bus, &call);

	if (err >= 0)
		err = sd_bus_call_async(bus, NULL, call, on_list, data, 0);
	if (err < 0)
		return fail(-EIO, "can't ask systemd for its units: %s", strerror(-err));
	return 0;
}

int unit_list_get(sd_bus *bus, uint64_t timeout_us, sd_bus_message **list)
{
	auto_message sd_bus_message *call = NULL;
	int err = new_list_call(bus, &call);

	if (err >= 0)
		err = sd_bus_call(bus, call, timeout_us, NULL, list);
	return err < 0 ? err : 0;
}

void unit_list_rewind(sd_bus_message *list)
{
	sd_bus_message_rewind(list, true);
	sd_bus_message_enter_container(list, 'a', "(ssssssouso)");
}

bool unit_list_next(sd_bus_message *list, struct listed_unit *unit)
{
	if (sd_bus_message_read(list, "(ssssssouso)", &unit->name, NULL, NULL, &unit->state, NULL,
				NULL, NULL, NULL, &unit->job_type, NULL) <= 0)
		return false;
	unit_find_task(unit);
	return true;
}

void unit_find_task(struct listed_unit *unit)
{
	size_t length = strlen(unit->name) - strlen(UNIT_PREFIX UNIT_SUFFIX);

	snprintf(unit->instance.s, sizeof(unit->instance.s), "%.*s", (int)length,
		 unit->name + strlen(UNIT_PREFIX));
	taskfile_meant_name(unit->instance.s, unit->task);
}

struct text unit_of_file(const char *path)
{
	char instance[TASK_INSTANCE_SIZE];
	struct text unit;

	taskfile_instance(path, instance);
	snprintf(unit.s, sizeof(unit.s), UNIT_PREFIX "%s" UNIT_SUFFIX, instance);
	return unit;
}
