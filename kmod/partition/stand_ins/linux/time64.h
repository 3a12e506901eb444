/* SPDX-License-Identifier: GPL-2.0-only */
/* NSEC_PER_SEC and its kin are in compiler.h, which every file of the payload has. */
