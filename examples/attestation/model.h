/* SPDX-License-Identifier: MIT */
/* What the verifier has learnt from good runs: the legal pairs of blocks, and their counts. */
#ifndef ATTESTATION_MODEL_H
#define ATTESTATION_MODEL_H

#include "quote.h"

struct legal_pair {
	unsigned long from, to;
	unsigned long least, most; /* in one run */
};

struct model {
	struct identity identity;
	size_t pair_count; /* 0 until the first run is learnt */
	struct legal_pair pairs[MOST_PAIRS];
};

/* These use the file `model` in the working directory. Without it the model is empty. */
void model_load(struct model *model);
void model_save(const struct model *model);

/* Widens the model just enough to take in this run. */
void model_learn(struct model *model, const struct quote *quote);

/* Returns only if the run fits the model. */
void model_check(const struct model *model, const struct quote *quote);

#endif
