// SPDX-License-Identifier: MIT
/*
 * usage: feeder TASK STEP...
 * A sender that follows a script. Column C of row N has N * (2 * C + 1), as hyplets/fed.c wants.
 *
 *	from=N	number the next row N
 *	put=N	put N rows, and wait for room as needed
 *	finish
 *	taken	wait until all are taken
 *	say=X	print X
 *	pause	wait to be killed
 */
#include "common/feed/sender.h"

#define BATCH 1000

static struct feed_sender sender;
static uint64_t next_row;

static int put(uint64_t count)
{
	static uint64_t words[BATCH * HYPLET_MAX_VARIABLES];

	while (count) {
		size_t width = sender.columns.count, rows = count < BATCH ? count : BATCH;
		ssize_t done;

		for (size_t i = 0; i < rows * width; i++)
			words[i] = (next_row + i / width) * (i % width * 2 + 1);
		done = feed_sender_put(&sender, words, rows);
		if (done < 0)
			return (int)done;
		next_row += done;
		count -= done;
		/* With no time-out, a wake-up that never comes hangs the test. */
		if ((size_t)done < rows)
			feed_sender_wait(&sender, -1);
	}
	return 0;
}

static int await_all_taken(void)
{
	int result;

	while (!(result = feed_sender_all_taken(&sender)))
		feed_sender_wait(&sender, -1);
	return result < 0 ? result : 0;
}

static int take_step(const char *step)
{
	const char *argument = step + strcspn(step, "=") + (strchr(step, '=') != NULL);

	if (!strncmp(step, "put=", 4))
		return put(strtoull(argument, NULL, 0));
	if (!strcmp(step, "finish"))
		return feed_sender_finish(&sender);
	if (!strcmp(step, "taken"))
		return await_all_taken();
	if (!strncmp(step, "from=", 5))
		next_row = strtoull(argument, NULL, 0);
	else if (!strncmp(step, "say=", 4))
		dprintf(STDOUT_FILENO, "%s\n", argument);
	else if (!strcmp(step, "pause"))
		pause();
	else
		return fail(-EINVAL, "unknown step %s", step);
	return 0;
}

int main(int argc, char **argv)
{
	auto_bus sd_bus *bus = NULL;
	int err = feed_sender_open(&sender, &bus, argc > 1 ? argv[1] : "");

	for (int i = 2; !err && i < argc; i++)
		err = take_step(argv[i]);
	feed_sender_close(&sender);
	if (err)
		fprintf(stderr, "%s\n", failure());
	return err != 0;
}
