/* SPDX-License-Identifier: MIT */
/* The daemon's access to hyplet.ko, which is loaded when first needed and closed when idle. */
#ifndef OFFLETD_MODULE_H
#define OFFLETD_MODULE_H

#include <systemd/sd-event.h>

#include "uapi/abi.h"
#include "common/util/text.h"
#include "common/util/util.h"

/* @changed runs whenever a task or a core changes state. */
void module_init(sd_event *event, void (*changed)(void));

/* Loads the module. If one is loaded that is idle and not the installed one, it is replaced. */
int module_load(void);
int module_unload(void);

/* Closes /dev/hyplet, so that the module can be unloaded. The next request opens it again. */
void module_close(void);

/* Whether the installed hyplet.ko differs from the loaded one. */
bool module_is_outdated(void);

/* Whether the installed hyplet.ko is of the same release as this daemon. */
bool module_installed_is_ours(void);

/* Closes the module, and returns how many references still keep it loaded. */
int module_count_users(void);

/* The names of the other modules that use it. */
struct text module_holders(void);

/* The loaded module's HYPLET_ABI, which after an upgrade may not be ours; or an error. */
int module_abi(void);

/* Fails with -EOPNOTSUPP if the loaded module is of a version that doesn't take this request. */
int module_check(unsigned long command);

/* Returns the ioctl's result, or fails with @why if the module filled it in. @why may be NULL. */
int module_request(unsigned long command, void *argument, const char *why);

/* Returns a descriptor that speaks the loaded module's ABI, so call upgrade_prepare() first. */
int module_create(struct hyplet_create *request);

/* As much of a task's status as can be had from the loaded module, whatever its version. */
int module_status(__u32 id, struct hyplet_status *status);

/* With no module loaded, there are no tasks and no cores. */
int module_info(struct hyplet_info *info);

/* The frequency of the cores' counter, as module_info() last learnt it. */
uint64_t module_counter_hz(void);

#endif
