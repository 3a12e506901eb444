/* SPDX-License-Identifier: MIT */
/* The D-Bus service. A method decodes, calls an ordinary function, and replies. */
#ifndef OFFLETD_SERVICE_H
#define OFFLETD_SERVICE_H

#include "cores/cores.h"
#include "tasks/task_words.h"
#include "tasks/tasks.h"

/* Connects, and connects again whenever the bus restarts. */
int service_start(sd_event *event);
void service_stop(void);
void service_announce_task(struct task *task, enum task_event event);
void service_announce_core(unsigned int cpu, enum hyplet_core_state before);
void service_announce_partition(void);

/* Keeps a line of the task's log, and signals it. */
void service_add_print(struct task *task, const char *line);

/* access.c: 0 if the caller is root or in the group. */
int access_check(sd_bus_message *call);

/* The same, and then sync_tasks_and_cores(), so that the method sees the module as it is now. */
int access_check_and_sync(sd_bus_message *call);

/* The pid of the process that made @call, or UINT32_MAX if the bus can't tell */
uint32_t access_caller_pid(sd_bus_message *call);

/* Drops the remembered answers, which hold for only one run of the bus. */
void access_forget(void);

/*
 * sd-bus lets anyone call these methods. Those that need privilege call access_check() themselves,
 * because its refusal says what to do.
 */
#define ANY_CALLER SD_BUS_VTABLE_UNPRIVILEGED
#define HANDLER(name) static int name(sd_bus_message *call, void *data, sd_bus_error *error)

#define PROPERTY_NAME_SIZE 64
#define JSON_FLAGS (JSON_COMPACT | JSON_ENSURE_ASCII)

/* replies.c: these send the reply, or turn a negative errno and failure() into a D-Bus error. */
int reply_done(sd_bus_message *call, sd_bus_error *error, int err);
int reply_descriptor(sd_bus_message *call, sd_bus_error *error, int fd); /* and closes it */
int reply_json(sd_bus_message *call, const json_t *json);

/* Append the member of @report that a property mirrors: LatenessNs is "lateness_ns". */
int append_property(sd_bus_message *reply, const sd_bus_vtable *vtable, const char *property,
		    const json_t *report);

/* Append @object as an a{sv}, which is empty for a JSON null. */
int append_members(sd_bus_message *reply, const json_t *object);

extern const sd_bus_vtable manager_vtable[], core_vtable[];

/* This one is made at run time, because it has a property for each of report_counters. */
const sd_bus_vtable *task_vtable(void);

/* client_methods.c. Each one's @data is the struct task. */
int describe_to_client(sd_bus_message *call, void *data, sd_bus_error *error);
int connect_client(sd_bus_message *call, void *data, sd_bus_error *error);

/* thread_methods.c. RegisterThreadTask is the first protocol's form of AttachThreadTask. */
int prepare_thread_task(sd_bus_message *call, void *data, sd_bus_error *error);
int attach_thread_task(sd_bus_message *call, void *data, sd_bus_error *error);
int register_thread_task(sd_bus_message *call, void *data, sd_bus_error *error);

#endif
