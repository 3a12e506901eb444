/* SPDX-License-Identifier: MIT */
/* The D-Bus service. A method decodes, calls an ordinary function, and replies. */
#ifndef OFFLETD_SERVICE_H
#define OFFLETD_SERVICE_H

#include "cores/cores.h"
#include "tasks/tasks.h"

/* Connects, and connects again whenever the bus restarts. */
int service_start(sd_event *event);
void service_stop(void);
void service_announce_task(struct task *task, enum task_event event);
void service_announce_core(unsigned int cpu, enum hyplet_core_state before);

/* The task that a user means by @word, or NULL; see taskfile_meant_name(). */
struct task *service_find_task(const char *word);

/* access.c: 0 if the caller is root or in the group. */
int access_check(sd_bus_message *call);
void access_forget(void);

/* Methods are open to the bus, and those that need it ask access_check(), for a clearer refusal. */
#define ANY_CALLER SD_BUS_VTABLE_UNPRIVILEGED
#define HANDLER(name) static int name(sd_bus_message *call, void *data, sd_bus_error *error)

#define PROPERTY_NAME_SIZE 64
#define JSON_FLAGS (JSON_COMPACT | JSON_ENSURE_ASCII)

/* replies.c */
int reply_done(sd_bus_message *call, sd_bus_error *error, int err);
int reply_descriptor(sd_bus_message *call, sd_bus_error *error, int fd); /* and closes it */
int reply_json(sd_bus_message *call, const json_t *json);

/* Append the member of @report that a property mirrors: LatenessNs is "lateness_ns". */
int append_property(sd_bus_message *reply, const sd_bus_vtable *vtable, const char *property,
		    const json_t *report);

extern const sd_bus_vtable manager_vtable[], core_vtable[];

/* This one is made at run time, because it has a property for each of report_counters. */
const sd_bus_vtable *task_vtable(void);

#endif
