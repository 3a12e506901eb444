// SPDX-License-Identifier: MIT
/*
 * The sender writes straight into the queue. Its descriptor stands for its claim on the feed, and
 * wakes it. The module's descriptor maps the queue too. A process that keeps a feed gives a socket
 * instead, in which the queue's memfd lies waiting, and later sends a byte as each wake-up.
 */
#include "sender.h"

#include <math.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "common/report/report.h"
#include "common/util/pass_descriptor.h"
#include "uapi/feed_queue.h"

static int read_header(struct feed_sender *sender, const struct feed_queue *header)
{
	if (header->abi != HYPLET_ABI)
		return fail(
			-EPROTO,
			"the task runs under another version of offlet than this program; restart whichever is older");
	memcpy(sender->task, header->task, sizeof(sender->task) - 1);
	sender->columns = header->columns;
	sender->capacity = header->capacity;
	sender->written = header->written;
	if (!sender->columns.count || sender->columns.count > HYPLET_MAX_VARIABLES ||
	    sender->columns.unwired_count > HYPLET_MAX_VARIABLES - sender->columns.count ||
	    !sender->capacity || sender->capacity > HYPLET_MAX_FEED_ROWS)
		return fail(-EPROTO, "the task's feed is damaged; restart the task");
	for (size_t i = 0; i < HYPLET_MAX_VARIABLES; i++)
		sender->columns.at[i].name[HYPLET_WORD_SIZE - 1] = '\0';
	return 0;
}

static int map_queue(struct feed_sender *sender, int memory)
{
	struct feed_queue *queue = mmap(NULL, sizeof(*queue), PROT_READ, MAP_SHARED, memory, 0);
	int err;

	if (queue == MAP_FAILED)
		return fail(-errno, "can't map the task's feed: %m");
	err = read_header(sender, queue);
	munmap(queue, sizeof(*queue));
	if (err)
		return err;
	queue = mmap(NULL, feed_queue_size(sender->capacity, sender->columns.count),
		     PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
	if (queue == MAP_FAILED)
		return fail(-errno, "can't map the task's feed: %m");
	sender->queue = queue;
	return 0;
}

int feed_sender_adopt(struct feed_sender *sender, int fd)
{
	auto_close int own = fd, memory = -1;
	struct stat file;
	int err;

	*sender = (struct feed_sender){ .fd = -1 };
	sender->is_socket = !fstat(own, &file) && S_ISSOCK(file.st_mode);
	if (sender->is_socket) {
		receive_with_descriptor(own, &(char){ 0 }, 1, &memory);
		if (memory < 0)
			return fail(-EMFILE, "can't get the task's feed; raise `ulimit -n`");
	}
	err = map_queue(sender, sender->is_socket ? memory : own);
	if (err)
		return err;
	sender->fd = take_fd(&own);
	return 0;
}

int feed_sender_open(struct feed_sender *sender, sd_bus **bus, const char *task)
{
	auto_message sd_bus_message *reply = NULL;
	int fd, err = bus_call(bus, task, "OpenFeed", &reply, "");

	*sender = (struct feed_sender){ .fd = -1 };
	if (err)
		return err;
	fd = bus_take_descriptor(reply);
	if (fd < 0)
		return fd;
	return feed_sender_adopt(sender, fd);
}

static bool has_task_ended(const struct feed_sender *sender)
{
	/* Pairs with the release in feed_keeper_close(). */
	return smp_load_acquire(&sender->queue->is_closed);
}

/* A keeper that is a process can be killed before it has closed the queue. */
static bool has_keeper_gone(const struct feed_sender *sender)
{
	struct pollfd socket = { .fd = sender->fd };

	return sender->is_socket && poll(&socket, 1, 0) > 0;
}

static int check_task_runs(const struct feed_sender *sender)
{
	uint64_t reason = HYPLET_PROCESS_GONE;

	if (!has_task_ended(sender) && !has_keeper_gone(sender))
		return 0;
	if (has_task_ended(sender))
		reason = sender->queue->reason;
	if (reason == HYPLET_OK)
		return fail(
			-ESRCH,
			"task %s has stopped before the end of its feed; start it, and send the feed again",
			sender->task);
	return fail(-ESRCH, "task %s has failed before the end of its feed: %s", sender->task,
		    reason_detail(reason));
}

/* Call this when there is nothing to do. The keeper sends another for as long as there is. */
static void discard_wake_ups(const struct feed_sender *sender)
{
	char bytes[512];

	if (sender->is_socket)
		recv(sender->fd, bytes, sizeof(bytes), MSG_DONTWAIT);
}

/* Returns the first column that is a NaN or an infinity, or NULL. */
static const struct hyplet_column *find_non_finite(const struct hyplet_columns *columns,
						   const uint64_t *row)
{
	for (size_t i = 0; i < columns->count; i++) {
		double real;

		memcpy(&real, &row[i], sizeof(real));
		if (columns->at[i].type == HYPLET_DOUBLE && !isfinite(real))
			return &columns->at[i];
	}
	return NULL;
}

/* Returns how many went in, which is fewer than @rows only if the next is not finite. */
static size_t copy_rows(struct feed_sender *sender, const uint64_t *words, size_t rows)
{
	size_t width = sender->columns.count, done = 0;

	for (; done < rows && !find_non_finite(&sender->columns, &words[done * width]); done++) {
		uint64_t place = sender->written++ % sender->capacity;

		memcpy(&sender->queue->words[place * width], &words[done * width],
		       width * sizeof(*words));
	}
	/* Pairs with the acquire in take_from(), by way of a keeper that releases them for us. */
	smp_store_release(&sender->queue->written, sender->written);
	return done;
}

ssize_t feed_sender_put(struct feed_sender *sender, const uint64_t *words, size_t rows)
{
	int err = check_task_runs(sender);
	size_t room, done;

	if (err)
		return err;
	if (sender->is_finished)
		return fail(-EINVAL, "the feed of %s is finished; open it again to send another",
			    sender->task);
	room = sender->capacity - MIN(feed_queue_length(sender->queue), sender->capacity);
	done = copy_rows(sender, words, MIN(rows, room));
	if (rows && room && !done)
		return fail(-EDOM, "the column '%s' is a NaN or an infinity; send finite numbers",
			    find_non_finite(&sender->columns, words)->name);
	if (done == room)
		discard_wake_ups(sender);
	/* With no row of its own in it, a queue that an earlier feed has filled begins nothing. */
	if (done && (done == room || sender->has_begun))
		feed_sender_begin(sender);
	return (ssize_t)done;
}

void feed_sender_begin(struct feed_sender *sender)
{
	sender->has_begun = true;
	feed_queue_release(sender->queue, true);
}

int feed_sender_finish(struct feed_sender *sender)
{
	int err;

	if (sender->is_finished)
		return 0;
	err = check_task_runs(sender);
	if (err)
		return err;
	sender->is_finished = true;
	WRITE_ONCE(sender->queue->is_finished, true);
	feed_queue_release(sender->queue, false);
	if (feed_queue_length(sender->queue))
		discard_wake_ups(sender);
	return 0;
}

int feed_sender_all_taken(struct feed_sender *sender)
{
	/* This comes first, since the hyplet may take the last row just before its task ends. */
	int err = check_task_runs(sender);

	if (!feed_queue_length(sender->queue) && (sender->is_finished || !err))
		return 1;
	if (sender->is_finished)
		discard_wake_ups(sender);
	return err;
}

int feed_sender_wait(struct feed_sender *sender, int timeout_ms)
{
	if (poll(&(struct pollfd){ .fd = sender->fd, .events = POLLIN }, 1, timeout_ms) < 0)
		return fail(-errno, "the wait for the feed of %s was cut short: %m", sender->task);
	return 0;
}

void feed_sender_close(struct feed_sender *sender)
{
	if (!feed_sender_is_open(sender))
		return;
	munmap(sender->queue, feed_queue_size(sender->capacity, sender->columns.count));
	close(sender->fd);
	sender->queue = NULL;
	sender->fd = -1;
}
