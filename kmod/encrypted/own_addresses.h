/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/*
 * Where the module puts all that an encrypted hyplet has besides its own segments. No file depends
 * on these. Each lies below ENCRYPTED_IMAGE_START, with unmapped room on both sides. Kbuild gives
 * SERVICES_ADDRESS, which is the lowest, since the linker needs it too.
 */
#ifndef ENCRYPTED_OWN_ADDRESSES_H
#define ENCRYPTED_OWN_ADDRESSES_H

#include "format.h"

#define ENCRYPTED_RINGS_ADDRESS 0x02000000UL
#define ENCRYPTED_QUEUE_ADDRESS 0x04000000UL
#define ENCRYPTED_STACK_BOTTOM 0x08000000UL
#define ENCRYPTED_STACK_TOP (ENCRYPTED_STACK_BOTTOM + (256UL << 10))

/* These two share the page above the stack. */
#define ENCRYPTED_THREAD_POINTER ENCRYPTED_STACK_TOP
#define ENCRYPTED_ASSERTION_ADDRESS (ENCRYPTED_THREAD_POINTER + ENCRYPTED_THREAD_SIZE)

#endif
