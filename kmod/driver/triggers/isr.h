/* SPDX-License-Identifier: GPL-2.0-only */
/* hypISR on an online core: what the edge, the timer and the driver's interrupt have in common. */
#ifndef TRIGGERS_ISR_H
#define TRIGGERS_ISR_H

#include <linux/interrupt.h>

#include "driver/task.h"

typedef void isr_hook_fn(void *isr, int irq, struct irqaction *action);

struct isr {
	struct task *task;
	u64 least_gap; /* in ticks, from the start of one call to the next */
	struct hrtimer timer; /* the trigger itself, or the end of an edge's pause */
	unsigned int irq;
	unsigned int cpu; /* that the timer is on */
	const struct irqaction *next_action;
	struct tracepoint *tracepoint;
	isr_hook_fn *hook;
};

/* A trigger's claim. The task's trigger_data is then a struct isr. */
int isr_claim(struct task *task, char *why);

/* From an interrupt. Returns false, with no call, before the job's `due` and after its end. */
bool isr_serve(struct isr *isr);

/* The nanoseconds until isr_serve() would call the hyplet. */
u64 isr_wait_ns(const struct isr *isr);

/* Have @hook called before every interrupt handler. Fails with -EOPNOTSUPP if Linux can't. */
int isr_hook(struct isr *isr, isr_hook_fn *hook);

/* Returns once the hook, if there is one, can't be running. */
void isr_unhook(struct isr *isr);

#endif
