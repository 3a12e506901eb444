/* SPDX-License-Identifier: GPL-2.0-only */
/* The payload never takes an interrupt in S-mode. */
#ifndef STAND_INS_LINUX_IRQFLAGS_H
#define STAND_INS_LINUX_IRQFLAGS_H

#define local_irq_save(flags) ((flags) = 0)
#define local_irq_restore(flags) ((void)(flags))

#endif
