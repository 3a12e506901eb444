// SPDX-License-Identifier: MIT
#include "common/print/print.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct hyplet_print print = {};

	/* The same bytes are the format and the arguments. */
	memcpy(print.text, data, size < sizeof(print.text) ? size : sizeof(print.text));
	memcpy(print.args, data, size < sizeof(print.args) ? size : sizeof(print.args));
	free(print_expand(&print));
	return 0;
}
