// SPDX-License-Identifier: GPL-2.0-only OR MIT
/* What all parts of a circuit do at one time, on however many cores: start, and take a set. */
#include "circuit.h"

static bool all_are_warm(const struct circuit *circuit)
{
	for (unsigned int i = 0; i < circuit->part_count; i++)
		if (!READ_ONCE(circuit->parts[i].is_warm))
			return false;
	return true;
}

bool circuit_agree_start(struct part *part, u64 soon)
{
	struct circuit *circuit = part->circuit;

	WRITE_ONCE(part->is_warm, true);
	/* Pairs with the release below: the time is in place. */
	if (smp_load_acquire(&circuit->has_start))
		return true;
	if (!part->is_on_heads_core || !all_are_warm(circuit))
		return false;
	circuit->start = soon;
	/* Pairs with the acquires above and in prepare_member(), on other cores. */
	smp_store_release(&circuit->has_start, true);
	return true;
}

void circuit_post_set(struct circuit *circuit, const struct hyplet_set *sets)
{
	memcpy(circuit->sets, sets, circuit->part_count * sizeof(*sets));
	circuit_post_own_sets(circuit);
}

/* A set has a time, so that members that fall due together get it in the same cycle. */
void circuit_begin_set(struct circuit *circuit, u64 at)
{
	/* Pairs with the release in circuit_post_own_sets(). */
	u64 posted = smp_load_acquire(&circuit->sets_posted);

	if (posted == circuit->sets_begun)
		return;
	circuit->set_at = at;
	/* Pairs with the acquire in circuit_take_set(). */
	smp_store_release(&circuit->sets_begun, posted);
}

void circuit_take_set(struct part *part, u64 due, u64 now_ns)
{
	struct circuit *circuit = part->circuit;
	/* Pairs with the release in circuit_begin_set(). */
	u64 begun = smp_load_acquire(&circuit->sets_begun);

	if (begun == part->sets_done || due < circuit->set_at)
		return;
	job_set(part->job, &circuit->sets[part - circuit->parts], now_ns);
	/* Pairs with the acquire in circuit_has_set(): its entry may be written again. */
	smp_store_release(&part->sets_done, begun);
}

bool circuit_has_set(const struct circuit *circuit)
{
	for (unsigned int i = 0; i < circuit->part_count; i++)
		/* Pairs with the release in circuit_take_set(). */
		if (smp_load_acquire(&circuit->parts[i].sets_done) != circuit->sets_posted)
			return false;
	return true;
}
