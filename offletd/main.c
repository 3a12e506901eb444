// SPDX-License-Identifier: MIT
/*
 * offletd's command line and event loop. The daemon keeps no state that a task needs, so it can be
 * stopped or killed at any time.
 */
#include <signal.h>
#include <sys/prctl.h>
#include <systemd/sd-daemon.h>

#include "module/module.h"
#include "dbus/service.h"
#include "partition/partition_tasks.h"
#include "tasks/fault_log.h"

static const char usage[] =
	"Usage: offletd [--release-all | --version | --help]\n"
	"Takes cores from Linux for real-time tasks, and serves " BUS_NAME ".\n\n"
	"  --release-all  stop every task, give every core back, unload the module, and exit\n";

/* sd_event_set_signal_exit() does the same, but only from systemd 252 on. */
static int exit_on_signals(sd_event *event)
{
	sigset_t signals;
	int err;

	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	if (sigprocmask(SIG_BLOCK, &signals, NULL))
		return -errno;
	/* With no handler, a signal ends the loop. */
	err = sd_event_add_signal(event, NULL, SIGINT, NULL, NULL);
	if (err < 0)
		return err;
	return sd_event_add_signal(event, NULL, SIGTERM, NULL, NULL);
}

static int serve(void)
{
	sd_event *event cleanup(sd_event_unrefp) = NULL;
	int err;

	if (sd_event_default(&event) < 0 || exit_on_signals(event) < 0)
		return fail(-EIO, "can't make an event loop");
	sd_event_set_watchdog(event, true);
	module_init(event, sync_tasks_and_cores);

	/* Own the bus name first, so that a second daemon never touches the first one's cores. */
	err = service_start(event);
	if (err)
		return err;
	threads_restore(event);
	if (machine.can_hold && module_load())
		fprintf(stderr, "offletd: %s\n", failure());
	sync_tasks_and_cores();
	partition_start(event, &(struct partition_listeners){
				       .on_print = service_add_print,
				       .on_change = service_announce_partition,
			       });
	sd_notify(false, "READY=1");
	err = sd_event_loop(event);
	service_stop();
	module_close();
	if (err < 0)
		return fail(err, "the event loop failed: %s", strerror(-err));
	return 0;
}

static void keep_error(int *last, int err)
{
	if (err)
		*last = err;
}

/* Resetting a head frees its members too, so a loop that resets must not stand on one. */
static struct task *skip_members(struct task *task)
{
	while (task && task->part)
		task = task->next;
	return task;
}

/*
 * It goes on after a failure, so as to free all that it can, and returns the last failure. It never
 * looks at the partition, whose tasks aren't Linux's to stop.
 */
static int release_all(void)
{
	int err = 0;

	sync_tasks_and_cores();
	for (struct task *task = tasks; task; task = task->next)
		keep_error(&err, task_stop(task));
	sync_tasks_and_cores();
	for (struct task *task = skip_members(tasks), *next; task; task = next) {
		next = skip_members(task->next);
		keep_error(&err, task_reset(task));
	}
	for (unsigned int cpu = 0; cpu < HYPLET_MAX_CPUS; cpu++)
		if (core_states[cpu])
			keep_error(&err, core_release(cpu));
	/* A process that still has a task's descriptor keeps the module loaded, harmlessly. */
	if (!err && module_unload())
		fprintf(stderr, "offletd: %s\n", failure());
	return err;
}

static void announce_task(struct task *task, enum task_event event)
{
	fault_log_notice(task, event);
	service_announce_task(task, event);
}

int main(int argc, char **argv)
{
	const char *option = argc == 2 ? argv[1] : "";
	bool releases_all = !strcmp(option, "--release-all");
	int err;

	if (!strcmp(option, "--help") || !strcmp(option, "-h"))
		return fputs(usage, stdout) < 0;
	if (!strcmp(option, "--version"))
		return puts("offletd " OFFLET_VERSION) < 0;
	if (argc > 1 && !releases_all) {
		fputs(usage, stderr);
		return 2;
	}

	signal(SIGPIPE, SIG_IGN);
	/* Its large static tables are mostly unused, and a huge page would make 2 MiB resident. */
	prctl(PR_SET_THP_DISABLE, 1UL, 0UL, 0UL, 0UL);
	tasks_init(announce_task);
	cores_init(service_announce_core);
	if (releases_all)
		err = release_all();
	else
		err = serve();
	if (!err)
		return 0;
	fprintf(stderr, "offletd: %s\n", failure());
	return 1;
}
