// SPDX-License-Identifier: MIT
/*
 * Makes a circuit's report from those of its parts. It has every key of a task's report, so a
 * client that knows nothing of circuits takes it for one task.
 */
#include <sys/param.h>

#include "counters.h"
#include "report.h"

static bool has_state(const json_t *report, enum hyplet_state state)
{
	return !strcmp(report_string(report, "state"), state_names[state]);
}

/* Parts change state a moment apart. The circuit has the first of these that any part has. */
static const char *state_of(const json_t *parts)
{
	static const enum hyplet_state states[] = { HYPLET_FAILED, HYPLET_STARTING,
						    HYPLET_RUNNING };
	const json_t *part;
	size_t index;

	for (size_t i = 0; i < ARRAY_SIZE(states); i++)
		json_array_foreach(parts, index, part)
			if (has_state(part, states[i]))
				return state_names[states[i]];
	return state_names[HYPLET_STOPPED];
}

static bool has_reason(const json_t *report, enum hyplet_reason reason)
{
	return !strcmp(report_string(report, "fault.reason"), reason_name(reason));
}

static bool has_fault(const json_t *report)
{
	return json_is_object(report_get(report, "fault"));
}

/* The part that failed first for a reason of its own, or else any that has failed, or NULL */
static const json_t *culprit_of(const json_t *parts)
{
	const json_t *culprit = NULL, *bystander = NULL, *part;
	size_t index;

	json_array_foreach(parts, index, part) {
		if (!has_fault(part))
			continue;
		if (has_reason(part, HYPLET_CIRCUIT_FAILED))
			bystander = part;
		else if (!culprit || report_integer(part, "fault.time_ns") <
					     report_integer(culprit, "fault.time_ns"))
			culprit = part;
	}
	return culprit ? culprit : bystander;
}

static json_t *fault_of(const json_t *parts)
{
	const json_t *culprit = culprit_of(parts);
	json_t *fault;

	if (!culprit)
		return json_null();
	fault = json_copy(report_get(culprit, "fault"));
	/* These befall the whole circuit, and it is chance which part hears of them first. */
	if (has_reason(culprit, HYPLET_PROCESS_GONE) || has_reason(culprit, HYPLET_LINUX_GONE) ||
	    has_reason(culprit, HYPLET_BUS_ERROR) || has_reason(culprit, HYPLET_CIRCUIT_FAILED))
		culprit = json_array_get(parts, 0);
	json_object_set(fault, "task", report_get(culprit, "name"));
	return fault;
}

static uint64_t total_of(const json_t *members, const struct counter *counter)
{
	const json_t *member;
	uint64_t total = 0;
	size_t index;

	json_array_foreach(members, index, member) {
		uint64_t own = report_integer(member, counter->name);

		if (counter->unit == COUNTER_NANOSECONDS)
			total = MAX(total, own);
		else
			total += own;
	}
	return total;
}

static void add_counters(json_t *circuit, const json_t *head, const json_t *members)
{
	for (size_t i = 0; i < report_counter_count; i++) {
		const struct counter *counter = &report_counters[i];
		uint64_t total = total_of(members, counter);

		/* The circuit's own rows are the head's. */
		if (!strcmp(counter->name, "lost"))
			total += report_integer(head, "lost");
		json_object_set_new(circuit, counter->name, json_integer((json_int_t)total));
	}
}

/* The head's own counts, which tell whether the record has gaps */
static json_t *record_of(const json_t *head)
{
	if (!json_is_number(report_get(head, "period_ns")))
		return json_null();
	return json_pack("{sI sI sI}", "cycles", report_integer(head, "cycles"), "missed",
			 report_integer(head, "missed"), "lost", report_integer(head, "lost"));
}

static json_t *is_true_of_any(const json_t *members, const char *key)
{
	const json_t *member;
	size_t index;

	json_array_foreach(members, index, member)
		if (json_is_true(report_get(member, key)))
			return json_true();
	return json_false();
}

/* Joins the members' objects at @key into one whose keys are MEMBER.NAME, as `set` takes them. */
static json_t *joined(const json_t *members, const char *key)
{
	json_t *all = json_object(), *member, *value;
	const char *name;
	size_t index;

	json_array_foreach(members, index, member) {
		json_object_foreach(report_get(member, key), name, value) {
			auto_json json_t *dotted =
				json_sprintf("%s.%s", report_member_name(member), name);

			json_object_set(all, json_string_value(dotted), value);
		}
	}
	return all;
}

/* The feed that the circuit's own name stands for: that of the one member that takes a sender */
static json_t *feed_of(const json_t *members)
{
	json_t *feed = NULL, *member;
	size_t index;

	json_array_foreach(members, index, member) {
		if (!json_is_object(report_get(member, "feed")) ||
		    !strcmp(report_string(member, "feed.state"), "looping"))
			continue;
		if (feed)
			return json_null();
		feed = report_get(member, "feed");
	}
	return feed ? json_incref(feed) : json_null();
}

json_t *report_circuit(const json_t *parts)
{
	static const char *const of_any[] = { "injected", "held_safe", "trace" };
	static const char *const of_params[] = { "params", "param_types", "param_ranges", "wires" };
	json_t *head = json_array_get(parts, 0);
	json_t *circuit = json_copy(head), *members = json_array();

	for (size_t i = 1; i < json_array_size(parts); i++)
		json_array_append(members, json_array_get(parts, i));
	json_object_set_new(circuit, "state", json_string(state_of(parts)));
	json_object_set_new(circuit, "fault", fault_of(parts));
	add_counters(circuit, head, members);
	for (size_t i = 0; i < ARRAY_SIZE(of_any); i++)
		json_object_set_new(circuit, of_any[i], is_true_of_any(members, of_any[i]));
	for (size_t i = 0; i < ARRAY_SIZE(of_params); i++)
		json_object_set_new(circuit, of_params[i], joined(members, of_params[i]));
	json_object_set_new(circuit, "lateness_ns", report_joint_lateness(members));
	json_object_set_new(circuit, "call_ns", report_joint_calls(members));
	json_object_set_new(circuit, "worst", report_joint_worst(members));
	json_object_set_new(circuit, "feed", feed_of(members));
	json_object_set_new(circuit, "record", record_of(head));
	json_object_set_new(circuit, "tasks", members);
	return circuit;
}

/* The list that `status` and `bench` write has "tasks" too, but no name. */
bool report_is_circuit(const json_t *report)
{
	return report_get(report, "tasks") && report_get(report, "name");
}

/* No other task has a colon in its name. */
bool report_is_member(const json_t *report)
{
	return strchr(report_string(report, "name"), ':');
}

const json_t *report_find_member(const json_t *circuit, const char *name)
{
	const json_t *member;
	size_t index;

	json_array_foreach(report_get(circuit, "tasks"), index, member)
		if (!strcmp(report_member_name(member), name))
			return member;
	return NULL;
}

const char *report_member_name(const json_t *member)
{
	const char *name = report_string(member, "name");
	const char *colon = strchr(name, ':');

	return colon ? colon + 1 : name;
}

json_t *report_list_tasks(const json_t *reports)
{
	json_t *tasks = json_array(), *report;
	size_t index;

	json_array_foreach(reports, index, report) {
		if (report_is_circuit(report))
			json_array_extend(tasks, report_get(report, "tasks"));
		else
			json_array_append(tasks, report);
	}
	return tasks;
}
