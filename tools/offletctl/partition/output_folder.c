// SPDX-License-Identifier: MIT
/* Writes every file into a folder of drafts, and moves them up only once all are whole. */
#include "output_folder.h"

#include <fcntl.h>
#include <sys/stat.h>

#define DRAFTS_TEMPLATE ".offletctl-XXXXXX"

const char *const built_names[BUILT_FILES] = {
	[BUILT_FIRMWARE_TREE] = "firmware.dtb",
	[BUILT_LINUX_TREE] = "linux.dtb",
	[BUILT_PAYLOAD] = "payload.bin",
	[BUILT_STORE] = "linux-store.bin",
};

static int refuse_folder(const char *folder)
{
	int err = errno;

	return fail(-err, "can't write in %s: %s; make room, or choose another folder", folder,
		    strerror(err));
}

/* Finds now whatever would stop the files from being moved, or be lost if they were. */
static int check_places(int folder_fd, const char *folder, const struct partition_plan *plan)
{
	struct stat board = {}, old;

	stat(plan->board.path, &board);
	for (size_t i = 0; i < BUILT_FILES; i++) {
		if (fstatat(folder_fd, built_names[i], &old, AT_SYMLINK_NOFOLLOW))
			continue;
		if (S_ISDIR(old.st_mode))
			return fail(-EISDIR,
				    "%s/%s is a folder; move it, or choose another --output",
				    folder, built_names[i]);
		if (old.st_dev == board.st_dev && old.st_ino == board.st_ino)
			return fail(
				-EEXIST,
				"%s/%s is the board's own tree, and would be lost; rename it, or choose another --output",
				folder, built_names[i]);
	}
	return 0;
}

/* Returns whether it worked, and otherwise leaves errno. */
static bool write_draft(int drafts_fd, const char *name, const struct built_file *file)
{
	auto_close int fd = openat(drafts_fd, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	if (fd < 0)
		return false;
	for (size_t done = 0; done < file->size;) {
		ssize_t written = write(fd, file->bytes + done, file->size - done);

		if (written < 0)
			return false;
		done += written;
	}
	/* The board may well be reset next. */
	return !fsync(fd);
}

static bool replace_files(int drafts_fd, int folder_fd, const struct built_file *built)
{
	for (size_t i = 0; i < BUILT_FILES; i++)
		if (built[i].bytes && !write_draft(drafts_fd, built_names[i], &built[i]))
			return false;
	for (size_t i = 0; i < BUILT_FILES; i++) {
		const char *name = built_names[i];

		if (built[i].bytes && renameat(drafts_fd, name, folder_fd, name))
			return false;
		if (!built[i].bytes && unlinkat(folder_fd, name, 0) && errno != ENOENT)
			return false;
	}
	return true;
}

static int write_into(const char *folder, const struct partition_plan *plan)
{
	auto_close int folder_fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	auto_close int drafts_fd = -1;
	char drafts[PATH_MAX + sizeof(DRAFTS_TEMPLATE)];
	int err;

	if (folder_fd < 0)
		return fail(-errno, "can't use %s: %m; give --output a folder", folder);
	err = check_places(folder_fd, folder, plan);
	if (err)
		return err;
	snprintf(drafts, sizeof(drafts), "%s/" DRAFTS_TEMPLATE, folder);
	if (!mkdtemp(drafts))
		return refuse_folder(folder);
	drafts_fd = open(drafts, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (drafts_fd < 0 || !replace_files(drafts_fd, folder_fd, plan->built))
		err = refuse_folder(folder);
	for (size_t i = 0; drafts_fd >= 0 && i < BUILT_FILES; i++)
		unlinkat(drafts_fd, built_names[i], 0);
	rmdir(drafts);
	return err;
}

int output_folder_write(const char *folder, const struct partition_plan *plan)
{
	bool is_new = !mkdir(folder, 0777);
	int err;

	if (!is_new && errno != EEXIST)
		return fail(
			-errno,
			"can't make the folder %s: %m; choose one in a folder that you can write",
			folder);
	err = write_into(folder, plan);
	if (err && is_new)
		rmdir(folder);
	return err;
}
