/* SPDX-License-Identifier: MIT */
/* What a machine shows of the controller that a task's `bus` names. The module sees who uses it. */
#ifndef MACHINE_BUS_CONTROLLERS_H
#define MACHINE_BUS_CONTROLLERS_H

#include "machine.h"

/* 0 if @bus names no controller, or one that @machine has and has enabled */
int bus_controller_check(const struct hyplet_bus *bus, const struct machine *machine);

/* Whether @line is a select of Linux's driver, which lets go of it when @bus is taken. */
bool bus_controller_frees_line(const struct hyplet_bus *bus, const struct machine *machine,
			       const struct gpio_line *line);

#endif
