// SPDX-License-Identifier: MIT
/* Loads a checked hyplet with the dynamic linker, and fills in what it has declared. */
#include "loaded.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <link.h>
#include <sodium.h>
#include <sys/mman.h>

#include "encrypted/format.h"
#include "hyplet/services.h"

#ifndef MFD_EXEC
#define MFD_EXEC 0x10U
#endif

/*
 * The hyplet is loaded from a sealed copy, which nothing done to its own file can reach. The copy
 * stays open, since place_find() and debuggers read it. That also keeps its name from going to a
 * later hyplet, which dlopen() would then take for this one.
 */
static int sealed_copy(const struct hypfile *file)
{
	auto_close int fd = memfd_create("hyplet", MFD_CLOEXEC | MFD_ALLOW_SEALING | MFD_EXEC);

	/* An older kernel doesn't know MFD_EXEC, and lets any such file be executed. */
	if (fd < 0 && errno == EINVAL)
		fd = memfd_create("hyplet", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (fd < 0 || write(fd, file->bytes, file->size) != (ssize_t)file->size ||
	    fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE | F_SEAL_GROW | F_SEAL_SHRINK | F_SEAL_SEAL))
		return fail(-errno, "can't copy %s into memory: %m", file->path);
	return take_fd(&fd);
}

/*
 * A debugger reads the hyplet by the name under which it was loaded, and to the debugger /proc/self
 * is the debugger. So the name has this process's number, as /proc knows it: in a container that
 * may not be getpid().
 */
static void name_descriptor(int fd, char *path, size_t size)
{
	char process[16] = {};

	if (readlink("/proc/self", process, sizeof(process) - 1) <= 0)
		COPY_TEXT(process, "self");
	snprintf(path, size, "/proc/%s/fd/%d", process, fd);
}

bool hyplet_is_loaded_as(const char *name)
{
	return !fnmatch("/proc/*/fd/*", name, 0);
}

static void fill_declared(struct loaded *loaded, const struct declared *declared, uintptr_t base)
{
	/* The variable's address is right only in the loaded record, which has been relocated. */
	void *address = ((const struct hyp_declaration *)(base + declared->offset))->address;

	switch (declared->is.kind) {
	case HYP_KIND_SERVICES:
		*(const struct hyp_services **)address = &hyp_own_services;
		break;
	case HYP_KIND_INPUT:
	case HYP_KIND_OUTPUT:
		memcpy(address, &declared->bits, sizeof(declared->bits));
		break;
	case HYP_KIND_PARAM:
		memcpy(address, &declared->bits, sizeof(declared->bits));
		hypfile_list_at(&loaded->params, declared, (uintptr_t)address);
		break;
	case HYP_KIND_VALUE:
		hypfile_list_at(&loaded->values, declared, (uintptr_t)address);
		break;
	case HYP_KIND_FEED:
		if (hypfile_is_column(declared))
			loaded->column_addresses[loaded->columns.count++] = (uintptr_t)address;
		break;
	}
}

uint64_t hyplet_digest(const struct hypfile *file)
{
	unsigned char hash[crypto_generichash_BYTES];
	uint64_t digest;

	/* An encrypted file ends in a hash of the rest, which has been checked already. */
	if (file->encrypted) {
		memcpy(&digest, file->bytes + file->encrypted->size, sizeof(digest));
		return digest;
	}
	crypto_generichash(hash, sizeof(hash), (const unsigned char *)file->bytes, file->size, NULL,
			   0);
	memcpy(&digest, hash, sizeof(digest));
	return digest;
}

/*
 * libc has a step() too, and a memcpy() that won't be mapped when the hyplet runs. The address
 * sanitizer forbids this flag, so under it only the hyplet's -Bsymbolic does the same job.
 */
static int own_names_first(void)
{
	return dlsym(RTLD_DEFAULT, "__asan_init") ? 0 : RTLD_DEEPBIND;
}

static int load_plain(const struct hypfile *file, struct loaded *loaded)
{
	int fd = sealed_copy(file);
	struct link_map *map;
	char path[48];
	void *handle;

	if (fd < 0)
		return fd;
	name_descriptor(fd, path, sizeof(path));
	handle = dlopen(path, RTLD_NOW | RTLD_LOCAL | own_names_first());
	if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map)) {
		close(fd);
		return fail(-ENOEXEC, "can't load %s: %s; build it for this system", file->path,
			    dlerror());
	}

	*loaded = (struct loaded){ .function = (void *)(map->l_addr + file->entry),
				   .digest = hyplet_digest(file),
				   .is_sanitized = file->instruments & HYPFILE_SANITIZERS,
				   .handle = handle,
				   .copy = fd };
	for (size_t i = 0; i < file->count; i++)
		fill_declared(loaded, &file->declared[i], map->l_addr);
	hypfile_list_columns(file, &loaded->columns);
	if (hypfile_uses_libm(file))
		loaded->libm = dlsym(dlopen("libm.so.6", RTLD_NOW), "sin");
	return 0;
}

int hyplet_load(const struct hypfile *file, struct loaded *loaded)
{
	if (!file->encrypted)
		return load_plain(file, loaded);
	*loaded =
		(struct loaded){ .digest = hyplet_digest(file), .is_encrypted = true, .copy = -1 };
	hypfile_list_columns(file, &loaded->columns);
	return 0;
}

void hyplet_unload(const struct loaded *loaded)
{
	char path[48];
	void *survivor;

	dlclose(loaded->handle);
	/* A file can ask never to be unloaded. Its name must then stay taken. */
	name_descriptor(loaded->copy, path, sizeof(path));
	survivor = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
	if (survivor)
		dlclose(survivor);
	else
		close(loaded->copy);
}

void loaded_connect(const struct loaded *loaded, struct hyplet_shared *shared)
{
	shared->value_count = loaded->values.count;
	for (size_t i = 0; i < loaded->values.count; i++)
		shared->value_addresses[i] = loaded->values.at[i].bits;
	for (size_t i = 0; i < loaded->columns.count; i++)
		shared->taker.addresses[i] = loaded->column_addresses[i];
}
