// SPDX-License-Identifier: MIT
/*
 * A QEMU plugin that counts instructions for each vCPU. It keeps histograms in a shared file, which
 * tools/labkit/counts.py reads before and after a run. Debian ships no header for the plugin API.
 */
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct qemu_tb;
struct qemu_insn;
struct qemu_hwaddr;
struct qemu_register {
	void *handle;
	const char *name, *feature;
};
/* GLib's GArray and GByteArray. QEMU has that library loaded. */
struct glib_array {
	void *data;
	unsigned int length;
};
struct glib_array *g_byte_array_new(void);
struct glib_array *qemu_plugin_get_registers(void);
int qemu_plugin_read_register(void *handle, struct glib_array *bytes);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id,
					   void (*callback)(uint64_t, struct qemu_tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_tb *tb,
					  void (*callback)(unsigned int, void *), int flags,
					  void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_insn *insn,
				      void (*callback)(unsigned int, uint32_t, uint64_t, void *),
				      int flags, int access, void *data);
size_t qemu_plugin_tb_n_insns(const struct qemu_tb *tb);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_tb *tb);
struct qemu_insn *qemu_plugin_tb_get_insn(const struct qemu_tb *tb, size_t index);
size_t qemu_plugin_insn_data(const struct qemu_insn *insn, void *to, size_t size);
struct qemu_hwaddr *qemu_plugin_get_hwaddr(uint32_t info, uint64_t address);
uint64_t qemu_plugin_hwaddr_phys_addr(const struct qemu_hwaddr *address);
int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);

int qemu_plugin_version = 4;

#define CPUS 2
#define BINS 65536
#define PL061_DATA 0x9030000
#define WFI 0xd503207f
#define MARKER 0xd2817c1f /* mov xzr, #0xbe0 */
#define QEMU_WRITES 2
#define QEMU_READS_REGISTERS 1

enum path {
	/* From the last look at the clock that was too early, in the nanovisor's spin */
	LOOK_TO_USER,
	LOOK_TO_PIN, /* likewise, to the store that moves a pin */
	USER_LOOK_TO_PIN, /* the same for a spin in user space */
	SLEEP_TO_USER, /* from WFI */
	WHOLE_CYCLE, /* from one entry to user code to the next, less repeated looks */
	MARK_TO_MARK,
	/* These count a block once however often it runs, which takes waiting out of the count. */
	MARK_TO_MARK_ONCE,
	CYCLE_ONCE,
	WORK_BETWEEN_MARKS, /* from mark to mark, less repeated looks */
	/* These leave out the rig, which is both a GPIO driver and the devices on its lines. */
	CYCLE_BUT_RIG,
	MARK_TO_MARK_BUT_RIG,
	CYCLE_IN_RIG, /* only what those leave out. The lab may name other code as the rig's. */
	PATHS
};

static struct {
	uint64_t module_start, module_end, rig_start, rig_end; /* written by the lab */
	uint64_t in_linux[CPUS];
	uint32_t paths[CPUS][PATHS][BINS];
} *counts;

struct block {
	uint64_t address;
	unsigned int size;
	int look; /* how many instructions follow a read of the counter; -1 if there is none */
	bool sleeps, marks;
	const struct block *successor; /* the last that followed it on the same vCPU */
	uint64_t mark_seen[CPUS], cycle_seen[CPUS];
};

struct looks {
	uint64_t pc, last, before;
	bool spun;
};

static struct vcpu {
	uint64_t now, slept, marked, entered, waited, waited_since_mark;
	uint64_t marks, cycles, once_since_mark, once_since_entry;
	uint64_t rig_since_mark, rig_since_entry;
	struct looks looks[2]; /* in the kernel, and in user space */
	bool in_user;
} __attribute__((aligned(128))) vcpus[CPUS];

/* Under --icount, the vCPUs take turns on one thread. */
static bool takes_turns;

static void *find_register(const char *name)
{
	const struct glib_array *list = qemu_plugin_get_registers();
	const struct qemu_register *registers = list->data;

	for (unsigned int i = 0; i < list->length; i++)
		if (!strcmp(registers[i].name, name))
			return registers[i].handle;
	abort();
}

/*
 * When vCPUs take turns, QEMU tells a callback which one translated the block, and not which one
 * runs it. Code that Linux ran first, such as a GPIO driver's, would never count for a held core.
 */
static unsigned int running_cpu(unsigned int told)
{
	static struct glib_array *bytes;
	static void *affinity;

	/* Nothing is counted while the guest boots. */
	if (!takes_turns || !counts->module_start)
		return told;
	if (!bytes) {
		bytes = g_byte_array_new();
		affinity = find_register("VMPIDR_EL2");
	}
	bytes->length = 0;
	qemu_plugin_read_register(affinity, bytes);
	return *(const uint8_t *)bytes->data % CPUS;
}

/* To ask is slow. A block that followed the last one before is taken for the same vCPU's. */
static unsigned int cpu_of_block(unsigned int told, struct block *block)
{
	static struct block *last;
	static unsigned int last_cpu;

	if (!takes_turns || !counts->module_start)
		return told;
	if (!last || last->successor != block) {
		unsigned int cpu = running_cpu(told);

		if (last && cpu == last_cpu)
			last->successor = block;
		last_cpu = cpu;
	}
	last = block;
	return last_cpu;
}

static void record(unsigned int cpu, enum path path, uint64_t count)
{
	counts->paths[cpu][path][count < BINS ? count : BINS - 1]++;
}

static void entered_user(unsigned int cpu, struct vcpu *vcpu)
{
	if (vcpu->looks[0].spun)
		record(cpu, LOOK_TO_USER, vcpu->now - vcpu->looks[0].before);
	if (vcpu->slept)
		record(cpu, SLEEP_TO_USER, vcpu->now - vcpu->slept);
	record(cpu, WHOLE_CYCLE, vcpu->now - vcpu->entered - vcpu->waited);
	record(cpu, CYCLE_BUT_RIG,
	       vcpu->now - vcpu->entered - vcpu->waited - vcpu->rig_since_entry);
	record(cpu, CYCLE_IN_RIG, vcpu->rig_since_entry);
	record(cpu, CYCLE_ONCE, vcpu->once_since_entry);
	vcpu->entered = vcpu->now;
	vcpu->slept = vcpu->waited = vcpu->once_since_entry = vcpu->rig_since_entry = 0;
	vcpu->looks[0] = (struct looks){};
	vcpu->cycles++;
}

static void looked(struct vcpu *vcpu, const struct block *block)
{
	struct looks *looks = &vcpu->looks[vcpu->in_user];
	uint64_t pc = block->address + 4ULL * (block->size - block->look),
		 at = vcpu->now - block->look;

	*looks = (struct looks){ pc, at, looks->last, pc == looks->pc };
	if (looks->spun) {
		vcpu->waited += at - looks->before;
		vcpu->waited_since_mark += at - looks->before;
	}
}

static void block_runs(unsigned int told_cpu, void *data)
{
	struct block *block = data;
	unsigned int cpu = cpu_of_block(told_cpu, block);
	struct vcpu *vcpu = &vcpus[cpu];
	bool user = !(block->address >> 55);

	if (user && !vcpu->in_user)
		entered_user(cpu, vcpu);
	vcpu->in_user = user;
	vcpu->now += block->size;
	if (!user &&
	    (block->address < counts->module_start || block->address >= counts->module_end))
		counts->in_linux[cpu] += block->size;
	if (block->address >= counts->rig_start && block->address < counts->rig_end) {
		vcpu->rig_since_mark += block->size;
		vcpu->rig_since_entry += block->size;
	}
	vcpu->once_since_mark += block->mark_seen[cpu] != vcpu->marks ? block->size : 0;
	vcpu->once_since_entry += block->cycle_seen[cpu] != vcpu->cycles ? block->size : 0;
	block->mark_seen[cpu] = vcpu->marks;
	block->cycle_seen[cpu] = vcpu->cycles;

	if (block->look >= 0)
		looked(vcpu, block);
	if (block->sleeps)
		vcpu->slept = vcpu->now;
	if (block->marks) {
		record(cpu, MARK_TO_MARK, vcpu->now - vcpu->marked);
		record(cpu, MARK_TO_MARK_ONCE, vcpu->once_since_mark);
		record(cpu, WORK_BETWEEN_MARKS, vcpu->now - vcpu->marked - vcpu->waited_since_mark);
		record(cpu, MARK_TO_MARK_BUT_RIG, vcpu->now - vcpu->marked - vcpu->rig_since_mark);
		vcpu->marked = vcpu->now;
		vcpu->once_since_mark = vcpu->waited_since_mark = vcpu->rig_since_mark = 0;
		vcpu->marks++;
	}
}

/* A store sets a PL061's pins if it is in the first KiB, with their mask in bits 2 to 9. */
static bool moves_a_pin(uint32_t info, uint64_t address)
{
	const struct qemu_hwaddr *target;

	if (!(address & 0xffc) || (address & 0xfff) >= 0x400)
		return false;
	target = qemu_plugin_get_hwaddr(info, address);
	return target && qemu_plugin_hwaddr_phys_addr(target) >> 10 == PL061_DATA >> 10;
}

static void byte_stored(unsigned int told_cpu, uint32_t info, uint64_t address, void *following)
{
	struct vcpu *vcpu;
	unsigned int cpu;

	if (!moves_a_pin(info, address))
		return;
	cpu = running_cpu(told_cpu);
	vcpu = &vcpus[cpu];
	for (int user = 0; user < 2; user++) {
		if (vcpu->looks[user].spun)
			record(cpu, user ? USER_LOOK_TO_PIN : LOOK_TO_PIN,
			       vcpu->now - (uintptr_t)following - vcpu->looks[user].before);
		vcpu->looks[user] = (struct looks){};
	}
}

static void translated(uint64_t id, struct qemu_tb *tb)
{
	struct block *block = malloc(sizeof(*block));
	int flags = takes_turns ? QEMU_READS_REGISTERS : 0;

	if (!block)
		abort();
	*block = (struct block){ qemu_plugin_tb_vaddr(tb), qemu_plugin_tb_n_insns(tb), -1 };
	for (unsigned int i = 0; i < block->size; i++) {
		struct qemu_insn *insn = qemu_plugin_tb_get_insn(tb, i);
		uint32_t opcode;

		qemu_plugin_insn_data(insn, &opcode, sizeof(opcode));
		if ((opcode & 0xffffffe0) == 0xd53be040) /* mrs xN, cntvct_el0 */
			block->look = (int)(block->size - 1 - i);
		block->sleeps |= opcode == WFI;
		block->marks |= opcode == MARKER;
		if (block->address >> 55 && (opcode & 0xfec00000) == 0x38000000) /* strb */
			qemu_plugin_register_vcpu_mem_cb(insn, byte_stored, flags, QEMU_WRITES,
							 (void *)(uintptr_t)(block->size - 1 - i));
	}
	qemu_plugin_register_vcpu_tb_exec_cb(tb, block_runs, flags, block);
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	int fd = argc == 2 ? open(argv[0] + strlen("counts="), O_RDWR) : -1;

	counts = mmap(NULL, sizeof(*counts), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (counts == MAP_FAILED)
		return 1;
	takes_turns = !strcmp(argv[1], "icount=1");
	qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
	return 0;
}
