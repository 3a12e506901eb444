// SPDX-License-Identifier: MIT
#include "feed_loop.h"

#include <sodium.h>

#include "feed_unwired.h"

static int refuse_size(const struct feed_file *file, size_t most_rows)
{
	set_failure(
		"the loop is over %u MiB, which holds %zu of these rows; shorten it, or stream it without 'repeat'",
		HYPLET_MAX_LOOP_BYTES >> 20, most_rows);
	return feed_refuse_at(&file->lines, feed_file_line(file), 1);
}

int feed_loop_load(const char *path, const struct hyplet_columns *columns, struct feed_loop *ret)
{
	struct feed_file *file cleanup(feed_file_close_p) = NULL;
	size_t row_size = columns->count * sizeof(uint64_t);
	size_t most_rows = HYPLET_MAX_LOOP_BYTES / row_size;
	/* Pages that no row reaches take no memory. The spare row is for the one too many. */
	auto_free uint64_t *words = calloc(most_rows + 1, row_size);
	int result;

	if (!words)
		return fail_memory();
	result = feed_file_open(path, columns, &file);
	if (result)
		return result;
	do {
		result = feed_file_await_row(file, &words[file->row_count * columns->count]);
		if (file->row_count > most_rows)
			return refuse_size(file, most_rows);
	} while (result == 1);
	if (result)
		return result;
	warn_of_unwired_columns(file);

	/* A thread task locks all of its process into memory, so the unused part has to go. */
	ret->words = malloc(file->row_count * row_size);
	if (!ret->words)
		return fail_memory();
	memcpy(ret->words, words, file->row_count * row_size);
	ret->rows = file->row_count;
	return 0;
}

uint64_t feed_loop_digest(const struct feed_loop *loop, const struct hyplet_columns *columns)
{
	unsigned char hash[crypto_generichash_BYTES];
	uint64_t digest;

	if (!loop->rows)
		return 0;
	crypto_generichash(hash, sizeof(hash), (const unsigned char *)loop->words,
			   loop->rows * columns->count * sizeof(*loop->words), NULL, 0);
	memcpy(&digest, hash, sizeof(digest));
	return digest;
}
