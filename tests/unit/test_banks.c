// SPDX-License-Identifier: MIT
/*
 * Whole banks, on chips that are plain memory. The registers' offsets are written out here, from
 * the facts in Linux's drivers, since no emulator has an RP1 to check the module's table against.
 */
#include "unit.h"

#include "engine/banks_setup.h"
#include "engine/costs.h"
#include "engine/setup.h"
#include "model.h"

#define RP1_IN(bank) registers[(0x4000 * (bank) + 0x8) / 4]
#define RP1_SET(bank) registers[(0x4000 * (bank) + 0x2000) / 4]
#define RP1_CLEAR(bank) registers[(0x4000 * (bank) + 0x3000) / 4]
#define RP1_LINES 54
#define RP1_ACCESS_NS 1500

static u32 registers[0xc000 / 4];
static struct model_core core;
static struct hyplet_config config;
static struct job *job;

/* What a driver's own calls have done */
static struct {
	u64 levels;
	unsigned int single_calls, several_calls;
} driver;

static int get_one(void *chip, unsigned int offset)
{
	driver.single_calls++;
	return (int)(driver.levels >> offset & 1);
}

static void set_one(void *chip, unsigned int offset, int level)
{
	driver.single_calls++;
	driver.levels = (driver.levels & ~(1ULL << offset)) | (u64)level << offset;
}

static int get_several(void *chip, unsigned long *lines, unsigned long *levels)
{
	driver.several_calls++;
	*levels = driver.levels & *lines;
	return 0;
}

static void set_several(void *chip, unsigned long *lines, unsigned long *levels)
{
	driver.several_calls++;
	driver.levels = (driver.levels & ~*lines) | (*levels & *lines);
}

static int begin_test(void **state)
{
	config = model_periodic(MS, 1, 10 * US);
	strcpy(config.offlet, "poller");
	memset(registers, 0, sizeof(registers));
	memset(&driver, 0, sizeof(driver));
	return 0;
}

/* With @chips more than 1, each line is on the next of so many chips. */
static void build(const char *driver_name, unsigned int chips)
{
	static const struct model_hooks no_hooks;
	static char identities[HYPLET_MAX_PINS];
	struct bank_chip chip = { gpio_bank_layout_of(driver_name), NULL, registers, get_several,
				  set_several };
	struct model_task *task;

	if (chip.layout && chip.layout->kind == GPIO_BANK_BY_DRIVER)
		chip.registers = NULL;
	model_reset(&core, 1000000000, &no_hooks);
	task = model_add(&core, &config, offlet_builtin("poller"), 0);
	job = &task->job;
	for (unsigned int i = 0; i < config.input_count; i++) {
		job->io.inputs[i].get = get_one;
		job->io.inputs[i].offset = config.inputs[i].offset;
		chip.chip = &identities[i % chips];
		banks_add_input(job, i, &config.inputs[i], &chip);
	}
	for (unsigned int i = 0; i < config.output_count; i++) {
		job->io.outputs[i].set = set_one;
		job->io.outputs[i].offset = config.outputs[i].offset;
		chip.chip = &identities[i % chips];
		banks_add_output(job, i, &config.outputs[i], &chip);
	}
	banks_finish(job);
	debounce_install(job, &config, &core.base);
}

/* Give @count pins different lines below @lines, in any order and polarity. */
static u32 wire_at_random(struct hyplet_pin *pins, u32 count, unsigned int lines)
{
	u64 taken = 0;

	for (u32 i = 0; i < count; i++) {
		do
			pins[i] = (struct hyplet_pin){ .offset = pick(0, lines),
						       .active_low = pick(0, 2) };
		while (taken >> pins[i].offset & 1);
		taken |= 1ULL << pins[i].offset;
	}
	return count;
}

static void give_rp1(u64 levels)
{
	RP1_IN(0) = levels & 0xfffffff;
	RP1_IN(1) = levels >> 28 & 0x3f;
	RP1_IN(2) = levels >> 34;
}

/* Apply to @levels what has been written since the last call. */
static u64 take_from_rp1(u64 levels)
{
	static const unsigned int first_lines[] = { 0, 28, 34 };

	for (unsigned int bank = 0; bank < 3; bank++) {
		assert_int_equal(RP1_SET(bank) & RP1_CLEAR(bank), 0);
		levels |= (u64)RP1_SET(bank) << first_lines[bank];
		levels &= ~((u64)RP1_CLEAR(bank) << first_lines[bank]);
		RP1_SET(bank) = RP1_CLEAR(bank) = 0;
	}
	return levels;
}

static u32 active_at(u64 levels, const struct hyplet_pin *pins, u32 count)
{
	u32 active = 0;

	for (u32 i = 0; i < count; i++)
		active |= (u32)((levels >> pins[i].offset & 1) ^ pins[i].active_low) << i;
	return active;
}

static u64 lines_of(const struct hyplet_pin *pins, u32 count)
{
	u64 lines = 0;

	for (u32 i = 0; i < count; i++)
		lines |= 1ULL << pins[i].offset;
	return lines;
}

static void test_inputs_are_read_however_they_are_wired(void **state)
{
	for (unsigned int round = 0; round < rounds(200); round++) {
		/* Half of the rounds keep to the first bank, which has a way of its own. */
		unsigned int lines = round % 2 ? RP1_LINES : 28;
		u64 levels = 0;
		u32 before = 0;

		config.input_count = wire_at_random(config.inputs, pick(1, 29), lines);
		build("pinctrl-rp1", 1);
		for (unsigned int poll = 0; poll < 20; poll++) {
			u32 active;

			if (pick(0, 2))
				levels = pick(0, 1ULL << RP1_LINES);
			active = active_at(levels, config.inputs, config.input_count);
			give_rp1(levels);
			job->ops->begin(&job->io, 0);
			assert_int_equal(job->io.args[0], active);
			assert_int_equal(job->io.args[1], poll ? active ^ before : 0);
			before = active;
		}
	}
	assert_int_equal(driver.single_calls, 0);
}

static void test_outputs_move_their_own_lines_and_no_other(void **state)
{
	for (unsigned int round = 0; round < rounds(200); round++) {
		u64 levels = pick(0, 1ULL << RP1_LINES), own, others;
		u32 count = wire_at_random(config.outputs, pick(1, 33), RP1_LINES), active = 0;

		config.output_count = count;
		own = lines_of(config.outputs, count);
		others = levels & ~own;
		build("pinctrl-rp1", 1);
		for (unsigned int cycle = 0; cycle < 20; cycle++) {
			active = cycle % 2 ? active ^ 1U << pick(0, count) : pick(0, 1ULL << count);
			job->ops->finish(&job->io, active);
			levels = take_from_rp1(levels);
			assert_int_equal(active_at(levels, config.outputs, count), active);
			assert_int_equal(levels & ~own, others);
		}
	}
	assert_int_equal(driver.single_calls, 0);
}

/* Its writes would otherwise arrive together, once its link has woken. */
static void test_only_an_rp1_is_read_back(void **state)
{
	config.output_count = 1;
	config.outputs[0].offset = 30;
	build("pinctrl-rp1", 1);
	assert_ptr_equal(job->output_banks.read_back, &RP1_IN(1));
	build("pinctrl-bcm2835", 1);
	assert_null(job->output_banks.read_back);
}

static void test_a_pl061_is_written_through_its_address_mask(void **state)
{
	config.output_count = 3;
	config.outputs[0].offset = 7;
	config.outputs[1] = (struct hyplet_pin){ .offset = 0, .active_low = 1 };
	config.outputs[2] = (struct hyplet_pin){ .offset = 2, .safe = HYPLET_SAFE_HOLD };
	build("pl061_gpio", 1);
	job->ops->finish(&job->io, 0x7);
	assert_int_equal(registers[0x85], 0x84);

	/* An output that holds its level is left out of the mask. */
	job->left_safe_last = 0;
	job_make_safe(job);
	assert_int_equal(registers[0x81], 0x01);
}

static void test_a_shadowed_register_is_left_to_the_driver(void **state)
{
	static const u32 untouched[sizeof(registers) / 4];

	config.input_count = wire_at_random(config.inputs, 16, 32);
	config.output_count = wire_at_random(config.outputs, 16, 32);
	build("gpio-mxc", 1);
	job->ops->finish(&job->io, 0x1234);
	job->ops->begin(&job->io, 0);
	assert_int_equal(active_at(driver.levels, config.outputs, 16), 0x1234);
	assert_int_equal(job->io.args[0], active_at(driver.levels, config.inputs, 16));
	assert_int_equal(driver.several_calls, 2);
	assert_int_equal(driver.single_calls, 0);
	assert_memory_equal(registers, untouched, sizeof(registers));
}

static void test_other_lines_go_one_at_a_time(void **state)
{
	config.input_count = wire_at_random(config.inputs, 6, 32);
	config.output_count = wire_at_random(config.outputs, 6, 32);
	build("rockchip-gpio", 1);
	job->ops->begin(&job->io, 0);
	assert_int_equal(driver.single_calls, 6);

	/* Two lines are on chips past the last bank, and one is open-drain. */
	driver.single_calls = 0;
	driver.levels = pick(0, 1ULL << 32);
	config.outputs[0].drive = HYPLET_OPEN_DRAIN;
	build("gpio-mxc", JOB_MAX_BANKS + 2);
	job->ops->begin(&job->io, 0);
	assert_int_equal(job->io.args[0], active_at(driver.levels, config.inputs, 6));
	assert_int_equal(driver.single_calls, 2);
	assert_int_equal(config.inputs[JOB_MAX_BANKS].bank, 0);
	assert_int_equal(config.outputs[0].bank, 0);
	job->ops->finish(&job->io, 0x2b);
	assert_int_equal(active_at(driver.levels, config.outputs, 6), 0x2b);
}

static void test_a_debounced_input_costs_no_read_of_its_own(void **state)
{
	config.input_count = 2;
	config.inputs[0] = (struct hyplet_pin){ .offset = 30, .debounce_ns = 5 * US };
	config.inputs[1].offset = 29;
	/* A filter's first level counts at once. */
	for (u64 levels = 0; levels < 4; levels++) {
		build("pinctrl-rp1", 1);
		give_rp1(levels << 29);
		job->ops->begin(&job->io, 0);
		assert_int_equal(job->io.args[0], levels >> 1 | (levels & 1) << 1);
		assert_true(job->debounces[0].has_level);
	}
	assert_int_equal(driver.single_calls, 0);
}

/* With both registers at one address, what is left there shows which write came last. */
static void test_lines_go_to_rest_before_others_leave_it(void **state)
{
	for (u32 active_low = 0; active_low < 2; active_low++) {
		config.output_count = 2;
		config.outputs[0] = (struct hyplet_pin){ .offset = 4, .active_low = active_low };
		config.outputs[1] = (struct hyplet_pin){ .offset = 9, .active_low = active_low };
		build("pinctrl-bcm2835", 1);
		job->output_banks.at[0].set = job->output_banks.at[0].clear = registers;
		job->ops->finish(&job->io, 0x1);
		assert_int_equal(registers[0], 1 << 4);
		job->ops->finish(&job->io, 0x2);
		assert_int_equal(registers[0], 1 << 9);
	}
}

static u64 cost_of_pins_ns(void)
{
	return job_step_cost_ns(&config, offlet_builtin("poller")) - CYCLE_COST_NS;
}

static void test_admission_counts_banks(void **state)
{
	for (u32 i = 0; i < 28; i++)
		config.inputs[i] = config.outputs[i] =
			(struct hyplet_pin){ .offset = i, .cost_ns = RP1_ACCESS_NS };
	config.input_count = 28;
	assert_int_equal(cost_of_pins_ns(), 42000);
	build("pinctrl-rp1", 1);
	assert_int_equal(cost_of_pins_ns(), 1770);

	config.inputs[27].offset = 28;
	build("pinctrl-rp1", 1);
	assert_int_equal(cost_of_pins_ns(), 3260);

	config.input_count = 0;
	config.output_count = 28;
	build("pinctrl-rp1", 1);
	assert_int_equal(cost_of_pins_ns(), 4040);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(test_inputs_are_read_however_they_are_wired, begin_test),
		cmocka_unit_test_setup(test_outputs_move_their_own_lines_and_no_other, begin_test),
		cmocka_unit_test_setup(test_only_an_rp1_is_read_back, begin_test),
		cmocka_unit_test_setup(test_a_pl061_is_written_through_its_address_mask,
				       begin_test),
		cmocka_unit_test_setup(test_a_shadowed_register_is_left_to_the_driver, begin_test),
		cmocka_unit_test_setup(test_other_lines_go_one_at_a_time, begin_test),
		cmocka_unit_test_setup(test_a_debounced_input_costs_no_read_of_its_own, begin_test),
		cmocka_unit_test_setup(test_lines_go_to_rest_before_others_leave_it, begin_test),
		cmocka_unit_test_setup(test_admission_counts_banks, begin_test),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
