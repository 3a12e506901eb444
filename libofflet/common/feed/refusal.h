/* SPDX-License-Identifier: MIT */
#ifndef FEED_REFUSAL_H
#define FEED_REFUSAL_H

/* Puts a keeper's refusal of a sender, @err, into words. Returns the error that callers get. */
int feed_refusal(int err, const char *task);

#endif
