// SPDX-License-Identifier: MIT
#include "feed_unwired.h"

#include "output/terminal.h"

void warn_of_unwired_columns(struct feed_file *file)
{
	uint32_t fresh = (file->csv.header.unwired | file->unwired_keys) & ~file->warned_of;

	file->warned_of |= fresh;
	for (; fresh; fresh &= fresh - 1)
		show_warning(
			"the column '%s' of %s is ignored, since its line is not wired; wire that, or remove the column",
			text_plain(file->columns.at[__builtin_ctz(fresh)].name).s, file->name);
}
