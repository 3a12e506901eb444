/* SPDX-License-Identifier: GPL-2.0-only */
/* The chip that stands in for a board's own, as the rest of the module sees it */
#ifndef RIG_BOARD_CHIP_H
#define RIG_BOARD_CHIP_H

#define BOARD_CHIP_ID 2 /* of its platform device */

struct gpio_chip;

int board_chip_init(void);
void board_chip_describe(struct gpio_chip *chip);

#endif
