// SPDX-License-Identifier: MIT
#include "swappable.h"

#include "common/hypfile/demangle.h"
#include "feed/feed_loop.h"
#include "task/task_feed_key.h"

int check_fingerprint(const struct checked *checked, uint32_t running)
{
	if (checked->task->config.fingerprint == running)
		return 0;
	return fail(
		-EINVAL,
		"%s has changed in more than its parameters, so nothing was applied; restart the task",
		checked->task->source->path);
}

int loop_digest_of(const struct taskfile *part, const struct hyplet_columns *columns,
		   uint64_t *digest)
{
	struct feed_loop loop = {};
	char path[PATH_MAX];

	if (part->config.feed.repeats && feed_key_path(part, path)) {
		int err = feed_loop_load(path, columns, &loop);

		if (err)
			return err;
	}
	*digest = feed_loop_digest(&loop, columns);
	free(loop.words);
	return 0;
}

int digest_of_part(const struct checked *checked, size_t part, uint64_t *digest)
{
	struct hyplet_columns columns = checked_columns(checked, part);
	int err = loop_digest_of(checked->task->parts[part], &columns, digest);

	if (!err)
		*digest ^= hyplet_digest(checked->files[part]);
	return err;
}

/* The dynamic linker would bind it to the old hyplet's copy, which the new one can't reach. */
static const char *find_unique_symbol(const struct hypfile *file)
{
	for (struct symbols at = { file->elf, SHT_DYNSYM }; symbols_next(&at);)
		if (GELF_ST_BIND(at.symbol.st_info) == STB_GNU_UNIQUE)
			return at.name;
	return NULL;
}

/* Such a hyplet plans ahead, in memory that its successor doesn't get. */
static bool is_part_way_along_path(const struct hyplet_status *running)
{
	const struct hyplet_feed_status *feed = &running->feed;

	if (!feed->columns.count || !(running->config.flags & HYPLET_TASK_QUEUES_EDGES))
		return false;
	return feed->queued || feed->state == HYPLET_FEED_FLOWING ||
	       feed->state == HYPLET_FEED_LOOPING;
}

int check_swappable(const struct checked *checked, size_t part, const struct hyplet_status *running)
{
	const char *unique;

	if (checked->files[part]->encrypted || running->config.flags & HYPLET_TASK_ENCRYPTED)
		return fail(-EINVAL,
			    "an encrypted hyplet is never swapped in or out; restart the task");
	if (!strpbrk(checked->task->parts[part]->hyplet_file, "/."))
		return fail(
			-EINVAL,
			"an upgrade has replaced this stock hyplet, which can't hand on its state; restart the task");
	unique = find_unique_symbol(checked->files[part]);
	if (unique)
		return fail(-ENOEXEC,
			    "it would share %s with the old hyplet; build it with -fno-gnu-unique",
			    demangled(unique).s);
	if (is_part_way_along_path(running))
		return fail(
			-EBUSY,
			"the old hyplet is turning its feed into timed edges, and the new one wouldn't know how far it has got; reload once the feed has run out, or restart the task");
	return 0;
}

/* A hyplet's value hides its offlet's column of the same name, so a rebuild can move a link. */
int check_links_stay(const struct checked *checked, const struct hyplet_link *running, size_t count)
{
	for (size_t i = 0; i < checked->link_count; i++) {
		const struct hyplet_link *link = &checked->links[i];
		bool stays = false;

		for (size_t old = 0; old < count; old++)
			stays |= running[old].is_column == link->is_column &&
				 !strcmp(running[old].name, link->name);
		if (!stays)
			return fail(
				-EINVAL,
				"%s is not the value that the circuit was joined to, so nothing was applied; restart the task",
				link->name);
	}
	return 0;
}
