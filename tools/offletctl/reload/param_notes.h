/* SPDX-License-Identifier: MIT */
/*
 * A swap keeps what `offletctl set` has changed, and applies what the author has edited. To tell
 * those apart, a task's process has *notes* of what its parameters were last given by its files.
 */
#ifndef RELOAD_PARAM_NOTES_H
#define RELOAD_PARAM_NOTES_H

#include "common/report/param_store.h"
#include "common/report/report.h"
#include "task/checked.h"

/* For each param_store_key(): `written`, the task file's text or "", and `start`, the bits that it
 * starts with. */
json_t *param_notes(const struct checked *checked);

/* Whether the parameter @key, which now has @bits, is to get what the @fresh notes start it with */
bool param_is_to_change(const json_t *earlier, const json_t *fresh, const char *key, uint64_t bits);

#endif
