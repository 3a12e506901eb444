// SPDX-License-Identifier: MIT
/* Makes linux-store.bin, and points at the key that is to blame if it can't be made. */
#include <sys/param.h>
#include <sys/stat.h>

#include "linux_store.h"
#include "partition_plan.h"

static const char *const key_of_input[] = {
	[LINUX_STORE_ENTRY] = "linux.store",   [LINUX_STORE_REGION] = "linux.store.size",
	[LINUX_STORE_TREE] = "board",	       [LINUX_STORE_IMAGE] = "linux.image",
	[LINUX_STORE_INITRD] = "linux.initrd", [LINUX_STORE_ARGUMENTS] = "linux.arguments",
};

static uint64_t bytes_to_store(const char *path)
{
	struct stat about;

	return path && !stat(path, &about) ? roundup(about.st_size, PARTITION_PAGE_BYTES) : 0;
}

/* Each file takes whole pages. The tree may gain one, for the kernel's arguments. */
static uint64_t bytes_needed(const struct linux_store_request *request)
{
	return bytes_to_store(request->entry_path) + bytes_to_store(request->image_path) +
	       bytes_to_store(request->initrd_path) +
	       roundup(fdt_totalsize(request->tree), PARTITION_PAGE_BYTES) + PARTITION_PAGE_BYTES;
}

int plan_store(struct partition_plan *plan)
{
	const struct partition_file *file = plan->file;
	char entry[PATH_MAX], image[PATH_MAX], initrd[PATH_MAX];
	struct manifest_region keep_clear[REGIONS];
	struct linux_store_request request = {
		.entry_path = entry,
		.store = plan->regions[REGION_STORE],
		.keep_clear = keep_clear,
		.tree = plan->built[BUILT_LINUX_TREE].bytes,
		.image_path = image,
		.initrd_path = *file->initrd ? initrd : NULL,
		.arguments = *file->arguments ? file->arguments : NULL,
		.reports_address = plan->regions[REGION_REPORTS].address,
		.counter_hz = plan->settings.counter_hz,
	};
	enum linux_store_input at_fault = LINUX_STORE_REGION;
	struct linux_store store = {};

	if (!request.store.size || !plan_find_stock(plan, LINUX_ENTRY_NAME, "linux.store", entry))
		return 0;
	path_beside(image, file->source.path, file->image);
	path_beside(initrd, file->source.path, file->initrd);
	for (size_t id = 0; id < REGIONS; id++)
		if (id != REGION_STORE && plan->regions[id].size)
			keep_clear[request.keep_clear_count++] = plan->regions[id];
	if (!linux_store_make(&request, &store, &at_fault))
		plan->built[BUILT_STORE] = (struct built_file){ store.bytes, store.size };
	else if (at_fault == LINUX_STORE_REGION && bytes_needed(&request) > request.store.size)
		return plan_check_room(plan, REGION_STORE, bytes_needed(&request),
				       "Linux with its files");
	else
		plan_error(plan, key_of_input[at_fault], "%s", failure());
	return 0;
}
