// SPDX-License-Identifier: MIT
#include "reload_server.h"

#include <poll.h>
#include <signal.h>
#include <sys/socket.h>

#include "common/thread/stop_socket.h"
#include "common/util/text.h"
#include "reload_protocol.h"
#include "reloader.h"
#include "runners/thread/thread_spawn.h"

/* A caller sends its request as soon as it has connected. */
#define REQUEST_WAIT_MS 5000
#define RETRY_US 100000

static struct stop_socket listener = { .fd = -1 };
static const struct runner *own_runner;

int reload_server_open(const struct checked *checked, const struct loaded *hyplets,
		       const struct runner *runner)
{
	struct beacon self = { .pid = getpid() };
	bool has_hyplet = false;
	int err;

	for (size_t part = 0; part < checked->task->part_count; part++)
		has_hyplet |= checked->files[part] != NULL;
	if (!has_hyplet)
		return 0;
	own_runner = runner;
	COPY_TEXT(self.name, checked->task->config.name);
	err = reloader_init(checked, hyplets, runner);
	if (err)
		return err;
	return stop_socket_open(&listener, BEACON_RELOAD, &self, geteuid());
}

/* A task that had no first deadline yet when the caller looked has a start of 0. */
static bool is_for_this_run(const json_t *request)
{
	uint64_t started_ns = report_integer(request, "started_ns");
	static struct hyplet_status status;

	return !own_runner->status(0, &status) && (!started_ns || started_ns == status.started_ns);
}

/* A JSON string is UTF-8, which a line of a broken file need not be. */
static void send_failure(int caller)
{
	auto_json json_t *answer = json_pack("{ss}", "error", failure());

	if (!answer)
		answer = json_pack("{ss}", "error", text_plain(failure()).s);
	reload_send(caller, answer);
}

static void swap_and_answer(int caller)
{
	auto_json json_t *answer = json_object();
	const json_t *path;
	size_t i;

	if (reloader_swap(answer)) {
		send_failure(caller);
		return;
	}
	reload_send(caller, answer);
	json_array_foreach(report_get(answer, "swapped"), i, path)
		fprintf(stderr, "offletctl: swapped in the rebuilt %s\n", json_string_value(path));
}

static void serve(int caller)
{
	auto_json json_t *request = NULL, *first = NULL;
	bool is_mine;

	if (!stop_socket_allows(&listener, caller)) {
		set_failure("permission denied: only root, the group " BUS_GROUP
			    " and its own user may reload a task; use sudo");
		send_failure(caller);
		return;
	}
	if (reload_receive(caller, REQUEST_WAIT_MS, &request))
		return;
	is_mine = is_for_this_run(request);
	if (report_get(request, "applied")) {
		if (is_mine)
			reloader_take_notes(report_get(request, "applied"));
		return;
	}
	/* A caller that has given up has said that nothing was applied, and this send then fails.
	 */
	first = json_pack("{sb}", "is_mine", is_mine);
	if (!reload_send(caller, first) && is_mine)
		swap_and_answer(caller);
}

static void *serve_all(void *unused)
{
	for (;;) {
		auto_close int caller = -1;

		poll(&(struct pollfd){ .fd = listener.fd, .events = POLLIN }, 1, -1);
		caller = accept4(listener.fd, NULL, NULL, SOCK_CLOEXEC);
		if (caller >= 0)
			serve(caller);
		else
			usleep(RETRY_US);
	}
	return NULL;
}

int reload_server_start(void)
{
	pthread_t thread;

	if (listener.fd < 0)
		return 0;
	return spawn_deaf_thread(&thread, serve_all, NULL);
}
