/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef STAND_INS_LINUX_SIZES_H
#define STAND_INS_LINUX_SIZES_H

#define SZ_256K 0x40000
#define SZ_1M 0x100000

#endif
