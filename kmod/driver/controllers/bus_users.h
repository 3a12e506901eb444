/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef CONTROLLERS_BUS_USERS_H
#define CONTROLLERS_BUS_USERS_H

#include <linux/device.h>

#include "uapi/pi_controllers.h"

/* Refuses if a driver or a program is using the bus of @device. The caller has no lock. */
int bus_users_check(const struct pi_controller *model, struct device *device, char *why);

#endif
