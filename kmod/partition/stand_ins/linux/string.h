/* SPDX-License-Identifier: GPL-2.0-only */
/* string_routines.c has these, but for the first. */
#ifndef STAND_INS_LINUX_STRING_H
#define STAND_INS_LINUX_STRING_H

#include <linux/types.h>

void *memcpy(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int strcmp(const char *one, const char *other);
size_t strnlen(const char *text, size_t most);

#endif
