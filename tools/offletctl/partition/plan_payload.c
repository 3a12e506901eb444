// SPDX-License-Identifier: MIT
/* Makes payload.bin, from the tasks or from the user's own binary, and sees that it has room. */
#include <elf.h>

#include "partition_plan.h"
#include "payload_file.h"

#define MOST_PAYLOAD_BYTES (1U << 30)

bool plan_find_stock(struct partition_plan *plan, const char *name, const char *key,
		     char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, "%s/%s", plan->stock_directory, name);
	if (path_exists("%s", path))
		return true;
	plan_error(
		plan, key,
		"this needs riscv64's %s, which is not in %s; unpack offlet's riscv64 package with `dpkg-deb -x PACKAGE DIR`, and give --stock DIR/usr/lib/riscv64-linux-gnu/offlet",
		name, plan->stock_directory);
	return false;
}

static int read_users_payload(struct partition_plan *plan)
{
	struct built_file *payload = &plan->built[BUILT_PAYLOAD];
	char path[PATH_MAX];

	path_beside(path, plan->file->source.path, plan->file->payload);
	if (read_file(path, MOST_PAYLOAD_BYTES, &payload->bytes, &payload->size))
		plan_error(plan, "payload",
			   "%s; give the path of a flat binary, relative to this file", failure());
	else if (!payload->size)
		plan_error(plan, "payload", "%s is empty; build it again", path);
	else if (!strncmp(payload->bytes, ELFMAG, SELFMAG))
		plan_error(
			plan, "payload",
			"%s is an ELF file, and firmware jumps to its first byte; link it for 0x%jx, and flatten it with `riscv64-linux-gnu-objcopy -O binary`",
			path, (uintmax_t)plan->regions[REGION_MEMORY].address);
	else
		return plan_check_room(plan, REGION_MEMORY, payload->size, path);
	return 0;
}

static void complete_settings(struct partition_plan *plan)
{
	const struct partition_file *file = plan->file;
	struct manifest_settings *settings = &plan->settings;

	settings->memory = plan->regions[REGION_MEMORY];
	settings->reports = plan->regions[REGION_REPORTS];
	settings->shared_page = file->shared_page;
	settings->hart = file->hart;
	settings->silence_ns = file->restart_after_ns;
	settings->emulator_grace_ns = file->emulator_grace_ns;
	if (file->allow_set)
		settings->flags |= PARTITION_ALLOWS_SET;
	if (file->restart_after_ns)
		settings->flags |= PARTITION_RESTARTS_LINUX;
}

static int make_own_payload(struct partition_plan *plan, const char *engine_path)
{
	struct payload_request request = {
		.engine_path = engine_path,
		.settings = plan->settings,
		.files = plan->task_files,
		.file_count = plan->task_file_count,
	};
	struct payload payload = {};
	int err = payload_make(&request, &payload);

	/* A hyplet that can't be linked has its error in its task's file. */
	if (err && plan_is_valid(plan))
		plan_error(plan, "tasks", "%s", failure());
	if (err)
		return 0;
	plan->built[BUILT_PAYLOAD] = (struct built_file){ payload.bytes, payload.size };
	err = plan_check_room(plan, REGION_MEMORY, payload.memory_needed,
			      "the payload with these tasks");
	if (err)
		return err;
	return plan_check_room(plan, REGION_REPORTS, payload.reports_needed,
			       "the payload with these tasks");
}

int plan_payload(struct partition_plan *plan)
{
	char engine_path[PATH_MAX];
	int err;

	if (*plan->file->payload)
		return read_users_payload(plan);
	/* Without the engine the stock hyplets are missing too, and each would get an error. */
	if (!plan_find_stock(plan, PAYLOAD_ENGINE_NAME, "tasks", engine_path))
		return 0;
	err = plan_tasks(plan);
	if (err || !plan_is_valid(plan))
		return err;
	complete_settings(plan);
	return make_own_payload(plan, engine_path);
}
