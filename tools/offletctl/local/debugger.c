// SPDX-License-Identifier: MIT
#include "debugger.h"

#include <fcntl.h>
#include <signal.h>

#include "common/util/util.h"

#define TRACER_FIELD "\nTracerPid:"

bool debugger_is_attached(void)
{
	auto_close int fd = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
	char status[512] = {};
	const char *field;

	if (fd < 0 || read(fd, status, sizeof(status) - 1) < 0)
		return false;
	field = strstr(status, TRACER_FIELD);
	return field && strtol(field + strlen(TRACER_FIELD), NULL, 10) != 0;
}

/* Linux tells a debugger even of a signal that the process ignores. */
void debugger_show_abort(void)
{
	const struct sigaction ignore = { .sa_handler = SIG_IGN };
	struct sigaction usual;

	sigaction(SIGABRT, &ignore, &usual);
	raise(SIGABRT);
	sigaction(SIGABRT, &usual, NULL);
}
