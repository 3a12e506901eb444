// SPDX-License-Identifier: MIT
/*
 * Random transfers share a model of a core with each other and with plain tasks, as many as
 * admission takes. Each access to a line takes what admission allows for it, and each call its
 * budget.
 */
#include "unit.h"

#include "model.h"

#define MOST_TASKS 6
#define NOT_YET (~0ULL)
#define LATEST_START_NS (500 * MS)

/* About what a held core takes from one round of polls to the next */
#define ROUND_OF_POLLS_NS 30

#define I2C_FRAME_CLOCKS 9

/* A task, with its wires and the device on them */
static struct subject {
	struct hyplet_config config;
	int levels[3];
	u64 rose_ns, shortest_clock_ns;
	unsigned int clocks; /* since I2C's last start */
	bool is_read;
} subjects[MOST_TASKS];

static struct model_core core;
static struct admission promised;
static unsigned int count, round_number;
static u64 run_ns, all_started_ns;

static void show_set(void)
{
	print_error("round %u, with %s, and ticks of %llu ns:\n", round_number,
		    promised.verdict == ADMITTED_IN_TURNS ? "turns" : "priorities",
		    clock_span_ns(&core.base.clock, 1));
	for (unsigned int i = 0; i < count; i++) {
		const struct admission_task *task = &promised.tasks[i];

		print_error(
			"%u: protocol %u, clock %u, period %llu, phase %llu, cost %llu, transfer %llu, response %llu\n",
			i, task->config->bus.protocol, task->config->bus.clock_ns, task->period_ns,
			task->config->phase_ns, task->cost_ns, task->transfer_ns,
			task->response_ns);
	}
}

/* Lines */

static bool is_i2c(const struct subject *subject)
{
	return subject->config.bus.protocol == HYPLET_I2C;
}

static void clock_rises(struct subject *subject)
{
	if (subject->rose_ns && core.ns - subject->rose_ns < subject->shortest_clock_ns)
		subject->shortest_clock_ns = core.ns - subject->rose_ns;
	subject->rose_ns = core.ns;
	if (++subject->clocks == I2C_FRAME_CLOCKS - 1)
		subject->is_read = subject->levels[HYPLET_I2C_SDA];
}

static void set_line(void *chip, unsigned int offset, int level)
{
	struct subject *subject = chip;
	unsigned int clock = is_i2c(subject) ? HYPLET_I2C_SCL : HYPLET_SPI_SCK;

	core.ns += subject->config.outputs[0].cost_ns;
	if (offset == clock && level && !subject->levels[clock])
		clock_rises(subject);
	if (is_i2c(subject) && offset == HYPLET_I2C_SDA && subject->levels[HYPLET_I2C_SCL])
		subject->clocks = 0;
	subject->levels[offset] = level;
}

/* The I2C device acknowledges its address and what is written to it, and sends ones. */
static int get_line(void *chip, unsigned int offset)
{
	const struct subject *subject = chip;
	bool ends_frame = subject->clocks && subject->clocks % I2C_FRAME_CLOCKS == 0;

	core.ns += subject->config.inputs[0].cost_ns;
	if (offset == HYPLET_I2C_SCL_IN)
		return subject->levels[HYPLET_I2C_SCL];
	if (ends_frame && (subject->clocks == I2C_FRAME_CLOCKS || !subject->is_read))
		return 0;
	return subject->levels[HYPLET_I2C_SDA];
}

/* Sets of tasks */

static void invent_bus(struct hyplet_config *config)
{
	struct hyplet_bus *bus = &config->bus;
	u32 read_ns = pick(0, 4) ? 100 : pick(100, 1500), write_ns = read_ns;

	bus->protocol = pick(0, 2) ? HYPLET_SPI : HYPLET_I2C;
	bus->send.length = pick(1, 5);
	for (u32 i = 0; i < bus->send.length; i++)
		bus->send.bytes[i] = pick(0, 256);
	bus->receive = pick(0, 2) ? pick(0, 15) : 0;
	if (bus->protocol == HYPLET_SPI) {
		strcpy(config->offlet, "spi");
		bus->clock_ns = pick_scale(100, 4000);
		bus->mode = pick(0, HYPLET_SPI_LAST_MODE + 1);
		config->output_count = 3;
		config->input_count = 1;
		if (bus->mode & HYPLET_SPI_RESTS_HIGH)
			config->outputs[HYPLET_SPI_SCK].safe = HYPLET_SAFE_ACTIVE;
	} else {
		strcpy(config->offlet, "i2c");
		bus->clock_ns = pick_scale(1000, 10001);
		bus->address = pick(0, HYPLET_I2C_LAST_ADDRESS + 1);
		bus->timeout_ns = MS;
		config->output_count = config->input_count = 2;
		config->outputs[HYPLET_I2C_SCL].safe = HYPLET_SAFE_ACTIVE;
		config->outputs[HYPLET_I2C_SDA].safe = HYPLET_SAFE_ACTIVE;
	}
	/* As an open-drain edge is */
	if (bus->protocol == HYPLET_I2C && pick(0, 2))
		write_ns *= 5;
	for (u32 i = 0; i < config->output_count; i++) {
		config->inputs[i].cost_ns = read_ns;
		config->outputs[i].cost_ns = write_ns;
	}
}

static void invent_subject(struct subject *subject, u64 shortest_ns, bool has_bus)
{
	u64 period_ns =
		pick(0, 2) ? shortest_ns << pick(0, 6) : pick_scale(shortest_ns, 40 * shortest_ns);

	*subject = (struct subject){
		.config = model_periodic(period_ns, 1, pick_scale(100, period_ns / 8)),
		.shortest_clock_ns = NOT_YET,
	};
	strcpy(subject->config.offlet, "timer");
	if (pick(0, 2))
		subject->config.phase_ns = 0;
	if (pick(0, 2))
		subject->config.flags = 0;
	if (has_bus)
		invent_bus(&subject->config);
}

static bool first_few_fit(unsigned int few)
{
	memset(&promised, 0, sizeof(promised));
	for (unsigned int i = 0; i < few; i++)
		admission_add(&promised, &subjects[i].config,
			      offlet_builtin(subjects[i].config.offlet));
	if (!admission_decide(&promised))
		return false;
	/* A task that is alone may have a budget of its whole period, and is let miss. */
	return promised.tasks[0].response_ns <= promised.tasks[0].period_ns;
}

static bool fits_as_each_joins(void)
{
	for (unsigned int few = 1; few <= count; few++)
		if (!first_few_fit(few))
			return false;
	return true;
}

/* The first has a bus, whose clock is then slowed as far as admission lets it go. */
static void invent_set(void)
{
	unsigned int wanted = pick(1, MOST_TASKS + 1);
	u64 shortest_ns = pick_scale(20 * US, 200 * US);
	__u32 *clock_ns = &subjects[0].config.bus.clock_ns;

	count = 0;
	for (unsigned int tries = 0; !count || (tries < 50 && count < wanted); tries++) {
		invent_subject(&subjects[count], shortest_ns, !count || !pick(0, 3));
		count++;
		if (!fits_as_each_joins())
			count--;
	}
	for (u32 more_ns = 1 << 14; more_ns; more_ns /= 2) {
		*clock_ns += more_ns;
		if (!fits_as_each_joins())
			*clock_ns -= more_ns;
	}
	assert_true(fits_as_each_joins());
}

/* The run goes on for run_ns after the last task has started. */
static void do_chores(struct model_core *own)
{
	for (unsigned int i = 0; i < count; i++) {
		if (!core.tasks[i].job.started_ns) {
			require(core.ns < LATEST_START_NS, "task %u can't get started", i);
			return;
		}
	}
	if (all_started_ns == NOT_YET)
		all_started_ns = core.ns;
	for (unsigned int i = 0; core.ns >= all_started_ns + run_ns && i < count; i++)
		core.tasks[i].job.mail.stop_cleanly = true;
}

static void add_to_core(struct subject *subject)
{
	struct offlet_io *io =
		&model_add(&core, &subject->config, offlet_builtin(subject->config.offlet), 0)
			 ->job.io;

	for (unsigned int i = 0; i < io->output_count; i++) {
		io->outputs[i] = io->inputs[i] = (struct offlet_pin){
			.get = get_line, .set = set_line, .chip = subject, .offset = i
		};
		subject->levels[i] = subject->config.outputs[i].safe == HYPLET_SAFE_ACTIVE;
	}
}

static void run_round(unsigned int number)
{
	static const u32 counters[] = { 19200000, 54000000, 62500000, 1000000000 };
	static const struct model_hooks hooks = { .chores = do_chores };

	round_number = number;
	srandom(number + 1);
	invent_set();
	model_reset(&core, counters[pick(0, 4)], &hooks);
	core.round_of_polls_ns = ROUND_OF_POLLS_NS;
	run_ns = 0;
	for (struct subject *subject = subjects; subject < subjects + count; subject++) {
		add_to_core(subject);
		if (run_ns < 2 * MS + 3 * subject->config.period_ns)
			run_ns = 2 * MS + 3 * subject->config.period_ns;
	}
	all_started_ns = NOT_YET;
	model_run(&core);
}

/* Properties */

static void check_transfers(unsigned int index)
{
	const struct subject *subject = &subjects[index];
	s64 status = core.tasks[index].job.io.row[0];

	require(status == HYPLET_READING_OK, "task %u has status %lld", index, status);
	require(subject->shortest_clock_ns != NOT_YET &&
			subject->shortest_clock_ns >= subject->config.bus.clock_ns,
		"task %u had a clock of %llu ns", index, subject->shortest_clock_ns);
}

/* Whether no other task's step or call goes before those of this one, which has no bus */
static bool waits_for_none(unsigned int index)
{
	for (unsigned int i = 0; i < count; i++)
		if (i != index && promised.tasks[i].rank <= promised.tasks[index].rank)
			return false;
	return promised.verdict == ADMITTED_BY_PRIORITY;
}

/* Admission only estimates how much two transfers slow each other. */
static bool overlaps_another(unsigned int index)
{
	for (unsigned int i = 0; subjects[index].config.bus.protocol && i < count; i++)
		if (i != index && subjects[i].config.bus.protocol)
			return true;
	return false;
}

static void admitted_transfers_miss_nothing_and_delay_no_faster_task(void **state)
{
	unsigned int punctual_tasks = 0, misjudged = 0;

	for (unsigned int round = 0; round < rounds(250); round++) {
		run_round(round);
		for (unsigned int i = 0; i < count; i++) {
			const struct model_task *task = &core.tasks[i];

			misjudged += !!task->job.counters.missed;
			require(task->job.io.cycle &&
					(!task->job.counters.missed || overlaps_another(i)),
				"task %u ran %llu cycles and missed %llu", i, task->job.io.cycle,
				task->job.counters.missed);
			if (task->config.bus.protocol) {
				check_transfers(i);
			} else if (waits_for_none(i)) {
				require(!task->stats.lateness.max_ns, "task %u was %llu ns late", i,
					task->stats.lateness.max_ns);
				punctual_tasks++;
			}
		}
	}
	assert_true(punctual_tasks > 10);
	assert_in_range(misjudged, 0, rounds(250) / 1000);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(admitted_transfers_miss_nothing_and_delay_no_faster_task),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
