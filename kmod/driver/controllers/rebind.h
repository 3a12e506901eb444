/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Moves a controller between Linux's driver and ours. Linux calls system_events.c at each unbind,
 * so the caller must not have hyplet_lock. Calls for one controller come one at a time.
 */
#ifndef CONTROLLERS_REBIND_H
#define CONTROLLERS_REBIND_H

#include <linux/platform_device.h>

#include "core_clock.h"
#include "uapi/pi_controllers.h"

struct binding {
	const struct pi_controller *model;
	bool is_ours; /* our driver has it, and no unbind has begun; hyplet_lock guards this */
	struct task_struct *binder; /* the thread that is attaching our driver */

	/* Tasks may read these while it is ours. */
	struct platform_device *device;
	void __iomem *registers; /* mapped until the module goes, which a stranded core prevents */
	struct core_clock clock;
	struct gpio_desc *data_pins[PI_MOST_DATA_PINS]; /* so that nobody takes one as a line */

	struct pi_i2c_timing linux_timing;
};

/* One for each of pi_controllers[] */
extern struct binding bindings[PI_CONTROLLERS];

int rebind_init(void);
void rebind_exit(void);

/* The label of the GPIO chip that has the controllers' pins */
const char *rebind_chip_label(void);

/* Whether or not the first succeeds, the second must follow. */
int rebind_take(struct binding *binding, char *why);
void rebind_give_back(struct binding *binding);

#endif
