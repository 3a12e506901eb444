// SPDX-License-Identifier: MIT
/* Any bytes give finite rows, and then either their end or a refusal that is safe to show. */
#include <assert.h>
#include <math.h>
#include <sys/mman.h>

#include "common/util/quantities.h"
#include "feed/feed_file.h"
#include "fuzz.h"

static void read_all(const char *path, const struct hyplet_columns *columns)
{
	struct feed_file *file cleanup(feed_file_close_p) = NULL;
	uint64_t row[HYPLET_MAX_VARIABLES];
	int result = feed_file_open(path, columns, &file);

	assert(!result);
	do {
		result = feed_file_read(file, row);
		assert(result != 1 || isfinite(bits_to_double(row[0])));
	} while (result == 1 || result == -EAGAIN);
	if (!result)
		return;
	assert(!strncmp(failure(), path, strlen(path)) && strstr(failure(), "; "));
	assert(!strpbrk(failure(), "\n\r\033"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct hyplet_columns columns = {
		.at = { { "value", HYPLET_DOUBLE }, { "x", HYPLET_LONG }, { "y", HYPLET_LONG } },
	};
	auto_close int fd = memfd_create("feed", MFD_CLOEXEC);
	char path[32];

	if (write(fd, data, size) != (ssize_t)size)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	columns.count = 1 + size % 3;
	read_all(path, &columns);
	return 0;
}
