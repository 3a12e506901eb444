/* SPDX-License-Identifier: MIT */
/* Cleanup attributes, failures and small helpers that every part uses. */
#ifndef UTIL_UTIL_H
#define UTIL_UTIL_H

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define NSEC_PER_SEC 1000000000ULL
#define printf_like(string, first) __attribute__((format(printf, string, first)))

#define cleanup(function) __attribute__((cleanup(function)))

/* Defines function_p(), for cleanup(function_p), which calls @function unless the value is NULL. */
#define DEFINE_CLEANUP(type, function)                  \
	static inline void function##_p(type *variable) \
	{                                               \
		if (*variable)                          \
			function(*variable);            \
	}

static inline void free_p(void *variable)
{
	free(*(void **)variable);
}

static inline void close_p(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

DEFINE_CLEANUP(FILE *, fclose)

#define auto_free cleanup(free_p)
#define auto_close cleanup(close_p)
#define auto_fclose cleanup(fclose_p)

/* Move a value out of a variable that has a cleanup. */
#define take(pointer)                               \
	({                                          \
		typeof(pointer) taken_ = (pointer); \
		(pointer) = NULL;                   \
		taken_;                             \
	})

static inline int take_fd(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

/*
 * Libraries stay silent. One that fails leaves the cause and the remedy here, for its thread, and
 * returns a negative errno. remedy.h gives the form of the message. The arguments may include
 * failure() itself.
 */
printf_like(1, 2) void set_failure(const char *format, ...);
const char *failure(void);

/* Sets the failure and gives @err, or -EIO if a call has failed without setting errno. */
#define fail(err, ...)                        \
	({                                    \
		int failed_ = (err);          \
		set_failure(__VA_ARGS__);     \
		failed_ < 0 ? failed_ : -EIO; \
	})
#define fail_memory() fail(-ENOMEM, "out of memory")

/* Truncates, at a whole character, and always terminates. Returns whether all of it fitted. */
bool copy_text(char *to, size_t size, const char *from);
#define COPY_TEXT(array, from) copy_text(array, sizeof(array), from)

/* One that other processes can't foresee. glibc has arc4random() only from 2.36 on. */
uint32_t random_number(void);

/* A regular file's bytes, with a terminator after them. -EFBIG if there are more than @limit. */
int read_file(const char *path, size_t limit, char **bytes, size_t *size);

/* A short file, less its last newline, or "" if it can't be read. Returns @buffer. */
printf_like(3, 4) char *read_line(char *buffer, size_t size, const char *path_format, ...);
printf_like(1, 2) bool path_exists(const char *format, ...);

/* The path of @name in the directory that holds @path, and whether it fits. @to may be @path. */
bool path_beside(char to[PATH_MAX], const char *path, const char *name);

uint64_t clock_ns(clockid_t clock);

/* What to add to a CLOCK_MONOTONIC_RAW time to get @clock's, at present. */
int64_t clock_offset_ns(clockid_t clock);

#endif
