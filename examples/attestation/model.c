// SPDX-License-Identifier: MIT
#include "model.h"

#include <errno.h>
#include <string.h>

#include "support.h"

static bool read_model(FILE *file, struct model *model)
{
	if (!identity_read(file, &model->identity))
		return false;
	while (!feof(file)) {
		struct legal_pair pair;

		if (fscanf(file, "pair %lx %lx %lu %lu ", &pair.from, &pair.to, &pair.least,
			   &pair.most) != 4)
			return false;
		if (model->pair_count == MOST_PAIRS)
			return false;
		model->pairs[model->pair_count++] = pair;
	}
	return true;
}

void model_load(struct model *model)
{
	FILE *file = fopen("model", "r");

	model->pair_count = 0;
	if (!file && errno == ENOENT)
		return;
	if (!file)
		errx(EXIT_TROUBLE, "can't read the model: %s; run as its owner", strerror(errno));
	if (!read_model(file, model))
		errx(EXIT_TROUBLE, "the model is damaged; remove it, and learn again");
	fclose(file);
}

/* The old model stays until the new one is whole. */
void model_save(const struct model *model)
{
	FILE *file = fopen("model.new", "w");

	if (!file)
		errx(EXIT_TROUBLE, "can't write model.new: %s; remove it", strerror(errno));
	identity_write(file, &model->identity);
	for (size_t i = 0; i < model->pair_count; i++) {
		const struct legal_pair *pair = &model->pairs[i];

		fprintf(file, "pair 0x%lx 0x%lx %lu %lu\n", pair->from, pair->to, pair->least,
			pair->most);
	}
	close_written(file, "model.new");
	if (rename("model.new", "model"))
		errx(EXIT_TROUBLE, "can't replace the model: %s; remove it", strerror(errno));
}

static bool is_legal(const struct model *model, const struct pair *pair)
{
	for (size_t i = 0; i < model->pair_count; i++)
		if (model->pairs[i].from == pair->from && model->pairs[i].to == pair->to)
			return true;
	return false;
}

static unsigned long count_in_run(const struct quote *quote, const struct legal_pair *pair)
{
	for (size_t i = 0; i < quote->pair_count; i++)
		if (quote->pairs[i].from == pair->from && quote->pairs[i].to == pair->to)
			return quote->pairs[i].count;
	return 0;
}

static void check_identity(const struct model *model, const struct identity *identity)
{
	if (memcmp(identity->program, model->identity.program, sizeof(identity->program)) != 0)
		refuse("another program ran; if it was rebuilt, remove the model and learn again");
	if (identity->uid != model->identity.uid)
		refuse("user %u ran the program, but the good runs were user %u's", identity->uid,
		       model->identity.uid);
}

static void add_pair(struct model *model, const struct pair *pair, unsigned long least)
{
	if (model->pair_count == MOST_PAIRS)
		errx(EXIT_TROUBLE, "the good runs have over %d pairs; instrument less code",
		     MOST_PAIRS);
	model->pairs[model->pair_count++] =
		(struct legal_pair){ pair->from, pair->to, least, pair->count };
}

void model_learn(struct model *model, const struct quote *quote)
{
	bool is_first_run = !model->pair_count;

	if (is_first_run)
		model->identity = quote->identity;
	check_identity(model, &quote->identity);

	for (size_t i = 0; i < model->pair_count; i++) {
		struct legal_pair *pair = &model->pairs[i];
		unsigned long count = count_in_run(quote, pair);

		if (count < pair->least)
			pair->least = count;
		if (count > pair->most)
			pair->most = count;
	}
	for (size_t i = 0; i < quote->pair_count; i++) {
		const struct pair *pair = &quote->pairs[i];

		/* If there were earlier runs, they did without this pair. */
		if (!is_legal(model, pair))
			add_pair(model, pair, is_first_run ? pair->count : 0);
	}
}

void model_check(const struct model *model, const struct quote *quote)
{
	check_identity(model, &quote->identity);

	/* A wrong turn changes counts too, so it is looked for first, as the likelier cause. */
	for (size_t i = 0; i < quote->pair_count; i++) {
		const struct pair *pair = &quote->pairs[i];

		if (!is_legal(model, pair))
			refuse("the path went from 0x%lx to 0x%lx, which no good run did",
			       pair->from, pair->to);
	}
	for (size_t i = 0; i < model->pair_count; i++) {
		const struct legal_pair *pair = &model->pairs[i];
		unsigned long count = count_in_run(quote, pair);

		if (count < pair->least || count > pair->most)
			refuse("the path went from 0x%lx to 0x%lx %lu times, and good runs %lu to %lu times",
			       pair->from, pair->to, count, pair->least, pair->most);
	}
}
