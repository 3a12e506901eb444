// SPDX-License-Identifier: MIT
/* Draws and wipes the progress line, at most twice a second. */
#include "progress.h"

#define SHOW_EVERY_NS (NSEC_PER_SEC / 2)

void progress_begin(struct progress *progress)
{
	*progress = (struct progress){ .on_terminal = isatty(STDERR_FILENO),
				       .due_ns = clock_ns(CLOCK_MONOTONIC_COARSE) + SHOW_EVERY_NS };
}

bool progress_is_due(struct progress *progress)
{
	uint64_t now_ns;

	if (!progress->on_terminal)
		return false;
	now_ns = clock_ns(CLOCK_MONOTONIC_COARSE);
	if (now_ns < progress->due_ns)
		return false;
	progress->due_ns = now_ns + SHOW_EVERY_NS;
	return true;
}

void progress_show(struct progress *progress, const char *text, double fraction)
{
	progress_clear(progress);
	fputs(text, stderr);
	if (fraction >= 0)
		fprintf(stderr, " (%.0f%%)", 100 * fraction);
	progress->shown = true;
}

void progress_clear(struct progress *progress)
{
	if (progress->shown)
		fputs("\r\033[K", stderr);
	progress->shown = false;
}
