// SPDX-License-Identifier: MIT
/* Opens an output without harming the command's inputs, and chooses its format. */
#include "sink.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "common/util/text.h"

bool is_same_file(const char *a, const char *b)
{
	struct stat left, right;

	return !stat(a, &left) && !stat(b, &right) && S_ISREG(left.st_mode) &&
	       left.st_dev == right.st_dev && left.st_ino == right.st_ino;
}

int sink_check(const char *path, const char *const *inputs)
{
	for (; *inputs; inputs++)
		if (is_same_file(path, *inputs))
			return fail(
				-EINVAL,
				"%s is already read or written by this command; write to another file",
				path);
	return 0;
}

int sink_open(struct sink *sink, const char *path, const char *const *inputs)
{
	auto_close int fd = -1;
	int err;

	*sink = (struct sink){ .stream = stdout };
	if (!path || !strcmp(path, "-"))
		return 0;
	err = sink_check(path, inputs);
	if (err)
		return err;
	/* If stdout is this very file, use stdout: the shell may have opened it to append. */
	if (is_same_file(path, "/proc/self/fd/1"))
		return 0;
	sink->created = !path_exists("%s", path);
	fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	sink->stream = fd < 0 ? NULL : fdopen(fd, "w");
	if (!sink->stream)
		return fail(-errno, "can't write %s: %m; choose another file", path);
	sink->path = path;
	fd = -1;
	return 0;
}

void sink_begin(struct sink *sink)
{
	/* A pipe or a device can't be truncated, and needn't be. */
	if (sink->path && !sink->begun && ftruncate(fileno(sink->stream), 0))
		errno = 0;
	sink->begun = true;
}

int sink_flush(struct sink *sink)
{
	if (!sink->stream || (!fflush(sink->stream) && !ferror(sink->stream)))
		return 0;
	return fail(errno == EPIPE ? -EPIPE : -EIO,
		    "can't write %s: %m; make room, or write elsewhere",
		    sink->path ? sink->path : "the output");
}

void sink_close(struct sink *sink)
{
	if (!sink->path)
		return;
	fclose(sink->stream);
	if (sink->created && !sink->begun)
		unlink(sink->path);
	*sink = (struct sink){};
}

static int format_named(const char *name, const struct format_name *formats)
{
	struct text known = {};

	for (int i = 0; formats[i].name; i++) {
		if (!strcasecmp(name, formats[i].name))
			return i;
		text_list_add(&known, formats[i].name);
	}
	return fail(-EINVAL, "unknown format '%s'; use one of %s", name, known.s);
}

int sink_format(const char *format, const char *path, const struct format_name *formats,
		int otherwise)
{
	const char *ending = path ? strrchr(path, '.') : NULL;

	if (format)
		return format_named(format, formats);
	for (int i = 0; ending && formats[i].name; i++)
		if (formats[i].ending && !strcasecmp(ending, formats[i].ending))
			return i;
	return otherwise;
}
