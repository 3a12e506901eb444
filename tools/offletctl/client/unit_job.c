// SPDX-License-Identifier: MIT
#include "unit_job.h"

#include <systemd/sd-daemon.h>

#include "common/bus/wait.h"

/* The "unit" or the "result" of our own job, or "" if it has not ended */
static const char *ended_field(const struct unit_job *job, const char *key)
{
	return report_string(json_object_get(job->ended, job->path.s), key);
}

static int on_job_removed(sd_bus_message *message, void *data, sd_bus_error *error)
{
	const char *path, *unit, *result;
	struct unit_job *job = data;

	if (sd_bus_message_read(message, "uoss", NULL, &path, &unit, &result) > 0)
		json_object_set_new(job->ended, path,
				    json_pack("{ss ss}", "unit", unit, "result", result));
	job->is_over = *ended_field(job, "result");
	return 0;
}

int unit_job_request(struct unit_job *job, const char *method, const char *word)
{
	auto_message sd_bus_message *reply = NULL;
	const char *path;
	int err = bus_connect(&job->bus);

	if (err)
		return err;
	/* Neither call is waited for. The bus keeps them in order, and systemd may be hung. */
	job->ended = json_object();
	sd_bus_match_signal_async(job->bus, NULL, SYSTEMD_MANAGER, "JobRemoved", on_job_removed,
				  NULL, job);
	if (sd_booted() > 0)
		sd_bus_call_method_async(job->bus, NULL, SYSTEMD_MANAGER, "Subscribe", NULL, NULL,
					 "");
	/* D-Bus takes only UTF-8, and the daemon reads the escapes that stand for other bytes. */
	err = bus_call(&job->bus, NULL, method, &reply, "s", text_plain(word).s);
	if (err)
		return err;
	if (sd_bus_message_read(reply, "o", &path) <= 0)
		return fail(-EPROTO,
			    "offletd named no job; restart it, in case it is another version");
	COPY_TEXT(job->path.s, path);
	job->is_over = *ended_field(job, "result");
	return 0;
}

/* The unit's process leaves the reason for its failure as the unit's status. */
static struct text unit_status_line(sd_bus *bus, const char *unit)
{
	auto_free char *path = NULL, *status = NULL;
	struct text line = {};

	if (sd_bus_path_encode("/org/freedesktop/systemd1/unit", unit, &path) >= 0 &&
	    sd_bus_get_property_string(bus, "org.freedesktop.systemd1", path,
				       "org.freedesktop.systemd1.Service", "StatusText", NULL,
				       &status) >= 0 &&
	    *status)
		snprintf(line.s, sizeof(line.s), "\nThe unit last said: %s", status);
	return line;
}

int unit_job_await(struct unit_job *job, uint64_t timeout_us)
{
	const char *unit;
	int err;

	if (!strcmp(job->path.s, "/"))
		return 0;
	err = bus_wait_until(job->bus, &job->is_over, timeout_us);
	if (err == -ETIMEDOUT)
		return fail(
			err,
			"systemd is still at work on its unit, or on one that depends on it; see `systemctl list-jobs`");
	if (err)
		return fail(
			-EHOSTDOWN,
			"lost the system bus before systemd's job had ended; see `systemctl list-jobs`");
	if (!strcmp(ended_field(job, "result"), "done"))
		return 0;
	unit = ended_field(job, "unit");
	return fail(-EIO, "the job for %s ended as '%s'; see `journalctl -eu '%s'`%s", unit,
		    ended_field(job, "result"), unit, unit_status_line(job->bus, unit).s);
}

bool unit_job_was_cancelled(const struct unit_job *job)
{
	return !strcmp(ended_field(job, "result"), "canceled");
}

void unit_job_clear(struct unit_job *job)
{
	sd_bus_close_unref(job->bus);
	json_decref(job->ended);
}

int unit_job_run(const char *method, const char *word)
{
	struct unit_job job cleanup(unit_job_clear) = {};
	int err = unit_job_request(&job, method, word);

	if (err)
		return err;
	return unit_job_await(&job, UINT64_MAX);
}
