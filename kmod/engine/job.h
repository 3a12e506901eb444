/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* A job is a task as the engine sees it: in ticks, with its pins and memory at hand. */
#ifndef ENGINE_JOB_H
#define ENGINE_JOB_H

#include "timebase.h"
#include "engine/banks.h"
#include "engine/bus/transfer.h"
#include "engine/debounce.h"
#include "engine/job_stats.h"
#include "engine/recorder.h"
#include "engine/timed_edges.h"
#include "include/offlet.h"
#include "port_types.h"

/* A time that the counter never reaches, with room above it so that sums don't wrap */
#define JOB_NEVER (1ULL << 62)

/* The rank of a job with no period */
#define JOB_RANK_LAST (~0ULL)

/* Which of io.args tells a hyplet that this is the call that it asked for with hyp_next() */
#define JOB_ARG_IS_EXTRA_CALL 2

/* What that argument is in the call that hyp_want_last_call() asks for */
#define JOB_LAST_CALL 2

/* docs/architecture.md has a picture of these. */
enum job_phase {
	JOB_NEW, /* no engine has taken it in yet */
	JOB_WARMING, /* its memory is being brought into the cache */
	JOB_TIMED, /* runs at `due` */
	JOB_WAITING, /* its offlet is polled in the slack */
	JOB_READY, /* its offlet is done, and its hyplet waits for room */
	JOB_INTERRUPTED, /* its hyplet's call has made way for something more urgent */
	JOB_ENDED, /* the engine has let go of it */
};

/* What a job in JOB_TIMED does when it is due */
enum job_step {
	JOB_CYCLE,
	JOB_EXTRA_CALL, /* the one that hyp_next() asked for */
	JOB_EDGE, /* the first of those that hyp_output_at() has queued */
	JOB_FINISH, /* its time is up */
};

enum job_order { JOB_SET, JOB_SWAP_STATS };

struct job_swap;

/*
 * How Linux changes a job that an engine has. Each job has its own, so that nobody waits for
 * another's order. One order is outstanding at a time, but anyone may raise a stop at any time.
 */
struct job_mail {
	u64 posted; /* orders so far; job->answered catches up with it */
	bool stop_cleanly; /* once a pulse in progress has ended */
	bool stop_at_once;
	u32 order; /* enum job_order */
	struct job_stats *stats; /* for JOB_SWAP_STATS */
	struct job_swap *swap; /* see swap.h; it is no order, and holds none up */
	struct hyplet_set set; /* for JOB_SET */
};

struct engine;
struct feed_keeper;
struct part;

/* A time is in ticks of the counter, unless its name ends in _ns. */
struct job {
	/* What each cycle uses comes first, where one instruction can load two fields. */
	u128 deadline; /* 64 bits of ticks, and 64 of fraction: the grid never drifts */
	u128 period; /* likewise; 0 for a job with no grid */
	u64 lateness_mask; /* all ones, or 0 for a job with no grid to be late for */
	u64 due; /* when `step` is taken */
	u64 start; /* of the cycle or the extra call in progress */
	u64 start_ns;
	struct cycle_facts latest; /* of the last cycle to be counted, and the last call to end */
	u64 end; /* no deadline from here on is served */
	u64 undisturbed_until; /* see next_alone() */
	u64 interrupt_at; /* when the engine wants the core back from its hyplet, or JOB_NEVER */
	const struct offlet_ops *ops;
	struct hyplet_shared *shared;
	struct job_stats *stats;
	u64 *brief_calls; /* stats->calls.brief */
	u64 notable_call; /* a call or a cycle needs more than a count only if it reaches these */
	u64 notable_lateness_ns;
	struct recorder *recorder; /* NULL if it has none */
	struct hyplet_clock clock;
	bool has_hyplet;
	bool failed;
	bool has_row;
	bool offlet_waits; /* from run_cycle() to leave_unfinished() */
	u32 step; /* enum job_step */
	u32 phase; /* enum job_phase */

	/* For sharing a core; see choice.h */
	u32 later_peers; /* how many jobs of its rank follow it in the engine's list */
	u64 yield_until; /* see job_turn() */
	u64 rank; /* the lowest goes first */
	u64 guard; /* the room that one of its steps needs before a faster job's deadline */
	u64 patience; /* see admission_patience_ns(); job_give_patience() may change it at any time
		       */
	u64 interrupted_at;
	struct part *part; /* NULL if it is in no circuit */
	bool has_gates; /* see interlock.c */
	bool may_ask; /* for extra calls */
	bool may_queue_edges;
	bool has_put_off_mail; /* which came in the middle of a call; or a swap seeks a gap */

	struct offlet_io io;
	struct port_call call;
	struct banks input_banks;
	struct banks output_banks;
	struct line_store stores[HYPLET_MAX_PINS][2]; /* for each output, by electrical level */

	const char *name; /* of HYPLET_NAME_SIZE bytes */
	u64 charged_ticks; /* only for timeline_explain() */
	u64 own_rank; /* by its period alone */
	u32 program; /* see struct hyplet_config */
	u64 arrival; /* orders jobs of one rank; a circuit's parts share it */
	u64 due_of_call; /* while it is interrupted, since `due` is then 0 */
	u64 held_back_until; /* see choice_ration_extra_calls() */
	u64 spare_calls; /* see admission.h; Linux may change it at any time */
	u64 extra_calls_made; /* of this period's allowance */
	bool owes_extra_call; /* to the next period's */

	bool on_demand; /* an interrupt or a request runs it, and not an engine's deadline */
	bool is_server; /* of hypRPC: a failed call fails that request, and the job runs on */
	bool pins_broken; /* a driver faulted on this core, so it can't be asked again */
	bool leaves_pins_alone; /* its circuit may yet be refused, and then no pin may have moved */
	bool is_idle; /* a circuit's head with nothing to record, which has no deadlines */
	bool has_seen_swap; /* the one that is in its mail */
	u64 duration; /* 0: until it is stopped */
	u64 budget;
	u64 step_cost; /* the worst case of a cycle, less its hyplet */
	u64 poll_cost;
	u64 fail_over_ns; /* a cycle that is later than this fails the job; 0: none does */
	u64 warm_by; /* when it starts, even if it is still cold */
	u64 ready_at; /* when its offlet stopped waiting */
	u64 finish_at; /* the end of its duration */
	u64 ended_at;

	u64 allowed_asks; /* of shared->asks, which its process can write even with no hyplet */
	u64 asked_at; /* what hyp_next() last asked for, or 0 */
	u64 asked_in_cycle;
	bool calls_before_cycle; /* that request is to be served */
	bool is_last_call;
	struct timed_edges edges;
	u32 pulsing; /* masks of outputs; see follow_pulses() */
	u32 known_to_pulse;
	u32 left_safe_last;
	u32 left_together; /* those of left_safe_last that are still away */
	u64 left_together_ns;
	u64 left_safe_ns[HYPLET_MAX_PINS]; /* of each other output that is away */
	bool stopping; /* no output may leave its safe level any more */
	u64 stop_by; /* when a clean stop gives up waiting for a pulse */

	u64 columns; /* of the rows of a job with no hyplet */
	u32 safe_active; /* masks of outputs */
	u32 safe_hold;
	u64 *values[HYPLET_MAX_VARIABLES]; /* where the hyplet keeps each */
	u64 *params[HYPLET_MAX_VARIABLES];
	struct debounce debounces[HYPLET_MAX_PINS];
	struct transfer transfer;
	struct feed_keeper *feed; /* NULL if it has none; the engine itself never looks at it */

	struct hyplet_counters counters; /* but `cycles` is io.cycle */
	struct hyplet_fault fault;
	u64 answered; /* how many of its mail's orders have been carried out */

	/* For an offlet that times its own accesses, since offlets are built without a port */
	struct engine *engine;
	u64 (*read_counter)(struct engine *engine);

	/* Linux polls these, so they keep off every line that a cycle writes. */
	u64 started_ns own_cache_line;
	u64 mishaps; /* see job_mishaps() */
	bool has_ended; /* see job_has_ended() */

	struct job_mail mail own_cache_line;
};

const struct offlet_ops *offlet_builtin(const char *name);

/* The next group of functions runs on whichever core runs the job. */

/* Move the deadline past @now, and return how many deadlines were passed over. */
u64 job_skip(struct job *job, u64 now);

/* As job_skip(), but deadlines after the job's end were never due, and aren't counted. */
u64 job_skip_to_end(struct job *job, u64 now);

/* After a cycle that began at or after the following deadline, or that has no grid. */
void job_catch_up(struct job *job, u64 start);

/* Start at the grid's first deadline from @start on, or with no grid at @start itself. */
void job_begin(struct job *job, u64 start);

/* The same for a part of a circuit, whose duration counts from @start, as all the others' do. */
void job_begin_together(struct job *job, u64 start);

/* Wake the task's process, as hyp_wake() does. */
void job_wake(struct job *job);

/* Send the offlet's row to the task's process. */
void job_emit(struct job *job, u64 now_ns);

/* Record and count a fault. The caller decides whether the job fails for it. */
void job_blame(struct job *job, const struct hyplet_fault *fault);

#define JOB_ASKS_ABOUT_EDGES \
	(HYPLET_ASKS_FOR_EDGES | HYPLET_ASKS_TO_DROP_EDGES | HYPLET_STILL_HAS_EDGES)

/* What a call may ask for that fails its job */
#define JOB_FATAL_ASKS (HYPLET_ASKS_TO_FAIL | HYPLET_ASKS_TO_UNDERRUN)

/*
 * Blame the job if its call has asked to fail, or for more than the bits @allowed. Returns whether
 * it has been blamed. Either way shared->asks is cleared.
 */
bool job_blame_for_asks(struct job *job, u64 allowed, u64 pc);

/* Fail the job if @late_ns is past its limit. */
void job_check_lateness(struct job *job, u64 late_ns, u64 now_ns);

/* Set each output to its safe level. Linux may also call this, while a core has the job. */
void job_make_safe(struct job *job);

/* Change the hyplet's parameters, between two of its calls. */
void job_set(struct job *job, const struct hyplet_set *set, u64 now_ns);

/* A job of a lower rank goes first. */
static inline u64 job_rank(u64 period_ns)
{
	return period_ns ? period_ns : JOB_RANK_LAST;
}

static __always_inline u64 job_deadline(const struct job *job)
{
	return (u64)(job->deadline >> 64);
}

static __always_inline struct job *job_of(struct offlet_io *io)
{
	return (struct job *)((char *)io - offsetof(struct job, io));
}

/* From another core: send @order, whose arguments are in job->mail. */
static inline void job_post(struct job *job, enum job_order order)
{
	job->mail.order = order;
	/* Pairs with the acquire in take_order(): the order is whole before it is seen. */
	smp_store_release(&job->mail.posted, job->mail.posted + 1);
}

/*
 * From another core. Patience never shrinks, except to 0: a job whose rank is about to rise may
 * have waited for longer than its new response already, and would go ahead of faster jobs for it.
 */
static inline void job_give_patience(struct job *job, u64 ticks)
{
	if (!ticks || ticks > job->patience)
		WRITE_ONCE(job->patience, ticks);
}

/* A job that has ended answers no more orders. */
static inline bool job_has_answered(const struct job *job)
{
	/* Pairs with the release in take_order(): the order's effects are seen. */
	return smp_load_acquire(&job->answered) == job->mail.posted;
}

/* What the task's process gets a signal for */
static inline u64 job_mishaps(const struct job *job)
{
	return job->counters.runaways + job->counters.faults;
}

#endif
