/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * What hyplet.ko shares with offlet's own programs. It is private to the project: any change to a
 * layout or a meaning raises HYPLET_ABI. Every padding byte has a name. Times are
 * CLOCK_MONOTONIC_RAW.
 */
#ifndef UAPI_ABI_H
#define UAPI_ABI_H

#include "bus_config.h"
#include "control.h"
#include "cycle_times.h"

#define HYPLET_ABI 8

#define HYPLET_NAME_SIZE 64
#define HYPLET_WORD_SIZE 32
#define HYPLET_TEXT_SIZE 256

#define HYPLET_CORE_TASKS 48
#define HYPLET_MAX_MEMBERS 32
#define HYPLET_MAX_PARTS (HYPLET_MAX_MEMBERS + 1) /* a circuit's members and its head */
#define HYPLET_MAX_CONDITIONS 16 /* of one member */
#define HYPLET_MAX_PINS 32
#define HYPLET_MAX_VARIABLES 32
#define HYPLET_MAX_SETTINGS 8
#define HYPLET_MAX_REGIONS 512
#define HYPLET_MAX_CLIENTS 16

#define HYPLET_MIN_PERIOD_NS 1000ULL
#define HYPLET_MIN_ONLINE_PERIOD_NS 10000ULL
#define HYPLET_MAX_PERIOD_NS 3600000000000ULL
#define HYPLET_MAX_BUDGET_NS 1000000000ULL
#define HYPLET_MAX_ONLINE_BUDGET_NS 100000000ULL
#define HYPLET_MAX_DEBOUNCE_NS 1000000000U
#define HYPLET_MAX_MEMORY (1ULL << 30)

/* By default a call may pass its budget by as much again, and by this at least. */
#define HYPLET_LEAST_DEFAULT_GRACE_NS 20000ULL
#define HYPLET_DEFAULT_GRACE_NS(budget_ns) \
	((budget_ns) > HYPLET_LEAST_DEFAULT_GRACE_NS ? (budget_ns) : HYPLET_LEAST_DEFAULT_GRACE_NS)

/* A clean stop waits for a pulse that ends sooner than this. A servo's frame is 20 ms. */
#define HYPLET_PULSE_WAIT_NS 30000000ULL

/* A task's description, which the daemon fixes when it makes the task */

enum hyplet_trigger {
	/* On a held core */
	HYPLET_ON_PERIOD,
	HYPLET_ON_FREE_RUN,
	HYPLET_ON_ROUTED_IRQ,
	HYPLET_ON_MAILBOX,
	/* On whichever online core the event happens */
	HYPLET_ON_EDGE,
	HYPLET_ON_HRTIMER,
	HYPLET_ON_LINUX_IRQ,
	HYPLET_ON_CALL,
	HYPLET_TRIGGERS
};

/* Whether the task runs on the cores that Linux has, and not on a held one */
#define HYPLET_IS_ONLINE(trigger)                                         \
	((trigger) == HYPLET_ON_EDGE || (trigger) == HYPLET_ON_HRTIMER || \
	 (trigger) == HYPLET_ON_LINUX_IRQ || (trigger) == HYPLET_ON_CALL)
#define HYPLET_IS_PERIODIC(trigger) \
	((trigger) == HYPLET_ON_PERIOD || (trigger) == HYPLET_ON_HRTIMER)
/* Whether an interrupt or a request starts each cycle, and not the engine's own schedule */
#define HYPLET_IS_ON_DEMAND(trigger) \
	((trigger) != HYPLET_ON_PERIOD && (trigger) != HYPLET_ON_FREE_RUN)
#define HYPLET_IS_RPC(trigger) ((trigger) == HYPLET_ON_MAILBOX || (trigger) == HYPLET_ON_CALL)

#define HYPLET_LEAST_PERIOD_NS(trigger) \
	(HYPLET_IS_ONLINE(trigger) ? HYPLET_MIN_ONLINE_PERIOD_NS : HYPLET_MIN_PERIOD_NS)
#define HYPLET_MOST_BUDGET_NS(trigger) \
	(HYPLET_IS_ONLINE(trigger) ? HYPLET_MAX_ONLINE_BUDGET_NS : HYPLET_MAX_BUDGET_NS)

enum hyplet_bias { HYPLET_BIAS_AS_IS, HYPLET_BIAS_UP, HYPLET_BIAS_DOWN, HYPLET_BIAS_NONE };
enum hyplet_safe { HYPLET_SAFE_INACTIVE, HYPLET_SAFE_ACTIVE, HYPLET_SAFE_HOLD };
enum hyplet_drive { HYPLET_PUSH_PULL, HYPLET_OPEN_DRAIN };
enum hyplet_edge { HYPLET_EDGE_RISING, HYPLET_EDGE_FALLING, HYPLET_EDGE_BOTH };

/*
 * An open-drain output pulls its line low or lets go of it. The same line may also be one of the
 * task's inputs, which then reads the wire. Both pins have the same bias.
 */
struct hyplet_pin {
	char name[HYPLET_WORD_SIZE];
	char chip[HYPLET_NAME_SIZE];
	__u32 offset;
	__u32 cost_ns; /* of one access */
	__u32 active_low;
	__u16 bias;
	__u16 bank; /* on its chip, from 1; 0 if it is read or set by itself. See gpio_banks.h. */
	__u16 safe;
	__u16 drive;
	__u32 debounce_ns; /* how long an input must keep a new level before it counts */
};

struct hyplet_interrupt {
	struct hyplet_pin line;
	char device[HYPLET_NAME_SIZE];
	__u32 number; /* Linux's, or the index among the device's interrupts */
	__u32 edge;
	__u64 min_gap_ns;
	__u32 acknowledge; /* whether to write ack_value to the device's registers */
	__u32 ack_offset;
	__u32 ack_value;
	__u32 unused;
};

#define HYPLET_TASK_HAS_HYPLET (1U << 0)
#define HYPLET_TASK_EMBEDDED (1U << 1) /* part of a program, with no task file */
#define HYPLET_TASK_UNGUARDED (1U << 2) /* may run online with no core to enforce its budget */
#define HYPLET_TASK_ANY_DRIVER (1U << 3) /* its lines may be on a driver that can fail */
#define HYPLET_TASK_NEVER_ASKS (1U << 4) /* its hyplet has no call of hyp_next() in it */
#define HYPLET_TASK_QUEUES_EDGES (1U << 5) /* its hyplet has a call of hyp_output_at() in it */
#define HYPLET_TASK_UNTRACED (1U << 6) /* its file has turned the recorder off */
#define HYPLET_TASK_ENCRYPTED (1U << 7) /* its hyplet is, so no process may write its rings */
#define HYPLET_TASK_FLAGS ((1U << 8) - 1)
#define HYPLET_TASK_IN_PARTITION (1U << 31) /* so the module never has it */

/* The flags that only the hyplet's file can tell */
#define HYPLET_TASK_HYPLET_FLAGS \
	(HYPLET_TASK_NEVER_ASKS | HYPLET_TASK_QUEUES_EDGES | HYPLET_TASK_ENCRYPTED)

/*
 * A circuit is several tasks, its *parts*. Part 0 is the *head*, which has the circuit's own name
 * and makes the rows of `record`. The others are the *members*, in the order of the file, and are
 * named HEAD:MEMBER. A task that is in no circuit has zeros here.
 */
struct hyplet_membership {
	__u32 parts; /* how many the circuit has */
	__u32 part; /* which of them this is */
	__u32 run_order; /* from 0; of parts that fall due together at one rate, the lowest runs
			    first */
	__u32 reads; /* how many links have it as their reader */
	__u32 feeds; /* how many have it as their source */
	__u32 unused;
};

#define HYPLET_IN_CIRCUIT(config) ((config)->circuit.parts != 0)
#define HYPLET_IS_HEAD(config) (HYPLET_IN_CIRCUIT(config) && (config)->circuit.part == 0)
#define HYPLET_IS_MEMBER(config) ((config)->circuit.part != 0)

/* A head only copies its members' values, and a server's calls are other programs' business. */
#define HYPLET_HAS_RECORDER(config)                                              \
	(!((config)->flags & HYPLET_TASK_UNTRACED) && !HYPLET_IS_HEAD(config) && \
	 !HYPLET_IS_RPC((config)->trigger))

/* A head's offlet. With nothing to record, a head has the longest period and runs no cycle. */
#define HYPLET_HEAD_OFFLET "(record)" /* in brackets, since a module may offer a "record" */
#define HYPLET_IS_IDLE_HEAD(config) (HYPLET_IS_HEAD(config) && !(config)->circuit.reads)

/* At 20,000 rows a second this lasts for 1.6 s, which outlasts any ordinary stall of Linux. */
#define HYPLET_DEFAULT_FEED_ROWS 32768U
#define HYPLET_MAX_FEED_ROWS 65536U /* in the queue of a feed that doesn't repeat */
#define HYPLET_MAX_LOOP_BYTES (16U << 20)

/* It matters only if the task's hyplet has a feed. */
struct hyplet_feed_config {
	__u32 counts_underruns; /* and goes on, where otherwise the first would fail the task */
	__u32 repeats; /* the rows that it is sealed with */
	__u32 capacity; /* of its queue, in rows; 0 for the default */
	__u32 unused;
};

/* What a board's clock adds to the engine's usual costs. Where it adds nothing, these are 0. */
struct hyplet_clock_costs {
	__u32 read_ns; /* if firmware answers each read of the counter */
	__u32 timer_ns; /* if firmware sets the timer, and passes its interrupt on */
	__u32 tick_ns; /* if the counter is coarse */
};

struct hyplet_config {
	char name[HYPLET_NAME_SIZE];
	char description[HYPLET_TEXT_SIZE];
	char origin[HYPLET_TEXT_SIZE]; /* tells a task from a namesake: where its file is */
	char offlet[HYPLET_WORD_SIZE];
	__u32 flags;
	__u32 trigger;
	__s32 cpu;
	__u32 input_count;
	__u32 output_count;
	__u32 fingerprint; /* of the task file, less its parameters */
	__u32 program; /* the pid of the program that embeds it, or 0 */
	struct hyplet_clock_costs clock_costs; /* the module fills this in */
	struct hyplet_membership circuit;
	__u64 period_ns; /* the period is period_ns / period_divisor */
	__u64 period_divisor;
	__u64 phase_ns;
	__u64 budget_ns;
	__u64 grace_ns; /* how far past its budget a call may go before it is cut off */
	__u64 memory_limit;
	__s64 settings[HYPLET_MAX_SETTINGS];
	struct hyplet_interrupt interrupt;
	struct hyplet_pin inputs[HYPLET_MAX_PINS];
	struct hyplet_pin outputs[HYPLET_MAX_PINS];
	struct hyplet_bus bus;
	struct hyplet_feed_config feed;
};

/* What a task reports */

enum hyplet_reason {
	HYPLET_OK,
	HYPLET_RUNAWAY,
	HYPLET_BAD_ACCESS,
	HYPLET_BAD_JUMP,
	HYPLET_STACK_OVERFLOW,
	HYPLET_BAD_INSTRUCTION,
	HYPLET_FLOATING_POINT,
	HYPLET_BREAKPOINT,
	HYPLET_SYSCALL,
	HYPLET_OFFLET_FAULT,
	HYPLET_UNMAPPED,
	HYPLET_NEXT_UNSUPPORTED,
	HYPLET_EDGES_UNSUPPORTED,
	HYPLET_GAVE_UP,
	HYPLET_ASSERTION,
	HYPLET_SANITIZER, /* only in a simulation */
	/* The rest are no fault of the task's code, and aren't counted as one. */
	HYPLET_TOO_LATE,
	HYPLET_PROCESS_GONE,
	HYPLET_DEVICE_GONE,
	HYPLET_CORE_LOST,
	HYPLET_LINUX_GONE,
	HYPLET_CIRCUIT_FAILED, /* another part of its circuit has the real reason */
	HYPLET_BUS_ERROR,
	HYPLET_UNDERRUN,
	HYPLET_REASONS
};

/* Whether a failure is the task's own fault. Such a one is counted, and outlasts a restart. */
#define HYPLET_IS_OWN_FAULT(reason) ((reason) < HYPLET_TOO_LATE)

struct hyplet_fault {
	__u64 reason;
	__u64 time_ns;
	__u64 pc;
	__u64 address;
};

#define HYPLET_ENCRYPTED_PLACE_SIZE 72

/* The source of a fault's pc, which only the task's process can look up */
struct hyplet_place {
	char symbol[128];
	char file[HYPLET_TEXT_SIZE];
	__u64 line;
	char assertion[HYPLET_TEXT_SIZE]; /* the condition, if an assert() has failed */

	/* For an encrypted hyplet the module gives only this, which is otherwise all zeros. */
	__u8 encrypted[HYPLET_ENCRYPTED_PLACE_SIZE];
};

enum hyplet_type { HYPLET_LONG, HYPLET_DOUBLE, HYPLET_THOUSANDTHS, HYPLET_READING, HYPLET_TYPES };

enum hyplet_reading {
	HYPLET_READING_OK,
	HYPLET_READING_NO_ECHO,
	HYPLET_READING_OUT_OF_RANGE,
	HYPLET_READING_STUCK_HIGH,
	HYPLET_READING_TIMEOUT,
	HYPLET_READING_NO_ACK,
	HYPLET_READING_BUS_STUCK,
	HYPLET_READING_NO_ANSWER,
	HYPLET_READING_CHECKSUM,
	HYPLET_READING_HELD,
	HYPLET_READING_MISSED_EDGE,
	HYPLET_READINGS
};

/* A place in the task's file, for messages. Both count from 1. */
struct hyplet_position {
	__u32 line;
	__u32 column;
};

struct hyplet_variable {
	char name[HYPLET_NAME_SIZE]; /* one word, or MEMBER.VALUE in a head's columns */
	__u32 type;
	__u32 is_null; /* of a hyplet's own variable: a reload has removed it, but its place stays
			*/
	__u64 bits; /* its value; in a struct hyplet_seal, its address */

	__u32 is_added; /* a reload has added this value, so the run's rows have no column for it */

	/* The rest is only for a parameter. */
	__u32 has_range;
	__u64 least; /* like `bits`, a long or a double; both ends are allowed */
	__u64 most;

	/* The circuit's start copies these from the parameter's wire. */
	char wired_to[HYPLET_NAME_SIZE]; /* MEMBER.VALUE, or empty with no wire */
	struct hyplet_position wired_at;
};

struct hyplet_variables {
	__u64 count;
	struct hyplet_variable at[HYPLET_MAX_VARIABLES];
};

/* The columns of a feed, in the order in which the hyplet declares them */
struct hyplet_columns {
	__u64 count; /* 0 for a task with no feed */
	struct hyplet_column {
		char name[HYPLET_WORD_SIZE];
		__u64 type; /* HYPLET_LONG or HYPLET_DOUBLE */
	} at[HYPLET_MAX_VARIABLES];
	__u64 unwired_count; /* names that follow those, of columns whose lines are not wired */
};

enum hyplet_feed_state {
	HYPLET_FEED_WAITING, /* for its first sender */
	HYPLET_FEED_FILLING, /* it has a sender, and has not begun */
	HYPLET_FEED_FLOWING,
	HYPLET_FEED_FINISHED, /* its last rows may still be queued */
	HYPLET_FEED_BROKEN, /* its sender left without finishing */
	HYPLET_FEED_LOOPING,
	HYPLET_FEED_STATES
};

#define HYPLET_NEVER_FLOWED (~0ULL)

/* The numbers are of rows. */
struct hyplet_feed_status {
	__u64 state;
	__u64 capacity;
	__u64 queued;
	__u64 least; /* from the latest feed's beginning to its finish, or HYPLET_NEVER_FLOWED */
	__u64 taken;
	struct hyplet_columns columns;
};

/* Each power of two has 2^HYPLET_BUCKET_BITS buckets, up to 2^40 ns. */
#define HYPLET_BUCKET_BITS 7
#define HYPLET_BUCKETS ((40 - HYPLET_BUCKET_BITS + 1) << HYPLET_BUCKET_BITS)

struct hyplet_stats {
	__u64 count;
	__u64 sum_ns;
	__u64 squares_low;
	__u64 squares_high;
	__u64 min_ns;
	__u64 max_ns;
	__u64 max_at_ns;
	__u64 max_gap_ns;
	__u64 max_extra_lateness_ns; /* of timed edges, and the calls that hyp_next() asked for */
	__u64 buckets[HYPLET_BUCKETS];
};

struct hyplet_counters {
	__u64 cycles;
	__u64 missed;
	__u64 overruns;
	__u64 throttled;
	__u64 runaways;
	__u64 faults;
	__u64 over_budget;
	__u64 extra_calls;
	__u64 lost_safe_sends;
	__u64 underruns;
	__u64 timed_edges;
};

struct hyplet_status {
	__u32 id;
	__u32 state;
	__u32 pid;
	__u32 injected;
	__u64 started_ns;
	__u64 ended_ns;
	__u64 lost;
	__u64 digest; /* as in struct hyplet_seal */
	__u64 held_safe; /* a bit for each condition of its safe_if that holds */
	struct hyplet_counters counters;
	struct hyplet_fault fault;
	struct hyplet_place place;
	struct hyplet_variables values;
	struct hyplet_variables params;
	struct hyplet_feed_status feed;
	struct hyplet_config config;
	struct hyplet_stats lateness;
	struct hyplet_call_times calls;
	struct hyplet_worst_cycles worst;
	struct hyplet_costs costs;
};

/*
 * The memory that a task's descriptor maps. Linux trusts nothing in it. A hyplet's services do
 * trust it, so with HYPLET_TASK_ENCRYPTED it can be mapped only to read.
 */

/* ns = offset_ns + ticks * (whole + fraction / 2^64) */
struct hyplet_clock {
	__u64 whole;
	__u64 fraction;
	__u64 offset_ns;
};

/* The task writes head and lost; its process writes tail, on a cache line of its own. */
struct hyplet_ring {
	__u64 head;
	__u64 lost;
	__u64 bell; /* only the prints' is used; see `wakes` */
	__u64 unused[13];
	__u64 tail;
	__u64 unused_too[15];
};

struct hyplet_row {
	__u64 time_ns;
	__u64 seq;
	__u64 nulls;
	__u64 values[];
};

#define HYPLET_PRINT_ARGS 16
#define HYPLET_PRINTS 512
#define HYPLET_ROW_WORDS (1U << 17)

struct hyplet_print {
	__u64 time_ns;
	__u64 args[HYPLET_PRINT_ARGS];
	char text[376]; /* the format, then each %s, all terminated */
};

#define HYPLET_NO_FUNCTION (~0ULL)

/* What hyp_take() keeps where no sender can reach it. feed_queue.h has the queue itself. */
struct hyplet_taker {
	__u64 queue; /* its address, or 0 for a task with no feed */
	__u64 capacity;
	__u64 rows; /* the address of the queue's words */
	__u64 row_bytes;
	__u64 counts_underruns;
	__u64 underruns;
	__u64 lacked_row; /* the number, from 1, of the row that the latest underrun lacked */
	__u64 sought_row; /* likewise for the latest take that found none, underrun or not */
	__u64 addresses[HYPLET_MAX_VARIABLES]; /* of the columns' variables; the rest are 0 */
};

#define HYPLET_MAX_TIMED_EDGES 256

struct hyplet_timed_edge {
	__u64 at_ns;
	__u64 active; /* a mask of outputs */
};

/* The hyplet fills this during its calls, and the engine empties it between them. */
struct hyplet_edge_queue {
	__u64 queued; /* edges so far */
	__u64 made;
	__u64 least_width_ns; /* 0 for the default */
	__u64 wants_last_call;
	__u64 last_made_ns;
	__u64 is_held; /* by a safe_if */
	__u64 made_before_hold;
	struct hyplet_timed_edge slots[HYPLET_MAX_TIMED_EDGES];
};

/* What a call wants done once it has returned. One word has it all, so that one test finds none. */
#define HYPLET_ASKS_FOR_CALL (1U << 0) /* at next_ns */
#define HYPLET_ASKS_FOR_EDGES (1U << 1) /* it has queued some, where none were waiting */
#define HYPLET_ASKS_TO_DROP_EDGES (1U << 2) /* those that earlier calls queued */
#define HYPLET_ASKS_TO_FAIL (1U << 3)
#define HYPLET_STILL_HAS_EDGES (1U << 4) /* the engine's own reminder */
#define HYPLET_ASKS_TO_UNDERRUN (1U << 5) /* to fail, since its feed has run dry */

/* A failed assert() leaves its arguments here, and then traps with one of the numbers below. */
struct hyplet_assertion {
	__u64 condition, file, function; /* addresses of strings, in the task's process */
	__u64 line;
};

#define HYPLET_ASSERTION_BRK 0xa55 /* on arm64, in the instruction */
#define HYPLET_ASSERTION_MARK 0x0a55e270a55e27L /* on RISC-V, in a0 */

/*
 * How a hyplet on RISC-V finds its task. Its tp has this bit, which no thread's has, since a
 * thread's points to words. The first word of this read-only page, which lies just below where a
 * program can begin, is the address of its struct hyplet_shared.
 */
#define HYPLET_THREAD_POINTER_MARK 4UL
#define HYPLET_TASK_PAGE 0xf000UL

struct hyplet_shared {
	__u64 now_ns; /* of the call in progress */
	__u64 asks;
	__u64 wakes; /* Linux polls the copy in prints.bell, since each call writes to this line */
	__u64 last_set_ns;
	struct hyplet_clock clock;
	__u64 id;
	__u64 budget_ns;
	__u32 value_count; /* of a row */
	__u32 gone_values; /* a mask of those that a reload has removed, which are null */
	__u64 function; /* hypRPC: the id asked for; HYPLET_NO_FUNCTION back if there is none */
	__u64 counter_hz;
	__u64 mishaps; /* runaways and faults so far */
	__u64 period_ns; /* as in struct hyplet_config; both are 0 for a task with no period */
	__u64 period_divisor;
	__u64 next_ns;
	__u64 value_addresses[HYPLET_MAX_VARIABLES];
	struct hyplet_ring rows;
	struct hyplet_ring prints;
	struct hyplet_print print_slots[HYPLET_PRINTS];
	__u64 row_words[HYPLET_ROW_WORDS];
	__u8 received[HYPLET_BUS_BYTES]; /* see hyp_received() and hyp_to_send() */
	__u8 to_send[HYPLET_BUS_BYTES];
	struct hyplet_taker taker;
	struct hyplet_edge_queue edges;
	struct hyplet_assertion assertion;
};

/* Requests on /dev/hyplet, which is root's. A refusal is explained in `why`. */

struct hyplet_create {
	struct hyplet_config config;
	char why[HYPLET_WHY_SIZE];
};

struct hyplet_create_circuit {
	__u64 configs; /* a pointer to one struct hyplet_config for each part */
	__u32 parts;
	__u32 culprit; /* the part that a refusal is about */
	char why[HYPLET_WHY_SIZE];
};

struct hyplet_set {
	__u32 id;
	__u32 mask; /* which of the task's parameters to change */
	__u64 bits[HYPLET_MAX_VARIABLES];
};

/* This changes a circuit's parameters all at once. The ids in `parts` are ignored. */
struct hyplet_set_circuit {
	__u32 id; /* of any of its parts */
	__u32 unused;
	struct hyplet_set parts[HYPLET_MAX_PARTS];
};

/*
 * With `keep` set, a clean stop leaves the task's outputs claimed and safe, for its next run to
 * take over. With it clear again, a task that has stopped cleanly releases them.
 */
struct hyplet_keep {
	__u32 id;
	__u32 keep;
};

/*
 * A pointer to a struct hyplet_status, which is too large for an ioctl number. So HYPLET_STATUS
 * needs a new number whenever the status grows, or it would overrun an older program's buffer.
 */
struct hyplet_query {
	__u64 id;
	__u64 status;
};

#define HYPLET_CREATE _IOWR(HYPLET_IOC, 0x47, struct hyplet_create) /* gives a task descriptor */
#define HYPLET_SET _IOW(HYPLET_IOC, 0x48, struct hyplet_set) /* not for a part of a circuit */
#define HYPLET_CLEAR_STATS _IOW(HYPLET_IOC, 0x4a, __u32)
#define HYPLET_OPERATORS _IOW(HYPLET_IOC, 0x4c, __u32) /* the group for HYPLET_STOP_FILE */
/* This gives a descriptor that can only read a task's news and map its rings. */
#define HYPLET_WATCH _IOW(HYPLET_IOC, 0x4b, __u32)

/*
 * This makes all parts or none, and gives the head's descriptor. To stop or forget any part, or to
 * keep its outputs, does so for the whole circuit.
 */
#define HYPLET_CREATE_CIRCUIT _IOWR(HYPLET_IOC, 0x4d, struct hyplet_create_circuit)
#define HYPLET_SET_CIRCUIT _IOW(HYPLET_IOC, 0x4e, struct hyplet_set_circuit)

/*
 * This gives the descriptor of a feed's one sender, which maps its struct feed_queue. It fails with
 * ENODATA if the task has no feed, and otherwise as feed_keeper_admit() does. It also works on a
 * task's descriptor, which ignores the id.
 */
#define HYPLET_OPEN_FEED _IOW(HYPLET_IOC, 0x58, __u32)

#define HYPLET_KEY_SIZE 32
#define HYPLET_KEY_ID_SIZE 8

struct hyplet_key {
	__u8 key[HYPLET_KEY_SIZE]; /* it comes back as zeros */
	__u8 id[HYPLET_KEY_ID_SIZE]; /* no secret; it tells a wrong key from a changed file */
	char why[HYPLET_WHY_SIZE];
};

/* The key for encrypted hyplets, for as long as Linux runs. Nothing reads or replaces it. */
#define HYPLET_LOAD_KEY _IOWR(HYPLET_IOC, 0x68, struct hyplet_key)

/* This has the key's id in hexadecimal, or one of the two words below. */
#define HYPLET_KEY_FILE "/proc/offlet/key"
#define HYPLET_KEY_NONE "none"
#define HYPLET_KEY_UNSUPPORTED "unsupported" /* the kernel lacks the cipher */

/* These two also work on a task's descriptor, which ignores the id. */
#define HYPLET_STATUS _IOW(HYPLET_IOC, 0x5e, struct hyplet_query)
#define HYPLET_KEEP_OUTPUTS _IOW(HYPLET_IOC, 0x52, struct hyplet_keep)

/* Requests on a task's descriptor. It polls readable after any news, until it is read. */

struct hyplet_news {
	__u64 state;
	__u64 started_ns;
	__u64 cycles;
	__u64 mishaps; /* runaways and faults */
};

enum hyplet_region_kind {
	HYPLET_TEXT, /* copied; executable */
	HYPLET_CONSTANTS, /* copied; read-only */
	HYPLET_DATA, /* pinned, and shared with the process */
	HYPLET_RINGS, /* the task's struct hyplet_shared */
	HYPLET_QUEUE, /* its struct feed_queue, which the process needn't map */
	HYPLET_REGION_KINDS
};

struct hyplet_region {
	__u64 start; /* whole pages, in rising order */
	__u64 size;
	__u64 kind;
};

/*
 * With HYPLET_TASK_ENCRYPTED, the first six fields must be 0. The values and the columns are
 * ignored, and of each parameter only `bits` counts, which is then the number that it starts with.
 */
struct hyplet_seal {
	__u64 regions;
	__u64 region_count;
	__u64 entry;
	__u64 stack_bottom;
	__u64 stack_top;
	__u64 thread_pointer;
	__u64 digest; /* of the hyplet's file, to notice a rebuild; 0 if it has none */
	struct hyplet_variables values;
	struct hyplet_variables params;
	struct hyplet_columns columns;
	__u64 loop; /* for a feed that repeats: a pointer to its rows */
	__u64 loop_rows;
	__u64 encrypted; /* a pointer to an encrypted hyplet's file, less its checksum */
	__u64 encrypted_size;
	char why[HYPLET_WHY_SIZE];
};

enum hyplet_link_kind {
	HYPLET_LINK_WIRE, /* the value feeds one of the reader's parameters */
	HYPLET_LINK_CONDITION, /* it is tested for the reader's safe_if */
	HYPLET_LINK_RECORD, /* it is the next column of the head, which is the reader */
	HYPLET_LINK_FIELD, /* it goes into a field of what the reader sends on its bus */
	HYPLET_LINK_KINDS
};

/* One use of a member's value by a part of its circuit */
struct hyplet_link {
	__u32 kind;
	__u32 reader; /* these two are parts */
	__u32 source;
	__u32 value; /* its index among the source's values, or among its offlet's columns */
	__u32 is_column;
	__u32 param; /* its index among the reader's parameters, or among its bus's fields */

	/*
	 * A condition holds while the value is from `least` to `most`, or with `is_negated` while
	 * it is not. Both are of the value's own type: the bits of a double, or else an integer, in
	 * thousandths if the value is. A sonar's out_of_range counts as the greatest integer.
	 */
	__u64 is_negated;
	__u64 least;
	__u64 most;

	char name[HYPLET_NAME_SIZE]; /* MEMBER.VALUE */
	struct hyplet_position at; /* where that name is written */
};

/* A member's wires and fields together read no more than HYPLET_MAX_VARIABLES values. */
#define HYPLET_MAX_LINKS \
	(HYPLET_MAX_MEMBERS * (HYPLET_MAX_VARIABLES + HYPLET_MAX_CONDITIONS) + HYPLET_MAX_VARIABLES)

/* A circuit is started through its head, once every member's hyplet is sealed. */
struct hyplet_start {
	__u64 duration_ns; /* 0: until stopped */
	__u64 fail_over_ns; /* 0: never */
	__u64 links; /* for a head: a pointer to its circuit's struct hyplet_link array */
	__u64 link_count;
	char why[HYPLET_WHY_SIZE];
};

/*
 * A rebuilt hyplet for a part that runs. Clients know variables by their places, so the seal's
 * lists begin with the running ones, in their order. One that the new hyplet lacks is *gone*, and
 * has the address of some spare word. The seal's feed is ignored, and the part's own goes on.
 */
struct hyplet_replacement {
	__u32 part;
	__u32 flags; /* of HYPLET_TASK_HYPLET_FLAGS */
	__u64 budget_ns;
	__u64 grace_ns;
	__u32 gone_values; /* these three are masks */
	__u32 gone_params;
	__u32 kept_params; /* the others start with what the new hyplet's memory has */
	__u32 unused;
	__u64 column_addresses[HYPLET_MAX_VARIABLES]; /* in the order of the running feed */
	struct hyplet_seal seal;
};

/* On a head's descriptor. It returns once every hyplet is in place, or the task has ended. */
struct hyplet_swap {
	__u64 replacements; /* a pointer to an array */
	__u32 count;
	__u32 culprit; /* the part that a refusal is about */
	char why[HYPLET_WHY_SIZE];
};

/* The process of an encrypted hyplet can't write its rings, so this sets their tails. */
struct hyplet_tails {
	__u64 rows;
	__u64 prints;
};

#define HYPLET_SET_TAILS _IOW(HYPLET_IOC, 0x66, struct hyplet_tails)
#define HYPLET_SWAP _IOWR(HYPLET_IOC, 0x6f, struct hyplet_swap)
#define HYPLET_SEAL _IOWR(HYPLET_IOC, 0x60, struct hyplet_seal)
#define HYPLET_START _IOWR(HYPLET_IOC, 0x61, struct hyplet_start)
#define HYPLET_LOCATE _IOW(HYPLET_IOC, 0x62, struct hyplet_place)
#define HYPLET_INJECT _IO(HYPLET_IOC, 0x63)
#define HYPLET_ADMIT _IO(HYPLET_IOC, 0x64) /* gives a client's descriptor */
#define HYPLET_OPEN_PART \
	_IOW(HYPLET_IOC, 0x65, __u32) /* on a head's: gives a member's descriptor */

/*
 * On /dev/hyplet, HYPLET_CONNECT gives a descriptor for <offlet/client.h>. It does what a watcher's
 * does, and polls POLLHUP once its task has ended. It also takes HYPLET_VIEW, and HYPLET_SET or
 * HYPLET_SET_CIRCUIT with any id, for its own task or circuit.
 */
struct hyplet_view {
	__u64 part; /* which part of the circuit is wanted; 0 for a lone task */
	struct hyplet_variables values;
	struct hyplet_variables params;
};

#define HYPLET_CONNECT _IOW(HYPLET_IOC, 0x5c, __u32)
#define HYPLET_VIEW _IOWR(HYPLET_IOC, 0x5d, struct hyplet_view)

/* A hypRPC client's descriptor takes HYPLET_CALL, or maps a mailbox if the server has a core. */

struct hyplet_call {
	__s64 args[5]; /* the function's id, and its arguments */
	__s64 result;
};

struct hyplet_mailbox {
	__u64 asked; /* the client raises this once args are in place */
	__s64 args[5];
	__u64 unused[10];
	__u64 answered; /* the core copies `asked` here once the result is in place */
	__s64 result;
	__s64 error;
	__u64 closed;
};

#define HYPLET_CALL _IOWR(HYPLET_IOC, 0x70, struct hyplet_call)

#endif
