/* SPDX-License-Identifier: MIT */
/* hyplet.ko. It is loaded when first needed, and let go when idle so that it can be unloaded. */
#ifndef OFFLETD_MODULE_H
#define OFFLETD_MODULE_H

#include <systemd/sd-event.h>

#include "uapi/hyplet.h"
#include "util/util.h"

/* @changed runs whenever a task or a core changes state. */
void module_init(sd_event *event, void (*changed)(void));

/* Replaces an idle module that is not the installed one. */
int module_load(void);
int module_unload(void);
void module_let_go(void);
bool module_is_outdated(void);

/* Returns the ioctl's result, or fails with @why if the module filled it in. @why may be NULL. */
int module_request(unsigned long command, void *argument, const char *why);

/* With no module loaded, there are no tasks and no cores. */
int module_info(struct hyplet_info *info);

#endif
