/* SPDX-License-Identifier: GPL-2.0-only */
/* The linked bytes of module_services.c, as constants of the module. */
#include <linux/linkage.h>

	.section .rodata
SYM_DATA_START(hyplet_services_start)
	.incbin	SERVICES_FILE
SYM_DATA_END_LABEL(hyplet_services_start, SYM_L_GLOBAL, hyplet_services_end)
