// SPDX-License-Identifier: MIT
#include "replay.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "common/util/text.h"

static int open_file(struct replay *replay, const char *path)
{
	struct stat about;

	replay->empty_fd = -1;
	replay->file = strcmp(path, "-") ? fopen(path, "re") : stdin;
	if (!replay->file || fstat(fileno(replay->file), &about))
		return fail(-errno, "can't open %s: %m; give the path of a VCD file", path);
	if (S_ISDIR(about.st_mode))
		return fail(-EISDIR, "%s is a directory; give the path of a VCD file", path);
	replay->fd = fileno(replay->file);
	if (S_ISREG(about.st_mode))
		replay->size = about.st_size;
	else
		replay->empty_fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	return 0;
}

/* Some tools, such as pigpio's pig2vcd, write only changes. A guess may cost the first edge. */
static void check_starting_level(const struct capture *capture, const struct capture_probe *probe,
				 struct taskfile *task, const struct task_line *line)
{
	const char *level = probe->level ? "high" : "low";

	if (!probe->is_known)
		source_warning(
			task->source, line->at,
			"%s gives no starting level for '%s', so it is %s until its first value; give it one at #0",
			capture->path, line->pin->chip, level);
	else if (capture->first_values_ns && !capture->has_dump)
		source_warning(
			task->source, line->at,
			"%s gives no starting level for '%s', so its first value, %s at %s, holds from time 0 and is no edge; give it one at #0",
			capture->path, line->pin->chip, level,
			text_duration((double)capture->first_values_ns).s);
}

/* A task's wires begin with its inputs, in their order, so input N is line N and probe N. */
int replay_open(struct replay *replay, const char *path, struct taskfile *task)
{
	struct capture *capture = &replay->capture;
	int err = open_file(replay, path);

	if (!err)
		err = capture_open(capture, replay->file, path);
	if (err)
		return err;
	replay->has_inputs = task->config.input_count;
	for (size_t i = 0; i < task->config.input_count; i++) {
		const struct hyplet_pin *pin = task->lines[i].pin;

		if (capture_probe(capture, pin->chip, pin->bias == HYPLET_BIAS_UP) < 0)
			source_error(task->source, task->lines[i].at, "%s", failure());
		if (pin->debounce_ns > replay->longest_debounce_ns)
			replay->longest_debounce_ns = pin->debounce_ns;
	}
	err = source_verdict(task->source);
	if (!err)
		err = capture_advance(capture, 0);
	if (err < 0)
		return err;
	for (size_t i = 0; i < task->config.input_count; i++)
		check_starting_level(capture, &capture->probes[i], task, &task->lines[i]);
	return 0;
}

void replay_close(struct replay *replay)
{
	if (!replay->file)
		return;
	capture_close(&replay->capture);
	fclose(take(replay->file));
	close_p(&replay->empty_fd);
}

bool replay_sample(struct replay *replay, unsigned int input, uint64_t now_ns)
{
	if (!replay->was_sampled || replay->sampled_changes != replay->capture.changes)
		replay->noticed_ns = now_ns;
	replay->was_sampled = true;
	replay->sampled_changes = replay->capture.changes;
	replay->sampled_ns = now_ns;
	return replay->capture.probes[input].level;
}

bool replay_was_seen(const struct replay *replay, uint64_t settle_ns)
{
	if (!replay->has_inputs)
		return true;
	return replay->was_sampled && replay->sampled_changes == replay->capture.changes &&
	       replay->sampled_ns - replay->noticed_ns >= replay->longest_debounce_ns + settle_ns;
}

bool replay_ends_on_edge(const struct replay *replay, uint64_t within_ns)
{
	const struct capture *capture = &replay->capture;

	return capture->changed_ns > capture->first_values_ns &&
	       capture->next_ns - capture->changed_ns < within_ns;
}

void replay_hang_up(const struct replay *replay)
{
	if (replay->file && replay->empty_fd >= 0)
		dup2(replay->empty_fd, replay->fd);
}

double replay_fraction(const struct replay *replay)
{
	return replay->size ? (double)ftello(replay->file) / (double)replay->size : -1;
}
