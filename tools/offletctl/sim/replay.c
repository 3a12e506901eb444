// SPDX-License-Identifier: MIT
#include "replay.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "common/util/text.h"
#include "simulator.h"

/*
 * Some tools end a file on its last edge, but a decoder knows that an edge was the last only from
 * the quiet after it. The sonar needs 115 us of that, and the nec hyplet 2.4 ms.
 */
#define SENSOR_SETTLE_NS 200000
#define HYPLET_SETTLE_NS 3000000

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

int replay_open(struct replay *replay, const char *path)
{
	int err = open_file(replay, path);

	if (err)
		return err;
	return capture_open(&replay->capture, replay->file, path);
}

void replay_close(struct replay *replay)
{
	if (!replay->file)
		return;
	capture_close(&replay->capture);
	fclose(take(replay->file));
	close_p(&replay->empty_fd);
}

bool replay_has_line(const struct replay *replay, const char *name)
{
	return replay->file && capture_has_signal(&replay->capture, name);
}

static int sample(void *chip, unsigned int index)
{
	struct replay *replay = chip;
	const struct capture_probe *probe = &replay->capture.probes[index];
	struct replay_input *input = &replay->inputs[index];

	input->sampled_ns = simulator_now_ns();
	if (!input->was_sampled || input->sampled_changes != probe->changes)
		input->noticed_ns = input->sampled_ns;
	input->was_sampled = true;
	input->sampled_changes = probe->changes;
	return probe->level;
}

const struct capture_probe *replay_connect(struct replay *replay, struct sim_part *part,
					   const struct task_line *line, bool floating,
					   struct offlet_pin *pin)
{
	int index = capture_probe(&replay->capture, line->pin->chip, floating);

	if (index < 0) {
		source_error(part->declared->source, line->at, "%s", failure());
		return NULL;
	}
	replay->inputs[index] = (struct replay_input){ .part = part, .line = line };
	if (pin) {
		pin->get = sample;
		pin->chip = replay;
		pin->offset = index;
	}
	return &replay->capture.probes[index];
}

int replay_begin(struct replay *replay)
{
	struct capture *capture = &replay->capture;
	int result = capture_advance(capture, 0);

	if (result < 0)
		return result;
	for (size_t i = 0; i < capture->probe_count; i++)
		check_starting_level(capture, &capture->probes[i], replay->inputs[i].part->declared,
				     replay->inputs[i].line);
	return 0;
}

/* Whether @part has sampled its lines' latest levels for its longest debounce and @settle_ns. */
static bool has_sampled_for(const struct replay *replay, const struct sim_part *part,
			    uint64_t settle_ns)
{
	uint64_t steady_ns = UINT64_MAX, debounce_ns = 0;

	for (size_t i = 0; i < replay->capture.probe_count; i++) {
		const struct replay_input *input = &replay->inputs[i];

		if (input->part != part || input->line->is_output)
			continue;
		if (!input->was_sampled ||
		    input->sampled_changes != replay->capture.probes[i].changes)
			return false;
		if (input->sampled_ns - input->noticed_ns < steady_ns)
			steady_ns = input->sampled_ns - input->noticed_ns;
		if (input->line->pin->debounce_ns > debounce_ns)
			debounce_ns = input->line->pin->debounce_ns;
	}
	return steady_ns >= debounce_ns + settle_ns;
}

/* Whether the capture ends less than one of @part's periods after an edge of one of its lines */
static bool ends_on_edge(const struct replay *replay, const struct sim_part *part)
{
	const struct capture *capture = &replay->capture;
	uint64_t period_ns = part->task.config.period_ns / part->task.config.period_divisor;

	for (size_t i = 0; i < capture->probe_count; i++) {
		uint64_t changed_ns = capture->probes[i].changed_ns;

		if (replay->inputs[i].part == part && changed_ns > capture->first_values_ns &&
		    capture->next_ns - changed_ns < period_ns)
			return true;
	}
	return false;
}

bool replay_was_seen(const struct replay *replay, const struct sim_part *part)
{
	const struct job *job = &part->task.job;

	if (job->ops->poll)
		return job->phase != JOB_WAITING || has_sampled_for(replay, part, SENSOR_SETTLE_NS);
	if (job->has_hyplet && ends_on_edge(replay, part))
		return has_sampled_for(replay, part, HYPLET_SETTLE_NS);
	return has_sampled_for(replay, part, 0);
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
