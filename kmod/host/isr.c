// SPDX-License-Identifier: GPL-2.0-only
/* hypISR on an online core: a GPIO edge, a timer, or the start of another driver's handler. */
#include <linux/gpio/consumer.h>
#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/tracepoint.h>

#include "engine/cycle.h"
#include "monitor.h"
#include "online.h"
#include "support.h"

struct isr {
	struct task *task;
	struct hrtimer timer; /* the trigger itself, or the end of a pause */
	unsigned int irq;
	bool paused;
	u64 next_ns; /* no call begins before this */
	struct tracepoint *tracepoint;
	const struct irqaction *next_action;
};

static void run_cycle(struct isr *isr, u64 now, u64 now_ns, u64 late_ns)
{
	struct job *job = &isr->task->job;
	long result;

	if (job->ops->prepare)
		job->ops->prepare(&job->io);
	if (job->io.edge)
		job->io.edge->set(job->io.edge->chip, job->io.edge->offset, job->io.edge_level);
	if (job->ops->begin)
		job->ops->begin(&job->io, now_ns);
	if (online_call(isr->task, now, job->io.args, &result))
		job->failed = true;
	else if (job->ops->finish)
		job->ops->finish(&job->io, result);
	else if (result)
		WRITE_ONCE(job->shared->wakes, READ_ONCE(job->shared->wakes) + 1);
	count_cycle(job, late_ns, now_ns);
	if (job->failed) {
		job_make_safe(job);
		job->phase = JOB_ENDED;
	}
}

/*
 * Returns false if the interrupt came too soon and was dropped. After a call the hyplet rests at
 * least as long as it ran, so a storm leaves Linux half of the core.
 */
static bool serve(struct isr *isr, u64 late_ns)
{
	struct job *job = &isr->task->job;
	bool served = true, wake = false;
	u64 now, now_ns, wakes;

	online_lock();
	now = arch_counter();
	now_ns = clock_time_ns(&job->clock, now);
	if (job->phase == JOB_WAITING && now_ns < isr->next_ns) {
		job->counters.throttled++;
		served = false;
	} else if (job->phase == JOB_WAITING) {
		wakes = READ_ONCE(job->shared->wakes);
		run_cycle(isr, now, now_ns, late_ns);
		isr->next_ns = max(now_ns + isr->task->config.interrupt.min_gap_ns,
				   2 * clock_time_ns(&job->clock, arch_counter()) - now_ns);
		wake = job->failed || wakes != READ_ONCE(job->shared->wakes);
	}
	online_unlock();
	if (wake)
		monitor_kick();
	return served;
}

static int isr_claim(struct task *task, char *why)
{
	struct isr *isr = memory_alloc(sizeof(*isr));

	if (!isr)
		return -ENOMEM;
	isr->task = task;
	task->trigger_data = isr;
	return online_claim(task, why);
}

static enum hrtimer_restart edge_resume(struct hrtimer *timer)
{
	struct isr *isr = container_of(timer, struct isr, timer);

	WRITE_ONCE(isr->paused, false);
	enable_irq(isr->irq);
	return HRTIMER_NORESTART;
}

static irqreturn_t edge_interrupt(int irq, void *data)
{
	struct isr *isr = data;

	if (!serve(isr, 0)) {
		s64 wait_ns = isr->next_ns - clock_time_ns(&isr->task->job.clock, arch_counter());

		WRITE_ONCE(isr->paused, true);
		disable_irq_nosync(irq);
		hrtimer_start(&isr->timer, max(wait_ns, 0LL), HRTIMER_MODE_REL_HARD);
	}
	return IRQ_HANDLED;
}

static int edge_start(struct task *task, char *why)
{
	const struct hyplet_interrupt *interrupt = &task->config.interrupt;
	unsigned long edges = IRQF_TRIGGER_RISING | IRQF_TRIGGER_FALLING;
	int irq = gpiod_to_irq(task->lines.interrupt.desc), err = irq;
	struct isr *isr = task->trigger_data;

	if (interrupt->edge != HYPLET_EDGE_BOTH)
		edges = (interrupt->edge == HYPLET_EDGE_RISING) ^ interrupt->line.active_low ?
				IRQF_TRIGGER_RISING :
				IRQF_TRIGGER_FALLING;
	isr->irq = irq;
	hard_timer_init(&isr->timer, edge_resume);
	if (irq >= 0)
		err = request_irq(irq, edge_interrupt, edges | IRQF_NO_THREAD, task->config.name,
				  isr);
	if (err)
		return refuse(why, err, "line %s:%u can't interrupt (%pe); poll it instead",
			      interrupt->line.chip, interrupt->line.offset, ERR_PTR(err));
	online_begin(task);
	return 0;
}

static int edge_stop(struct task *task)
{
	struct isr *isr = task->trigger_data;

	online_end(task);
	synchronize_irq(isr->irq);
	hrtimer_cancel(&isr->timer);
	if (isr->paused)
		enable_irq(isr->irq);
	free_irq(isr->irq, isr);
	return 0;
}

const struct trigger trigger_edge = { NULL, isr_claim, edge_start, edge_stop, online_release };

static u64 period_ns(const struct task *task)
{
	return task->config.period_ns / task->config.period_divisor;
}

static enum hrtimer_restart timer_interrupt(struct hrtimer *timer)
{
	struct isr *isr = container_of(timer, struct isr, timer);
	ktime_t start = ktime_get();

	/* The timer itself waits out the rest, so that a storm of its own can't starve Linux. */
	isr->next_ns = 0;
	serve(isr, max(start - hrtimer_get_expires(timer), 0LL));
	isr->task->job.counters.missed +=
		max(hrtimer_forward(timer, 2 * ktime_get() - start, period_ns(isr->task)), 1ULL) -
		1;
	return job_has_ended(&isr->task->job) ? HRTIMER_NORESTART : HRTIMER_RESTART;
}

static int timer_start(struct task *task, char *why)
{
	struct isr *isr = task->trigger_data;

	hard_timer_init(&isr->timer, timer_interrupt);
	online_begin(task);
	/* On the core that starts the task, so that taskset chooses it. */
	hrtimer_start(&isr->timer, period_ns(task), HRTIMER_MODE_REL_PINNED_HARD);
	return 0;
}

static int timer_stop(struct task *task)
{
	struct isr *isr = task->trigger_data;

	online_end(task);
	hrtimer_cancel(&isr->timer);
	return 0;
}

const struct trigger trigger_hrtimer = { NULL, isr_claim, timer_start, timer_stop, online_release };

/* The tracepoint fires before each handler on a shared line; only the first one counts. */
static void handler_entry(void *data, int irq, struct irqaction *action)
{
	struct isr *isr = data;

	if (irq != isr->irq)
		return;
	if (action != isr->next_action)
		serve(isr, 0);
	isr->next_action = action->next;
}

static void match_tracepoint(struct tracepoint *tracepoint, void *data)
{
	if (!strcmp(tracepoint->name, "irq_handler_entry"))
		((struct isr *)data)->tracepoint = tracepoint;
}

static int linux_irq_start(struct task *task, char *why)
{
	struct isr *isr = task->trigger_data;
	int err;

	isr->irq = task->config.interrupt.number;
	if (!irq_has_action(isr->irq))
		return refuse(
			why, -ENODEV,
			"no driver handles interrupt %u; /proc/interrupts lists those that have one",
			isr->irq);
	for_each_kernel_tracepoint(match_tracepoint, isr);
	if (!isr->tracepoint)
		return refuse(why, -EOPNOTSUPP, "this kernel has no irq_handler_entry tracepoint");
	err = tracepoint_probe_register(isr->tracepoint, handler_entry, isr);
	if (!err)
		online_begin(task);
	return err;
}

static int linux_irq_stop(struct task *task)
{
	struct isr *isr = task->trigger_data;

	online_end(task);
	tracepoint_probe_unregister(isr->tracepoint, handler_entry, isr);
	tracepoint_synchronize_unregister();
	return 0;
}

const struct trigger trigger_linux_irq = { NULL, isr_claim, linux_irq_start, linux_irq_stop,
					   online_release };
