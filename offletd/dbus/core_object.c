// SPDX-License-Identifier: MIT
/* The interface org.offlet.Offlet1.Core, whose properties mirror core_report(). */
#include "service.h"

/* @data points to the core's entry in core_states, which is how its number is known. */
static int get_core_property(sd_bus *from, const char *path, const char *interface,
			     const char *property, sd_bus_message *reply, void *data,
			     sd_bus_error *error)
{
	auto_json json_t *report = core_report((__u8 *)data - core_states);

	return append_property(reply, core_vtable, property, report);
}

const sd_bus_vtable core_vtable[] = {
	SD_BUS_VTABLE_START(0),
	SD_BUS_PROPERTY("Cpu", "i", get_core_property, 0, SD_BUS_VTABLE_PROPERTY_CONST),
	SD_BUS_PROPERTY("State", "s", get_core_property, 0, SD_BUS_VTABLE_PROPERTY_EMITS_CHANGE),
	SD_BUS_PROPERTY("Reserved", "b", get_core_property, 0, 0),
	SD_BUS_PROPERTY("Kept", "b", get_core_property, 0, 0),
	SD_BUS_PROPERTY("Progress", "t", get_core_property, 0, 0),
	SD_BUS_PROPERTY("Cause", "s", get_core_property, 0, 0),
	SD_BUS_PROPERTY("Tasks", "as", get_core_property, 0, 0),
	SD_BUS_PROPERTY("Load", "d", get_core_property, 0, 0),
	SD_BUS_PROPERTY("AdmittedLoad", "d", get_core_property, 0, 0),
	SD_BUS_VTABLE_END,
};
