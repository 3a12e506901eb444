// SPDX-License-Identifier: GPL-2.0-only
/*
 * A logic analyser on the rig's outputs. A write of 1 to the parameter log_edges empties the log
 * and starts it, and 0 stops it. /proc/offlet_edges has a line for each edge: "TIME LINE LEVEL".
 */
#include "edge_log.h"

#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>

#define MOST_EDGES 8192
#define LONGEST_TEXT 32

static struct {
	u64 ns;
	const char *line;
	bool level;
} edges[MOST_EDGES];
static unsigned int edge_count;

bool edge_log_is_on;

void edge_log_add(const char *line, bool level, u64 ns)
{
	unsigned int i = edge_count;

	if (i == MOST_EDGES)
		return;
	edges[i].ns = ns;
	edges[i].line = line;
	edges[i].level = level;
	/* Pairs with the acquire in show_edges(). */
	smp_store_release(&edge_count, i + 1);
}

static int log_edges(const char *text, const struct kernel_param *unused)
{
	if (*text == '1')
		edge_count = 0;
	edge_log_is_on = *text == '1';
	return 0;
}
module_param_call(log_edges, log_edges, NULL, NULL, 0200);

static int show_edges(struct seq_file *file, void *unused)
{
	/* Pairs with the release in edge_log_add(). */
	unsigned int count = smp_load_acquire(&edge_count);

	for (unsigned int i = 0; i < count; i++)
		seq_printf(file, "%llu %s %d\n", edges[i].ns, edges[i].line, edges[i].level);
	return 0;
}

/* With a buffer that is big enough from the start, the text is made only once. */
static int open_edges(struct inode *inode, struct file *file)
{
	return single_open_size(file, show_edges, NULL, MOST_EDGES * LONGEST_TEXT);
}

void edge_log_init(void)
{
	static const struct proc_ops ops = {
		.proc_open = open_edges,
		.proc_read = seq_read,
		.proc_release = single_release,
	};

	proc_create("offlet_edges", 0444, NULL, &ops);
}
