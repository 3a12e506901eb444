/* SPDX-License-Identifier: MIT */
/*
 * libofflet: run one of a program's own functions as a hyplet, with no task file.
 *
 *	hyp_map(&state, sizeof(state));
 *	hyp_assign_periodic(3, step, 50000);
 *	hyp_wait();
 *	hyp_unassign_offlet(step);
 *
 * The program must be root or in the group `offlet`. Unless it says otherwise, a function here is
 * for Linux's threads, is thread-safe, may block, and returns 0 or a negative errno; hyp_error()
 * then has the cause and the remedy. What a hyplet itself may call is in <offlet/hyplet.h>.
 *
 * A hyplet that faults is stopped, and the program gets a signal: SIGSEGV for memory, SIGILL or
 * SIGTRAP for an instruction, SIGFPE for floating point, SIGSYS for a system call, SIGABRT for a
 * failed assert() and SIGXCPU for a runaway. When the program exits or execs, its hyplets go. A
 *forked child has none.
 *
 * Build: cc program.c $(pkg-config --cflags --libs offlet)
 */
#ifndef OFFLET_OFFLET_H
#define OFFLET_OFFLET_H

#include <offlet/hyplet.h>
#include <stddef.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/** A hyplet gets the time and its cycle's number. A hypRPC function gets its caller's arguments. */
typedef long (*hyp_function)(long, long, long, long);

/** In place of a core's number: a core of its own, or for hypRPC the caller's core. */
#define HYP_ANY_CPU (-1)
#define HYP_SAME_CPU (-2)

/** hyp_error() - Why this thread's last call failed. Valid until its next one. */
const char *hyp_error(void);

/*
 * Cores. Assigning a hyplet takes a core by itself, and gives it back afterwards.
 */

/** hyplet_drop_cpu() - Take a core from Linux. It stays held, even after this program exits. */
int hyplet_drop_cpu(int cpu);

/** hyplet_return_cpu() - Give it back: at once, or when its last task ends. */
int hyplet_return_cpu(int cpu);

/*
 * Memory. A hyplet sees the code and constants of the program or library that it is in, and what
 * has been mapped by the time it is assigned. Later calls affect only later hyplets.
 *
 * Mapping is by whole pages, so other variables on a mapped page can be read and overwritten by the
 * hyplet too; align a section or a structure to the page size to keep it apart. Writable memory is
 * shared with the process. Unmapping or discarding it while the hyplet runs fails the hyplet.
 *
 * On RISC-V, compilers keep small constants among the variables, in .sdata. A hyplet that addresses
 * anything near that section is given its pages too.
 */

/** hyp_map() - Map a range. -EFAULT if the process itself lacks part of it. */
int hyp_map(const void *address, size_t size);

/**
 * hyp_map_vma() - Map the whole of the process's mapping that holds a range.
 *
 * Return: 0, or -EINVAL if no one mapping holds all of it.
 */
int hyp_map_vma(const void *address, size_t size);

/** hyp_map_section() - Map one of the main program's ELF sections, such as "hyp". */
int hyp_map_section(const char *name);

/** hyp_map_all() - Map all private memory that there is now, and stop malloc() from trimming it. */
int hyp_map_all(void);

/** hyp_unmap() - Forget the ranges that hold @address. -ENOENT if there are none. */
int hyp_unmap(const void *address);

/**
 * hyp_set_stack() - Give the next hyplet a stack of 4 KiB or more.
 *
 * By default a hyplet gets 256 KiB, with a guard below it.
 */
int hyp_set_stack(void *address, size_t size);

/**
 * hyp_set_memory_limit() - Set how much each later hyplet may map.
 *
 * It is 64 MiB at first, and may be up to 1 GiB.
 */
int hyp_set_memory_limit(size_t bytes);

/**
 * hyp_set_budget() - How long each later hyplet's calls may last: up to 1 s, or 100 ms online.
 *
 * With 0, the default: half the period, 1 s when free-running, and otherwise 100 us.
 */
int hyp_set_budget(long ns);

/** hyp_set_name() - The next hyplet's name in `offletctl status`. By default, PROGRAM-PID-N. */
int hyp_set_name(const char *name);

/**
 * hyp_set_unguarded() - Allow later hyplets to run on Linux's only core.
 *
 * There no other core can stop a hyplet, so an endless one hangs the machine.
 */
void hyp_set_unguarded(int accept);

/*
 * Hyplets. Each is analysed first, with all that it calls: -ENOEXEC if it couldn't run.
 */

/** hyp_assign_offlet() - Call @function again and again on a held core. It paces itself. */
int hyp_assign_offlet(int cpu, hyp_function function);

/** hyp_assign_periodic() - Call it every @period_ns on a held core, which other tasks may share. */
int hyp_assign_periodic(int cpu, hyp_function function, long period_ns);

/*
 * hypISR. A result other than 0 wakes hyp_wait(). The first three run on an online core, with no
 * floating point. Interrupts that come within 10 us of the last are throttled and counted. On
 * RISC-V all four fail with -EOPNOTSUPP.
 */

enum hyp_edge { HYP_RISING, HYP_FALLING, HYP_BOTH };

/** hyp_assign_edge() - Call it at each edge of a GPIO line, named as in a task file. */
int hyp_assign_edge(const char *line, enum hyp_edge edge, hyp_function function);

/** hyp_assign_timer() - Call it from one of Linux's high-resolution timers; 10 us or more. */
int hyp_assign_timer(long period_ns, hyp_function function);

/**
 * hyp_assign_irq() - Call it at an interrupt of Linux's, just before the driver's handler.
 *
 * @irq is the interrupt's number in /proc/interrupts.
 */
int hyp_assign_irq(int irq, hyp_function function);

/**
 * struct hyp_device - A device that has no driver, and how to quiet it.
 * @name: As in /sys/bus/platform/devices or /sys/bus/amba/devices.
 * @index: Which of its interrupts in the device tree.
 * @ack_offset: Where in its registers to write @ack_value after each interrupt; -1 for nowhere.
 * @ack_value: A 32-bit word.
 */
struct hyp_device {
	const char *name;
	int index;
	long ack_offset;
	unsigned int ack_value;
};

/** hyp_assign_device() - Route a device's interrupt to a held core, and call @function there. */
int hyp_assign_device(int cpu, const struct hyp_device *device, hyp_function function);

/** hyp_unassign_offlet() - Stop each hyplet that runs @function. On return it runs no more. */
int hyp_unassign_offlet(hyp_function function);

/** hyp_inject() - Let it run on after the program has gone, until `offletctl stop`. */
int hyp_inject(hyp_function function);

/**
 * struct hyp_status - A hyplet's counters, as in `offletctl status`.
 * @running: 0 once it has been stopped or has failed.
 * @reason: The last fault's kind, such as "runaway"; NULL if there was none.
 * @p99_call_ns: With @max_call_ns, how long its calls take; 0 before the first.
 * @worst_cause: Why its worst cycle was late, such as "chores"; NULL if nothing was in the way.
 */
struct hyp_status {
	int running;
	unsigned long cycles, missed, overruns, runaways, faults, throttled, lost;
	unsigned long max_lateness_ns;
	const char *reason;
	void *pc;
	char symbol[128];
	unsigned long p99_call_ns, max_call_ns;
	const char *worst_cause;
	unsigned long reserved[5];
};

/** hyp_status() - Of the hyplet last assigned with @function. -ENOENT after it is unassigned. */
int hyp_status(hyp_function function, struct hyp_status *status);

/**
 * hyp_wait() - Wait until a hyplet calls hyp_wake().
 *
 * Any number of threads may wait, and all return. A wake since this thread last returned is not
 * lost, but several may merge into one. From a held core it takes up to a millisecond to arrive.
 *
 * Return: 0, or -ECHILD if no hyplet is running.
 */
int hyp_wait(void);

/** hyp_wait_timeout() - The same, or -ETIMEDOUT. */
int hyp_wait_timeout(int milliseconds);

/**
 * hyp_wait_fd() - An eventfd that counts wakes and hyplets' ends.
 *
 * Poll it and read it, but don't close it.
 */
int hyp_wait_fd(void);

/** print_hyp() - Write what hyp_print() has recorded to stdout. Returns how many records. */
int print_hyp(void);

/*
 * Locks, for hyplets and threads alike. Keep one in mapped memory.
 */

typedef struct {
	unsigned int holder;
} hyp_spinlock;

#define HYP_SPINLOCK_INIT { 0 }

/**
 * hyp_lock() - Take a lock.
 *
 * A hyplet waits until half of its call's budget is gone, and then gets -EBUSY. A thread waits for
 * as long as the holder lives. If the holder has died, the thread gets the lock and the result 1:
 * what it guards may be half written. A hypRPC call that fails with the lock is such a holder, and
 * the server's next call gets the 1 too.
 *
 * Return: 0 or 1 with the lock; -EBUSY, or -EDEADLK for its own holder, without.
 */
HYP_API int hyp_lock(hyp_spinlock *lock);

/** hyp_unlock() - Release it. */
HYP_API void hyp_unlock(hyp_spinlock *lock);

/*
 * hypRPC: other processes call this one's functions, and it isn't scheduled. Its memory, budget and
 * signals are as for any hyplet, but a fault fails only that call.
 */

#define HYP_RPC_FUNCTIONS 256

struct hyp_server;
struct hyp_client;

/** Decides whether a process may call: nonzero for yes. It runs in a thread of the library's. */
typedef int (*hyp_gatekeeper)(pid_t pid, uid_t uid, gid_t gid, void *data);

/**
 * hyp_server_new() - Make a server, with a name that is unique on the machine.
 *
 * Return: 0, or -EADDRINUSE if the name is taken.
 */
int hyp_server_new(const char *name, struct hyp_server **ret);

/**
 * hyp_server_publish() - Offer, replace or (with NULL) withdraw function @id.
 *
 * A call in flight finishes with the old function. Once the server has started, this refuses a
 * function that needs a library which none of those published before it did.
 */
int hyp_server_publish(struct hyp_server *server, unsigned int id, hyp_function function);

/**
 * hyp_server_start() - Begin to serve.
 * @cpu: HYP_SAME_CPU to run on each caller's core, with no floating point. Otherwise a held core,
 *	 which serves up to 16 clients in the slack between its tasks. RISC-V has only the latter.
 * @gatekeeper: NULL admits only root and the server's own user.
 */
int hyp_server_start(struct hyp_server *server, int cpu, hyp_gatekeeper gatekeeper, void *data);

/** hyp_server_free() - Stop serving. Accepts NULL. */
void hyp_server_free(struct hyp_server *server);

/**
 * hyp_client_open() - Connect to a server. It needs no privilege.
 *
 * Return: 0; -ECONNREFUSED if there is no such server; -EACCES if the server says no.
 */
int hyp_client_open(const char *name, struct hyp_client **ret);

/**
 * hyp_client_server_uid() - The user whose server it is.
 *
 * Any user can take a name that is free, so check this before trusting the answers.
 */
uid_t hyp_client_server_uid(const struct hyp_client *client);

/**
 * hyp_client_call() - Call function @id. Threads may share a client, and then take turns.
 *
 * It doesn't set hyp_error(). With a held core it spins until the answer comes. A call runs at most
 * once. If its client dies, it may still run, and counts as one of the 16 clients until it has.
 *
 * Return: 0; -ENOENT for an unknown @id; -EFAULT after a fault; -ETIME after a runaway; -EPIPE if
 * the server has gone.
 */
int hyp_client_call(struct hyp_client *client, unsigned int id, long a, long b, long c, long d,
		    long *result);

/** hyp_client_close() - Accepts NULL. */
void hyp_client_close(struct hyp_client *client);

#ifdef __cplusplus
}
#endif

#endif
