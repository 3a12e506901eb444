/* SPDX-License-Identifier: MIT */
#ifndef TESTS_FUZZ_H
#define TESTS_FUZZ_H

#include "common/util/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
