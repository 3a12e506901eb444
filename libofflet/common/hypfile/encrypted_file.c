// SPDX-License-Identifier: MIT
/* What an encrypted hyplet's file tells without its key. Only the module can authenticate it. */
#include <sodium.h>

#include "architecture.h"
#include "encrypted/header_reader.h"
#include "hypfile.h"

/* The module knows its own size of page. Here a file needs only to suit some kernel. */
#define LEAST_PAGE_SIZE 4096

bool hypfile_looks_encrypted(const struct hypfile *file)
{
	const char *ending = strrchr(file->path, '.');

	if (file->size >= sizeof(ENCRYPTED_MAGIC) &&
	    !memcmp(file->bytes, ENCRYPTED_MAGIC, sizeof(ENCRYPTED_MAGIC)))
		return true;
	/* With its very first bytes damaged, only its name tells. */
	return ending && !strcmp(ending, HYPFILE_ENCRYPTED_ENDING) &&
	       strncmp(file->bytes, ELFMAG, SELFMAG) != 0;
}

void hypfile_checksum(const void *bytes, size_t size, unsigned char *checksum)
{
	crypto_generichash(checksum, ENCRYPTED_CHECKSUM_SIZE, bytes, size, NULL, 0);
}

static int check_checksum(const struct hypfile *file)
{
	const struct encrypted_header *header = (const void *)file->bytes;
	unsigned char checksum[ENCRYPTED_CHECKSUM_SIZE];
	size_t size;

	if (file->size < sizeof(*header) + sizeof(checksum))
		return fail(-ENOEXEC, "%s is cut short; copy it again", file->path);
	size = file->size - sizeof(checksum);
	hypfile_checksum(file->bytes, size, checksum);
	if (!memcmp(checksum, file->bytes + size, sizeof(checksum)))
		return 0;
	if (size < header->size && !memcmp(header->magic, ENCRYPTED_MAGIC, sizeof(header->magic)))
		return fail(-ENOEXEC, "%s is cut short, or its length is damaged; copy it again",
			    file->path);
	return fail(-ENOEXEC,
		    "%s is damaged, since its checksum is wrong; copy it again, as binary",
		    file->path);
}

static void declare(struct hypfile *file, const struct encrypted_variable *variable)
{
	static const enum hyp_kind kinds[] = {
		[ENCRYPTED_INPUT] = HYP_KIND_INPUT, [ENCRYPTED_OUTPUT] = HYP_KIND_OUTPUT,
		[ENCRYPTED_PARAM] = HYP_KIND_PARAM, [ENCRYPTED_VALUE] = HYP_KIND_VALUE,
		[ENCRYPTED_COLUMN] = HYP_KIND_FEED, [ENCRYPTED_SERVICES] = HYP_KIND_SERVICES,
	};
	struct declared *declared = &file->declared[file->count++];

	declared->is.kind = kinds[variable->kind];
	declared->is.is_double = (variable->flags & ENCRYPTED_IS_DOUBLE) != 0;
	COPY_TEXT(declared->is.name, variable->name);
	if (variable->flags & ENCRYPTED_IS_OPTIONAL)
		declared->is.initial_long = HYP_LINE_IS_OPTIONAL;
	if (variable->goes_with)
		declared->goes_with = &file->declared[variable->goes_with - 1];
	if (variable->kind != ENCRYPTED_PARAM)
		return;
	declared->bits = variable->initial;
	declared->has_range = variable->flags & ENCRYPTED_HAS_RANGE;
	declared->least = variable->least;
	declared->most = variable->most;
}

/* NULL if the file suits a kernel for @machine */
static const char *check_header(const struct hypfile *file, unsigned int machine)
{
	const struct encrypted_target target = { machine, LEAST_PAGE_SIZE };

	return encrypted_check((const void *)file->bytes, file->size - ENCRYPTED_CHECKSUM_SIZE,
			       &target);
}

/* The module would refuse it too, but only once a core has been unplugged for it. */
static const char *check_runs_here(const struct hypfile *file)
{
	/* Where no core can be held, no file at all runs, and others say so. */
	if (!architecture_instructions(architecture_own()))
		return NULL;
	return check_header(file, architecture_own());
}

int hypfile_read_encrypted(struct hypfile *file)
{
	const struct encrypted_header *header = (const void *)file->bytes;
	const char *complaint;
	int err = check_checksum(file);

	if (err)
		return err;
	complaint = check_header(file, header->machine);
	if (complaint)
		return fail(-ENOEXEC, "%s %s", file->path, complaint);

	file->encrypted = header;
	file->machine = header->machine;
	file->budget_ns = header->budget_ns;
	file->task_flags = HYPLET_TASK_ENCRYPTED;
	if (!(header->flags & ENCRYPTED_MAY_ASK))
		file->task_flags |= HYPLET_TASK_NEVER_ASKS;
	if (header->flags & ENCRYPTED_QUEUES_EDGES)
		file->task_flags |= HYPLET_TASK_QUEUES_EDGES;
	for (size_t i = 0; i < header->variable_count; i++)
		declare(file, &header->variables[i]);
	return 0;
}

void hypfile_check_encrypted(const struct hypfile *file, struct hypfile_request *request)
{
	const struct encrypted_header *header = file->encrypted;
	const char *complaint = request->only_to_check ? NULL : check_runs_here(file);
	uint64_t total = 0;

	if (complaint)
		hypfile_complain_of_file(request, "%s %s", file->path, complaint);
	if (strcmp(header->function, request->function) != 0) {
		set_failure(
			"%s was encrypted for the function '%s', and has no other; set 'function' to that",
			file->path, header->function);
		hypfile_complain(request, HYPFILE_ABOUT_FUNCTION);
	}
	if (request->runs_in_process)
		hypfile_complain_of_file(
			request,
			"%s is encrypted, and a thread or a simulation would need it in the clear; run it with `runtime: offline`, or use the unencrypted build",
			file->path);
	else if (HYPLET_IS_ONLINE(request->config->trigger))
		hypfile_complain_of_file(
			request,
			"%s is encrypted, so it runs only on a held core; give the task a 'rate' in place of its 'interrupt'",
			file->path);
	for (size_t i = 0; i < header->segment_count; i++)
		total += header->segments[i].size;
	hypfile_check_memory(total, request);
}
