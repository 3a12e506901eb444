/* SPDX-License-Identifier: MIT */
/* A task file's hyplet, loaded into this process. */
#ifndef LOADER_LOADED_H
#define LOADER_LOADED_H

#include "common/hypfile/hypfile.h"
#include "regions.h"

struct loaded {
	long (*function)(long, long, long, long);
	const void *libm; /* some function of it, if the hyplet uses any */
	uint64_t digest; /* of the file that it came from */
	bool is_sanitized;
	bool is_encrypted; /* so only the module loads it, and this has just the digest and columns
			    */
	struct hyplet_variables values, params; /* `bits` are addresses */
	struct hyplet_columns columns; /* of its feed */
	uint64_t column_addresses[HYPLET_MAX_VARIABLES];
	void *leftovers; /* after a reload: a page for the variables that it no longer has */
	void *handle; /* the dynamic linker's */
	int copy; /* the descriptor that it was loaded from */
};

/* The rows of a feed that repeats, laid out as common/feed/sender.h says */
struct feed_loop {
	uint64_t *words;
	size_t rows;
};

/* A number that changes when the hyplet is rebuilt into other bytes */
uint64_t hyplet_digest(const struct hypfile *file);

/* Runs the file's constructors, and gives its inputs, outputs and parameters their values. */
int hyplet_load(const struct hypfile *file, struct loaded *loaded);

/* Whether a loaded object that the dynamic linker knows by @name is a hyplet. */
bool hyplet_is_loaded_as(const char *name);

/* Runs its destructors. Nothing may be able to call it, or to read its variables. */
void hyplet_unload(const struct loaded *loaded);

/* Tell hyp_emit() where the values are, and hyp_take() where the columns are. */
void loaded_connect(const struct loaded *loaded, struct hyplet_shared *shared);

/* The function, file and line of an address in this process, as far as they are known. */
void place_find(uint64_t address, struct hyplet_place *place);

/* The same in the object at @path, as if it were loaded at @base. @place starts as zeros. */
void place_find_in_file(const char *path, uint64_t base, uint64_t address,
			struct hyplet_place *place);

/* The same for a fault of the task that has @shared. A failed assert() has named its own place. */
void place_of_fault(const struct hyplet_fault *fault, const struct hyplet_shared *shared,
		    struct hyplet_place *place);

#endif
