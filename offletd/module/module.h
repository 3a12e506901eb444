/* SPDX-License-Identifier: MIT */
/* hyplet.ko. It is loaded when first needed, and let go when idle so that it can be unloaded. */
#ifndef OFFLETD_MODULE_H
#define OFFLETD_MODULE_H

#include <systemd/sd-event.h>

#include "uapi/abi.h"
#include "common/util/text.h"
#include "common/util/util.h"

/* @changed runs whenever a task or a core changes state. */
void module_init(sd_event *event, void (*changed)(void));

/* Replaces an idle module that is not the installed one. */
int module_load(void);
int module_unload(void);
void module_close(void);

/* Whether the installed file is another than the loaded one; and whether it is of our release. */
bool module_is_outdated(void);
bool module_installed_is_ours(void);

/* The references that keep it loaded, once the daemon has let go; and the modules among them. */
int module_count_users(void);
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
