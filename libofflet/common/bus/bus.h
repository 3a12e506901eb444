/* SPDX-License-Identifier: MIT */
/* org.offlet.Offlet1: its names and errors, and calls to it. */
#ifndef BUS_BUS_H
#define BUS_BUS_H

#include <systemd/sd-bus.h>

#include "uapi/abi.h"
#include "common/util/text.h"

#define BUS_NAME "org.offlet.Offlet1"
#define BUS_PATH "/org/offlet/Offlet1"
#define BUS_TASKS BUS_PATH "/task"
#define BUS_CORES BUS_PATH "/core"
#define BUS_MANAGER BUS_NAME ".Manager"
#define BUS_TASK BUS_NAME ".Task"
#define BUS_CORE BUS_NAME ".Core"
#define BUS_GROUP "offlet"

#define SYSTEMD_MANAGER \
	"org.freedesktop.systemd1", "/org/freedesktop/systemd1", "org.freedesktop.systemd1.Manager"

#define auto_message cleanup(sd_bus_message_unrefp)
#define auto_bus_error cleanup(sd_bus_error_free)
#define auto_bus cleanup(sd_bus_flush_close_unrefp)

struct text bus_task_path(const char *name);

/* For the daemon: name the error that @err stands for, with failure() as its message. */
int bus_error_from_failure(sd_bus_error *error, int err);

/*
 * For clients. *@bus may be NULL or closed; these connect as needed. They return -EHOSTDOWN if
 * the daemon is not there. @task is a task's name, or NULL for the manager.
 */
int bus_connect(sd_bus **bus);
int bus_new_call(sd_bus **bus, const char *task, const char *method, sd_bus_message **ret);
int bus_send(sd_bus *bus, sd_bus_message *call, sd_bus_message **reply);
int bus_call(sd_bus **bus, const char *task, const char *method, sd_bus_message **reply,
	     const char *types, ...);

/* As bus_send(), for a method that an earlier release's daemon lacks: that gives -EOPNOTSUPP. */
int bus_send_new_method(sd_bus *bus, sd_bus_message *call, sd_bus_message **reply);

/* Returns a descriptor of the caller's own, from the start of @reply. */
int bus_take_descriptor(sd_bus_message *reply);

#endif
