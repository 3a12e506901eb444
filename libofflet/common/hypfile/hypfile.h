/* SPDX-License-Identifier: MIT */
/* A task file's hyplet, read once: the bytes that are checked here are the bytes that are run. */
#ifndef HYPFILE_HYPFILE_H
#define HYPFILE_HYPFILE_H

#include <offlet/hyplet.h>

#include "elf_file.h"
#include "common/taskfile/taskfile.h"

#define HYPFILE_KEYS "/etc/offlet/keys"

struct declared {
	struct hyp_declaration is;
	uint64_t offset; /* of the declaration, from where the file is loaded */
	uint64_t bits; /* what the variable starts with in this task */
};

struct hypfile {
	char path[PATH_MAX];
	char *bytes;
	size_t size;
	Elf *elf;
	unsigned int machine;
	uint64_t entry;
	size_t count;
	struct declared declared[4 * HYPLET_MAX_VARIABLES + 1]; /* in the order of the source */
};

/*
 * Find, read and check @task's hyplet, and match it to the task's lines and parameters. What is
 * wrong becomes errors of @task, and then this may return NULL. Unless @to_run, an arm64 file is
 * accepted on any machine.
 */
struct hypfile *hypfile_open(struct taskfile *task, bool to_run);
void hypfile_close(struct hypfile *file);
DEFINE_CLEANUP(struct hypfile *, hypfile_close)

/* The steps of hypfile_open() that need no file system; @file has its path, bytes and size. */
void hypfile_examine(struct hypfile *file, struct taskfile *task, bool to_run);

/* analyser.c: report each function of @file that couldn't run. */
void hypfile_analyse(const struct hypfile *file, struct taskfile *task);

/* signature.c: 0 if no keys are installed, or if PATH.minisig vouches for @bytes. */
int signature_check(const char *path, const char *bytes, size_t size);

#endif
