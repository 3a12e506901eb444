// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* Which message a bus task sends next, and what becomes of the answer. See transfer.h. */
#include "transfer.h"

#include "engine/circuit.h"
#include "engine/engine.h"
#include "engine/offlets/builtin.h"
#include "fields.h"

enum argument { ARG_STATUS, ARG_RECEIVED };

static u64 counter_now(const struct job *job)
{
	return job->read_counter(job->engine);
}

static struct bus_message message_for(const struct transfer *transfer, enum transfer_errand errand)
{
	const struct hyplet_bus *bus = transfer->config;
	const struct hyplet_message *write = &bus->safe_send;

	if (errand == ERRAND_CYCLE)
		return (struct bus_message){ transfer->out, bus->send.length, bus->receive };
	if (errand == ERRAND_SETUP)
		write = &bus->setup[transfer->setups_done];
	return (struct bus_message){ .out = write->bytes, .out_count = write->length };
}

/* Returns false if another member has the bus. */
static bool start_message(struct job *job, enum transfer_errand errand)
{
	struct transfer *transfer = &job->transfer;

	if (transfer_has_lent_bus(transfer)) {
		transfer->is_stalled = (*transfer->owner)->is_stalled;
		return false;
	}
	WRITE_ONCE(*transfer->owner, transfer);
	transfer->errand = errand;
	transfer->message = message_for(transfer, errand);
	transfer->is_stalled = false;
	transfer->has_begun = true;
	if (errand == ERRAND_CYCLE)
		transfer->has_sent_values = true;
	transfer->driver->start(job);
	return true;
}

void transfer_abandon(struct transfer *transfer)
{
	transfer->errand = ERRAND_NONE;
	if (!transfer_has_lent_bus(transfer))
		WRITE_ONCE(*transfer->owner, NULL);
}

void transfer_let_bus_rest(struct job *job)
{
	job->transfer.next_at = counter_now(job) + 2 * job->transfer.half_clock;
}

/* Start the message if need be, and take it further. Returns whether it has its `result`. */
static __always_inline bool move_message(struct job *job, enum transfer_errand errand)
{
	struct transfer *transfer = &job->transfer;
	u64 now;

	if (unlikely(transfer->errand == ERRAND_NONE) && !start_message(job, errand))
		return false;
	now = counter_now(job);
	if (now < transfer->next_at)
		return false;
	if (!transfer->driver->advance(job, engine_poll_may_last_until(job->engine, now)))
		return false;
	transfer_abandon(transfer);
	return true;
}

static bool needs_setup(const struct transfer *transfer)
{
	return transfer->setups_done < transfer->config->setup_count;
}

/* Returns whether a message of `setup` has failed. */
static noinline bool move_setup(struct job *job)
{
	struct transfer *transfer = &job->transfer;

	if (!move_message(job, ERRAND_SETUP))
		return false;
	if (transfer->result != HYPLET_READING_OK) {
		transfer->setups_done = 0;
		return true;
	}
	transfer->setups_done++;
	if (!needs_setup(transfer) && transfer->settle)
		transfer->settled_at = counter_now(job) + transfer->settle;
	return false;
}

static bool is_settling(struct job *job)
{
	struct transfer *transfer = &job->transfer;

	if (transfer->settled_at && counter_now(job) >= transfer->settled_at)
		transfer->settled_at = 0;
	return transfer->settled_at;
}

static bool is_held(const struct job *job)
{
	return job->part && job->part->is_held;
}

/* A held member that has no safe message to send leaves its lines at rest. */
static bool must_be_silent(const struct job *job)
{
	return is_held(job) && !job->transfer.config->safe_send.length;
}

bool transfer_warm(struct job *job)
{
	struct transfer *transfer = &job->transfer;

	/* Pairs with the release in let_pins_move(). */
	if (smp_load_acquire(&job->leaves_pins_alone)) {
		transfer_let_bus_rest(job);
		return false;
	}
	if (!needs_setup(transfer))
		return !is_settling(job);
	/* If the device is absent, each cycle tries again and reports it. */
	if (transfer->has_tried_setup || must_be_silent(job))
		return true;
	transfer->has_tried_setup = move_setup(job);
	return false;
}

/* The cycle has no value. The 0 is its hyplet's ARG_RECEIVED. */
static unsigned int report_only(struct job *job, enum hyplet_reading status)
{
	return offlet_reading(&job->io, status, 0);
}

/* The device may have lost its power meanwhile, so it gets its `setup` again. */
static unsigned int report_failure(struct job *job, enum hyplet_reading status)
{
	job->transfer.setups_done = 0;
	job->transfer.last_failure = status;
	return report_only(job, status);
}

static noinline unsigned int report_message(struct job *job)
{
	struct transfer *transfer = &job->transfer;
	const struct hyplet_bus *bus = transfer->config;
	const __u8 *received = transfer->in;
	struct offlet_io *io = &job->io;

	if (transfer->result != HYPLET_READING_OK)
		return report_failure(job, transfer->result);
	if (transfer->cycles_errand == ERRAND_SAFE_SEND)
		return report_only(job, HYPLET_READING_HELD);
	if (bus->protocol == HYPLET_SPI && bus->receive)
		received += bus->send.length;
	if (!fields_read(bus, received, &io->row[READING_STATUS + 1]))
		return report_failure(job, HYPLET_READING_NO_ACK);
	io->row[READING_STATUS] = io->args[ARG_STATUS] = HYPLET_READING_OK;
	io->args[ARG_RECEIVED] = bus_received_bytes(bus);
	io->nulls = 0;
	if (job->has_hyplet)
		memcpy(job->shared->received, received, bus_received_bytes(bus));
	return OFFLET_ROW;
}

/* This touches no pin, so that a neighbour with the same deadline hardly waits. */
static unsigned int transfer_begin(struct offlet_io *io, u64 now_ns)
{
	struct job *job = job_of(io);
	struct transfer *transfer = &job->transfer;
	const struct hyplet_bus *bus = transfer->config;

	if (must_be_silent(job) && transfer->errand == ERRAND_NONE)
		return report_only(job, HYPLET_READING_HELD);
	transfer->cycles_errand = is_held(job) ? ERRAND_SAFE_SEND : ERRAND_CYCLE;
	memcpy(transfer->out, job->has_hyplet ? job->shared->to_send : bus->send.bytes,
	       sizeof(transfer->out));
	if (job->part)
		fields_write(bus, transfer->sent_values, transfer->out);
	return OFFLET_WAIT;
}

/* Try until the device takes its safe_send. The chores end a job whose time to stop has come. */
static noinline void leave(struct job *job)
{
	struct transfer *transfer = &job->transfer;

	/* Between two tries, the bus is for the other members. */
	if (transfer->errand == ERRAND_NONE && counter_now(job) < transfer->next_at)
		return;
	if (!job->stop_by || !move_message(job, ERRAND_SAFE_SEND))
		return;
	transfer->is_stalled = true;
	if (transfer->result != HYPLET_READING_OK) {
		transfer->next_at = counter_now(job) + job->engine->chores_every;
		return;
	}
	transfer->has_left_safe = true;
	WRITE_ONCE(job->stop_by, 0);
	job->engine->chores_at = counter_now(job);
}

/* A device that may be acting on a value is made safe at once, even if it is due its `setup`. */
static bool is_urgent(const struct transfer *transfer)
{
	return transfer->cycles_errand == ERRAND_SAFE_SEND && transfer->has_sent_values &&
	       transfer->errand != ERRAND_SETUP;
}

static unsigned int transfer_poll(struct offlet_io *io, u64 now_ns)
{
	struct job *job = job_of(io);
	struct transfer *transfer = &job->transfer;

	if (unlikely(transfer->is_leaving)) {
		leave(job);
		return OFFLET_WAIT;
	}
	if (unlikely(transfer->errand != ERRAND_CYCLE)) {
		/* A hold may have come while the cycle waited for the bus, or for its `setup`. */
		if (transfer->errand == ERRAND_NONE && is_held(job)) {
			if (must_be_silent(job))
				return report_only(job, HYPLET_READING_HELD);
			transfer->cycles_errand = ERRAND_SAFE_SEND;
		}
		if (needs_setup(transfer) && !is_urgent(transfer))
			return move_setup(job) ? report_failure(job, transfer->result) :
						 OFFLET_WAIT;
		if (transfer->errand == ERRAND_NONE && is_settling(job) && !is_urgent(transfer))
			return report_only(job, transfer->last_failure);
	}
	if (!move_message(job, transfer->cycles_errand))
		return OFFLET_WAIT;
	return report_message(job);
}

bool transfer_begin_leaving(struct job *job, u64 stop_by)
{
	struct transfer *transfer = &job->transfer;

	if (transfer->is_leaving || !transfer_owes_safe_send(transfer))
		return false;
	job->stopping = true;
	WRITE_ONCE(job->stop_by, stop_by);
	/* Pairs with the acquire in is_writing_safe_send(). */
	smp_store_release(&transfer->is_leaving, true);
	/* A message may just have been cut short, and the device must see the bus at rest first. */
	transfer_let_bus_rest(job);
	return true;
}

const struct offlet_ops offlet_transfer = {
	.name = "bus",
	.columns =
		(const struct offlet_column[]){
			[READING_STATUS] = { .name = "status", .type = HYPLET_READING },
			{},
		},
	.begin = transfer_begin,
	.poll = transfer_poll,
};
