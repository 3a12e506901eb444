/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * The spi and i2c offlets, as the engine runs them. transfer.c decides which *message* is next:
 * one of `setup`, the cycle's own, or `safe_send`. A *driver* moves it, over GPIO lines or through
 * a controller. It does so in polls, so any other job's deadline can come between two edges.
 */
#ifndef ENGINE_BUS_TRANSFER_H
#define ENGINE_BUS_TRANSFER_H

#include "engine/timebase.h"
#include "include/offlet.h"
#include "uapi/abi.h"

struct job;
struct transfer;

/**
 * struct bus_driver - What moves a message. Each function runs on the job's core.
 * @start: Get ready to move job->transfer.message. It touches no pin and no register.
 * @advance: Take the next step, since `next_at` has come. Further steps may follow, for as long as
 *	they are due before @until. Returns true once the bus is idle again and `result` is set.
 *	Otherwise it sets `next_at`. bus_time.h has what a step may cost.
 * @make_safe: Optional. Give up any message, after the task's outputs have been made safe. Linux
 *	may call this too, while the core is in @advance, and it may come more than once.
 */
struct bus_driver {
	void (*start)(struct job *job);
	bool (*advance)(struct job *job, u64 until);
	void (*make_safe)(struct job *job);
};

/* On I2C it is a write, and then after a repeated start a read. Either may be empty. */
struct bus_message {
	const __u8 *out;
	unsigned int out_count;
	unsigned int in_count; /* on SPI, these bytes are clocked after `out`, with zeros sent */
};

enum transfer_errand { ERRAND_NONE, ERRAND_SETUP, ERRAND_CYCLE, ERRAND_SAFE_SEND };

/* The call that gives one pin one level. With its arguments at hand, it takes three instructions.
 */
struct pin_write {
	void (*set)(void *chip, unsigned int offset, int level);
	void *chip;
	unsigned int offset;
	int level;
} __attribute__((__aligned__(16)));

/* What a driver on GPIO lines uses for every bit. It works these out before its first message. */
struct bit_lines {
	struct pin_write shift_clock; /* the edge after which data may change */
	struct pin_write sample_clock; /* the edge at which it is read */
	struct pin_write data[2]; /* for a 0 and a 1 */
	struct offlet_pin data_in;
	struct offlet_pin clock_in;
};

/* A time is in ticks of the counter. */
struct transfer {
	struct bit_lines lines;
	const struct hyplet_bus *config; /* NULL for a job that has no bus */
	const struct bus_driver *driver;
	void *controller; /* the driver's own, if it has one */

	/* For the driver */
	struct bus_message message;
	u64 next_at; /* when its next step is due */
	u64 half_clock;
	u64 low_clock; /* I2C's is a little longer than half */
	u64 data_hold; /* from the fall of I2C's clock to a change of its data */
	u64 timeout;
	enum hyplet_reading result;
	bool is_stalled; /* it waits for the device, which may take long and needs no core */
	__u8 in[HYPLET_BUS_BYTES]; /* on SPI it has a byte for each of `out` too */

	/* For a driver to keep its place between steps */
	unsigned int stage;
	unsigned int byte;
	u32 bits;
	u32 level;
	unsigned int tries;
	u64 since;
	unsigned int stage_after_rise;

	/* The rest is transfer.c's. */
	enum transfer_errand errand; /* what the message that is on the bus is for */
	const struct transfer **owner; /* which of the members that share the bus has it, or NULL */
	const struct transfer *own_owner; /* what `owner` points to if the bus isn't shared */
	unsigned int setups_done;
	u64 settle;
	u64 settled_at; /* 0 once that has come */
	enum hyplet_reading last_failure; /* it is still reported while the device settles */
	enum transfer_errand cycles_errand; /* ERRAND_SAFE_SEND while a safe_if holds */
	bool has_begun; /* some message has been started */
	bool has_sent_values; /* one of those was a cycle's own */
	bool has_tried_setup; /* before the first cycle */
	bool is_leaving; /* the job has ended but for its safe_send */
	bool has_left_safe; /* and the device has taken that */
	__u8 out[HYPLET_BUS_BYTES];
	u64 sent_values[HYPLET_BUS_FIELDS]; /* where wires put the values of the fields */
};

/* Both spi and i2c have these operations. */
extern const struct offlet_ops offlet_transfer;

/* Each port has its own copy of these two, since they read its counter. */
extern const struct bus_driver spi_on_lines, i2c_on_lines;

/* For a job that is warming: go on with `setup`. Returns whether the first cycle may come. */
bool transfer_warm(struct job *job);

/*
 * For a job that is about to end. Returns whether it has a `safe_send` to write first. Its polls
 * then try that until @stop_by, and clear job->stop_by if it succeeds.
 */
bool transfer_begin_leaving(struct job *job, u64 stop_by);

static inline bool transfer_owes_safe_send(const struct transfer *transfer)
{
	return transfer->has_begun && transfer->config->safe_send.length &&
	       !transfer->has_left_safe;
}

/* The lines have just come to rest. The next message waits until the device has seen that. */
void transfer_let_bus_rest(struct job *job);

/* Drop any message, and let the other members have the bus. The lines must be safe already. */
void transfer_abandon(struct transfer *transfer);

/* Whether the lines are in use for another member's message. Any core may ask. */
static inline bool transfer_has_lent_bus(const struct transfer *transfer)
{
	const struct transfer *owner = READ_ONCE(*transfer->owner);

	return owner && owner != transfer;
}

/* bus_setup.c, in Linux. The first is for a config that can't be trusted. */
bool bus_config_is_valid(const struct hyplet_config *config, enum hyplet_protocol protocol);
void transfer_init(struct job *job, const struct hyplet_bus *config, const struct timebase *base);

#endif
