/* SPDX-License-Identifier: GPL-2.0-only */
/* Only Linux frees page tables, so the payload keeps no list of them. */
#ifndef STAND_INS_LINUX_LIST_H
#define STAND_INS_LINUX_LIST_H

struct list_head {
	void *unused;
};

#endif
