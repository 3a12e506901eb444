/* SPDX-License-Identifier: MIT */
/* The parts of the plugin in touch.c. Each writes what it finds as lines of JSON. */
#ifndef BENCH_TOUCH_H
#define BENCH_TOUCH_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define LINE_BYTES 64
#define PAGE_BYTES 4096

/* A load or a store */
struct access {
	uint64_t pc, address, physical;
	unsigned int size;
	bool is_store, is_device, is_gpio;
};

/* A cycle runs from one entry to user code to the next. */

/* touch_bus.c: the watched vCPU's accesses to the GPIO chip in each cycle */
void bus_begin(FILE *report);
void bus_access(const struct access *access);
void bus_cycle(void);

/* touch_cold.c: what it touches after a deadline, and hadn't touched just before */
void cold_begin(FILE *report);
void cold_block(uint64_t pc, unsigned int instructions, bool enters_user);
void cold_code(uint64_t pc);
void cold_access(const struct access *access);
void cold_prefetch(uint64_t address, uint64_t pc);
void cold_translation(uint64_t address, uint64_t pc);
void cold_look(uint64_t pc);
void cold_sleep(void);
void cold_pause(void); /* another vCPU has a turn on the clock that they share */
void cold_end(void);

/* touch_shared.c: the lines that it writes, and that other vCPUs then use */
void shared_begin(FILE *report);
void shared_access(const struct access *access, bool is_watched);
void shared_cycle(void);
void shared_end(void);

#endif
