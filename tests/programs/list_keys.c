// SPDX-License-Identifier: MIT
/* The reader's own table of keys, for the tests of the schema and the man page. */
#include "common/taskfile/taskfile.h"

static void show(const char *path)
{
	puts(path);
}

int main(void)
{
	taskfile_each_key(show);
	return 0;
}
