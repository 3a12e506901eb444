/* SPDX-License-Identifier: MIT */
/* The recorders of tasks on threads. They lie in the memfd that the daemon has, and so outlast us.
 */
#ifndef RUNNERS_THREAD_RECORDERS_H
#define RUNNERS_THREAD_RECORDERS_H

/* After thread_tasks_join(): give a recorder to each part that wants one. */
int thread_recorders_attach(int memory_fd);

#endif
