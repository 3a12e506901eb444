/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef STAND_INS_ASM_ASM_OFFSETS_H
#define STAND_INS_ASM_ASM_OFFSETS_H

#define TASK_TI_KERNEL_SP 0

#endif
