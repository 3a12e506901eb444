// SPDX-License-Identifier: MIT
/* From statuses to call times, worst cycles and a core's load, and from members' to a circuit's. */
#include "unit.h"

#include "common/report/load.h"

static struct hyplet_status status;

static void begin_task(const char *name)
{
	memset(&status, 0, sizeof(status));
	COPY_TEXT(status.config.name, name);
}

static void add_late_cycle(uint64_t time_ns, uint64_t lateness_ns, uint64_t cause,
			   const char *behind)
{
	struct hyplet_late_cycle *cycle = &status.worst.at[status.worst.count++];

	*cycle = (struct hyplet_late_cycle){ time_ns, lateness_ns, cause };
	COPY_TEXT(cycle->behind, behind);
}

static json_t *report_now(void)
{
	static const struct machine machine;

	return report_task(&status, RUNTIME_OFFLINE, &machine, 1);
}

static void assert_json(const json_t *json, const char *expected)
{
	auto_free char *text = json_dumps(json, JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));

	for (char *quote; (quote = strchr(text, '"'));)
		*quote = '\'';
	assert_string_equal(text, expected);
}

static void a_task_with_no_call_and_no_cycle_has_none(void **state)
{
	auto_json json_t *report = NULL;

	begin_task("idle");
	status.calls.min_ns = ~0ULL;
	report = report_now();
	assert_json(report_get(report, "call_ns"), "null");
	assert_json(report_get(report, "worst"), "[]");
}

static void a_status_is_not_trusted(void **state)
{
	auto_json json_t *report = NULL;

	begin_task("thread");
	memset(&status.worst, 0xff, sizeof(status.worst));
	report = report_now();
	assert_int_equal(json_array_size(report_get(report, "worst")), HYPLET_WORST_CYCLES);
	assert_json(report_get(json_array_get(report_get(report, "worst"), 9), "cause"), "null");
}

static void every_cause_has_a_name(void **state)
{
	for (int cause = HYPLET_CAUSE_NONE + 1; cause < HYPLET_CAUSES; cause++)
		assert_int_equal(cause_named(cause_name(cause)), cause);
}

static void a_circuit_merges_its_members(void **state)
{
	auto_json json_t *parts = json_array(), *circuit = NULL;
	const json_t *worst;

	begin_task("rig");
	add_late_cycle(1, 99999, HYPLET_CAUSE_STALL, "");
	json_array_append_new(parts, report_now());

	begin_task("rig:no_hyplet");
	for (int i = 0; i < HYPLET_WORST_CYCLES; i++)
		add_late_cycle(50 + i, 900 - 10 * i, HYPLET_CAUSE_CALL, "rig:slow");
	json_array_append_new(parts, report_now());

	begin_task("rig:fast");
	status.calls = (struct hyplet_call_times){ 300, 30000, 80, 500, 600, 7 };
	add_late_cycle(40, 900, HYPLET_CAUSE_CHORES, "");
	add_late_cycle(41, 5, HYPLET_CAUSE_NONE, "");
	json_array_append_new(parts, report_now());

	begin_task("rig:slow");
	status.calls = (struct hyplet_call_times){ 100, 20000, 150, 400, 2000, 8 };
	json_array_append_new(parts, report_now());

	circuit = report_circuit(parts);
	assert_json(
		report_get(circuit, "call_ns"),
		"{'samples': 400, 'min': 80, 'mean': 125.0, 'p99': 500, 'max': 2000, 'max_at_ns': 8, 'sum': 50000}");
	worst = report_get(circuit, "worst");
	assert_int_equal(json_array_size(worst), HYPLET_WORST_CYCLES);
	assert_json(
		json_array_get(worst, 0),
		"{'time_ns': 40, 'lateness_ns': 900, 'behind': null, 'cause': 'chores', 'task': 'rig:fast'}");
	assert_json(
		json_array_get(worst, 9),
		"{'time_ns': 58, 'lateness_ns': 820, 'behind': 'rig:slow', 'cause': 'call', 'task': 'rig:no_hyplet'}");
	assert_json(json_array_get(report_get(report_find_member(circuit, "fast"), "worst"), 1),
		    "{'time_ns': 41, 'lateness_ns': 5, 'behind': null, 'cause': null}");
}

/* One second at 1 kHz, with calls of 100 us and a budget of 200 us */
static void begin_loaded_task(void)
{
	begin_task("busy");
	status.config.period_ns = NSEC_PER_SEC;
	status.config.period_divisor = 1000;
	status.costs = (struct hyplet_costs){ .step_ns = 1000, .each_period_ns = 201000 };
	status.started_ns = NSEC_PER_SEC;
	status.counters.cycles = status.lateness.count = status.calls.count = 1000;
	status.calls.sum_ns = 100000000;
}

static void assert_load(unsigned int copies, const char *expected)
{
	auto_json json_t *core = json_object();
	struct core_load load = {};

	while (copies--)
		core_load_add(&load, &status, 2 * NSEC_PER_SEC);
	core_load_report(&load, core);
	assert_json(core, expected);
}

static void a_load_is_calls_and_steps_over_time(void **state)
{
	begin_loaded_task();
	assert_load(0, "{'load': 0.0, 'admitted_load': 0.0}");
	assert_load(2, "{'load': 0.202, 'admitted_load': 0.402}");
	assert_load(5, "{'load': 0.505, 'admitted_load': 1.0}");

	status.counters.timed_edges = 9000;
	status.costs.transfer_ns = 50000;
	assert_load(1, "{'load': 0.16, 'admitted_load': 0.201}");
}

static void a_load_outlasts_a_reset_of_the_figures(void **state)
{
	begin_loaded_task();
	status.lateness.count = status.calls.count = 10;
	status.calls.sum_ns = 1500000;
	assert_load(1, "{'load': 0.151, 'admitted_load': 0.201}");
}

static void tasks_with_no_period_or_no_costs(void **state)
{
	begin_loaded_task();
	status.config.trigger = HYPLET_ON_MAILBOX;
	status.lateness.count = 0;
	assert_load(1, "{'load': 0.101, 'admitted_load': 0.0}");
	status.started_ns = 0;
	assert_load(1, "{'load': 0.0, 'admitted_load': 0.0}");
	status.costs.step_ns = 0;
	assert_load(1, "{'load': null, 'admitted_load': null}");
	status.config.trigger = HYPLET_ON_FREE_RUN;
	assert_load(1, "{'load': 1.0, 'admitted_load': 1.0}");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_task_with_no_call_and_no_cycle_has_none),
		cmocka_unit_test(a_status_is_not_trusted),
		cmocka_unit_test(every_cause_has_a_name),
		cmocka_unit_test(a_circuit_merges_its_members),
		cmocka_unit_test(a_load_is_calls_and_steps_over_time),
		cmocka_unit_test(a_load_outlasts_a_reset_of_the_figures),
		cmocka_unit_test(tasks_with_no_period_or_no_costs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
