// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "setup.h"

#include "circuit.h"
#include "costs.h"
#include "feed_keeper.h"
#include "job_stats_report.h"
#include "numbers.h"
#include "offlets/builtin.h"
#include "offlets/bus_time.h"

const struct offlet_ops *offlet_builtin(const char *name)
{
	const struct offlet_descriptor *offlet = offlet_descriptor_find(name);

	if (!strcmp(name, offlet_record.name))
		return &offlet_record;
	if (!offlet)
		return NULL;
	return offlet->protocol ? &offlet_transfer : &offlet->ops;
}

/* How many of the lines before @pin, from @first on, are in its bank */
static unsigned int earlier_in_bank(const struct hyplet_pin *first, const struct hyplet_pin *pin)
{
	unsigned int count = 0;

	for (; pin->bank && first < pin; first++)
		count += first->bank == pin->bank && !strcmp(first->chip, pin->chip);
	return count;
}

static u64 offlet_cost_ns(const struct hyplet_config *config, const struct offlet_ops *ops)
{
	bool is_poller = !strcmp(config->offlet, offlet_poller.ops.name);
	u64 cost = ops->cost_ns;

	if (config->bus.protocol)
		return bus_step_ns(config) + (u64)config->bus.field_count * BUS_FIELD_COST_NS;
	for (u32 i = 0; i < config->input_count; i++) {
		const struct hyplet_pin *pin = &config->inputs[i];
		bool is_free = is_poller && earlier_in_bank(config->inputs, pin) >= BANK_READS;

		cost += is_free ? BANKED_INPUT_COST_NS : pin->cost_ns;
		if (pin->debounce_ns)
			cost += DEBOUNCE_COST_NS;
	}
	for (u32 i = 0; i < config->output_count; i++) {
		const struct hyplet_pin *pin = &config->outputs[i];
		bool is_free = is_poller && earlier_in_bank(config->outputs, pin) >= BANK_WRITES;

		cost += is_free ? BANKED_OUTPUT_COST_NS : pin->cost_ns;
	}
	return cost;
}

u64 job_step_cost_ns(const struct hyplet_config *config, const struct offlet_ops *ops)
{
	u64 links = (u64)config->circuit.reads + config->circuit.feeds;

	return CYCLE_COST_NS + offlet_cost_ns(config, ops) + links * LINK_COST_NS +
	       clock_step_ns(config);
}

u64 job_cost_ns(const struct hyplet_config *config, const struct offlet_ops *ops)
{
	u64 cost = job_step_cost_ns(config, ops);

	if (config->flags & HYPLET_TASK_HAS_HYPLET)
		cost += config->budget_ns;
	return cost;
}

u64 job_period_ns(const struct hyplet_config *config)
{
	if (config->trigger != HYPLET_ON_PERIOD)
		return 0;
	return config->period_ns / config->period_divisor;
}

bool job_may_ask(const struct hyplet_config *config, const struct offlet_ops *ops)
{
	return config->trigger == HYPLET_ON_PERIOD && ops->repeats &&
	       config->flags & HYPLET_TASK_HAS_HYPLET && !(config->flags & HYPLET_TASK_NEVER_ASKS);
}

bool job_may_queue_edges(const struct hyplet_config *config, const struct offlet_ops *ops)
{
	return !HYPLET_IS_ON_DEMAND(config->trigger) && ops->repeats && ops->finish &&
	       config->flags & HYPLET_TASK_HAS_HYPLET && config->flags & HYPLET_TASK_QUEUES_EDGES;
}

struct hyplet_costs job_costs(const struct hyplet_config *config, const struct offlet_ops *ops)
{
	struct hyplet_costs costs = {
		.step_ns = job_step_cost_ns(config, ops),
		.transfer_ns = bus_cycle_time(config).whole_ns,
	};

	costs.each_period_ns = job_cost_ns(config, ops) + costs.transfer_ns;
	if (job_may_ask(config, ops))
		costs.each_period_ns += job_cost_ns(config, ops);
	else if (job_may_queue_edges(config, ops))
		costs.each_period_ns += costs.step_ns;
	return costs;
}

static u32 known_type(u32 type)
{
	return type < HYPLET_TYPES ? type : HYPLET_LONG;
}

/* A bus's fields follow its status. Returns NULL if @column is none of them. */
static const struct hyplet_field *field_of_column(const struct hyplet_bus *bus, u32 column)
{
	if (column == READING_STATUS || column > bus->field_count ||
	    !HYPLET_FIELD_IS_COLUMN(&bus->fields[column - 1]))
		return NULL;
	return &bus->fields[column - 1];
}

static u32 type_of_field(const struct hyplet_field *field)
{
	return field->flags & HYPLET_FIELD_DOUBLE ? HYPLET_DOUBLE : HYPLET_LONG;
}

bool job_has_column(const struct job *job, u32 column, u32 *type)
{
	const struct offlet_column *columns = job->ops->columns;

	if (job->transfer.config && field_of_column(job->transfer.config, column)) {
		*type = type_of_field(field_of_column(job->transfer.config, column));
		return true;
	}
	*type = HYPLET_LONG;
	if (!columns)
		return column < job->io.input_count;
	for (u32 i = 0; i < OFFLET_MAX_COLUMNS && columns[i].name; i++) {
		if (i == column) {
			*type = known_type(columns[i].type);
			return true;
		}
	}
	return false;
}

const char *job_column_name(const struct job *job, const struct hyplet_config *config, u32 column)
{
	if (job->transfer.config && field_of_column(job->transfer.config, column))
		return field_of_column(job->transfer.config, column)->name;
	return job->ops->columns ? job->ops->columns[column].name : config->inputs[column].name;
}

static void add_column(struct hyplet_variables *columns, const char *name, u32 type)
{
	struct hyplet_variable *column = &columns->at[columns->count++];

	memcpy(column->name, name, strnlen(name, sizeof(column->name) - 1));
	column->type = known_type(type);
}

void job_columns(const struct hyplet_config *config, const struct offlet_ops *ops,
		 struct hyplet_variables *columns)
{
	memset(columns, 0, sizeof(*columns));
	if (!ops->columns) {
		for (u32 i = 0; i < config->input_count; i++)
			add_column(columns, config->inputs[i].name, HYPLET_LONG);
		return;
	}
	for (u32 i = 0; i < OFFLET_MAX_COLUMNS && ops->columns[i].name; i++)
		add_column(columns, ops->columns[i].name, ops->columns[i].type);
	for (u32 column = READING_STATUS + 1; field_of_column(&config->bus, column); column++) {
		const struct hyplet_field *field = field_of_column(&config->bus, column);

		add_column(columns, field->name, type_of_field(field));
	}
}

/*
 * The grid's deadline number 0, in ticks with 64 bits of fraction. It may be before the counter
 * began, and is then negative. Adding almost one tick rounds every deadline up, so none is early.
 */
static u128 grid_origin(const struct timebase *base, u64 phase_ns)
{
	const u128 almost_one_tick = ~0ULL;
	s64 ns = (s64)(phase_ns - base->clock.offset_ns);

	if (ns < 0)
		return almost_one_tick - timebase_exact_ticks(base, -ns, 1);
	return almost_one_tick + timebase_exact_ticks(base, ns, 1);
}

void job_count_costs(struct job *job, struct job_snapshot *snapshot,
		     const struct hyplet_config *config, const struct timebase *base)
{
	snapshot->costs = job_costs(config, job->ops);
	job->step_cost = timebase_ticks(base, snapshot->costs.step_ns);
	/* The last poll of a cycle may end it, which is part of the step's cost too. */
	if (job->ops->poll)
		job->poll_cost = job->step_cost;
}

static void init_timing(struct job *job, const struct job_parts *parts)
{
	const struct hyplet_config *config = parts->config;
	const struct timebase *base = parts->base;

	job->clock = base->clock;
	job->edges.rate = timebase_tick_rate(base);
	job->due = JOB_NEVER;
	job->end = JOB_NEVER;
	job->finish_at = JOB_NEVER;
	job->interrupt_at = JOB_NEVER;
	job->own_rank = job_rank(job_period_ns(config));
	job->budget = timebase_ticks(base, config->budget_ns);
	if (HYPLET_IS_PERIODIC(config->trigger)) {
		job->period = timebase_exact_ticks(base, config->period_ns, config->period_divisor);
		job->shared->period_ns = config->period_ns;
		job->shared->period_divisor = config->period_divisor;
		job->lateness_mask = ~0ULL;
		job->deadline = grid_origin(base, config->phase_ns);
	}
}

static void init_pins(struct job *job, const struct hyplet_config *config)
{
	struct offlet_io *io = &job->io;

	io->input_count = config->input_count;
	io->output_count = config->output_count;
	job->edges.outputs = all_pins(config->output_count);
	for (u32 i = 0; i < config->input_count; i++)
		io->inputs[i].active_low = config->inputs[i].active_low;
	for (u32 i = 0; i < config->output_count; i++) {
		io->outputs[i].active_low = config->outputs[i].active_low;
		if (config->outputs[i].safe == HYPLET_SAFE_ACTIVE)
			job->safe_active |= 1U << i;
		if (config->outputs[i].safe == HYPLET_SAFE_HOLD)
			job->safe_hold |= 1U << i;
	}
}

int job_init(struct job *job, struct job_snapshot *snapshot, const struct job_parts *parts)
{
	const struct hyplet_config *config = parts->config;
	const struct offlet_ops *ops = parts->ops;
	struct offlet_io *io = &job->io;
	int err;

	job->ops = ops;
	job->shared = parts->shared;
	job_stats_clear(parts->stats);
	job_use_stats(job, parts->stats);
	job->name = config->name;
	job->latest.call_ticks = CYCLE_HAD_NO_CALL;
	job->has_hyplet = config->flags & HYPLET_TASK_HAS_HYPLET;
	job->on_demand = HYPLET_IS_ON_DEMAND(config->trigger);
	job->is_server = HYPLET_IS_RPC(config->trigger);
	job->is_idle = HYPLET_IS_IDLE_HEAD(config);
	job->may_ask = job_may_ask(config, ops);
	job->may_queue_edges = job_may_queue_edges(config, ops);
	job->edges.are_for_poller = ops == &offlet_poller.ops;
	if (ops->repeats && job->has_hyplet)
		job->allowed_asks |= HYPLET_ASKS_FOR_CALL;
	if (job->may_queue_edges)
		job->allowed_asks |= JOB_ASKS_ABOUT_EDGES;
	job->program = config->program;
	job_count_costs(job, snapshot, config, parts->base);
	init_timing(job, parts);
	init_pins(job, config);
	if (config->bus.protocol)
		transfer_init(job, &config->bus, parts->base);

	io->wants_rows = !job->has_hyplet || HYPLET_IS_MEMBER(config);
	if (ops->finish)
		io->any_result = 1;
	memcpy(io->settings, config->settings, sizeof(io->settings));
	if (ops->setup) {
		err = ops->setup(io);
		if (err)
			return err;
	}

	/* After setup(), since another module's offlet may fill in its columns there. */
	if (!job->has_hyplet) {
		job_columns(config, ops, &snapshot->values);
		job->columns = snapshot->values.count;
	}
	return 0;
}

void job_limit(struct job *job, const struct hyplet_start *start, const struct timebase *base)
{
	/* Whole ticks, rounded down: a run of n periods then ends before deadline n + 1. */
	u64 ticks = (u64)(timebase_exact_ticks(base, start->duration_ns, 1) >> 64);

	/* A duration of 0 means for ever, so one that is shorter than a tick gets a whole tick. */
	if (!start->duration_ns || ticks >= JOB_NEVER)
		job->duration = 0;
	else if (!ticks)
		job->duration = 1;
	else
		job->duration = ticks;
	job->fail_over_ns = start->fail_over_ns;
}

static u64 read_variable(u64 *const *place)
{
	/* Pairs with the barrier in switch_variables(). */
	const u64 *word = smp_load_acquire(place);

	return READ_ONCE(*word);
}

static void read_variables(const struct job *job, struct hyplet_variables *values,
			   struct hyplet_variables *params)
{
	for (u64 i = 0; i < values->count; i++)
		values->at[i].bits = read_variable(&job->values[i]);
	for (u64 i = 0; i < params->count; i++)
		params->at[i].bits = read_variable(&job->params[i]);
}

void job_take_snapshot(const struct job *job, struct job_snapshot *snapshot)
{
	const struct hyplet_shared *shared = job->shared;

	snapshot->lost = READ_ONCE(shared->rows.lost) + READ_ONCE(shared->prints.lost);
	if (!job->has_hyplet)
		return;
	read_variables(job, &snapshot->values, &snapshot->params);
	if (job->feed) {
		feed_keeper_report(job->feed, &snapshot->feed);
		snapshot->underruns = READ_ONCE(shared->taker.underruns);
	}
}

static void report_values(const struct job *job, const struct job_snapshot *snapshot,
			  struct hyplet_variables *values)
{
	*values = snapshot->values;
	if (job->has_hyplet)
		return;
	for (u32 i = 0; i < job->columns; i++) {
		values->at[i].bits = READ_ONCE(job->io.row[i]);
		values->at[i].is_null = !job->has_row || (job->io.nulls >> i & 1);
	}
}

void job_view(const struct job *job, const struct job_snapshot *snapshot, struct hyplet_view *view)
{
	report_values(job, snapshot, &view->values);
	view->params = snapshot->params;
	if (job->has_hyplet)
		read_variables(job, &view->values, &view->params);
}

void job_report(const struct job *job, const struct job_snapshot *snapshot,
		struct hyplet_status *status)
{
	status->lost = snapshot->lost;
	report_values(job, snapshot, &status->values);
	status->params = snapshot->params;
	status->started_ns = READ_ONCE(job->started_ns);
	status->counters = job->counters;
	status->counters.cycles = READ_ONCE(job->io.cycle);
	status->counters.underruns = snapshot->underruns;
	status->feed = snapshot->feed;
	status->costs = snapshot->costs;
	/* Pairs with the barrier in job_blame(). */
	smp_rmb();
	status->fault = job->fault;
	job_stats_report(READ_ONCE(job->stats), &job->clock, status);
	if (job->part)
		status->held_safe = interlock_holding(job->part);
}

static bool param_may_be(const struct hyplet_variable *param, u64 bits)
{
	if (*param->wired_to || param->is_null)
		return false;
	if (param->type != HYPLET_DOUBLE)
		return !param->has_range ||
		       ((s64)bits >= (s64)param->least && (s64)bits <= (s64)param->most);
	if (!double_is_finite(bits))
		return false;
	return !param->has_range || (double_key(bits) >= double_key(param->least) &&
				     double_key(bits) <= double_key(param->most));
}

bool params_allow(const struct hyplet_variables *params, const struct hyplet_set *set)
{
	if ((u64)set->mask >> params->count)
		return false;
	for (u64 i = 0; i < params->count; i++)
		if (set->mask >> i & 1 && !param_may_be(&params->at[i], set->bits[i]))
			return false;
	return true;
}
