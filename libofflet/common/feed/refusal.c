// SPDX-License-Identifier: MIT
#include "refusal.h"

#include "common/util/util.h"

int feed_refusal(int err, const char *task)
{
	switch (err) {
	case -ENODATA:
		return fail(
			-EINVAL,
			"task %s has no feed; declare its columns in the hyplet with HYP_FEED()",
			task);
	case -EROFS:
		return fail(
			-EINVAL,
			"task %s repeats its own file, so it takes no other rows; remove 'repeat' from its 'feed'",
			task);
	case -EBUSY:
		return fail(-EBUSY,
			    "task %s is being fed by another sender; wait for that one, or end it",
			    task);
	case -EPIPE:
		return fail(
			-EBUSY,
			"the last sender of task %s left without finishing, and new rows can't follow on from half a feed; restart the task, or with 'underrun: count' wait until it has run dry",
			task);
	case -ESRCH:
		return fail(-ESRCH, "task %s is not running; start it first", task);
	default:
		return fail(err, "can't open the feed of task %s: %s", task, strerror(-err));
	}
}
