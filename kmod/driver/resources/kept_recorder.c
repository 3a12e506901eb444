// SPDX-License-Identifier: GPL-2.0-only
#include "kept_recorder.h"

#include "support/support.h"

static void kept_recorder_free(struct kref *refs)
{
	struct kept_recorder *kept = container_of(refs, struct kept_recorder, refs);

	memory_free(kept->recorder);
	memory_free(kept);
}

int kept_recorder_attach(struct job *job, const struct job_snapshot *snapshot,
			 const struct hyplet_config *config, struct kept_recorder **ret)
{
	size_t bytes = HYPLET_HAS_RECORDER(config) ? recorder_bytes(job, snapshot, config) : 0;
	struct kept_recorder *kept;

	if (!bytes)
		return 0;
	kept = memory_alloc(sizeof(*kept));
	if (!kept)
		return -ENOMEM;
	kref_init(&kept->refs);
	kept->recorder = memory_alloc(bytes);
	if (!kept->recorder) {
		kept_recorder_put(kept);
		return -ENOMEM;
	}
	recorder_attach(job, snapshot, config, kept->recorder);
	*ret = kept;
	return 0;
}

struct kept_recorder *kept_recorder_get(struct kept_recorder *kept)
{
	if (kept)
		kref_get(&kept->refs);
	return kept;
}

void kept_recorder_put(struct kept_recorder *kept)
{
	if (kept)
		kref_put(&kept->refs, kept_recorder_free);
}
