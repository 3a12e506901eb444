// SPDX-License-Identifier: MIT
/*
 * Preloaded into offletd, this makes the loaded hyplet.ko pass for one of a release that the daemon
 * doesn't know. Any request but the frozen ones could mean anything to it, and so aborts the
 * daemon.
 */
#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "uapi/control.h"

#define UNKNOWN_ABI 1000

static int is_frozen(unsigned long command)
{
	if (_IOC_NR(command) >= _IOC_NR(HYPLET_INFO) &&
	    _IOC_NR(command) <= _IOC_NR(HYPLET_CORE_FORGET))
		return 1;
	return command == HYPLET_FORGET || command == HYPLET_STOP;
}

int ioctl(int fd, unsigned long command, ...)
{
	va_list args;
	void *argument;
	int result;

	va_start(args, command);
	argument = va_arg(args, void *);
	va_end(args);
	if (_IOC_TYPE(command) == HYPLET_IOC && !is_frozen(command))
		abort();
	result = (int)syscall(SYS_ioctl, fd, command, argument);
	if (!result && command == HYPLET_INFO)
		((struct hyplet_info *)argument)->abi = UNKNOWN_ABI;
	return result;
}
