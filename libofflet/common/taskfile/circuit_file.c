// SPDX-License-Identifier: MIT
/* Reads a file that has `tasks`: the head, each member, and the rules that hold between them. */
#include "reader.h"

static void name_member(struct reader *head, struct taskfile *member, const struct node *name)
{
	const char *circuit = head->config->name;
	struct text whole;

	snprintf(whole.s, sizeof(whole.s), "%s:%s", circuit, name->text);
	member->name_at = name->at;
	if (!task_name_suits_member(name->text))
		reader_error(
			head, name->at,
			"'%s' can't be a member's name; use letters, digits, '_' and, after the first character, '-'",
			name->text);
	if (!COPY_TEXT(member->config.name, whole.s))
		reader_error(head, name->at,
			     "the name '%s' is over %d bytes; shorten this member's, or the file's",
			     whole.s, HYPLET_NAME_SIZE - 1);
}

/* A member may bear any name, so only what follows the name shows that it was meant as a key. */
static bool refuse_wrong_indent(struct reader *head, const struct node *name,
				const struct node *keys)
{
	if (keys->kind != NODE_MAP && key_find(task_keys, name->text)) {
		reader_error(
			head, name->at,
			"'%s' stands where a member's name belongs; indent it as far as its member's other keys",
			name->text);
		return true;
	}
	if (keys->kind == NODE_MAP && !strcasecmp(name->text, "record") &&
	    node_find(keys, "values")) {
		reader_error(
			head, name->at,
			"'%s' stands where a member's name belongs; indent it no further than 'tasks'",
			name->text);
		return true;
	}
	return false;
}

static void read_member(struct reader *head, const struct node *name, const struct node *keys)
{
	auto_free struct reader *reader = calloc(1, sizeof(*reader));
	struct taskfile *member = taskfile_add_part(head->task);

	if (!reader || !member) {
		reader_error(head, name->at, "out of memory");
		return;
	}
	reader->source = head->source;
	reader->task = member;
	reader->config = &member->config;
	reader->root = keys;
	reader->members = head->members;

	name_member(head, member, name);
	member->trace = head->task->trace;
	member->runtime = head->task->runtime;
	member->runtime_at = head->task->runtime_at;
	if (refuse_wrong_indent(head, name, keys))
		return;
	read_task(reader, "a member");
	if (!reader_find(reader, "cpu") && !HYPLET_IS_ONLINE(member->config.trigger)) {
		member->config.cpu = head->config->cpu;
		member->cpu_at = head->task->cpu_at;
	}
}

static void read_members(struct reader *head)
{
	const struct node *members = head->members;

	if (members->kind != NODE_MAP || !members->count) {
		reader_error(
			head, members->at,
			"'tasks' needs a name for each member; write it like {wheel: {rate: 1kHz, ...}}");
		return;
	}
	for (size_t i = 0; i < members->count; i += 2) {
		if (i / 2 == HYPLET_MAX_MEMBERS) {
			reader_error(
				head, members->items[i]->at,
				"a circuit has at most %d members, and this one has %zu; split it in two, or do the work of several in one hyplet",
				HYPLET_MAX_MEMBERS, members->count / 2);
			return;
		}
		read_member(head, members->items[i], members->items[i + 1]);
	}
}

static void complete_head(struct reader *head)
{
	static const char *const triggers[] = { "rate", "period", NULL };
	const struct node *record = reader_find(head, "record");
	struct hyplet_config *config = head->config;
	struct taskfile *task = head->task;

	task->cpu_at = reader_position(head, "cpu");
	task->runtime_at = reader_position(head, "runtime");
	task->name_at = reader_position(head, "record");
	task->period_at = reader_position(head, "record.rate");
	if (!task->period_at.line)
		task->period_at = reader_position(head, "record.period");
	if (record && record->kind == NODE_MAP)
		check_one_of(head, record, triggers,
			     "'record' has no rate; add one, such as 'rate: 100Hz'");

	COPY_TEXT(config->offlet, HYPLET_HEAD_OFFLET);
	if (!config->period_ns)
		config->period_ns = HYPLET_MAX_PERIOD_NS;
	config->budget_ns = task_default_budget_ns(config->trigger, reader_period_ns(head));
	config->grace_ns = HYPLET_DEFAULT_GRACE_NS(config->budget_ns);
}

/* The parts share their memory and their fate, which no two runtimes can. */
static void settle_runtime(struct taskfile *head)
{
	const struct taskfile *first = head->parts[1];

	head->runtime = first->runtime;
	head->runtime_at = first->runtime_at;
	for (size_t i = 2; i < head->part_count; i++) {
		const struct taskfile *member = head->parts[i];

		if (member->runtime == first->runtime)
			continue;
		source_error(
			head->source,
			member->has_own_runtime ? member->runtime_at : first->runtime_at,
			"'%s' has the runtime %s, but '%s' has %s; give the circuit one 'runtime', at the top of the file",
			taskfile_short_name(member), runtime_names[member->runtime],
			taskfile_short_name(first), runtime_names[first->runtime]);
		return;
	}
}

/* A member with `rate: max` shares its core with nothing, not even the head. */
static bool is_better_host(const struct taskfile *member, const struct taskfile *host)
{
	if (!host)
		return true;
	if (member->config.trigger == HYPLET_ON_FREE_RUN)
		return false;
	return host->config.trigger == HYPLET_ON_FREE_RUN ||
	       member->config.cpu == TASKFILE_AUTO_CPU;
}

/* Unless the circuit names a core, the head joins members, so that it takes no core for itself. */
static void place_head(struct reader *reader)
{
	struct taskfile *head = reader->task;
	const struct taskfile *host = NULL;

	for (size_t i = 1; i < head->part_count; i++) {
		const struct taskfile *member = head->parts[i];

		if (HYPLET_IS_ONLINE(member->config.trigger))
			continue;
		if (is_better_host(member, host))
			host = member;
	}
	if (!host) {
		reader_error(
			reader, head->parts[1]->name_at,
			"every member runs on Linux's interrupts, but a circuit needs a held core; give one member a 'rate'");
	} else if (head->config.cpu == TASKFILE_AUTO_CPU) {
		head->config.cpu = host->config.cpu;
		head->cpu_at = host->cpu_at;
	}
}

static void count_links(struct taskfile *head)
{
	for (size_t i = 0; i < head->part_count; i++) {
		struct taskfile *part = head->parts[i];

		part->config.circuit.parts = head->part_count;
		part->config.circuit.part = i;
		part->config.circuit.reads = part->link_count;
		for (size_t n = 0; n < part->link_count; n++)
			head->parts[part->links[n].source]->config.circuit.feeds++;
	}
}

/* Links name their sources by their places in `tasks`, which only a part that was made can have. */
static bool has_every_part(const struct reader *reader)
{
	size_t members = reader->task->part_count - 1;

	return members && (members == HYPLET_MAX_MEMBERS || members == reader->members->count / 2);
}

void read_circuit(struct reader *reader)
{
	struct taskfile *head = reader->task;

	reader->members = reader_find(reader, "tasks");
	read_map(reader, circuit_keys, reader->root, "a circuit", head);
	complete_head(reader);
	read_members(reader);
	if (!has_every_part(reader)) {
		for (size_t i = 0; i < head->part_count; i++)
			head->parts[i]->link_count = 0;
		return;
	}
	settle_runtime(head);
	place_head(reader);
	taskfile_share_lines(head);
	count_links(head);
	order_parts(head);
}
