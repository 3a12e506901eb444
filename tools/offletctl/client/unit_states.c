// SPDX-License-Identifier: MIT
#include "unit_states.h"

#include <glob.h>
#include <systemd/sd-daemon.h>

#include "common/systemd/unit_list.h"

/* `status` is for when things go wrong, so a systemd that hangs must not hold it up for long. */
#define PATIENCE_US 2000000

/* systemd lists templates as unit files, but not their instances, which are only these links. */
#define ENABLING_LINKS                                             \
	"{/etc,/run,/usr/local/lib,/usr/lib,/lib}/systemd/system/" \
	"*.{wants,requires,upholds}/" UNIT_PREFIX "?*" UNIT_SUFFIX

json_t *unit_states_fetch(sd_bus *bus)
{
	auto_message sd_bus_message *list = NULL;
	struct listed_unit unit;
	json_t *units;

	if (!bus || sd_booted() <= 0 || unit_list_get(bus, PATIENCE_US, &list))
		return NULL;
	units = json_array();
	unit_list_rewind(list);
	while (unit_list_next(list, &unit))
		if (strcmp(unit.state, "inactive") != 0)
			json_array_append_new(units,
					      json_pack("{ss ss ss}", "task", unit.task, "unit",
							unit.name, "state", unit.state));
	return units;
}

bool unit_has_failed(const json_t *unit)
{
	return !strcmp(report_string(unit, "state"), "failed");
}

const json_t *unit_states_find(const json_t *units, const char *task)
{
	const json_t *unit, *found = NULL;
	size_t index;

	json_array_foreach(units, index, unit)
		if (!strcmp(report_string(unit, "task"), task) &&
		    (!found || unit_has_failed(found)))
			found = unit;
	return found;
}

json_t *enabled_tasks(void)
{
	glob_t links cleanup(globfree) = {};
	json_t *names = json_object();

	if (glob(ENABLING_LINKS, GLOB_BRACE, NULL, &links))
		return names;
	for (size_t i = 0; i < links.gl_pathc; i++) {
		struct listed_unit unit = { .name = strrchr(links.gl_pathv[i], '/') + 1 };

		unit_find_task(&unit);
		json_object_set_new(names, unit.task, json_true());
	}
	return names;
}
