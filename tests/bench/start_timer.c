// SPDX-License-Identifier: MIT
/*
 * Preloaded into `offletctl run`, this prints two of the process's CPU times, in nanoseconds: that
 * of the seal alone, and all that it has used by the end of the seal.
 */
#include <stdarg.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "uapi/abi.h"

static long cpu_time_ns(void)
{
	struct timespec used;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
	return used.tv_sec * 1000000000L + used.tv_nsec;
}

static int time_seal(int fd, void *seal)
{
	long before = cpu_time_ns();
	long result = syscall(SYS_ioctl, fd, HYPLET_SEAL, seal);
	long after = cpu_time_ns();

	fprintf(stderr, "seal %ld %ld\n", after - before, after);
	return (int)result;
}

int ioctl(int fd, unsigned long command, ...)
{
	va_list args;
	void *argument;

	va_start(args, command);
	argument = va_arg(args, void *);
	va_end(args);
	if (command == HYPLET_SEAL)
		return time_seal(fd, argument);
	return (int)syscall(SYS_ioctl, fd, command, argument);
}
