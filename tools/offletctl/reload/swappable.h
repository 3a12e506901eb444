/* SPDX-License-Identifier: MIT */
/* What can take the place of what a task runs. A refusal says what to do instead. */
#ifndef RELOAD_SWAPPABLE_H
#define RELOAD_SWAPPABLE_H

#include "task/checked.h"

/* The file has to be the running task's in all but its parameters. */
int check_fingerprint(const struct checked *checked, uint32_t running);

/* What feed_loop_digest() gives for the rows that @part repeats, read as @columns; 0 with none */
int loop_digest_of(const struct taskfile *part, const struct hyplet_columns *columns,
		   uint64_t *digest);

/* The hyplet_digest of a task that was started from these files */
int digest_of_part(const struct checked *checked, size_t part, uint64_t *digest);

/* Whether the rebuilt hyplet of @part may be loaded, for a task with the status @running */
int check_swappable(const struct checked *checked, size_t part,
		    const struct hyplet_status *running);

/* Whether each link of @checked reads what one of the @running links does */
int check_links_stay(const struct checked *checked, const struct hyplet_link *running,
		     size_t count);

#endif
