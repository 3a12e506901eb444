// SPDX-License-Identifier: MIT
/*
 * safe_if, on a motor that has a model of a core to itself. The sensor is on another core, whose
 * part the tests play.
 */
#include "unit.h"

#include "engine/circuit_setup.h"
#include "engine/wires.h"
#include "model.h"

enum { HEAD, MOTOR, SENSOR, PARTS };
enum { DIR, OUT };

/* The motor's conditions are "state == 1" and "state == 2". */
enum { CLEAR, FIRST_ALARM, SECOND_ALARM };

static struct model_core core, sensors_core;
static struct circuit *circuit;
static struct job *motor;
static u64 sensors_state;

static struct pin {
	int level;
	u64 moved_ns;
} pins[2];

static void set_pin(void *chip, unsigned int offset, int level)
{
	assert_ptr_equal(chip, pins);
	core.ns++;
	if (pins[offset].level != level)
		pins[offset] = (struct pin){ level, core.ns };
}

static int get_pin(void *chip, unsigned int offset)
{
	assert_ptr_equal(chip, pins);
	return pins[offset].level;
}

static void sense(u64 state)
{
	sensors_state = state;
	part_after_call(&circuit->parts[SENSOR]);
}

static struct model_task *add_part(struct model_core *to, unsigned int part, const char *offlet)
{
	struct hyplet_config config = model_periodic(100 * MS, 1, 50 * MS);

	config.cpu = to == &sensors_core;
	config.circuit = (struct hyplet_membership){ PARTS, part, part, .reads = 2, .feeds = 2 };
	if (part == MOTOR)
		config.output_count = 2;
	if (part != HEAD)
		return model_add(to, &config, offlet_builtin(offlet), 300 * MS);
	/* The head is never run, and only says on which core the start is chosen. */
	config.cpu = 0;
	return model_add(to, &config, &offlet_record, 0);
}

static void build(const struct model_hooks *hooks)
{
	static const struct hyplet_link links[] = {
		{ HYPLET_LINK_CONDITION, MOTOR, SENSOR, .least = FIRST_ALARM, .most = FIRST_ALARM },
		{ HYPLET_LINK_CONDITION, MOTOR, SENSOR, .least = SECOND_ALARM,
		  .most = SECOND_ALARM },
	};
	struct model_task *tasks[PARTS];
	struct circuit_part parts[PARTS];

	model_reset(&core, 54000000, hooks);
	model_reset_beside(&sensors_core, &core);
	tasks[HEAD] = add_part(&sensors_core, HEAD, NULL);
	tasks[MOTOR] = add_part(&core, MOTOR, "poller");
	tasks[SENSOR] = add_part(&sensors_core, SENSOR, "timer");
	tasks[SENSOR]->job.values[tasks[SENSOR]->snapshot.values.count++] = &sensors_state;
	motor = &tasks[MOTOR]->job;
	memset(pins, 0, sizeof(pins));
	for (unsigned int i = 0; i < 2; i++)
		motor->io.outputs[i] = (struct offlet_pin){ get_pin, pins, i, .set = set_pin };
	for (unsigned int i = 0; i < PARTS; i++)
		parts[i] = (struct circuit_part){ &tasks[i]->job, &tasks[i]->config,
						  &tasks[i]->snapshot };

	free(circuit);
	circuit = aligned_alloc(_Alignof(struct circuit), circuit_size(PARTS));
	memset(circuit, 0, circuit_size(PARTS));
	assert_int_equal(circuit_init(circuit, parts, PARTS, links, 2), 0);
	circuit->parts[HEAD].is_warm = circuit->parts[SENSOR].is_warm = true;
}

/* The motor is held, while its hyplet turns it round and then gives it full power. */
static void build_held_in_reverse(void)
{
	static const struct model_hooks no_hooks;

	build(&no_hooks);
	sense(FIRST_ALARM);
	motor->ops->finish(&motor->io, 1 << DIR);
	motor->ops->finish(&motor->io, 1 << DIR | 1 << OUT);
}

static void end_motors_cycle(void)
{
	if (motor->part->is_held)
		interlock_release_if_clear(motor->part);
}

static void the_direction_is_set_a_cycle_before_the_power(void **state)
{
	build_held_in_reverse();
	sense(CLEAR);
	end_motors_cycle();
	assert_true(pins[DIR].level && !pins[OUT].level);
	end_motors_cycle();
	assert_true(pins[DIR].level && pins[OUT].level);
	assert_int_equal(offlet_get(&motor->io.outputs[OUT]), 1);
}

static void a_hold_undoes_half_a_release(void **state)
{
	build_held_in_reverse();
	sense(CLEAR);
	end_motors_cycle();
	sense(FIRST_ALARM);
	interlock_hold_if_told(motor->part);
	assert_false(pins[DIR].level || pins[OUT].level);
}

static void the_power_goes_before_the_direction(void **state)
{
	for (int by_hold = 0; by_hold < 2; by_hold++) {
		build_held_in_reverse();
		sense(CLEAR);
		end_motors_cycle();
		end_motors_cycle();
		if (by_hold) {
			sense(FIRST_ALARM);
			interlock_hold_if_told(motor->part);
		} else {
			job_make_safe(motor);
		}
		assert_false(pins[DIR].level || pins[OUT].level);
		assert_true(pins[OUT].moved_ns < pins[DIR].moved_ns);
	}
}

/* One core stalls at its nth access to a shared word, and the other does all its work meanwhile. */
static unsigned int accesses_left;
static void (*other_cores_work)(void);

static void stall_once(void)
{
	if (accesses_left--)
		return;
	before_shared_access = NULL;
	other_cores_work();
}

static void swap_alarms(void)
{
	sense(sensors_state == FIRST_ALARM ? SECOND_ALARM : FIRST_ALARM);
}

static void race(void (*work)(void), void (*other_work)(void), unsigned int stall_at, u64 alarm)
{
	build_held_in_reverse();
	sense(alarm);
	accesses_left = stall_at;
	other_cores_work = other_work;
	before_shared_access = stall_once;
	work();
	before_shared_access = NULL;
	assert_false(pins[DIR].level || pins[OUT].level);
}

static void nothing_slips_between_two_conditions(void **state)
{
	for (u64 alarm = FIRST_ALARM; alarm <= SECOND_ALARM; alarm++) {
		for (unsigned int stall_at = 0; stall_at < 8; stall_at++) {
			race(swap_alarms, end_motors_cycle, stall_at, alarm);
			race(end_motors_cycle, swap_alarms, stall_at, alarm);
		}
	}
}

static void (*trouble)(void);
static u64 trouble_ns;

static void have_trouble_in_second_call(struct model_task *task)
{
	if (task->job.io.cycle != 1 || trouble_ns)
		return;
	assert_true(pins[OUT].level);
	trouble_ns = core.ns;
	trouble();
}

static struct port_outcome give_power(struct model_task *task)
{
	return (struct port_outcome){ .returned = true, .result = 1 << OUT };
}

static void fail_circuit(void)
{
	circuit_fail(circuit);
}

/* The call takes 50 ms, and no neighbour interrupts it. */
static void a_long_call_delays_no_hold_and_no_failure(void **state)
{
	static const struct model_hooks hooks = { .called = have_trouble_in_second_call,
						  .ended = give_power };

	for (int fails = 0; fails < 2; fails++) {
		build(&hooks);
		trouble = fails ? fail_circuit : swap_alarms;
		trouble_ns = 0;
		sense(CLEAR);
		model_run(&core);
		assert_false(pins[OUT].level);
		assert_in_range(pins[OUT].moved_ns, trouble_ns, trouble_ns + 2 * MS + 10 * US);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_direction_is_set_a_cycle_before_the_power),
		cmocka_unit_test(a_hold_undoes_half_a_release),
		cmocka_unit_test(the_power_goes_before_the_direction),
		cmocka_unit_test(nothing_slips_between_two_conditions),
		cmocka_unit_test(a_long_call_delays_no_hold_and_no_failure),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
