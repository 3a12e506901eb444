// SPDX-License-Identifier: MIT
/* Writes a draft beside the file, and renames the draft over it. */
#include "whole_file.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "terminal.h"

#define MOST_LINKS 40

/*
 * Unlike realpath(), this also finds a target that doesn't exist yet. It gives up at a link in
 * /proc, such as the one behind /dev/stdout, which stands for a descriptor and not for a name.
 */
static bool follow_links(const char *path, char target[PATH_MAX])
{
	if (!copy_text(target, PATH_MAX, path))
		return false;
	for (int links = 0; links < MOST_LINKS; links++) {
		char next[PATH_MAX] = "", directory[PATH_MAX];
		struct statfs system;

		if (readlink(target, next, sizeof(next) - 1) < 0)
			return true;
		if (!path_beside(directory, target, ".") || statfs(directory, &system) ||
		    system.f_type == PROC_SUPER_MAGIC || !path_beside(target, target, next))
			return false;
	}
	return false;
}

bool whole_file_suits(const char *path)
{
	char target[PATH_MAX];
	struct stat file;

	if (!path || !strcmp(path, "-") || !follow_links(path, target))
		return false;
	if (stat(path, &file))
		return errno == ENOENT;
	return S_ISREG(file.st_mode);
}

/* Closes @fd. */
static int write_and_close(int fd, const char *bytes, size_t size)
{
	FILE *stream = fdopen(fd, "w");
	int err = 0;

	if (!stream) {
		close(fd);
		return -ENOMEM;
	}
	if (fwrite(bytes, 1, size, stream) != size)
		err = -errno;
	if (fclose(stream) && !err)
		err = -errno;
	return err;
}

static void inherit_permissions(int fd, const char *target)
{
	mode_t mask = umask(0);
	struct stat old;

	umask(mask);
	if (stat(target, &old)) {
		fchmod(fd, 0666 & ~mask);
		return;
	}
	/* Only root can give a file away, but any member of its group can keep that. */
	if (fchown(fd, old.st_uid, old.st_gid) && fchown(fd, -1, old.st_gid))
		errno = 0;
	fchmod(fd, old.st_mode & 0777);
}

static int replace(const char *target, const char *bytes, size_t size)
{
	char draft[PATH_MAX];
	int fd, err;

	/* The draft's name has no ending, so a collector that reads every *.prom skips it. */
	if (!path_beside(draft, target, ".offletctl-XXXXXX"))
		return -ENAMETOOLONG;
	fd = mkostemp(draft, O_CLOEXEC);
	if (fd < 0)
		return -errno;
	inherit_permissions(fd, target);
	err = write_and_close(fd, bytes, size);
	if (!err && rename(draft, target))
		err = -errno;
	if (err)
		unlink(draft);
	return err;
}

/* Writes in place, because replacing the file failed with the error @why. */
static int overwrite(const char *path, const char *bytes, size_t size, int why)
{
	int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
	static bool warned;

	if (fd < 0)
		return why;
	if (!warned)
		show_warning(
			"can't replace %s (%s), so a reader may see it half written; put it in a directory that you can write",
			path, strerror(-why));
	warned = true;
	return write_and_close(fd, bytes, size);
}

int whole_file_write(const char *path, const char *bytes, size_t size)
{
	char target[PATH_MAX];
	int err;

	if (!follow_links(path, target))
		err = -ELOOP;
	else if (access(path, W_OK) && errno != ENOENT)
		err = -errno;
	else
		err = replace(target, bytes, size);
	/* The file may be ours to write though its directory isn't, or be a mount point. */
	if (err == -EACCES || err == -EPERM || err == -EROFS || err == -EBUSY)
		err = overwrite(path, bytes, size, err);
	if (err)
		return fail(err, "can't write %s: %s; make room, or choose another file", path,
			    strerror(-err));
	return 0;
}
