// SPDX-License-Identifier: GPL-2.0-only
#include "restart_link.h"

#include "platform.h"
#include "protocol/restart_calls.h"

bool firmware_can_restart(void)
{
	struct sbiret found =
		firmware_call(SBI_EXT_BASE, SBI_EXT_BASE_PROBE_EXT, RESTART_EXTENSION, 0, 0);

	return !found.error && found.value;
}

void firmware_stop_linux(void)
{
	firmware_call(RESTART_EXTENSION, RESTART_CALL_STOP_LINUX, 0, 0, 0);
}

bool firmware_start_linux(void)
{
	return !firmware_call(RESTART_EXTENSION, RESTART_CALL_START_LINUX, 0, 0, 0).error;
}
