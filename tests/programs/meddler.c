// SPDX-License-Identifier: MIT
/*
 * Preloaded into `offletctl run`, this makes it a process that doesn't keep to the rules. Before it
 * seals an encrypted hyplet it tries all that could expose one, and prints what the module said to
 * each. Then the real request goes through, so the task must still run.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "encrypted/format.h"

static int task;
static const struct hyplet_seal *honest;
static struct hyplet_seal seal;

static void tell(const char *what, long result, const char *why)
{
	if (result >= 0)
		why = "ALLOWED";
	fprintf(stderr, "%s: %s\n", what, *why ? why : strerror(errno));
}

static long send_seal(void)
{
	return syscall(SYS_ioctl, task, HYPLET_SEAL, &seal);
}

/* Sends `seal` as the caller has spoilt it, and makes it honest again. */
static void try_seal(const char *what)
{
	tell(what, send_seal(), seal.why);
	seal = *honest;
}

static void try_to_choose_memory(void)
{
	static char page[1 << 16] __attribute__((aligned(1 << 16)));
	struct hyplet_region extra = { (__u64)page, sizeof(page), HYPLET_DATA };

	seal.regions = (__u64)&extra;
	seal.region_count = 1;
	try_seal("an extra mapping");
	seal.entry = ENCRYPTED_IMAGE_START;
	try_seal("an entry");
	seal.stack_top = (__u64)page + sizeof(page);
	try_seal("a stack");
	seal.params.at[0].bits = -1;
	seal.params.at[0].has_range = false;
	try_seal("a parameter out of range");
}

static void try_to_write_rings(void)
{
	size_t size = sizeof(struct hyplet_shared);
	char *rings = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, task, 0);
	int memory = open("/proc/self/mem", O_RDWR);

	tell("writable rings", rings == MAP_FAILED ? -1 : 0, "");
	rings = mmap(NULL, size, PROT_READ, MAP_SHARED, task, 0);
	tell("mprotect", mprotect(rings, size, PROT_READ | PROT_WRITE), "");
	tell("a debugger's write", pwrite(memory, "x", 1, (off_t)rings), "");
	close(memory);
}

static void try_cuts(void)
{
	seal.encrypted_size--;
	try_seal("a cut file");
	seal.encrypted_size = 0;
	try_seal("an empty file");
	seal.encrypted_size = 1ULL << 40;
	try_seal("a huge file");
}

/* The checksum is offletctl's, and isn't sent. So here only the module stands in the way. */
static void try_changed_bits(void)
{
	unsigned char *bytes = (unsigned char *)honest->encrypted;
	long allowed = 0, unexplained = 0;

	for (__u64 at = 0; at < honest->encrypted_size; at++) {
		bytes[at] ^= 1 << at % 8;
		*seal.why = '\0';
		allowed += send_seal() >= 0;
		unexplained += !*seal.why;
		bytes[at] ^= 1 << at % 8;
	}
	fprintf(stderr, "changed bits: %llu tried, %ld allowed, %ld unexplained\n",
		honest->encrypted_size, allowed, unexplained);
	fprintf(stderr, "the last bit: %s\n", seal.why);
}

/* The module must take no address from these, and no number either. */
static void point_at_text(struct hyplet_seal *request)
{
	request->values.count = HYPLET_MAX_VARIABLES;
	for (size_t i = 0; i < HYPLET_MAX_VARIABLES; i++)
		request->values.at[i] =
			(struct hyplet_variable){ "text", .bits = ENCRYPTED_IMAGE_START };
}

static void try_swap(void)
{
	static struct hyplet_replacement replacement = { .budget_ns = 1000 };
	struct hyplet_swap swap = { .replacements = (__u64)&replacement, .count = 1 };

	tell("a swap", syscall(SYS_ioctl, task, HYPLET_SWAP, &swap), swap.why);
}

int ioctl(int fd, unsigned long command, ...)
{
	va_list args;
	void *argument;
	int result;

	va_start(args, command);
	argument = va_arg(args, void *);
	va_end(args);
	if (command == HYPLET_SEAL) {
		task = fd;
		honest = argument;
		seal = *honest;
		try_to_choose_memory();
		try_to_write_rings();
		try_cuts();
		try_changed_bits();
		point_at_text(argument);
	}
	result = (int)syscall(SYS_ioctl, fd, command, argument);
	if (command == HYPLET_START && !result)
		try_swap();
	return result;
}
