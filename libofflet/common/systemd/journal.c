// SPDX-License-Identifier: MIT
/* Or else each entry would name this file as its CODE_FILE, beside the hyplet's own. */
#define SD_JOURNAL_SUPPRESS_LOCATION

#include "journal.h"

#include <ctype.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <systemd/sd-journal.h>

#include "common/util/text.h"

#define MOST_FIELDS 40

struct entry {
	int count;
	struct iovec fields[MOST_FIELDS];
};

/* The variable alone won't do: a child inherits it, even if its output goes elsewhere. */
bool stream_is_journal(FILE *stream)
{
	const char *journal = getenv("JOURNAL_STREAM");
	struct stat file;
	struct text own;

	if (!journal || fstat(fileno(stream), &file))
		return false;
	snprintf(own.s, sizeof(own.s), "%ju:%ju", (uintmax_t)file.st_dev, (uintmax_t)file.st_ino);
	return !strcmp(own.s, journal);
}

static printf_like(2, 3) void add_field(struct entry *entry, const char *format, ...)
{
	va_list args;
	char *field;
	int length;

	if (entry->count == MOST_FIELDS)
		return;
	va_start(args, format);
	length = vasprintf(&field, format, args);
	va_end(args);
	if (length >= 0)
		entry->fields[entry->count++] = (struct iovec){ field, length };
}

/* The key "reason" gives the field OFFLET_REASON. A null gives none. */
static void add_value(struct entry *entry, const char *key, const json_t *value)
{
	struct text name = text_plain(key);

	for (char *at = name.s; *at; at++)
		*at = (char)toupper((unsigned char)*at);
	if (json_is_integer(value))
		add_field(entry, "OFFLET_%s=%lld", name.s, json_integer_value(value));
	else if (json_is_string(value))
		add_field(entry, "OFFLET_%s=%s", name.s, text_plain(json_string_value(value)).s);
}

static bool send_entry(struct entry *entry, int priority, const char *id, const char *message)
{
	int err;

	add_field(entry, "MESSAGE=%s", text_plain(message).s);
	add_field(entry, "MESSAGE_ID=%s", id);
	add_field(entry, "PRIORITY=%d", priority);
	add_field(entry, "SYSLOG_FACILITY=%d", LOG_FAC(LOG_DAEMON));
	err = sd_journal_sendv(entry->fields, entry->count);
	for (int i = 0; i < entry->count; i++)
		free(entry->fields[i].iov_base);
	return err >= 0;
}

/* The member that a circuit's fault names, or else @report itself */
static const json_t *culprit_of(const json_t *report)
{
	const json_t *member;
	size_t index;

	json_array_foreach(report_get(report, "tasks"), index, member)
		if (json_equal(report_get(member, "name"), report_get(report, "fault.task")))
			return member;
	return report;
}

bool journal_fault(const json_t *report, const char *message, const char *unit)
{
	static const char *const of_culprit[] = { "runtime", "cpu",	 "hart",     "cycles",
						  "missed",  "overruns", "runaways", "faults" };
	const json_t *culprit = culprit_of(report);
	struct entry entry = {};
	const char *key;
	json_t *value;

	add_field(&entry, "SYSLOG_IDENTIFIER=offlet-%s", report_string(report, "name"));
	if (*unit)
		add_field(&entry, "OBJECT_SYSTEMD_UNIT=%s", unit);
	add_value(&entry, "task", report_get(report, "name"));
	if (culprit != report)
		add_field(&entry, "OFFLET_MEMBER=%s", report_member_name(culprit));
	json_object_foreach(report_get(report, "fault"), key, value)
		if (strcmp(key, "task") != 0)
			add_value(&entry, key, value);
	for (size_t i = 0; i < ARRAY_SIZE(of_culprit); i++)
		add_value(&entry, of_culprit[i], report_get(culprit, of_culprit[i]));
	add_value(&entry, "max_lateness_ns", report_get(culprit, "lateness_ns.max"));
	return send_entry(&entry, LOG_ERR, JOURNAL_TASK_FAILED, message);
}

bool journal_core(int priority, const char *id, unsigned int cpu, const char *message)
{
	struct entry entry = {};

	add_field(&entry, "OFFLET_CPU=%u", cpu);
	return send_entry(&entry, priority, id, message);
}
