// SPDX-License-Identifier: GPL-2.0-only
/* The payload's life, from the MMU on. It stands in for nanovisor/nanovisor.c. */
#include <linux/time64.h>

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

/* How often the engine itself has faulted, outside any one task's step */
static unsigned int crashes;

/* No task runs, but Linux must still come back from a `reboot`. */
static void __noreturn give_up(enum partition_state trouble)
{
	/* Pairs with the acquire in judge(). */
	smp_store_release(&payload.reports->state, trouble);
	for (;;) {
		linux_watch_step(arch_counter());
		if (trouble != PARTITION_NO_TIMER)
			arch_sleep(arch_counter() + ticks_in_ms(10));
	}
}

/* A tick's length is kept in the finest unit that lets it fit in 31 bits. */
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
	payload.reports = reports;
	reports->protocol = PARTITION_PROTOCOL;
	reports->flags = settings->flags;
	reports->hart = settings->hart;
	reports->counter_hz = settings->counter_hz;
	reports->clock = payload.base.clock;
	smp_store_release(&reports->magic, PARTITION_MAGIC);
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
	if (manifest->checksum != manifest_checksum(manifest, engine_header.engine_bytes))
		give_up(PARTITION_DAMAGED);
	sifive_pins_configure(manifest);
	if (!can_preempt)
		give_up(PARTITION_NO_TIMER);

	memset(payload.reports->tasks, 0, manifest->task_count * sizeof(struct partition_task));
	arena_init(in_file(manifest->file_bytes), in_file(manifest->settings.memory.size));
	engine_init(engine, &payload.base);
	engine->lead = timebase_ticks(&payload.base, clock_lead_ns(&board.clock_costs));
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

static struct own_task *task_of(const struct job *job)
{
	for (unsigned int i = 0; i < payload.task_count; i++)
		if (payload.tasks[i]->job == job)
			return payload.tasks[i];
	return NULL;
}

static void fail_task(struct own_task *task, u64 pc, u64 address)
{
	struct hyplet_fault fault = {
		.reason = HYPLET_OFFLET_FAULT,
		.time_ns = clock_time_ns(&payload.base.clock, arch_counter()),
		.pc = pc,
		.address = address,
	};

	/* Nobody else can make its outputs safe, so its pins get a second try. */
	task->job->pins_broken = task->has_faulted;
	task->has_faulted = true;
	engine_fail(&own_nanovisor.engine, task->job, &fault);
}

/* Something has faulted in S-mode. The stack is fresh, so start again. */
void __noreturn nanovisor_recover(struct arch_core *core, u64 pc, u64 address)
{
	struct engine *engine = &own_nanovisor.engine;
	struct own_task *task = task_of(engine->running);

	if (task && !task->job->pins_broken && !crashes) {
		fail_task(task, pc, address);
		for (;;)
			engine_run(engine);
	}
	if (!crashes++)
		payload.reports->crash_pc = pc;
	make_all_safe();
	/* A device on a bus still needs its safe_send, so the engine gets one try at ending all. */
	if (crashes == 1 && engine->count) {
		engine->quit_when_idle = true;
		engine->chores_at = 0;
		engine_run(engine);
	}
	give_up(PARTITION_CRASHED);
}

/* The tasks run whatever becomes of Linux. */
enum hyplet_reason port_alive(struct engine *engine, u64 now)
{
	if (crashes)
		return HYPLET_CORE_LOST;
	own_chores_do(now);
	return HYPLET_OK;
}
