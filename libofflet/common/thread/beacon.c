// SPDX-License-Identifier: MIT
/* Makes beacons, and finds those of other processes in /proc/net/unix. */
#include "beacon.h"

#include <sched.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "common/util/text.h"

/* A listening socket's flags. They tell it from its connections, which show the same address. */
#define LISTENING "00010000"

static int new_socket(void)
{
	return socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

/* Returns the address's length. An abstract one starts with a zero byte, and ends without one. */
static socklen_t abstract_address(struct sockaddr_un *address, const char *text)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	copy_text(address->sun_path + 1, sizeof(address->sun_path) - 1, text);
	return offsetof(struct sockaddr_un, sun_path) + 1 + strlen(address->sun_path + 1);
}

int beacon_open(const char *kind, const struct beacon *beacon)
{
	auto_close int fd = new_socket();
	struct sockaddr_un address;
	struct text text;
	socklen_t length;

	snprintf(text.s, sizeof(text.s), "offlet/%s/%08x/%u/%d/%d/%s", kind, random_number(),
		 beacon->cpu, beacon->pid, beacon->tid, beacon->name);
	length = abstract_address(&address, text.s);
	if (fd < 0 || bind(fd, (struct sockaddr *)&address, length) || listen(fd, SOMAXCONN))
		return fail(-errno, "can't make a socket: %m; raise `ulimit -n`");
	return take_fd(&fd);
}

FILE *beacon_list(void)
{
	FILE *list = fopen("/proc/self/net/unix", "re");

	if (!list)
		set_failure("can't look for thread tasks in /proc/self/net/unix: %m; mount /proc");
	return list;
}

static bool names_a_realtime_thread(const struct beacon *beacon)
{
	struct sched_param scheduling;

	/*
	 * A task's real-time thread is never its process's first. This keeps a false beacon from
	 * naming one of the kernel's threads, many of which are real-time and pinned.
	 */
	if (beacon->pid == beacon->tid)
		return false;
	/* Signal 0 only asks whether the thread exists in that process. */
	if (tgkill(beacon->pid, beacon->tid, 0) && errno != EPERM)
		return false;
	return !sched_getparam(beacon->tid, &scheduling) && scheduling.sched_priority > 0;
}

static bool parse_line(const char *line, const char *kind, struct beacon *beacon)
{
	char flags[16], its_kind[16];

	if (sscanf(line, "%*s %*s %*s %15s %*s %*s %*s @%107[^\n]", flags, beacon->address) != 2 ||
	    strcmp(flags, LISTENING) != 0)
		return false;
	return sscanf(beacon->address, "offlet/%15[a-z]/%*x/%u/%d/%d/%63[^\n]", its_kind,
		      &beacon->cpu, &beacon->pid, &beacon->tid, beacon->name) == 5 &&
	       !strcmp(its_kind, kind);
}

bool beacon_next(FILE *list, const char *kind, struct beacon *beacon)
{
	char line[256];

	while (fgets(line, sizeof(line), list)) {
		if (!parse_line(line, kind, beacon))
			continue;
		if (!strcmp(kind, BEACON_GUARD) || !strcmp(kind, BEACON_RELOAD) ||
		    names_a_realtime_thread(beacon))
			return true;
	}
	return false;
}

int beacon_connect(const struct beacon *beacon)
{
	auto_close int fd = new_socket();
	struct sockaddr_un address;
	socklen_t length = abstract_address(&address, beacon->address);

	if (fd < 0 || connect(fd, (struct sockaddr *)&address, length))
		return -errno;
	return take_fd(&fd);
}
