// SPDX-License-Identifier: MIT
#include "common/hypfile/hypfile.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char text[] =
		"{rate: 1, offlet: timer, hyplet: {file: ./x.so, params: {width_ns: 1}}}";
	struct hypfile *file cleanup(hypfile_close_p) = calloc(1, sizeof(*file));
	struct taskfile *task cleanup(taskfile_free_p) = NULL;

	if (!file || taskfile_parse("fuzz.yaml", text, strlen(text), &task) ||
	    !(file->bytes = malloc(size + 1)))
		abort();
	memcpy(file->bytes, data, file->size = size);
	hypfile_examine(file, task, false);
	return 0;
}
