/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
/* Reading a trace from a recorder. This needs no job and no port, so the daemon can do it too. */
#ifndef ENGINE_RECORDER_READ_H
#define ENGINE_RECORDER_READ_H

#include "recorder.h"

/* Whether recorder_read() would stay within the @bytes of a copy that anyone may have written */
bool recorder_is_sound(const struct recorder *recorder, size_t bytes);

/*
 * For a @copy that was made while the engine ran, its header first. @later is the header as it was
 * after that. Forget the chunks that the engine began to reuse in between, which may be torn, and
 * return whether there were any.
 */
bool recorder_drop_overtaken(struct recorder *copy, const struct recorder *later);

/*
 * Fill @trace, which has room for HYPLET_TRACE_MOST_CYCLES: with the last cycles if the task
 * @has_failed, and otherwise with those around the worst. An engine may be recording meanwhile.
 * This reads only the recorder's own memory, which may be a copy, or mapped at another address.
 */
void recorder_read(const struct recorder *recorder, bool has_failed, struct hyplet_trace *trace);

#endif
