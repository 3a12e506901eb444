// SPDX-License-Identifier: GPL-2.0-only
/* The payload's life, from the MMU on. It stands in for nanovisor/nanovisor.c. */
#include "arena.h"
#include "engine/costs.h"
#include "linux_watch.h"
#include "own_chores.h"
#include "own_tasks.h"
#include "page_tables.h"
#include "port.h"
#include "sifive_pins.h"

struct payload payload;
struct nanovisor own_nanovisor;

/* No task runs, but Linux must still come back from a `reboot`. */
static void __noreturn give_up(enum partition_state trouble)
{
	smp_store_release(&payload.reports->state, trouble);
	for (;;) {
		linux_watch_step(arch_counter());
		if (trouble != PARTITION_NO_TIMER)
			arch_sleep(arch_counter() + ticks_in_ms(10));
	}
}

/* Any power of two would do for the unit. This is the finest that lets a tick's length fit. */
static void set_up_clock(void)
{
	u32 shift = 32;

	while ((NSEC_PER_SEC << shift) / board.counter_hz >> 31)
		shift--;
	timebase_init(&payload.base, (NSEC_PER_SEC << shift) / board.counter_hz, shift, 0, 0);
	board_measure_clock();
}

/* RAM may hold anything, even a whole order from before a reset. */
static void open_shared_memory(const struct manifest_settings *settings)
{
	struct partition_reports *reports = in_window(settings->reports.address);

	payload.page = memset(in_window(settings->shared_page), 0, PARTITION_PAGE_BYTES);
	payload.reports = memset(reports, 0, sizeof(*reports));
	reports->magic = PARTITION_MAGIC;
	reports->protocol = PARTITION_PROTOCOL;
	reports->flags = settings->flags;
	reports->hart = settings->hart;
	reports->counter_hz = settings->counter_hz;
	reports->clock = payload.base.clock;
}

static bool file_is_whole(const struct manifest *manifest)
{
	const struct manifest_region *memory = &manifest->settings.memory;

	if (physical_of(in_file(0)) != memory->address || manifest->file_bytes > memory->size)
		return false;
	return manifest->checksum == manifest_checksum(manifest, engine_header.engine_bytes);
}

void __noreturn nanovisor_main(struct arch_core *core, bool can_preempt)
{
	struct manifest *manifest =
		engine_in_window((void *)ENGINE_ADDRESS + engine_header.engine_bytes);
	struct engine *engine = &own_nanovisor.engine;
	enum partition_state state;

	payload.manifest = manifest;
	set_up_clock();
	open_shared_memory(&manifest->settings);
	if (!file_is_whole(manifest))
		give_up(PARTITION_DAMAGED);
	sifive_pins_configure(manifest);
	if (!can_preempt)
		give_up(PARTITION_NO_TIMER);

	memset(payload.reports->tasks, 0, manifest->task_count * sizeof(struct partition_task));
	arena_init(in_file(manifest->file_bytes), in_file(manifest->settings.memory.size));
	engine_init(engine, &payload.base);
	engine->lead = timebase_ticks(&payload.base,
				      INTERRUPT_COST_NS + clock_interrupt_ns(&board.clock_costs));
	state = own_tasks_start();
	if (state != PARTITION_BOOTING)
		give_up(state);
	for (;;)
		engine_run(engine);
}

/* A fault on the way comes back here, and then goes on with the next task. */
static void make_all_safe(void)
{
	static unsigned int done;
	const struct engine *engine = &own_nanovisor.engine;

	/* Before a job is handed to the engine, its outputs are still as they were configured. */
	while (done < engine->arrived)
		job_make_safe(payload.tasks[done++]->job);
}

/* Something has faulted in S-mode. The stack is fresh, so start again. */
void __noreturn nanovisor_recover(struct arch_core *core, u64 pc, u64 address)
{
	static bool has_crashed;
	struct engine *engine = &own_nanovisor.engine;
	struct job *job = engine->running;

	if (job && !job->pins_broken && !has_crashed) {
		struct hyplet_fault fault = {
			.reason = HYPLET_OFFLET_FAULT,
			.time_ns = clock_time_ns(&job->clock, arch_counter()),
			.pc = pc,
			.address = address,
		};

		/* Nobody else can make its outputs safe, so its pins get a second try. */
		job->pins_broken = job->failed;
		engine_fail(engine, job, &fault);
		for (;;)
			engine_run(engine);
	}
	if (!has_crashed) {
		has_crashed = true;
		payload.reports->crash_pc = pc;
	}
	make_all_safe();
	give_up(PARTITION_CRASHED);
}

/* The tasks run whatever becomes of Linux. */
enum hyplet_reason port_alive(struct engine *engine, u64 now)
{
	own_chores_do(now);
	return HYPLET_OK;
}
