/* SPDX-License-Identifier: GPL-2.0-only */
/* hypISR on a held core: take a device's interrupt from Linux, aim it there, and give it back. */
#ifndef TRIGGERS_ROUTED_IRQ_H
#define TRIGGERS_ROUTED_IRQ_H

int routes_init(void);
void routes_exit(void);

#endif
