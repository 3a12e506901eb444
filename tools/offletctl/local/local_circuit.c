// SPDX-License-Identifier: MIT
#include "local_circuit.h"

int local_circuit_make(const struct checked *checked, struct local_task *const *tasks,
		       struct circuit **ret)
{
	unsigned int count = checked->task->part_count;
	struct circuit_part parts[HYPLET_MAX_PARTS];
	auto_free struct circuit *circuit = NULL;

	if (!HYPLET_IN_CIRCUIT(&checked->task->config)) {
		*ret = NULL;
		return 0;
	}
	circuit = aligned_alloc(_Alignof(struct circuit), circuit_size(count));
	if (!circuit)
		return fail_memory();
	memset(circuit, 0, circuit_size(count));
	for (unsigned int i = 0; i < count; i++)
		parts[i] = (struct circuit_part){
			.job = &tasks[i]->job,
			.config = &tasks[i]->config,
			.snapshot = &tasks[i]->snapshot,
		};
	if (circuit_init(circuit, parts, count, checked->links, checked->link_count))
		return fail(
			-EINVAL,
			"the wires of %s passed their checks, but don't suit its members; report this as a fault of offletctl",
			checked->task->config.name);
	*ret = take(circuit);
	return 0;
}
