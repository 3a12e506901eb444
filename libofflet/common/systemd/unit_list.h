/* SPDX-License-Identifier: MIT */
/*
 * The offlet@ units that systemd has loaded. A task can have several, since its name has several
 * spellings.
 */
#ifndef SYSTEMD_UNIT_LIST_H
#define SYSTEMD_UNIT_LIST_H

#include "common/bus/bus.h"

#define UNIT_PREFIX "offlet@"
#define UNIT_SUFFIX ".service"

/* The texts last as long as the reply that they were read from. */
struct listed_unit {
	const char *name;
	const char *state; /* systemd's ActiveState */
	const char *job_type; /* "" if it has no job */
	struct text instance;
	char task[HYPLET_NAME_SIZE];
};

/* Asks systemd, and doesn't wait. @on_list gets the reply, or an error. */
int unit_list_ask(sd_bus *bus, sd_bus_message_handler_t on_list, void *data);

/* Asks systemd, and waits. It fails without a failure(). */
int unit_list_get(sd_bus *bus, uint64_t timeout_us, sd_bus_message **list);

/* Go to the start of the list, and then read one unit at a time. */
void unit_list_rewind(sd_bus_message *list);
bool unit_list_next(sd_bus_message *list, struct listed_unit *unit);

/* Fills in the instance and the task of @unit, from its name. */
void unit_find_task(struct listed_unit *unit);

/* The unit that `offletctl start` takes for the installed file @path */
struct text unit_of_file(const char *path);

#endif
