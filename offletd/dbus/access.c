// SPDX-License-Identifier: MIT
/*
 * Decides whether a caller is root or in the group. It asks the bus, which noted the credentials
 * when the caller connected. /proc is not used, because by now the pid may belong to another
 * process.
 */
#include <grp.h>

#include "service.h"

/* The latest answers. A bus never reuses a unique name, so each holds until the bus restarts. */
static struct {
	char sender[32];
	bool allowed;
} verdicts[32];
static size_t next_verdict;

void access_forget(void)
{
	memset(verdicts, 0, sizeof(verdicts));
}

static bool lists_group(sd_bus_message *reply)
{
	const struct group *group = getgrnam(BUS_GROUP);
	bool listed = false;
	uint32_t gid;

	sd_bus_message_enter_container(reply, 'v', "au");
	sd_bus_message_enter_container(reply, 'a', "u");
	while (sd_bus_message_read(reply, "u", &gid) > 0)
		listed |= group && gid == group->gr_gid;
	sd_bus_message_exit_container(reply);
	sd_bus_message_exit_container(reply);
	return listed;
}

static bool ask_bus(sd_bus *bus, const char *sender)
{
	auto_message sd_bus_message *reply = NULL;
	bool allowed = false;
	const char *key;
	uint32_t uid;

	if (sd_bus_call_method(bus, "org.freedesktop.DBus", "/org/freedesktop/DBus",
			       "org.freedesktop.DBus", "GetConnectionCredentials", NULL, &reply,
			       "s", sender) < 0 ||
	    sd_bus_message_enter_container(reply, 'a', "{sv}") < 0)
		return false;
	while (sd_bus_message_enter_container(reply, 'e', "sv") > 0 &&
	       sd_bus_message_read(reply, "s", &key) > 0) {
		if (!strcmp(key, "UnixUserID"))
			allowed |= sd_bus_message_read(reply, "v", "u", &uid) > 0 && !uid;
		else if (!strcmp(key, "UnixGroupIDs"))
			allowed |= lists_group(reply);
		else
			sd_bus_message_skip(reply, "v");
		sd_bus_message_exit_container(reply);
	}
	return allowed;
}

int access_check(sd_bus_message *call)
{
	const char *sender = sd_bus_message_get_sender(call);
	size_t i = 0;

	/* An empty name would match an unused entry. The bus knows nobody by this one. */
	if (!sender)
		sender = "?";
	while (i < ARRAY_SIZE(verdicts) && strcmp(verdicts[i].sender, sender) != 0)
		i++;
	if (i == ARRAY_SIZE(verdicts)) {
		i = next_verdict++ % ARRAY_SIZE(verdicts);
		COPY_TEXT(verdicts[i].sender, sender);
		verdicts[i].allowed = ask_bus(sd_bus_message_get_bus(call), sender);
	}
	if (verdicts[i].allowed)
		return 0;
	return fail(-EACCES, "permission denied: that is for root and the group " BUS_GROUP
			     "; use sudo, or `adduser $USER " BUS_GROUP "` and log in again");
}

int access_check_and_sync(sd_bus_message *call)
{
	return sync_after(access_check(call));
}

uint32_t access_caller_pid(sd_bus_message *call)
{
	sd_bus_creds *creds cleanup(sd_bus_creds_unrefp) = NULL;
	pid_t pid;

	if (sd_bus_query_sender_creds(call, SD_BUS_CREDS_PID, &creds) < 0 ||
	    sd_bus_creds_get_pid(creds, &pid) < 0)
		return UINT32_MAX;
	return pid;
}
