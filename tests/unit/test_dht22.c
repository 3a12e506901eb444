// SPDX-License-Identifier: MIT
/* A DHT22 on a model of a held core, beside a task that takes the core between its polls. */
#include "unit.h"

#include "model.h"

#define PERIOD_NS (50 * MS)
#define READINGS 4
#define ACCESS_NS 200
#define EDGES (4 + 2 * 40)

static struct model_core core;
static struct model_task *reader, *neighbour;
static u64 call_ns; /* how long the neighbour's hyplet takes */
static bool stops_in_start;
static unsigned int statuses[HYPLET_READINGS];

/* One access in @one_in waits up to @longest_ns, before or after it reaches the pin. */
static struct {
	u64 one_in;
	u64 longest_ns;
} stalls;

static struct {
	bool is_pulled; /* by the task */
	u64 pulled_ns;
	u64 edges_ns[EDGES]; /* the first is a fall */
	unsigned int edges_past;
	long humidity, temperature;
} sensor;

static void access_pin(void)
{
	core.ns += ACCESS_NS / 2;
	if (stalls.one_in && !pick(0, stalls.one_in))
		core.ns += pick(0, stalls.longest_ns);
}

/* Each span is anywhere in the data sheet's range. */
static void plan_answer(void)
{
	u64 bits, ns = core.ns, *edge = sensor.edges_ns;

	sensor.humidity = (long)pick(0, 1001);
	sensor.temperature = (long)pick(0, 801);
	bits = (u64)sensor.humidity << 24 | (u64)sensor.temperature << 8;
	bits |= ((bits >> 32) + (bits >> 24) + (bits >> 16) + (bits >> 8)) & 0xff;
	*edge++ = ns += pick(20 * US, 200 * US);
	*edge++ = ns += pick(75 * US, 85 * US);
	*edge++ = ns += pick(75 * US, 85 * US);
	for (unsigned int bit = 40; bit--;) {
		*edge++ = ns += pick(48 * US, 55 * US);
		*edge++ = ns += bits >> bit & 1 ? pick(68 * US, 75 * US) : pick(22 * US, 30 * US);
	}
	*edge = ns + 50 * US;
	sensor.edges_past = 0;
}

static void set_wire(void *chip, unsigned int offset, int level)
{
	access_pin();
	if (!level)
		sensor.pulled_ns = core.ns;
	if (level && sensor.is_pulled && !stops_in_start) {
		assert_in_range(core.ns - sensor.pulled_ns, MS, 20 * MS);
		plan_answer();
	}
	sensor.is_pulled = !level;
	access_pin();
}

static int get_wire(void *chip, unsigned int offset)
{
	access_pin();
	while (sensor.edges_past < EDGES && sensor.edges_ns[sensor.edges_past] <= core.ns)
		sensor.edges_past++;
	access_pin();
	return !sensor.is_pulled && !(sensor.edges_past % 2);
}

static void take_call(struct model_task *task)
{
	const long *args = task->job.io.args;

	task->job.call.left_ns = task == neighbour ? call_ns : US;
	if (task != reader)
		return;
	statuses[args[0]]++;
	if (args[0] != HYPLET_READING_OK) {
		assert_int_equal(args[0], HYPLET_READING_MISSED_EDGE);
		return;
	}
	assert_int_equal(args[1], 100 * sensor.humidity);
	assert_int_equal(args[2], 100 * sensor.temperature);
}

static void stop_if_wanted(struct model_core *unused)
{
	if (stops_in_start && sensor.is_pulled)
		reader->job.mail.stop_cleanly = true;
}

/* The neighbour has the default budget. */
static void run_pair(u64 period_ns, u64 its_call_ns, bool starts_together)
{
	static const struct model_hooks hooks = { .called = take_call, .chores = stop_if_wanted };
	struct hyplet_config config = model_periodic(period_ns, 1, period_ns / 2);
	u64 phase_ns = config.phase_ns;

	model_reset(&core, 54000000, &hooks);
	memset(statuses, 0, sizeof(statuses));
	sensor.edges_past = EDGES;
	call_ns = its_call_ns;
	config.flags |= HYPLET_TASK_NEVER_ASKS;
	neighbour = model_add(&core, &config, offlet_builtin("timer"), (READINGS + 2) * PERIOD_NS);

	config = model_periodic(PERIOD_NS, 1, 10 * US);
	if (starts_together)
		config.phase_ns = phase_ns;
	config.input_count = config.output_count = 1;
	config.inputs[0].cost_ns = config.outputs[0].cost_ns = ACCESS_NS;
	config.outputs[0].safe = HYPLET_SAFE_ACTIVE;
	reader = model_add(&core, &config, offlet_builtin("dht22"), READINGS * PERIOD_NS);
	reader->job.io.inputs[0].get = get_wire;
	reader->job.io.outputs[0].set = set_wire;
	model_run(&core);
	assert_false(sensor.is_pulled);
}

/* Returns how many of the READINGS were good. */
static unsigned int run_beside(u64 period_ns, u64 its_call_ns, bool starts_together)
{
	run_pair(period_ns, its_call_ns, starts_together);
	assert_int_equal(statuses[HYPLET_READING_OK] + statuses[HYPLET_READING_MISSED_EDGE],
			 READINGS);
	return statuses[HYPLET_READING_OK];
}

static void every_frame_is_read_beside_short_calls_and_none_is_delayed(void **state)
{
	for (unsigned int round = 0; round < rounds(10); round++) {
		assert_int_equal(run_beside(pick_scale(50 * US, 5 * MS), pick(US, 8 * US), false),
				 READINGS);
		assert_int_equal(neighbour->job.counters.missed, 0);
		assert_in_range(neighbour->stats.lateness.max_ns, 0, 100);
	}
}

static void the_start_waits_for_a_long_call(void **state)
{
	assert_int_equal(run_beside(PERIOD_NS / 2, 6 * MS, true), READINGS);
	assert_int_equal(run_beside(PERIOD_NS, 6 * MS, true), READINGS);
	assert_int_equal(run_beside(2 * PERIOD_NS, 6 * MS, true), READINGS);
}

/* take_call() checks each value. */
static void a_long_call_gives_a_status_and_never_a_wrong_value(void **state)
{
	unsigned int good = 0;

	for (unsigned int round = 0; round < rounds(30); round++)
		good += run_beside(pick_scale(500 * US, 5 * MS), pick_scale(15 * US, 200 * US),
				   false);
	assert_in_range(good, 1, rounds(30) * READINGS - 1);
}

static void nor_does_a_stall_in_the_middle_of_a_poll(void **state)
{
	unsigned int good = 0;

	for (unsigned int round = 0; round < rounds(30); round++) {
		stalls.one_in = pick_scale(100, 10000);
		stalls.longest_ns = pick_scale(20 * US, 300 * US);
		good += run_beside(10 * MS, US, false);
	}
	stalls.one_in = 0;
	assert_in_range(good, 1, rounds(30) * READINGS - 1);
}

static void a_stop_lets_go_of_the_wire(void **state)
{
	stops_in_start = true;
	sensor.pulled_ns = 0;
	run_pair(MS, US, false);
	stops_in_start = false;
	assert_int_not_equal(sensor.pulled_ns, 0);
	assert_false(reader->job.has_row);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_frame_is_read_beside_short_calls_and_none_is_delayed),
		cmocka_unit_test(the_start_waits_for_a_long_call),
		cmocka_unit_test(a_long_call_gives_a_status_and_never_a_wrong_value),
		cmocka_unit_test(nor_does_a_stall_in_the_middle_of_a_poll),
		cmocka_unit_test(a_stop_lets_go_of_the_wire),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
