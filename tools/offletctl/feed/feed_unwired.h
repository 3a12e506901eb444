/* SPDX-License-Identifier: MIT */
#ifndef FEED_FEED_UNWIRED_H
#define FEED_FEED_UNWIRED_H

#include "feed_file.h"

/*
 * Warns, once for each, of the columns so far that the hyplet would take if their lines were wired.
 * Other spare columns are harmless, but these may mean a machine that leaves out an axis.
 */
void warn_of_unwired_columns(struct feed_file *file);

#endif
