/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * A built hyplet holds only stubs, which call through this table into whatever loaded it. So the
 * rings' layout can change without breaking stored hyplets. The table may only grow.
 */
#ifndef SERVICES_TABLE_H
#define SERVICES_TABLE_H

#ifdef __KERNEL__
#include <linux/stdarg.h>
#include <linux/types.h>
#else
#include <stdarg.h>
#include <stdint.h>
#endif

/* Takes the next argument, a double, as its bits. It keeps floating point out of the caller. */
typedef uint64_t (*double_reader)(va_list *args);

/* A period is ns / divisor. The stub divides, since a service may use no floating point. */
struct hyp_period {
	uint64_t ns;
	uint64_t divisor;
};

struct hyp_services {
	long (*gettime)(void);
	void (*emit)(void);
	void (*next)(long at_ns);
	long (*last_set_ns)(void);
	void (*wake)(void);
	void (*print)(const char *format, va_list *args, double_reader read_double);
	/* From HYP_ABI_OF_PERIOD on */
	struct hyp_period (*period)(void);
	/* From HYP_ABI_OF_BUSES on */
	const unsigned char *(*received)(void);
	unsigned char *(*to_send)(void);
	/* From HYP_ABI_OF_FEEDS on */
	int (*take_row)(void);
	int (*can_take)(void);
	/* From HYP_ABI_OF_EDGES on */
	void (*fail)(void);
	int (*output_at)(long at_ns, long active);
	void (*least_width)(long ns);
	long (*edges_waiting)(void);
	long (*last_edge_ns)(void);
	void (*drop_edges)(void);
	void (*want_last_call)(void);
	long (*edges_held)(void);
	/* From HYP_ABI_OF_ASSERT on. It returns only in a thread that is in no hyplet's call. */
	void (*assertion)(const char *condition, const char *file, unsigned int line,
			  const char *function);
};

#define HYP_SERVICE_COUNT (sizeof(struct hyp_services) / sizeof(void (*)(void)))

#endif
