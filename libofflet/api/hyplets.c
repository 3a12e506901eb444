// SPDX-License-Identifier: MIT
/* The public calls on cores and hyplets. */
#include <sys/ioctl.h>

#include "api.h"
#include "common/bus/bus.h"
#include "common/report/report.h"

/*
 * Connecting can take as long as unplugging the core, so a connection is kept for the next call.
 * This keeps @bus, and returns the one that was kept before. Either may be NULL.
 */
static sd_bus *swap_kept_bus(sd_bus *bus)
{
	static sd_bus *kept;
	static uid_t kept_by;
	sd_bus *earlier;

	hold_api_lock();
	/* The bus knows a caller as it was when it connected, so another user needs a new one. */
	if (kept_by != geteuid())
		kept = sd_bus_close_unref(kept);
	earlier = kept;
	kept = bus;
	kept_by = geteuid();
	return earlier;
}

static int core_call(const char *method, int cpu)
{
	auto_bus sd_bus *bus = NULL;
	int err;

	if (cpu < 0)
		return fail(-EINVAL, "%d is not a CPU; give a core's number", cpu);
	bus = swap_kept_bus(NULL);
	/* Reading what has come meanwhile shows whether the bus is still there. */
	while (bus && sd_bus_process(bus, NULL) > 0)
		;
	err = bus_call(&bus, NULL, method, NULL, "u", cpu);
	if (!err)
		bus = swap_kept_bus(bus);
	return err;
}

int hyplet_drop_cpu(int cpu)
{
	return core_call("HoldCore", cpu);
}

int hyplet_return_cpu(int cpu)
{
	return core_call("ReleaseCore", cpu);
}

static int assign(struct hyplet_config *config, hyp_function function)
{
	struct assignment *assignment;
	struct ranges needs = {};
	int err;

	err = walk_function(function, HYPLET_IS_ONLINE(config->trigger), &needs);
	if (err)
		return err;
	return assignment_start(config, function, &needs, NULL, &assignment);
}

static int assign_period(enum hyplet_trigger trigger, int cpu, long period_ns,
			 hyp_function function)
{
	struct hyplet_config config = { .trigger = trigger, .cpu = cpu, .period_ns = period_ns };
	long least_ns = (long)HYPLET_LEAST_PERIOD_NS(trigger);

	if (period_ns < least_ns || period_ns > (long)HYPLET_MAX_PERIOD_NS)
		return fail(-EINVAL,
			    "a period of %ld ns is out of range; give one from %ld us to 1 h",
			    period_ns, least_ns / 1000);
	return assign(&config, function);
}

int hyp_assign_offlet(int cpu, hyp_function function)
{
	struct hyplet_config config = { .trigger = HYPLET_ON_FREE_RUN, .cpu = cpu };

	return assign(&config, function);
}

int hyp_assign_periodic(int cpu, hyp_function function, long period_ns)
{
	return assign_period(HYPLET_ON_PERIOD, cpu, period_ns, function);
}

int hyp_assign_timer(long period_ns, hyp_function function)
{
	return assign_period(HYPLET_ON_HRTIMER, HYP_ANY_CPU, period_ns, function);
}

int hyp_assign_edge(const char *line, enum hyp_edge edge, hyp_function function)
{
	struct hyplet_config config = { .trigger = HYPLET_ON_EDGE,
					.cpu = HYP_ANY_CPU,
					.interrupt.edge = edge };

	COPY_TEXT(config.interrupt.line.chip, line);
	return assign(&config, function);
}

int hyp_assign_irq(int irq, hyp_function function)
{
	struct hyplet_config config = { .trigger = HYPLET_ON_LINUX_IRQ,
					.cpu = HYP_ANY_CPU,
					.interrupt.number = irq };

	return assign(&config, function);
}

int hyp_assign_device(int cpu, const struct hyp_device *device, hyp_function function)
{
	struct hyplet_config config = { .trigger = HYPLET_ON_ROUTED_IRQ, .cpu = cpu };

	if (device->ack_offset > UINT32_MAX)
		return fail(
			-EINVAL,
			"the register's offset is too large; give it from the start of the device's registers");
	COPY_TEXT(config.interrupt.device, device->name);
	config.interrupt.number = device->index;
	config.interrupt.acknowledge = device->ack_offset >= 0;
	config.interrupt.ack_offset = device->ack_offset;
	config.interrupt.ack_value = device->ack_value;
	return assign(&config, function);
}

/* The newest assignment of @function. Those that are being ended have none, and must not match. */
static struct assignment *find_assignment(hyp_function function)
{
	if (!function)
		return NULL;
	for (struct assignment *at = assignments; at; at = at->next)
		if (at->function == function)
			return at;
	return NULL;
}

static int not_assigned(void)
{
	return fail(-ENOENT, "that function is not assigned; assign it first");
}

/* Clearing `function` makes this thread the only one that ends it. */
static struct assignment *claim_for_ending(hyp_function function)
{
	struct assignment *assignment;

	hold_api_lock();
	assignment = find_assignment(function);
	if (assignment)
		assignment->function = NULL;
	return assignment;
}

int hyp_unassign_offlet(hyp_function function)
{
	struct assignment *assignment = claim_for_ending(function);

	if (!assignment)
		return not_assigned();
	for (; assignment; assignment = claim_for_ending(function))
		assignment_end(assignment);
	return 0;
}

int hyp_inject(hyp_function function)
{
	hold_api_lock();

	if (!find_assignment(function))
		return not_assigned();
	for (const struct assignment *at = assignments; at; at = at->next)
		if (at->function == function && ioctl(at->session.fd, HYPLET_INJECT))
			return fail(-errno, "the hyplet is no longer running; see hyp_status()");
	return 0;
}

int hyp_status(hyp_function function, struct hyp_status *status)
{
	auto_free struct hyplet_status *full = calloc(1, sizeof(*full));
	const struct assignment *assignment;
	int err;

	hold_api_lock();
	assignment = find_assignment(function);
	if (!full)
		return fail_memory();
	if (!assignment)
		return not_assigned();
	err = session_locate(&assignment->session, full);
	if (err)
		return err;
	*status = (struct hyp_status){
		.running = full->state == HYPLET_RUNNING,
		.cycles = full->counters.cycles,
		.missed = full->counters.missed,
		.overruns = full->counters.overruns,
		.runaways = full->counters.runaways,
		.faults = full->counters.faults,
		.throttled = full->counters.throttled,
		.lost = full->lost,
		.max_lateness_ns = full->lateness.max_ns,
		.reason = full->fault.reason ? reason_name(full->fault.reason) : NULL,
		.pc = (void *)full->fault.pc,
	};
	if (full->calls.count) {
		status->p99_call_ns = full->calls.p99_ns;
		status->max_call_ns = full->calls.max_ns;
	}
	if (full->worst.count)
		status->worst_cause = cause_name(full->worst.at[0].cause);
	COPY_TEXT(status->symbol, full->place.symbol);
	return 0;
}
