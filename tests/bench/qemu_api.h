/* SPDX-License-Identifier: MIT */
/* What the plugins use of QEMU 10.0 and of the GLib that it has loaded. Debian ships no header. */
#ifndef BENCH_QEMU_API_H
#define BENCH_QEMU_API_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* GArray and GByteArray */
struct glib_array {
	void *data;
	unsigned int length;
};
struct glib_table;

struct glib_array *g_byte_array_new(void);
/* With no functions for the keys, it compares them as addresses. */
struct glib_table *g_hash_table_new_full(void *hash, void *equal, void (*free_key)(void *),
					 void (*free_value)(void *));
void *g_hash_table_lookup(struct glib_table *table, const void *key);
int g_hash_table_insert(struct glib_table *table, void *key, void *value);
void g_hash_table_foreach(struct glib_table *table, void (*visit)(void *, void *, void *),
			  void *data);
void g_hash_table_destroy(struct glib_table *table);

struct qemu_tb;
struct qemu_insn;
struct qemu_hwaddr;
struct qemu_register {
	void *handle;
	const char *name, *feature;
};

#define QEMU_API_VERSION 4
/* A callback's flags */
#define QEMU_READS_REGISTERS 1
/* The accesses that a callback is for */
#define QEMU_WRITES 2
#define QEMU_READS_AND_WRITES 3

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);
/* Soon stops every vCPU, drops all translated code and this plugin's callbacks, and calls back. */
void qemu_plugin_reset(uint64_t id, void (*callback)(uint64_t));

void qemu_plugin_register_vcpu_init_cb(uint64_t id, void (*callback)(uint64_t, unsigned int));
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id,
					   void (*callback)(uint64_t, struct qemu_tb *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct qemu_tb *tb,
					  void (*callback)(unsigned int, void *), int flags,
					  void *data);
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_insn *insn,
					    void (*callback)(unsigned int, void *), int flags,
					    void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_insn *insn,
				      void (*callback)(unsigned int, uint32_t, uint64_t, void *),
				      int flags, int access, void *data);

size_t qemu_plugin_tb_n_insns(const struct qemu_tb *tb);
uint64_t qemu_plugin_tb_vaddr(const struct qemu_tb *tb);
struct qemu_insn *qemu_plugin_tb_get_insn(const struct qemu_tb *tb, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_insn *insn);
size_t qemu_plugin_insn_data(const struct qemu_insn *insn, void *to, size_t size);

bool qemu_plugin_mem_is_store(uint32_t info);
unsigned int qemu_plugin_mem_size_shift(uint32_t info);
struct qemu_hwaddr *qemu_plugin_get_hwaddr(uint32_t info, uint64_t address);
uint64_t qemu_plugin_hwaddr_phys_addr(const struct qemu_hwaddr *address);
bool qemu_plugin_hwaddr_is_io(const struct qemu_hwaddr *address);

struct glib_array *qemu_plugin_get_registers(void);
int qemu_plugin_read_register(void *handle, struct glib_array *bytes);

#endif
