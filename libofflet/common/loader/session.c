// SPDX-License-Identifier: MIT
/* The requests that a process makes on its task's descriptor. */
#include "session.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "encrypted/format.h"
#include "hyplet/services.h"

/* The unmapped gap below the stack is wide, so that a large frame doesn't leap over it. */
#define GUARD_SIZE (1UL << 20)
/* libm sets errno, so the thread pointer needs something to point at. */
#define THREAD_SIZE (64UL << 10)
#define SCRATCH_SIZE (GUARD_SIZE + SESSION_STACK_SIZE + THREAD_SIZE)

/* @why is the module's own explanation of a refusal. It is empty if it gave none. */
static int fail_with_why(const char *action, const char *why)
{
	if (*why)
		return fail(-errno, "%s", why);
	return fail(-errno, "can't %s: %m", action);
}

int session_open(struct session *session, int fd)
{
	bool is_read_only = (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY;
	int access = is_read_only ? PROT_READ : PROT_READ | PROT_WRITE;
	void *shared;

	*session = (struct session){ .fd = fd, .is_read_only = is_read_only };
	shared = mmap(NULL, sizeof(*session->shared), access, MAP_SHARED, fd, 0);
	if (shared == MAP_FAILED)
		return fail(-errno, "can't map the task's rings: %m");
	session->shared = shared;
	return 0;
}

int session_open_member(struct session *session, const struct session *head, uint32_t part)
{
	int fd = ioctl(head->fd, HYPLET_OPEN_PART, &part);

	if (fd < 0 && errno == EMFILE)
		return fail(-EMFILE, "each member needs a descriptor: %m; raise `ulimit -n`");
	if (fd < 0)
		return fail(-errno, "can't open a member of the circuit: %m");
	return session_open(session, fd);
}

static int map_scratch(struct session *session)
{
	char *scratch = mmap(NULL, SCRATCH_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (scratch == MAP_FAILED)
		return fail_memory();
	session->scratch = scratch;
	if (mprotect(scratch + GUARD_SIZE, SESSION_STACK_SIZE + THREAD_SIZE,
		     PROT_READ | PROT_WRITE))
		return fail_memory();
	return 0;
}

/* Gives the hyplet a thread pointer, and a stack unless the program has chosen one. */
static int add_scratch(const struct session *session, struct hyplet_seal *seal,
		       struct ranges *ranges)
{
	char *stack = (char *)session->scratch + GUARD_SIZE;
	int err;

	seal->thread_pointer = (uintptr_t)stack + SESSION_STACK_SIZE;
	if (!seal->stack_top) {
		seal->stack_bottom = (uintptr_t)stack;
		seal->stack_top = seal->thread_pointer;
	}
	err = ranges_add(ranges, stack, SESSION_STACK_SIZE + THREAD_SIZE);
	if (err)
		return err;
	return ranges_add(ranges, (void *)seal->stack_bottom, seal->stack_top - seal->stack_bottom);
}

/* The module has the memory. This only keeps anything else of the hyplet's from lying there. */
int session_place_queue(struct session *session, size_t size)
{
	size_t page = getpagesize(), whole_pages = (size + page - 1) / page * page;
	void *start = mmap(NULL, whole_pages, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (start == MAP_FAILED)
		return fail_memory();
	session->queue = (struct hyplet_region){ (uintptr_t)start, whole_pages, HYPLET_QUEUE };
	return 0;
}

int session_list_regions(const struct session *session, struct hyplet_seal *seal,
			 struct ranges *ranges, struct hyplet_region *regions)
{
	int err;

	err = add_scratch(session, seal, ranges);
	if (err)
		return err;
	/* The hyp_* functions are in this program or library, so the hyplet needs its code too. */
	err = ranges_add_object(ranges, &hyp_own_services, OBJECT_FIXED);
	if (err)
		return err;
	err = regions_resolve(ranges, session->shared, regions, &seal->region_count);
	if (err)
		return err;
	if (session->queue.size) {
		err = regions_insert(regions, &seal->region_count, &session->queue);
		if (err)
			return err;
	}
	seal->regions = (uintptr_t)regions;
	return 0;
}

int session_seal(struct session *session, struct hyplet_seal *seal, struct ranges *ranges)
{
	struct hyplet_region regions[HYPLET_MAX_REGIONS];
	int err = map_scratch(session);

	if (!err)
		err = session_list_regions(session, seal, ranges, regions);
	if (err)
		return err;
	if (ioctl(session->fd, HYPLET_SEAL, seal))
		err = fail_with_why("seal the hyplet", seal->why);
	seal->regions = 0;
	return err;
}

int session_seal_encrypted(struct session *session, struct hyplet_seal *seal,
			   const struct hypfile *file)
{
	int err;

	seal->encrypted = (uintptr_t)file->encrypted;
	seal->encrypted_size = file->encrypted->size;
	hypfile_list(file, HYP_KIND_PARAM, &seal->params);
	if (!ioctl(session->fd, HYPLET_SEAL, seal))
		return 0;
	err = fail_with_why("seal the hyplet", seal->why);
	return fail(err, "%s: %s", file->path, failure());
}

void session_set_tails(const struct session *session, const struct hyplet_tails *tails)
{
	ioctl(session->fd, HYPLET_SET_TAILS, tails);
}

int session_start(struct session *session, struct hyplet_start *start)
{
	if (ioctl(session->fd, HYPLET_START, start))
		return fail_with_why("start the task", start->why);
	return 0;
}

int session_swap(const struct session *head, struct hyplet_swap *swap)
{
	if (ioctl(head->fd, HYPLET_SWAP, swap))
		return fail_with_why("seal the hyplet", swap->why);
	return 0;
}

int session_open_feed(const struct session *session)
{
	int fd = ioctl(session->fd, HYPLET_OPEN_FEED, &(__u32){ 0 });

	return fd < 0 ? -errno : fd;
}

int session_news(const struct session *session, struct hyplet_news *news)
{
	if (read(session->fd, news, sizeof(*news)) < 0)
		return fail(-errno, "can't hear from the task: %m");
	return 0;
}

int session_status(const struct session *session, struct hyplet_status *status)
{
	struct hyplet_query query = { .status = (uintptr_t)status };

	if (ioctl(session->fd, HYPLET_STATUS, &query))
		return fail(-errno, "can't read the task's status: %m");
	return 0;
}

/* A task inherits the last fault of an earlier run, whose address means nothing in this process. */
static bool has_faulted_in_this_run(const struct hyplet_status *status)
{
	return status->fault.pc && status->started_ns &&
	       status->fault.time_ns >= status->started_ns;
}

int session_locate(const struct session *session, struct hyplet_status *status)
{
	int err = session_status(session, status);

	if (err || !has_faulted_in_this_run(status))
		return err;
	place_of_fault(&status->fault, session->shared, &status->place);
	ioctl(session->fd, HYPLET_LOCATE, &status->place);
	return 0;
}

void session_stop(const struct session *session)
{
	ioctl(session->fd, HYPLET_STOP, &(__u32){ 0 });
}

void session_keep_outputs(const struct session *session, bool keep)
{
	ioctl(session->fd, HYPLET_KEEP_OUTPUTS, &(struct hyplet_keep){ .keep = keep });
}

void session_close(struct session *session)
{
	if (session->shared)
		munmap(session->shared, sizeof(*session->shared));
	close_p(&session->fd);
	if (session->scratch)
		munmap(session->scratch, SCRATCH_SIZE);
	if (session->queue.size)
		munmap((void *)session->queue.start, session->queue.size);
	*session = (struct session){ .fd = -1 };
}
