/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef STAND_INS_LINUX_ERRNO_H
#define STAND_INS_LINUX_ERRNO_H

#define EFAULT 14
#define EINVAL 22
#define ETIME 62

#endif
