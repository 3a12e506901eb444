/* SPDX-License-Identifier: MIT */
/*
 * The name by which the module, the daemon and users know a task. It is made from the name of the
 * task's file, or from one that a program gives, with '_' for whatever a name can't hold.
 */
#ifndef TASK_TASK_NAME_H
#define TASK_TASK_NAME_H

#include <limits.h>

#include "uapi/abi.h"
#include "common/util/text.h"

/* The ASCII characters that a name may have. It may also have any printable one beyond ASCII. */
#define TASK_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"

/*
 * Room for the instance in a unit's name, offlet@INSTANCE.service. PrivateTmp= makes a folder whose
 * name holds the unit's and a boot id of 32 digits, and that name has to fit in NAME_MAX.
 */
#define TASK_INSTANCE_SIZE (NAME_MAX - 32 - sizeof("systemd-private--offlet@.service-XXXXXX") + 2)

/* In an instance, systemd spells each unusual byte as \xNN. */
#define TASK_ESCAPE_LENGTH 4

/* A file's name, less its folder and any ending .yaml or .yml */
struct text task_file_stem(const char *path);

void task_name_from_path(const char *path, char name[HYPLET_NAME_SIZE]);
void task_name_from_stem(const char *stem, char name[HYPLET_NAME_SIZE]);

/* A name that ends in a hash of @stem, and is short enough for an instance whatever it holds */
void task_name_with_hash(const char *stem, char name[HYPLET_NAME_SIZE]);

/* Whether a circuit's member may be called @name. A dot would hide where MEMBER.VALUE divides. */
bool task_name_suits_member(const char *name);

#endif
