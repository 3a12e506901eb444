/* SPDX-License-Identifier: MIT */
/* Stopping another process's thread task, with no help from the bus or systemd. */
#ifndef RUNNERS_THREAD_STOP_H
#define RUNNERS_THREAD_STOP_H

/*
 * Returns 0 once its outputs are safe, and -ESRCH if no thread task of that @name is starting or
 * running. -EACCES is for anyone but root, the group offlet and the task's own user. If its process
 * is frozen the daemon makes the outputs safe; with no daemon either, that gives -ETIMEDOUT.
 */
int thread_stop_directly(const char *name);

#endif
