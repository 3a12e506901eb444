/* SPDX-License-Identifier: MIT */
/* A VCD file, read once from start to end, in memory that doesn't grow with its length. */
#ifndef SIM_CAPTURE_H
#define SIM_CAPTURE_H

#include "common/util/util.h"
#include "uapi/abi.h"

#define CAPTURE_WORD 4096

/* One for each input of a circuit, and of another that is its plant */
#define CAPTURE_MOST_PROBES (2 * HYPLET_MAX_MEMBERS * HYPLET_MAX_PINS)

/* Ends each scope in a signal's path. A dot wouldn't do, since a name may have dots of its own. */
#define CAPTURE_SCOPE_END '\x01'

struct capture_signal {
	char *code;
	char *path; /* its scopes and its name */
	bool is_real;
	long width, left, right; /* as in [7:0] */
};

struct capture_probe {
	const struct capture_signal *signal;
	size_t bit; /* from the right */
	bool floating; /* what x and z read as */
	bool level;
	bool is_known; /* it has been given a value, and not x */
	uint64_t changes; /* of its level, so far */
	uint64_t changed_ns; /* of the latest */
};

struct capture {
	FILE *stream;
	const char *path;
	unsigned long line;
	char word[CAPTURE_WORD];
	uint64_t tick_fs;
	size_t signal_count;
	struct capture_signal *signals;
	size_t probe_count;
	struct capture_probe probes[CAPTURE_MOST_PROBES];

	uint64_t tick;
	uint64_t next_ns; /* of the changes that are not yet read; at the end, of the last */
	uint64_t first_values_ns; /* the time that the file gives them */
	bool has_time, has_values, ended;
	bool has_dump; /* $dumpvars, which gives levels rather than changes */
};

/* Reads the header. @stream stays the caller's. */
int capture_open(struct capture *capture, FILE *stream, const char *path);
void capture_close(struct capture *capture);

/* Whether @name fits any signal, though it may not be one that capture_probe() can follow */
bool capture_has_signal(const struct capture *capture, const char *name);

/* Follow a signal: "clk", "top.cpu.clk" or "bus[3]". Returns its index in `probes`. */
int capture_probe(struct capture *capture, const char *name, bool floating);

/* Apply every change up to @ns. Returns 1 if the capture ends before that. */
int capture_advance(struct capture *capture, uint64_t ns);

/* The rest is shared among capture.c, capture_header.c and capture_probe.c. */
bool capture_next_word(struct capture *capture);
printf_like(2, 3) int capture_error(const struct capture *capture, const char *format, ...);

/* Cut "[7:0]" or "[3]" off the end of @name. Returns whether it had such an end. */
bool capture_cut_range(char *name, long *left, long *right);

#endif
