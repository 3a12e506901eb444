// SPDX-License-Identifier: MIT
/*
 * Reads and writes a thread task's memory, in the layout of its protocol. The memory is never
 * mapped, because the task could shrink it, and the daemon would then get a SIGBUS.
 */
#include <fcntl.h>
#include <sys/stat.h>

#include "abi2.h"
#include "include/freestanding.h"
#include "threads.h"

#define READ_TRIES 8

/* The layout of THREAD_FIRST_PROTOCOL. */
struct first_memory {
	__u8 shared[ABI2_SHARED_SIZE];
	__u64 version;
	struct abi2_status status;
};

_Static_assert(offsetof(struct thread_memory, status) ==
		       offsetof(struct thread_memory, version) + sizeof(__u64),
	       "read_whole() serves both layouts");

static int not_valid(void)
{
	return fail(
		-EINVAL,
		"a thread task's memory is not valid; use the same version of offletctl and offletd");
}

int thread_memory_check(const struct thread_link *link)
{
	size_t size = THREAD_PART_BYTES, most_parts = HYPLET_MAX_PARTS, parts;
	struct stat file;

	if (link->protocol == THREAD_FIRST_PROTOCOL) {
		size = sizeof(struct first_memory);
		most_parts = 1;
	} else if (link->protocol != THREAD_PROTOCOL) {
		return fail(
			-EINVAL,
			"offletctl and offletd are of different versions; restart whichever is older");
	}
	/*
	 * Only a memfd has seals. Any other file might be slow to read, or be one that the caller
	 * has no right to read.
	 */
	if (fcntl(link->memory, F_GET_SEALS) < 0 || fstat(link->memory, &file))
		return fail(-EINVAL, "a thread task needs a socket and a memfd");
	parts = (size_t)file.st_size / size;
	if ((size_t)file.st_size % size || !parts || parts > most_parts)
		return not_valid();
	return (int)parts;
}

off_t thread_memory_offset(size_t part)
{
	return (off_t)(part * sizeof(struct thread_memory));
}

static off_t status_offset(size_t part)
{
	return thread_memory_offset(part) + (off_t)offsetof(struct thread_memory, status);
}

static bool read_at(int memory, void *to, size_t size, off_t offset)
{
	/* Pairs with the barrier and the release in publish_part(): the reads keep their order. */
	smp_rmb();
	return pread(memory, to, size, offset) == (ssize_t)size;
}

/*
 * A copy is whole if the version is even, and the same before and after it. A process that froze or
 * died while it wrote never finishes, so the last try is taken as it is.
 */
static int read_whole(int memory, off_t version_at, void *status, size_t size)
{
	__u64 before = 0, after = 1;

	for (int tries = 0; tries < READ_TRIES && (before != after || before % 2); tries++)
		if (!read_at(memory, &before, sizeof(before), version_at) ||
		    !read_at(memory, status, size, version_at + (off_t)sizeof(__u64)) ||
		    !read_at(memory, &after, sizeof(after), version_at))
			return not_valid();
	return 0;
}

int thread_memory_read(const struct thread_link *link, size_t part, struct hyplet_status *status)
{
	static struct abi2_status old;
	int err;

	if (link->protocol == THREAD_FIRST_PROTOCOL) {
		err = read_whole(link->memory, offsetof(struct first_memory, version), &old,
				 sizeof(old));
		abi2_status_convert(&old, status);
	} else {
		off_t version_at = status_offset(part) - (off_t)sizeof(__u64);

		err = read_whole(link->memory, version_at, status, sizeof(*status));
	}
	/* The task's process could have written anything, so bound what the daemon relies on. */
	status->id = 0;
	status->state %= HYPLET_FAILED + 1;
	status->config.name[sizeof(status->config.name) - 1] = '\0';
	status->config.origin[sizeof(status->config.origin) - 1] = '\0';
	return err;
}

/* Does nothing with the first protocol, whose layout has no place for the daemon to write. */
static void write_at(const struct thread_link *link, const void *from, size_t size, off_t offset)
{
	if (link->protocol == THREAD_FIRST_PROTOCOL)
		return;
	if (pwrite(link->memory, from, size, offset) < 0)
		fprintf(stderr, "offletd: can't write to a thread task's memory: %m\n");
}

/* The next daemon then reads what this one concluded, such as when the process was killed. */
void thread_memory_write_status(const struct thread_link *link, size_t part,
				const struct hyplet_status *status)
{
	write_at(link, status, sizeof(*status), status_offset(part));
}

void thread_memory_mark_stopped(const struct thread_link *link)
{
	write_at(link, &(__u64){ true }, sizeof(__u64),
		 offsetof(struct thread_memory, stopped_by_daemon));
}

bool thread_memory_is_marked_stopped(const struct thread_link *link)
{
	__u64 stopped = false;

	if (link->protocol != THREAD_FIRST_PROTOCOL)
		read_at(link->memory, &stopped, sizeof(stopped),
			offsetof(struct thread_memory, stopped_by_daemon));
	return stopped;
}

/*
 * From now on the task can only write safe levels, and nothing to an output that holds its level.
 * Just one byte of each argument changes, so a task that is running never sees half of a change.
 */
void thread_memory_disarm(const struct thread_link *link, const struct locker_contents *outputs)
{
	struct gpio_v2_line_values writes[LOCKER_MAX_OUTPUTS][2];

	for (size_t i = 0; i < outputs->count; i++)
		for (int level = 0; level <= 1; level++) {
			int safe_level = outputs->outputs[i].safe_level;

			if (safe_level == LOCKER_HOLD_LEVEL)
				writes[i][level] =
					(struct gpio_v2_line_values){ .bits = level, .mask = 0 };
			else
				writes[i][level] = (struct gpio_v2_line_values){ .bits = safe_level,
										 .mask = 1 };
		}
	write_at(link, writes, outputs->count * sizeof(writes[0]),
		 offsetof(struct thread_memory, writes));
}
