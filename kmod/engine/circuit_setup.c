// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* The module gets its links from a task's process, so nothing in one is taken on trust. */
#include "circuit_setup.h"

#include "numbers.h"

/* One link, with its two ends at hand */
struct joint {
	const struct hyplet_link *link;
	const struct circuit_part *source_given, *reader_given;
	struct part *source, *reader;
	bool is_on_same_core;
	u32 type; /* of the value */
	struct tap *tap;
};

size_t circuit_size(unsigned int part_count)
{
	return sizeof(struct circuit) + part_count * sizeof(struct part);
}

/* A task on Linux's cores may be called on any of them. */
static bool share_a_core(const struct hyplet_config *one, const struct hyplet_config *other)
{
	if (HYPLET_IS_ONLINE(one->trigger) || HYPLET_IS_ONLINE(other->trigger))
		return false;
	return one->cpu == other->cpu;
}

static void init_part(struct circuit *circuit, const struct circuit_part *parts, unsigned int index)
{
	const struct hyplet_config *config = parts[index].config;
	struct part *part = &circuit->parts[index];

	part->circuit = circuit;
	part->job = parts[index].job;
	part->wires_end = part->wires;
	part->values_end = part->taps;
	part->taps_end = part->taps;
	part->run_order = config->circuit.run_order;
	part->is_head = index == 0;
	part->is_on_heads_core = share_a_core(config, parts[0].config);
	/* No engine warms it, and nobody need wait for it. */
	part->is_warm = HYPLET_IS_ONLINE(config->trigger);
	for (unsigned int i = 0; i < PART_MAX_TAPS; i++)
		part->parcels[0][i].state = SAMPLE_MISSING;
}

/* Returns where the linked value is, and notes its type; or NULL if there is no such value. */
static const u64 *find_value(struct joint *joint)
{
	const struct job *job = joint->source_given->job;
	const struct hyplet_variables *values = &joint->source_given->snapshot->values;
	u32 index = joint->link->value;

	if (joint->link->is_column) {
		if (!job_has_column(job, index, &joint->type))
			return NULL;
		return (const u64 *)&job->io.row[index];
	}
	if (!job->has_hyplet || index >= values->count)
		return NULL;
	joint->type = values->at[index].type;
	return job->values[index];
}

/* A source has one tap for each value, however many links use it. */
static int add_tap(struct joint *joint)
{
	struct part *source = joint->source;
	const u64 *from = find_value(joint);
	struct tap *tap = source->taps;

	if (!from)
		return -EINVAL;
	while (tap != source->taps_end && tap->from != from)
		tap++;
	joint->tap = tap;
	if (tap != source->taps_end)
		return 0;

	*tap = (struct tap){ .from = from, .sample.state = SAMPLE_MISSING };
	source->taps_end++;
	if (joint->link->is_column) {
		tap->column_mask = 1ULL << joint->link->value;
		source->writes_further = true;
	} else {
		source->values_end++;
	}
	return 0;
}

static void import_wire(const struct joint *joint, struct wire *wire)
{
	struct part *reader = joint->reader;
	struct import *import = reader->imports;

	while (import < reader->imports + reader->import_count && import->source != joint->source)
		import++;
	if (import == reader->imports + reader->import_count)
		reader->import_count++;
	reader->listens_afar = true;
	import->source = joint->source;
	import->wires |= 1U << (wire - reader->wires);

	wire->tap = joint->tap - joint->source->taps;
	wire->imported.state = SAMPLE_MISSING;
	wire->from = &wire->imported;
	joint->source->exports = true;
	joint->source->writes_further = true;
}

/* Returns NULL if the reader has too many. */
static struct wire *add_wire(const struct joint *joint)
{
	struct part *reader = joint->reader;
	struct wire *wire = reader->wires_end;

	if (wire == reader->wires + HYPLET_MAX_VARIABLES)
		return NULL;
	reader->wires_end++;
	wire->from = &joint->tap->sample;
	if (!joint->is_on_same_core)
		import_wire(joint, wire);
	return wire;
}

static s64 key_of(u64 bits, bool is_double)
{
	return is_double ? double_key(bits) : (s64)bits;
}

static void copy_link_name(char *to, const struct hyplet_link *link)
{
	memset(to, 0, HYPLET_NAME_SIZE);
	memcpy(to, link->name, strnlen(link->name, HYPLET_NAME_SIZE - 1));
}

static void limit_wire(struct wire *wire, const struct hyplet_variable *param)
{
	bool is_double = param->type == HYPLET_DOUBLE;

	wire->work |= is_double ? WIRE_CLAMPS_DOUBLE : WIRE_CLAMPS_LONG;
	wire->least = param->least;
	wire->most = param->most;
	wire->initial = READ_ONCE(*wire->to);
	if (!is_double)
		return;
	wire->least_place = double_place(param->least);
	/* A range from 0.0 to -0.0 has one place, not all of them. */
	if (double_place(param->most) > wire->least_place)
		wire->places_after_least = (u64)double_place(param->most) - (u64)wire->least_place;
}

void circuit_aim_wire(struct wire *wire, const struct hyplet_variable *param, u64 *to)
{
	wire->to = to;
	wire->work &= ~(WIRE_CLAMPS_LONG | WIRE_CLAMPS_DOUBLE);
	wire->places_after_least = 0;
	if (param->has_range)
		limit_wire(wire, param);
}

static bool is_whole(u32 type)
{
	return type == HYPLET_LONG || type == HYPLET_READING;
}

static u64 work_to_double(u32 type)
{
	if (type == HYPLET_DOUBLE)
		return 0;
	return type == HYPLET_THOUSANDTHS ? WIRE_FROM_THOUSANDTHS : WIRE_FROM_LONG;
}

static int join_param(const struct joint *joint)
{
	const struct circuit_part *reader = joint->reader_given;
	struct hyplet_variable *param;
	struct wire *wire;

	if (!reader->job->has_hyplet || joint->link->param >= reader->snapshot->params.count)
		return -EINVAL;
	param = &reader->snapshot->params.at[joint->link->param];
	if (param->type == HYPLET_LONG && !is_whole(joint->type))
		return -EINVAL;
	/* On an online core the floating-point registers belong to Linux. */
	if (param->type == HYPLET_DOUBLE && joint->type != HYPLET_DOUBLE &&
	    HYPLET_IS_ONLINE(reader->config->trigger))
		return -EINVAL;
	wire = add_wire(joint);
	if (!wire)
		return -EINVAL;

	if (param->type == HYPLET_DOUBLE)
		wire->work = work_to_double(joint->type);
	circuit_aim_wire(wire, param, reader->job->params[joint->link->param]);
	copy_link_name(param->wired_to, joint->link);
	param->wired_at = joint->link->at;
	return 0;
}

static int join_field(const struct joint *joint)
{
	struct transfer *transfer = &joint->reader_given->job->transfer;
	u32 index = joint->link->param, flags;
	struct wire *wire;

	if (!transfer->config || index >= transfer->config->field_count)
		return -EINVAL;
	flags = transfer->config->fields[index].flags;
	if (!(flags & HYPLET_FIELD_SENT) || !(flags & HYPLET_FIELD_DOUBLE || is_whole(joint->type)))
		return -EINVAL;
	wire = add_wire(joint);
	if (!wire)
		return -EINVAL;
	wire->to = &transfer->sent_values[index];
	if (flags & HYPLET_FIELD_DOUBLE)
		wire->work = work_to_double(joint->type);
	return 0;
}

static int join_column(const struct joint *joint)
{
	struct hyplet_variables *columns = &joint->reader_given->snapshot->values;
	struct job *job = joint->reader_given->job;
	struct wire *wire = joint->reader->is_head ? add_wire(joint) : NULL;
	unsigned int column;

	if (!wire)
		return -EINVAL;
	column = wire - joint->reader->wires;
	wire->to = (u64 *)&job->io.row[column];
	copy_link_name(columns->at[column].name, joint->link);
	columns->at[column].type = joint->type;
	columns->count = column + 1;
	job->columns = column + 1;
	return 0;
}

static int join_condition(const struct joint *joint)
{
	struct part *reader = joint->reader, *source = joint->source;
	bool is_double = joint->type == HYPLET_DOUBLE;
	struct condition *condition;

	/* Between its interrupts, nothing would set an online member's outputs. */
	if (reader->condition_count == HYPLET_MAX_CONDITIONS ||
	    HYPLET_IS_ONLINE(joint->reader_given->config->trigger))
		return -EINVAL;
	condition = &reader->conditions[reader->condition_count++];
	*condition = (struct condition){
		.sample = &joint->tap->sample,
		.next = source->first_fed,
		.reader = reader,
		.least_key = key_of(joint->link->least, is_double),
		.most_key = key_of(joint->link->most, is_double),
		.is_double = is_double,
		.is_negated = joint->link->is_negated,
		.is_on_same_core = joint->is_on_same_core,
		.holds = true, /* its value doesn't exist yet */
	};
	source->first_fed = condition;
	source->writes_further = true;
	if (!joint->is_on_same_core) {
		reader->has_foreign_conditions = true;
		reader->listens_afar = true;
	}
	return 0;
}

static struct joint joint_of(struct circuit *circuit, const struct circuit_part *parts,
			     const struct hyplet_link *link)
{
	return (struct joint){
		.link = link,
		.source_given = &parts[link->source],
		.reader_given = &parts[link->reader],
		.source = &circuit->parts[link->source],
		.reader = &circuit->parts[link->reader],
		.is_on_same_core =
			share_a_core(parts[link->source].config, parts[link->reader].config),
	};
}

static int join(struct joint *joint)
{
	int err = add_tap(joint);

	if (err)
		return err;
	switch (joint->link->kind) {
	case HYPLET_LINK_WIRE:
		return join_param(joint);
	case HYPLET_LINK_CONDITION:
		return join_condition(joint);
	case HYPLET_LINK_RECORD:
		return join_column(joint);
	case HYPLET_LINK_FIELD:
		return join_field(joint);
	default:
		return -EINVAL;
	}
}

/* Admission has allowed for as many links as the configs say, and no more. */
static bool links_were_admitted(const struct circuit_part *parts, unsigned int part_count,
				const struct hyplet_link *links, size_t link_count)
{
	u32 reads[HYPLET_MAX_PARTS] = {}, feeds[HYPLET_MAX_PARTS] = {};

	for (const struct hyplet_link *link = links; link < links + link_count; link++) {
		if (link->reader >= part_count || link->source >= part_count || !link->source)
			return false;
		if (++reads[link->reader] > parts[link->reader].config->circuit.reads ||
		    ++feeds[link->source] > parts[link->source].config->circuit.feeds)
			return false;
	}
	return true;
}

static void install_gates(struct part *part)
{
	struct job *job = part->job;

	timed_edges_note_hold(job, true);
	part->is_held = true;
	/* A gate would cut a message short, perhaps another member's, so transfer.c does this. */
	if (job->transfer.config)
		return;
	job->has_gates = true;
	part->gate_count = job->io.output_count;
	for (unsigned int i = 0; i < part->gate_count; i++) {
		struct offlet_pin *pin = &job->io.outputs[i];
		struct gate *gate = &part->gates[i];

		*gate = (struct gate){
			.part = part,
			.driver_set = pin->set,
			.driver_get = pin->get,
			.driver_chip = pin->chip,
			.offset = pin->offset,
			.safe_level = (int)((job->safe_active >> i & 1) ^ pin->active_low),
			.wanted_level = GATE_HOLDS_ITS_LEVEL,
		};
		if (job->safe_hold >> i & 1)
			gate->safe_level = GATE_HOLDS_ITS_LEVEL;
		pin->set = interlock_gate_set;
		if (pin->get)
			pin->get = interlock_gate_get;
		pin->chip = gate;
	}
}

static bool sharers_have_one_core(const struct circuit_part *parts, unsigned int part_count)
{
	for (unsigned int i = 0; i < part_count; i++) {
		u32 first = parts[i].config->bus.first_sharer;

		if (first && (first > i || !share_a_core(parts[first].config, parts[i].config)))
			return false;
	}
	return true;
}

int circuit_init(struct circuit *circuit, const struct circuit_part *parts, unsigned int part_count,
		 const struct hyplet_link *links, size_t link_count)
{
	if (!links_were_admitted(parts, part_count, links, link_count) ||
	    !sharers_have_one_core(parts, part_count))
		return -EINVAL;
	circuit->part_count = part_count;
	for (unsigned int i = 0; i < part_count; i++)
		init_part(circuit, parts, i);

	/* Each source's values get their taps before any of its columns do. */
	for (size_t i = 0; i < link_count; i++) {
		struct joint joint = joint_of(circuit, parts, &links[i]);

		if (!links[i].is_column && add_tap(&joint))
			return -EINVAL;
	}
	for (size_t i = 0; i < link_count; i++) {
		struct joint joint = joint_of(circuit, parts, &links[i]);

		if (join(&joint))
			return -EINVAL;
	}

	/* Nothing can fail from here on, so a refused circuit leaves no job pointing into it. */
	for (unsigned int i = 0; i < part_count; i++) {
		u32 first_sharer = parts[i].config->bus.first_sharer;

		if (first_sharer)
			parts[i].job->transfer.owner = &circuit->bus_owners[first_sharer];
		if (circuit->parts[i].condition_count)
			install_gates(&circuit->parts[i]);
		parts[i].job->part = &circuit->parts[i];
	}
	return 0;
}
