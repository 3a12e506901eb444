// SPDX-License-Identifier: MIT
#include "sim/capture.h"

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	auto_fclose FILE *stream = fmemopen((void *)data, size, "r");
	struct capture capture cleanup(capture_close) = {};

	if (!stream || capture_open(&capture, stream, "fuzz.vcd"))
		return 0;
	capture_probe(&capture, "GPIO5", false);
	capture_probe(&capture, "a.b[2]", true);
	capture_advance(&capture, UINT64_MAX);
	return 0;
}
