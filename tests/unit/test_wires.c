// SPDX-License-Identifier: MIT
/*
 * Random circuits on one or two models of a core. Each value that a member makes tells which of its
 * calls made it. Half of them change as a call begins and half as it ends, so a reader that looked
 * in the middle of a call would see a mixture.
 */
#include "unit.h"

#include <pthread.h>
#include <semaphore.h>

#include "engine/circuit_setup.h"
#include "model.h"
#include "uapi/ring.h"

#define MOST_PARTS 7
#define MOST_WIRES 24

/* A source has its hyplet's values, then one more that is an alarm, and its offlet's columns. */
#define VALUES 12
#define ALARM VALUES
#define COLUMNS 2

/* After the wired parameters come two that every set changes alike. */
#define SET_PARAM MOST_WIRES

/* A value is its call's number, from 1, times this, plus its own index. */
#define CALL_STRIDE 100

static struct member {
	struct model_task *task;
	u64 values[VALUES + 1];
	u64 params[MOST_WIRES + 2];
	u64 params_at_call[MOST_WIRES + 2];
	u64 finished_calls;
	u64 ready_ns; /* when its offlet's wait is over */
	u64 alarm_from, alarm_until; /* in calls */

	const struct hyplet_link *wires;
	unsigned int wire_count;
	u64 last_seen[MOST_PARTS]; /* the call that each source's values came from */

	struct member *guard; /* whose alarm makes its output safe, if any */
	bool output, must_be_live;
} members[MOST_PARTS]; /* by part, so the first is the head */

static struct model_core cores[2];
static struct circuit *circuit;
static struct hyplet_link links[MOST_PARTS * (MOST_WIRES + 1)];
static unsigned int part_count, link_count;
static bool is_over;

/* Evidence that the rounds have met the cases that matter */
static struct {
	u64 reads_in_mid_call, reads_from_afar, holds, holds_from_afar, releases, sets, rows;
} seen;

#define count_in(counter) __atomic_fetch_add(&(counter), 1, __ATOMIC_RELAXED)

static struct member *member_of(const struct model_task *task)
{
	return &members[task->config.circuit.part];
}

static bool share_a_core(const struct member *one, const struct member *other)
{
	return one->task->core == other->task->core;
}

static u64 finished_calls(const struct member *member)
{
	return __atomic_load_n(&member->finished_calls, __ATOMIC_SEQ_CST);
}

/* A value that doesn't exist yet counts as an alarm. */
static bool is_alarm(const struct member *member, u64 call)
{
	return !call || (call >= member->alarm_from && call < member->alarm_until);
}

static u64 index_of(const struct hyplet_link *link)
{
	return link->is_column ? ALARM + 1 + link->value : link->value;
}

/* Checks that each source's @values are from one call, and puts its number in @calls, or else 0. */
static void assert_whole(const struct member *reader, const u64 *values, u64 *calls)
{
	bool has_call[MOST_PARTS] = {};

	for (unsigned int i = 0; i < reader->wire_count; i++) {
		const struct hyplet_link *link = &reader->wires[i];
		u64 call = values[i] / CALL_STRIDE;

		if (call)
			assert_int_equal(values[i] % CALL_STRIDE, index_of(link));
		if (has_call[link->source] && call != calls[link->source])
			fail_msg("part %u has values from calls %llu and %llu of part %u",
				 link->reader, calls[link->source], call, link->source);
		has_call[link->source] = true;
		calls[link->source] = call;
	}
}

static void check_inputs(struct member *reader)
{
	u64 calls[MOST_PARTS] = {};

	assert_whole(reader, reader->params, calls);
	for (unsigned int i = 0; i < reader->wire_count; i++) {
		unsigned int part = reader->wires[i].source;
		const struct member *source = &members[part];

		if (share_a_core(source, reader)) {
			assert_int_equal(calls[part], source->finished_calls);
			if (source != reader && source->task->job.call.is_unfinished)
				count_in(seen.reads_in_mid_call);
		} else {
			assert_in_range(calls[part], reader->last_seen[part],
					finished_calls(source));
			if (calls[part] > reader->last_seen[part])
				count_in(seen.reads_from_afar);
		}
		reader->last_seen[part] = calls[part];
	}
	assert_int_equal(reader->params[SET_PARAM], reader->params[SET_PARAM + 1]);
}

/* On one core a hold is at once, and a release is at the end of the member's next cycle. */
static void check_outputs_on(const struct model_core *core)
{
	for (const struct member *member = members + 1; member < members + part_count; member++) {
		if (member->task->core != core || !member->guard ||
		    !share_a_core(member, member->guard))
			continue;
		if (is_alarm(member->guard, member->guard->finished_calls))
			assert_false(member->output);
		else if (member->must_be_live && !member->task->job.mail.stop_at_once)
			assert_true(member->output);
	}
}

/* An alarm on another core is known by the call after the one that had that source's values. */
static void check_hold_from_afar(const struct member *member)
{
	const struct member *guard = member->guard;

	if (!guard || share_a_core(member, guard) ||
	    member->last_seen[guard - members] < guard->alarm_from)
		return;
	assert_false(member->output);
	count_in(seen.holds_from_afar);
}

/* The hyplet */

static void write_values(struct member *member, unsigned int from, unsigned int until)
{
	for (unsigned int i = from; i < until; i++)
		member->values[i] = (member->finished_calls + 1) * CALL_STRIDE + i;
}

static void begin_call(struct model_task *task)
{
	struct member *member = member_of(task);

	check_hold_from_afar(member);
	check_inputs(member);
	check_outputs_on(task->core);
	memcpy(member->params_at_call, member->params, sizeof(member->params));
	write_values(member, 0, VALUES / 2);
	member->values[ALARM] = !is_alarm(member, member->finished_calls + 1);
}

static void resume_call(struct model_task *task)
{
	check_outputs_on(task->core);
}

static struct port_outcome end_call(struct model_task *task)
{
	struct member *member = member_of(task);
	bool alarm = is_alarm(member, member->finished_calls + 1);

	assert_memory_equal(member->params, member->params_at_call, sizeof(member->params));
	write_values(member, VALUES / 2, VALUES);
	member->values[ALARM] = alarm;
	__atomic_store_n(&member->finished_calls, member->finished_calls + 1, __ATOMIC_SEQ_CST);

	if (member->guard && share_a_core(member, member->guard))
		member->must_be_live = !is_alarm(member->guard, member->guard->finished_calls);
	for (struct member *other = members + 1; alarm && other < members + part_count; other++)
		if (other->guard == member && share_a_core(other, member))
			other->must_be_live = false;
	return (struct port_outcome){ .returned = true };
}

/* The offlets. They set their output only once, so a release has to bring its level back. */

static unsigned int fill_row(struct offlet_io *io, u64 now_ns)
{
	const struct member *member = member_of(model_task_of(io));

	for (unsigned int i = 0; i < COLUMNS; i++)
		io->row[i] = (s64)((member->finished_calls + 1) * CALL_STRIDE + ALARM + 1 + i);
	if (!member->finished_calls)
		offlet_set(&io->outputs[0], true);
	return OFFLET_ROW;
}

static unsigned int begin_waiting(struct offlet_io *io, u64 now_ns)
{
	member_of(model_task_of(io))->ready_ns = now_ns + pick(0, 100 * US);
	fill_row(io, now_ns);
	return OFFLET_WAIT;
}

static unsigned int go_on_waiting(struct offlet_io *io, u64 now_ns)
{
	struct model_task *task = model_task_of(io);

	task->core->ns += US / 2;
	return now_ns < member_of(task)->ready_ns ? OFFLET_WAIT : OFFLET_ROW;
}

static const struct offlet_column columns[COLUMNS + 1] = { { "a" }, { "b" } };
static const struct offlet_ops prompt = { .columns = columns, .begin = fill_row };
static const struct offlet_ops waiting = { .columns = columns,
					   .begin = begin_waiting,
					   .poll = go_on_waiting };

static void set_output(void *chip, unsigned int offset, int level)
{
	struct member *member = chip;

	if (member->guard && member->output != level && !READ_ONCE(is_over))
		count_in(*(level ? &seen.releases : &seen.holds));
	member->output = level;
}

/* Linux's part: one set after another, and the stop */

static void post_set(void)
{
	static struct hyplet_set sets[MOST_PARTS];

	for (unsigned int part = 1; part < part_count; part++) {
		/* An interrupted member's parameters were seen whole as its call began. */
		assert_int_equal(READ_ONCE(members[part].params[SET_PARAM]), circuit->sets_posted);
		sets[part].mask = 3U << SET_PARAM;
		sets[part].bits[SET_PARAM] = circuit->sets_posted + 1;
		sets[part].bits[SET_PARAM + 1] = circuit->sets_posted + 1;
	}
	circuit_post_set(circuit, sets);
	count_in(seen.sets);
}

static bool all_have_made(u64 calls)
{
	for (unsigned int part = 1; part < part_count; part++)
		if (finished_calls(&members[part]) < calls)
			return false;
	return true;
}

static void do_chores(struct model_core *core)
{
	if (all_have_made(30))
		WRITE_ONCE(is_over, true);
	if (READ_ONCE(is_over))
		for (unsigned int i = 0; i < core->count; i++)
			core->tasks[i].job.mail.stop_at_once = true;
	else if (core == cores && circuit_has_set(circuit))
		post_set();
}

/* Random circuits */

static void invent_links(unsigned int part)
{
	struct member *member = &members[part];
	unsigned int guard = pick(0, part_count);

	member->wires = &links[link_count];
	member->wire_count = pick(1, MOST_WIRES + 1);
	for (unsigned int i = 0; i < member->wire_count; i++) {
		bool is_column = !pick(0, 4);

		links[link_count++] = (struct hyplet_link){
			.kind = part ? HYPLET_LINK_WIRE : HYPLET_LINK_RECORD,
			.reader = part,
			.source = pick(1, part_count),
			.value = pick(0, is_column ? COLUMNS : VALUES),
			.is_column = is_column,
			.param = i,
		};
	}
	if (!part || !guard || guard == part)
		return;
	member->guard = &members[guard];
	links[link_count++] = (struct hyplet_link){
		.kind = HYPLET_LINK_CONDITION,
		.reader = part,
		.source = guard,
		.value = ALARM,
		.is_negated = true,
	};
}

static void give_hyplet(struct member *member)
{
	struct model_task *task = member->task;

	task->job.io.outputs[0].set = set_output;
	task->job.io.outputs[0].chip = member;
	for (unsigned int i = 0; i <= ALARM; i++)
		task->job.values[task->snapshot.values.count++] = &member->values[i];
	for (unsigned int i = 0; i < SET_PARAM + 2; i++)
		task->job.params[task->snapshot.params.count++] = &member->params[i];
}

static void invent_part(unsigned int part, unsigned int core_count)
{
	u64 period_ns = 100 * US << pick(0, 4);
	struct hyplet_config config = model_periodic(period_ns, 1, pick(US, period_ns / 3));
	const struct offlet_ops *ops = period_ns > 300 * US && pick(0, 2) ? &waiting : &prompt;
	struct member *member = &members[part];

	config.cpu = (int)(part % core_count);
	config.circuit = (struct hyplet_membership){ part_count, part, part };
	for (const struct hyplet_link *link = links; link < links + link_count; link++) {
		config.circuit.reads += link->reader == part;
		config.circuit.feeds += link->source == part;
	}
	if (pick(0, 2))
		config.phase_ns = 0;
	if (!part) {
		config.flags = 0;
		member->task = model_add(cores, &config, &offlet_record, 0);
		return;
	}
	config.output_count = 1;
	member->task = model_add(&cores[config.cpu], &config, ops, 0);
	give_hyplet(member);
	member->alarm_from = pick(2, 20);
	/* Another core can only be held to an alarm that stays. */
	member->alarm_until = core_count > 1 ? ~0ULL : member->alarm_from + pick(1, 10);
}

static void invent_circuit(unsigned int core_count)
{
	static const struct model_hooks hooks = {
		.chores = do_chores,
		.called = begin_call,
		.resumed = resume_call,
		.ended = end_call,
	};
	struct circuit_part parts[MOST_PARTS];

	do {
		model_reset(&cores[0], 54000000, &hooks);
		model_reset_beside(&cores[1], &cores[0]);
		memset(members, 0, sizeof(members));
		part_count = pick(3, MOST_PARTS + 1);
		link_count = 0;
		for (unsigned int part = 0; part < part_count; part++)
			invent_links(part);
		for (unsigned int part = 0; part < part_count; part++)
			invent_part(part, core_count);
	} while (!model_admit(&cores[0], cores[0].count) ||
		 !model_admit(&cores[1], cores[1].count));

	for (unsigned int part = 0; part < part_count; part++) {
		struct model_task *task = members[part].task;

		parts[part] = (struct circuit_part){ &task->job, &task->config, &task->snapshot };
	}
	circuit = aligned_alloc(_Alignof(struct circuit), circuit_size(part_count));
	memset(circuit, 0, circuit_size(part_count));
	assert_int_equal(circuit_init(circuit, parts, part_count, links, link_count), 0);
	is_over = false;
}

/* The head is a reader too. A column with no value yet is null, and reads as call 0. */
static void check_record_and_free(void)
{
	struct hyplet_shared *shared = &members[0].task->shared;
	u64 calls[MOST_PARTS];

	for (u64 position = 0; position < shared->rows.head; position++, seen.rows++) {
		const struct hyplet_row *row = row_at(shared, members[0].wire_count, position);

		assert_whole(members, row->values, calls);
		for (unsigned int i = 0; i < members[0].wire_count; i++)
			assert_int_equal(row->nulls >> i & 1, !row->values[i]);
	}
	for (unsigned int part = 1; part < part_count; part++)
		assert_false(members[part].output || members[part].task->job.failed);
	free(circuit);
}

static int forget_what_was_seen(void **state)
{
	memset(&seen, 0, sizeof(seen));
	before_shared_access = NULL;
	return 0;
}

static void interruption_mixes_no_calls(void **state)
{
	for (unsigned int round = 0; round < rounds(200); round++) {
		invent_circuit(1);
		model_run(&cores[0]);
		check_record_and_free();
	}
	assert_true(seen.reads_in_mid_call > 1000 && seen.rows > 1000 && seen.sets > 1000);
	assert_true(seen.holds > 100 && seen.releases > 100);
}

/*
 * Two threads. Left to themselves they would seldom meet within a copy, so in lock step only one
 * runs at a time, and each stalls after a random number of accesses to shared words.
 */
static struct {
	bool is_on;
	sem_t turn[2];
	unsigned int running;
	u64 accesses_left;
	bool other_has_ended;
} lock_step;

static void stall_at_times(void)
{
	unsigned int own = lock_step.running;

	if (--lock_step.accesses_left || lock_step.other_has_ended)
		return;
	lock_step.accesses_left = pick_scale(8, 4000);
	lock_step.running = !own;
	sem_post(&lock_step.turn[!own]);
	sem_wait(&lock_step.turn[own]);
}

static void *run_core(void *argument)
{
	struct model_core *core = argument;
	unsigned int own = core - cores;

	if (lock_step.is_on)
		sem_wait(&lock_step.turn[own]);
	model_run(core);
	if (lock_step.is_on) {
		lock_step.other_has_ended = true;
		sem_post(&lock_step.turn[!own]);
	}
	return NULL;
}

static void run_on_two_threads(bool in_lock_step)
{
	pthread_t threads[2];

	invent_circuit(2);
	lock_step = (typeof(lock_step)){ .is_on = in_lock_step, .accesses_left = 1 };
	before_shared_access = in_lock_step ? stall_at_times : NULL;
	for (unsigned int i = 0; i < 2; i++)
		sem_init(&lock_step.turn[i], 0, i == 0);
	for (unsigned int i = 0; i < 2; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, run_core, &cores[i]), 0);
	for (unsigned int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	before_shared_access = NULL;
	check_record_and_free();
}

static void cores_that_stall_anywhere_mix_no_calls(void **state)
{
	for (unsigned int round = 0; round < rounds(150); round++)
		run_on_two_threads(true);
	assert_true(seen.reads_from_afar > 1000 && seen.holds_from_afar > 1000);
}

/* How often these meet is up to the machine, so there is no least count. */
static void cores_that_run_at_once_mix_no_calls(void **state)
{
	for (unsigned int round = 0; round < rounds(20); round++)
		run_on_two_threads(false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(interruption_mixes_no_calls, forget_what_was_seen),
		cmocka_unit_test_setup(cores_that_stall_anywhere_mix_no_calls,
				       forget_what_was_seen),
		cmocka_unit_test_setup(cores_that_run_at_once_mix_no_calls, forget_what_was_seen),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
