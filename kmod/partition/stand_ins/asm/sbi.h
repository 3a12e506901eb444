/* SPDX-License-Identifier: GPL-2.0-only */
/* The numbers are from the SBI's specification. */
#ifndef STAND_INS_ASM_SBI_H
#define STAND_INS_ASM_SBI_H

#define SBI_EXT_BASE 0x10
#define SBI_EXT_BASE_GET_SPEC_VERSION 0
#define SBI_EXT_BASE_PROBE_EXT 3

#define SBI_EXT_TIME 0x54494d45
#define SBI_EXT_TIME_SET_TIMER 0

#define SBI_EXT_HSM 0x48534d
#define SBI_EXT_HSM_HART_STOP 1

struct sbiret {
	long error;
	long value;
};

#endif
