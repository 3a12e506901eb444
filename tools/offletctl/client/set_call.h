/* SPDX-License-Identifier: MIT */
/* The call to the daemon that changes a task's parameters, all of them at once. */
#ifndef CLIENT_SET_CALL_H
#define CLIENT_SET_CALL_H

#include "common/bus/bus.h"

int set_call_open(sd_bus **bus, const char *task, sd_bus_message **call);
int set_call_open_to_save(sd_bus **bus, const char *task, sd_bus_message **call);

/* The daemon parses @value, since it knows the parameter's type. */
void set_call_add(sd_bus_message *call, const char *name, const char *value);

int set_call_send(sd_bus *bus, sd_bus_message *call);

#endif
