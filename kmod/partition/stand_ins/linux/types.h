/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef STAND_INS_LINUX_TYPES_H
#define STAND_INS_LINUX_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef unsigned char __u8, u8;
typedef unsigned short __u16, u16;
typedef unsigned int __u32, u32;
typedef unsigned long long __u64, u64;
typedef int __s32, s32;
typedef long long __s64, s64;
typedef unsigned __int128 u128;

#endif
