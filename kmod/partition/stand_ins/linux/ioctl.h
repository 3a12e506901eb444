/* SPDX-License-Identifier: GPL-2.0-only */
/* The payload makes no ioctl. */
