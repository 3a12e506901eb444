// SPDX-License-Identifier: GPL-2.0-only
/* hypISR from a GPIO edge. A line that interrupts too soon is masked until its time is up. */
#include <linux/gpio/consumer.h>

#include "all.h"
#include "isr.h"
#include "online_guard.h"
#include "support/support.h"

static enum hrtimer_restart edge_resume(struct hrtimer *timer)
{
	struct isr *isr = container_of(timer, struct isr, timer);

	enable_irq(isr->irq);
	return HRTIMER_NORESTART;
}

static irqreturn_t edge_interrupt(int irq, void *data)
{
	struct isr *isr = data;

	if (isr_serve(isr))
		return IRQ_HANDLED;
	disable_irq_nosync(irq);
	if (!job_has_ended(&isr->task->job))
		hrtimer_start(&isr->timer, (ktime_t)isr_wait_ns(isr), HRTIMER_MODE_REL_HARD);
	return IRQ_HANDLED;
}

/* A task's edges are those of the line's active level. Linux wants the electrical ones. */
static unsigned long electrical_edges(const struct hyplet_interrupt *interrupt)
{
	if (interrupt->edge == HYPLET_EDGE_BOTH)
		return IRQF_TRIGGER_RISING | IRQF_TRIGGER_FALLING;
	if ((interrupt->edge == HYPLET_EDGE_RISING) ^ interrupt->line.active_low)
		return IRQF_TRIGGER_RISING;
	return IRQF_TRIGGER_FALLING;
}

static int request_edge(struct task *task, struct isr *isr)
{
	int irq = gpiod_to_irq(lines_interrupt(&task->lines));

	if (irq < 0)
		return irq;
	isr->irq = irq;
	return request_irq(irq, edge_interrupt,
			   electrical_edges(&task->config.interrupt) | IRQF_NO_THREAD |
				   IRQF_NO_AUTOEN,
			   task->config.name, isr);
}

static int edge_start(struct task *task, char *why)
{
	const struct hyplet_pin *line = &task->config.interrupt.line;
	struct isr *isr = task->trigger_data;
	int err;

	hard_timer_init(&isr->timer, edge_resume);
	err = request_edge(task, isr);
	if (err)
		return refuse(why, err, "line %s:%u can't interrupt (%pe); poll it instead",
			      line->chip, line->offset, ERR_PTR(err));
	online_begin(task);
	enable_irq(isr->irq);
	return 0;
}

static int edge_stop(struct task *task)
{
	struct isr *isr = task->trigger_data;

	online_end(task);
	disable_irq(isr->irq);
	hrtimer_cancel(&isr->timer);
	free_irq(isr->irq, isr);
	return 0;
}

const struct trigger trigger_edge = {
	.claim = isr_claim,
	.start = edge_start,
	.stop = edge_stop,
	.release = online_release,
};
