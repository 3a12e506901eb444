/* SPDX-License-Identifier: GPL-2.0-only */
#define NSEC_PER_SEC 1000000000ULL
