// SPDX-License-Identifier: MIT
#include "units.h"

#include <systemd/sd-daemon.h>
#include <systemd/sd-login.h>

static struct text unit_name(const char *name)
{
	struct text unit;

	snprintf(unit.s, sizeof(unit.s), "offlet@%s.service", name);
	return unit;
}

int unit_check_installed(const char *name)
{
	char path[PATH_MAX];

	return taskfile_installed(name, path) ?
		       0 :
		       fail(-ESRCH,
			    "there is no task '%s'; install its file as " TASKFILE_DIRECTORY
			    "/NAME.yaml",
			    name);
}

int unit_request(sd_bus *bus, const char *method, const char *name, struct text *job)
{
	auto_bus_error sd_bus_error error = SD_BUS_ERROR_NULL;
	auto_message sd_bus_message *reply = NULL;
	const char *path;

	if (sd_booted() <= 0)
		return fail(-EOPNOTSUPP, "systemd is not running; use `offletctl run %s`", name);
	if (sd_bus_call_method(bus, SYSTEMD_MANAGER, method, &error, &reply, "ss",
			       unit_name(name).s, "replace") < 0 ||
	    sd_bus_message_read(reply, "o", &path) < 0)
		return fail(-EIO, "systemd refused: %s", error.message ?: "no answer");
	COPY_TEXT(job->s, path);
	return 0;
}

void unit_clear_failure(sd_bus *bus, const char *name)
{
	if (sd_booted() > 0)
		sd_bus_call_method(bus, SYSTEMD_MANAGER, "ResetFailedUnit", NULL, NULL, "s",
				   unit_name(name).s);
}

bool unit_is_in_charge(const char *name)
{
	const struct task *task = task_find(name);
	auto_free char *unit = NULL;

	if (sd_booted() <= 0)
		return false;
	/* With no task running, the unit may be waiting to restart it. */
	if (!task || !task_is_live(task))
		return !unit_check_installed(name);
	return task->pid > 0 && sd_pid_get_unit(task->pid, &unit) >= 0 &&
	       !strcmp(unit, unit_name(name).s);
}
