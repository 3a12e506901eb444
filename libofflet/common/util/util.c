// SPDX-License-Identifier: MIT
/* The thread's last failure, and small helpers for text, files and clocks. */
#include "util.h"

#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdarg.h>
#include <sys/random.h>
#include <sys/stat.h>

/* Enough for a screen or two of a task file's errors */
#define FAILURE_SIZE 16384
#define NO_MEMORY "out of memory"

/*
 * The text itself is on the heap. libofflet's thread-local storage is static, for the hyplets'
 * sake, and dlopen() refuses a library that has more than about a kilobyte of that.
 */
static pthread_key_t failure_key;
static bool has_failure_key;
static _Thread_local bool has_failed;

static void make_failure_key(void)
{
	has_failure_key = !pthread_key_create(&failure_key, free);
}

/* It is made on first use, and lasts until the thread ends. NULL if there is no memory for it. */
static char *failure_buffer(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	char *buffer;

	pthread_once(&once, make_failure_key);
	if (!has_failure_key)
		return NULL;
	buffer = pthread_getspecific(failure_key);
	if (buffer)
		return buffer;
	buffer = malloc(FAILURE_SIZE);
	if (!buffer || pthread_setspecific(failure_key, buffer)) {
		free(buffer);
		return NULL;
	}
	copy_text(buffer, FAILURE_SIZE, NO_MEMORY);
	return buffer;
}

void set_failure(const char *format, ...)
{
	auto_free char *text = NULL;
	char *buffer;
	va_list args;

	va_start(args, format);
	if (vasprintf(&text, format, args) < 0)
		text = NULL;
	va_end(args);
	has_failed = true;
	buffer = failure_buffer();
	if (buffer)
		copy_text(buffer, FAILURE_SIZE, text ? text : NO_MEMORY);
}

const char *failure(void)
{
	const char *buffer = has_failed ? failure_buffer() : "";

	return buffer ? buffer : NO_MEMORY;
}

bool copy_text(char *to, size_t size, const char *from)
{
	size_t length = strnlen(from, size - 1);

	/* Step back over UTF-8's continuation bytes, so as not to cut a character in two. */
	while (length && (from[length] & 0xc0) == 0x80)
		length--;
	memmove(to, from, length);
	to[length] = '\0';
	return !from[length];
}

int read_file(const char *path, size_t limit, char **bytes, size_t *size)
{
	auto_close int fd = open(path, O_RDONLY | O_CLOEXEC);
	auto_free char *buffer = NULL;
	size_t used = 0, room = 0;

	if (fd < 0)
		return fail(-errno, "can't open %s: %m", path);
	for (ssize_t got = 1; got; used += got) {
		if (used > limit)
			return fail(-EFBIG, "%s is over %zu KiB", path, limit >> 10);
		if (used + 1 >= room) {
			char *larger;

			room = 2 * room + 4096;
			larger = realloc(buffer, room);
			if (!larger)
				return fail_memory();
			buffer = larger;
		}
		got = read(fd, buffer + used, room - used - 1);
		if (got < 0)
			return fail(-errno, "can't read %s: %m", path);
	}
	buffer[used] = '\0';
	*bytes = take(buffer);
	*size = used;
	return 0;
}

char *read_line(char *buffer, size_t size, const char *path_format, ...)
{
	auto_close int fd = -1;
	char path[PATH_MAX];
	ssize_t length;
	va_list args;

	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	length = fd < 0 ? 0 : read(fd, buffer, size - 1);
	while (length > 0 && (buffer[length - 1] == '\n' || !buffer[length - 1]))
		length--;
	/* A device tree's lists of strings become lists of words. */
	for (ssize_t i = 0; i < length; i++)
		if (!buffer[i])
			buffer[i] = ' ';
	buffer[length > 0 ? length : 0] = '\0';
	return buffer;
}

bool path_exists(const char *format, ...)
{
	char path[PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(path, sizeof(path), format, args);
	va_end(args);
	return !access(path, F_OK);
}

bool path_beside(char to[PATH_MAX], const char *path, const char *name)
{
	const char *slash = strrchr(path, '/');
	size_t length = slash && *name != '/' ? (size_t)(slash + 1 - path) : 0;

	memmove(to, path, length);
	return copy_text(to + length, PATH_MAX - length, name);
}

uint64_t clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

int64_t clock_offset_ns(clockid_t clock)
{
	uint64_t best = UINT64_MAX;
	int64_t offset = 0;

	if (clock == CLOCK_MONOTONIC_RAW)
		return 0;
	/* The quickest of a few readings is the one that was least disturbed. */
	for (int tries = 0; tries < 3; tries++) {
		uint64_t before = clock_ns(CLOCK_MONOTONIC_RAW), other = clock_ns(clock);
		uint64_t took = clock_ns(CLOCK_MONOTONIC_RAW) - before;

		if (took < best) {
			best = took;
			offset = (int64_t)(other - before - took / 2);
		}
	}
	return offset;
}

uint32_t random_number(void)
{
	uint32_t number = 0;

	/* So short a read can only be interrupted, and only before Linux has gathered entropy. */
	while (getrandom(&number, sizeof(number), 0) < 0 && errno == EINTR)
		continue;
	return number;
}
