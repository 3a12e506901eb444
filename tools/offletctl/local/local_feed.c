// SPDX-License-Identifier: MIT
#include "local_feed.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "common/feed/refusal.h"
#include "common/util/pass_descriptor.h"
#include "engine/feed_keeper.h"

struct local_feed {
	struct feed_keeper keeper; /* first, so that the job's pointer to it is one to this */
	int memory;
	pthread_mutex_t lock; /* for the two below */
	int socket; /* to the sender, or -1 */
	bool is_closed;
};

static struct local_feed *feed_of(const struct local_task *task)
{
	return (struct local_feed *)task->job.feed;
}

static size_t size_of(const struct feed_keeper *keeper)
{
	return feed_queue_size(keeper->capacity, keeper->columns.count);
}

/* The seals keep a sender from shrinking it, which would kill this process with a SIGBUS. */
static int make_queue(struct local_feed *feed)
{
	auto_close int memory = memfd_create("offlet-feed", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	size_t size = size_of(&feed->keeper);
	void *queue;

	if (memory < 0 || ftruncate(memory, (off_t)size) ||
	    fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL))
		return fail(-errno, "can't make the feed's queue: %m");
	queue = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, memory, 0);
	if (queue == MAP_FAILED)
		return fail_memory();
	feed->keeper.queue = queue;
	feed->memory = take_fd(&memory);
	return 0;
}

int local_feed_create(struct local_task *task, const struct feed_loop *loop)
{
	auto_free struct local_feed *feed = NULL;
	struct feed_keeper *keeper;
	int err;

	if (!task->hyplet || !task->hyplet->columns.count)
		return 0;
	if (task->config.feed.repeats && !loop->rows)
		return fail(-EINVAL, "the feed has no rows to repeat; give it a file with some");
	feed = calloc(1, sizeof(*feed));
	if (!feed)
		return fail_memory();
	keeper = &feed->keeper;
	keeper->config = &task->config;
	keeper->columns = task->hyplet->columns;
	keeper->capacity = feed_capacity(&task->config, loop->rows);
	err = make_queue(feed);
	if (err)
		return err;
	if (task->config.feed.repeats)
		memcpy(keeper->queue->words, loop->words,
		       loop->rows * keeper->columns.count * sizeof(*loop->words));
	feed_keeper_init(keeper, &task->job.shared->taker, (uintptr_t)keeper->queue);
	feed->socket = -1;
	pthread_mutex_init(&feed->lock, NULL);
	task->job.feed = &take(feed)->keeper;
	return 0;
}

static void hang_up(struct local_feed *feed)
{
	close_p(&feed->socket);
	feed->socket = -1;
}

static void tend(struct local_feed *feed)
{
	if (feed->socket < 0)
		return;
	/* With no events asked for, only a hang-up counts. */
	if (poll(&(struct pollfd){ .fd = feed->socket }, 1, 0) > 0) {
		hang_up(feed);
		feed_keeper_lose_sender(&feed->keeper);
	} else if (feed_queue_wants_sender(feed->keeper.queue, feed->keeper.capacity)) {
		send(feed->socket, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
	}
}

static int admit(struct local_feed *feed, int *socket)
{
	int err;

	if (feed->is_closed)
		return -ESRCH;
	/* The last sender may have left only a moment ago. */
	tend(feed);
	err = feed_keeper_admit(&feed->keeper);
	if (err)
		return err;
	if (send_with_descriptor(*socket, "", 1, feed->memory) < 0) {
		err = -errno;
		feed_keeper_lose_sender(&feed->keeper);
		return err == -EPIPE ? -ECONNRESET : err;
	}
	feed->socket = take_fd(socket);
	tend(feed);
	return 0;
}

int local_feed_admit(struct local_task *task, int socket)
{
	struct local_feed *feed = feed_of(task);
	auto_close int own = socket;
	int err;

	if (!feed)
		return -ENODATA;
	pthread_mutex_lock(&feed->lock);
	err = admit(feed, &own);
	pthread_mutex_unlock(&feed->lock);
	return err;
}

int local_feed_open(struct local_task *task, struct feed_sender *sender)
{
	int ends[2], err;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail(-errno, "can't make a socket: %m; raise `ulimit -n`");
	err = local_feed_admit(task, ends[0]);
	if (err) {
		close(ends[1]);
		return feed_refusal(err, task->config.name);
	}
	return feed_sender_adopt(sender, ends[1]);
}

void local_feed_tend(struct local_task *task)
{
	struct local_feed *feed = feed_of(task);

	if (!feed)
		return;
	pthread_mutex_lock(&feed->lock);
	tend(feed);
	pthread_mutex_unlock(&feed->lock);
}

void local_feed_close(struct local_task *task)
{
	struct local_feed *feed = feed_of(task);

	if (!feed)
		return;
	pthread_mutex_lock(&feed->lock);
	tend(feed);
	feed->is_closed = true;
	feed_keeper_close(&feed->keeper, task->job.failed ? task->job.fault.reason : HYPLET_OK);
	hang_up(feed);
	pthread_mutex_unlock(&feed->lock);
}

void local_feed_free(struct local_task *task)
{
	struct local_feed *feed = feed_of(task);

	if (!feed)
		return;
	local_feed_close(task);
	munmap(feed->keeper.queue, size_of(&feed->keeper));
	close(feed->memory);
	free(feed);
	task->job.feed = NULL;
}
