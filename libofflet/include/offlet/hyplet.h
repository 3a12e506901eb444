/* SPDX-License-Identifier: MIT */
/*
 * What a hyplet can use. A hyplet is a plain C function:
 *
 *	long step(long now_ns, long a, long b, long c);
 *
 * Its task's offlet gives the arguments their meaning and acts on the result. It runs outside
 * Linux, so it can't make system calls, allocate, or use thread-local storage. It may use floating
 * point, libm's pure functions, memcpy(), memmove(), memset(), memcmp(), strlen(), strcmp(),
 * assert(), and all that is below, none of which blocks. Its stack has 256 KiB. Times are
 * CLOCK_MONOTONIC_RAW. For unit tests, see <offlet/test.h>.
 *
 * Build: cc -O2 -g -shared -fPIC step.c $(pkg-config --cflags --libs offlet-hyplet)
 */
#ifndef OFFLET_HYPLET_H
#define OFFLET_HYPLET_H

#ifdef __cplusplus
extern "C" {
#endif

/* Calls skip the lazy binding of the dynamic linker, which a hyplet can't run. */
#if defined(__GNUC__) && !defined(__clang__)
#define HYP_API __attribute__((noplt))
#else
#define HYP_API
#endif

/**
 * HYP_INPUT() - A long that holds the mask of the task file's input of the same name.
 *
 * Bits follow the names' alphabetical order, not the file's: d10 comes before d2.
 */
#define HYP_INPUT(name)   \
	static long name; \
	HYP_DECLARE(HYP_KIND_INPUT, long, name, 0)

/** HYP_OPTIONAL_INPUT() - As HYP_INPUT(), but the file may leave it out. Its mask is then 0. */
#define HYP_OPTIONAL_INPUT(name) \
	static long name;        \
	HYP_DECLARE(HYP_KIND_INPUT, long, name, HYP_LINE_IS_OPTIONAL)

/**
 * HYP_OUTPUT() - A long that holds the mask of the task file's output of the same name.
 *
 * A poller's hyplet returns the masks of the outputs that are to be active, ORed together.
 */
#define HYP_OUTPUT(name)  \
	static long name; \
	HYP_DECLARE(HYP_KIND_OUTPUT, long, name, 0)

/** HYP_OPTIONAL_OUTPUT() - As HYP_OUTPUT(), but the file may leave it out. Its mask is then 0. */
#define HYP_OPTIONAL_OUTPUT(name) \
	static long name;         \
	HYP_DECLARE(HYP_KIND_OUTPUT, long, name, HYP_LINE_IS_OPTIONAL)

/**
 * HYP_GOES_WITH() - @name, an optional line or a HYP_FEED, belongs to the optional line @line.
 *
 * Of two lines, a task file must wire both or neither. A column is in the feed only if @line is
 * wired, and otherwise stays 0.
 */
#define HYP_GOES_WITH(name, line)                                              \
	static struct hyp_declaration hyp_pair_of_##name[2] HYP_KEEP = {       \
		{ HYP_ABI_OF_PAIRS, HYP_KIND_FOLLOWER, 0, 0, #name, 0, 0, 0 }, \
		{ HYP_ABI_OF_PAIRS, HYP_KIND_LEADER, 0, 0, #line, 0, 0, 0 },   \
	}

/**
 * HYP_PARAM() - A long or a double that the task file or `offletctl set` may change.
 *
 * Changes come between two calls, all at once. There may be 32.
 */
#define HYP_PARAM(type, name, initial) \
	static type name = (initial);  \
	HYP_DECLARE(HYP_KIND_PARAM, type, name, initial)

/**
 * HYP_RANGE() - The least and the most that the parameter @name may be; both are allowed.
 *
 * `offletctl check` and `set` refuse a number outside the range, and a wire is clamped to it. The
 * parameter's initial value must be inside. For no bound, give LONG_MAX, INFINITY or the like.
 */
#define HYP_RANGE(name, least, most)                                       \
	HYP_DECLARE_LIMIT(hyp_least_##name, HYP_KIND_LEAST, #name, least); \
	HYP_DECLARE_LIMIT(hyp_most_##name, HYP_KIND_MOST, #name, most)

/**
 * HYP_BUDGET() - How long one call may take, in nanoseconds, if the task file gives no `budget`.
 *
 * Without it a call gets half the period, which leaves little of a core for other tasks; in a
 * circuit, such hyplets divide that half. A budget that is longer than the task's period is cut to
 * the period. A hyplet's file may have one.
 */
#define HYP_BUDGET(ns) HYP_DECLARE_LIMIT(hyp_own_budget, HYP_KIND_BUDGET, "", ns)

/**
 * HYP_VALUE() - A long or a double that status shows and hyp_emit() records.
 *
 * There may be 32. No two may share a name, even in different source files; nor may parameters.
 */
#define HYP_VALUE(type, name) \
	static type name;     \
	HYP_DECLARE(HYP_KIND_VALUE, type, name, 0)

/**
 * HYP_FEED() - A long or a double that is a column of the rows that Linux feeds to the task.
 *
 * hyp_take() loads it. It is 0 until then, and a double is always finite. There may be 32.
 */
#define HYP_FEED(type, name) \
	static type name;    \
	HYP_DECLARE_FROM(HYP_ABI_OF_FEEDS, HYP_KIND_FEED, type, name, 0)

/** The status that a sensor's or a bus's offlet passes. Only HYP_OK comes with a reading. */
enum hyp_reading {
	HYP_OK,
	HYP_NO_ECHO,
	HYP_OUT_OF_RANGE,
	HYP_STUCK_HIGH,
	HYP_TIMEOUT,
	HYP_NO_ACK,
	HYP_BUS_STUCK,
	HYP_NO_ANSWER,
	HYP_CHECKSUM,
	HYP_HELD,
	HYP_MISSED_EDGE
};

/** hyp_gettime() - The time in nanoseconds. In a program it also works in Linux's threads. */
HYP_API long hyp_gettime(void);

/** hyp_emit() - Record a row of every HYP_VALUE, in the order declared, at this call's time. */
HYP_API void hyp_emit(void);

/**
 * hyp_next() - Ask for one more call at @at_ns, which may in turn ask for another.
 *
 * A time that has passed means at once. The call is made, however busy the core is, if its time is
 * before the next deadline, or less than a period after the cycle that asks for it began. A later
 * time is left to the next cycle, which may ask again. The call has fresh inputs, its own budget
 * and 1 as its last argument, and is counted in `extra_calls`. It is for timers and pollers that
 * have a rate; any other task fails. A clean stop waits up to 30 ms for the calls that end a pulse,
 * in which no output can begin another.
 */
HYP_API void hyp_next(long at_ns);

/** The most edges that can wait to be made */
#define HYP_MAX_EDGES 256

/**
 * hyp_output_at() - Have the engine set the outputs at @at_ns, with no call.
 * @active: The masks of the outputs that are then to be active, ORed together.
 *
 * Edges are made in the order queued, and a time that has passed means at once. They are made
 * between the task's calls, so one that falls due during a call waits for it. While edges from
 * earlier calls are waiting, a call's result is ignored. If a cycle finds none waiting, and queues
 * none that is a period or more ahead, all are made before the next cycle, unless they pass
 * what admission allows the task on a shared core.
 *
 * A safe_if holds the outputs safe as ever, and edges that pass meanwhile count as made. A failure
 * drops all that wait. A clean stop waits up to 30 ms for those that end a pulse, and begins no
 * other. It is for a poller that has a rate; any other task fails.
 *
 * Return: 0, or -1 if HYP_MAX_EDGES are waiting.
 */
HYP_API int hyp_output_at(long at_ns, long active);

/**
 * hyp_least_width() - The narrowest that a late edge may make a pulse, or a gap.
 *
 * After a late edge the next ones catch up with their times. But two that were planned @ns or more
 * apart stay at least that far apart, and closer ones keep their whole gap. A result counts as an
 * edge that was planned for its call's start, though it is never put off itself. With 0, the
 * default, a gap keeps 7/8 of its length, or half a period if that is less.
 *
 * Widths are measured at the core, to within two ticks of its counter. A write may also be held up
 * on its way to the pin, so leave a margin over what a driver needs.
 */
HYP_API void hyp_least_width(long ns);

/** hyp_edges_waiting() - How many queued edges have not been made. */
HYP_API long hyp_edges_waiting(void);

/** hyp_last_edge_ns() - When the latest queued edge was really made; 0 if none has been. */
HYP_API long hyp_last_edge_ns(void);

/**
 * hyp_edges_held() - How many edges have passed, unseen by the pins, since a safe_if's hold began.
 *
 * It is -1 while the outputs are not held. A hold ends only after a cycle's call, so a hyplet that
 * looks in every call misses none that took an edge.
 */
HYP_API long hyp_edges_held(void);

/** hyp_drop_edges() - Forget all that are waiting, so that this call's result sets the outputs. */
HYP_API void hyp_drop_edges(void);

/** The last argument of the call that hyp_want_last_call() asks for */
#define HYP_LAST_CALL 2

/**
 * hyp_want_last_call() - Ask for one more call after a clean stop, to count the edges that were
 * made.
 *
 * The outputs are safe by then, and its result is ignored. hyp_edges_waiting() is as it was when
 * the stop came, although pulses that had begun have ended. A task that fails gets no such call.
 */
HYP_API void hyp_want_last_call(void);

/**
 * hyp_fail() - Fail the task when this call returns. Its result is ignored, and the outputs go
 * safe.
 *
 * Say why first, with hyp_print().
 */
HYP_API void hyp_fail(void);

/** hyp_last_set_ns() - When `offletctl set` or hyp_task_set() last ran, even with no change; or 0.
 */
HYP_API long hyp_last_set_ns(void);

/**
 * hyp_period_ns() - The task's period as its file gives it, with any fraction: 333333.33 at 3 kHz.
 *
 * It never changes. It is 0 for a task with no period, such as one that an interrupt starts.
 */
HYP_API double hyp_period_ns(void);

/** The size of the two arrays below */
#define HYP_BUS_BYTES 64

/**
 * hyp_received() - The bytes that the spi or i2c offlet has just read.
 *
 * The hyplet's arguments are the status and how many there are. After a failure they are still
 * those of the last transfer that was HYP_OK.
 */
HYP_API const unsigned char *hyp_received(void);

/**
 * hyp_to_send() - The bytes that the spi or i2c offlet writes from the next cycle on.
 *
 * They start as the task file's `send`, and as many are written. A field with `from` replaces its
 * bits on their way out.
 */
HYP_API unsigned char *hyp_to_send(void);

/**
 * hyp_take() - Load the feed's next row into the HYP_FEED variables.
 *
 * It returns 1, or 0 if there is no row, and then the variables keep their values. A feed begins
 * when its queue is full or its sender has finished. From then until the sender finishes, to find
 * no row is an underrun. That fails the task after this call, unless its `feed` has
 * `underrun: count`. A hyplet that a program embeds has no feed.
 */
HYP_API int hyp_take(void);

/**
 * hyp_can_take() - 1 if hyp_take() would find a row, and otherwise 0. It is never an underrun.
 *
 * A hyplet that works ahead of time can leave a missing row until it is really needed.
 */
HYP_API int hyp_can_take(void);

/** hyp_wake() - Wake the program's hyp_wait(). */
HYP_API void hyp_wake(void);

/**
 * hyp_print() - Record a line for the task's process to format and show.
 *
 * It takes printf()'s conversions, apart from %n, %m, wide characters and long doubles. The format
 * and the strings are cut at 375 bytes in all, and there may be 16 arguments. If the ring of 511
 * lines is full, the line is dropped and counted in `lost`; a simulation drops none.
 */
HYP_API void hyp_print(const char *format, ...) __attribute__((format(printf, 1, 2)));

/** hyp_print_integers() - The same without doubles, for online cores, which trap floating point. */
HYP_API void hyp_print_integers(const char *format, ...) __attribute__((format(printf, 1, 2)));

#if defined(__aarch64__) && !defined(__ARM_FP)
#define hyp_print hyp_print_integers
#endif

/*
 * The rest is how a built hyplet describes itself. Later releases go on reading these versions.
 * Each declaration bears the oldest version that has its kind, so a hyplet that uses nothing new
 * still runs under an older offlet.
 */

#define HYP_ABI 1
#define HYP_ABI_OF_LIMITS 2
#define HYP_ABI_OF_PERIOD 2
#define HYP_ABI_OF_BUSES 2
#define HYP_ABI_OF_FEEDS 2
#define HYP_ABI_OF_PAIRS 2
#define HYP_ABI_OF_EDGES 2
#define HYP_ABI_OF_ASSERT 2
#define HYP_ABI_NEWEST HYP_ABI_OF_LIMITS

enum hyp_kind {
	HYP_KIND_STAMP,
	HYP_KIND_INPUT,
	HYP_KIND_OUTPUT,
	HYP_KIND_PARAM,
	HYP_KIND_VALUE,
	HYP_KIND_SERVICES,
	/* From HYP_ABI_OF_LIMITS on */
	HYP_KIND_FOLLOWER, /* the two halves of HYP_GOES_WITH(), always side by side */
	HYP_KIND_LEADER,
	HYP_KIND_BUDGET,
	HYP_KIND_LEAST,
	HYP_KIND_MOST,
	/* From HYP_ABI_OF_FEEDS on */
	HYP_KIND_FEED
};

struct hyp_declaration {
	unsigned short abi;
	unsigned char kind;
	unsigned char is_double;
	unsigned int order;
	char name[32];
	void *address;
	long initial_long;
	double initial_double;
};

/* A line's initial value, if it is optional. An older offlet just insists on the line. */
#define HYP_LINE_IS_OPTIONAL 1

#define HYP_IS_DOUBLE_long 0
#define HYP_IS_DOUBLE_double 1
/* Without the casts, C++ would refuse a long that starts as 1e6. */
#define HYP_INITIAL_long(initial) (long)(initial), 0
#define HYP_INITIAL_double(initial) 0, (double)(initial)

/* No code refers to a declaration: `used` stops the compiler dropping it, `retain` the linker. */
#if __has_attribute(retain)
#define HYP_KEEP __attribute__((used, retain, section("hyp_declarations"), aligned(8)))
#else
#define HYP_KEEP __attribute__((used, section("hyp_declarations"), aligned(8)))
#endif

#define HYP_DECLARE(kind, type, name, initial) HYP_DECLARE_FROM(HYP_ABI, kind, type, name, initial)

#define HYP_DECLARE_FROM(abi, kind, type, name, initial)                              \
	typedef char hyp_name_is_under_32_bytes_##name[sizeof(#name) <= 32 ? 1 : -1]; \
	static struct hyp_declaration hyp_declared_##name HYP_KEEP = {                \
		abi,   kind,	HYP_IS_DOUBLE_##type,	    __COUNTER__,              \
		#name, &(name), HYP_INITIAL_##type(initial)                           \
	}

/* A limit keeps the type in which it is written, so that a long loses none of its 64 bits. */
#define HYP_IS_REAL(number) ((__typeof__(number))0.5 > 0)
#define HYP_AS_LONG(number) (HYP_IS_REAL(number) ? 0 : (long)(number))

#define HYP_DECLARE_LIMIT(record, kind, name, number)                                          \
	static struct hyp_declaration record HYP_KEEP = {                                      \
		HYP_ABI_OF_LIMITS, kind, HYP_IS_REAL(number), 0, name, 0, HYP_AS_LONG(number), \
		(double)(number)                                                               \
	}

#ifndef HYP_NO_STAMP
static struct hyp_declaration hyp_stamp HYP_KEEP = { HYP_ABI, HYP_KIND_STAMP, 0, 0, "", 0, 0, 0 };
#endif

#ifdef __cplusplus
}
#endif

#endif
