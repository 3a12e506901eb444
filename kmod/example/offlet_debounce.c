// SPDX-License-Identifier: GPL-2.0-only
/*
 * An offlet in a module of its own: count a switch's presses, ignoring its bounces.
 *
 *   rate: 1kHz
 *   offlet: {type: debounce, inputs: {button: GPIO5}, settings: [20]}
 *
 * A new level counts once it has been seen in that many cycles running. A hyplet gets the level
 * and the number of presses; without one, each change is a row.
 */
#include <linux/module.h>
#include <offlet.h>

enum { LEVEL, PRESSES };

static int debounce_setup(struct offlet_io *io)
{
	if (io->input_count != 1 || io->settings[0] <= 0)
		return -EINVAL;
	return 0;
}

static unsigned int debounce_begin(struct offlet_io *io, u64 now_ns)
{
	u64 *run = &io->state[0];

	if (offlet_get(&io->inputs[0]) == io->args[LEVEL])
		*run = 0;
	else
		*run += 1;
	if (*run < io->settings[0])
		return 0;
	*run = 0;
	io->row[LEVEL] = io->args[LEVEL] = !io->args[LEVEL];
	io->row[PRESSES] = io->args[PRESSES] += io->args[LEVEL];
	return OFFLET_ROW;
}

static const struct offlet_ops debounce = {
	.name = "debounce",
	.owner = THIS_MODULE,
	.cost_ns = 100,
	.columns = (const struct offlet_column[]){ { "level" }, { "presses" }, {} },
	.setup = debounce_setup,
	.begin = debounce_begin,
};

static int __init debounce_init(void)
{
	return offlet_register(&debounce, OFFLET_ANY_CPU);
}
module_init(debounce_init);

static void __exit debounce_exit(void)
{
	offlet_unregister(&debounce, OFFLET_ANY_CPU);
}
module_exit(debounce_exit);

MODULE_DESCRIPTION("An example offlet that debounces a switch");
MODULE_LICENSE("GPL");
