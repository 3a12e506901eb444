// SPDX-License-Identifier: MIT
/* The smallest KVM guest: it adds two numbers and stores the sum where there is no memory. */
#include <fcntl.h>
#include <linux/kvm.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "check.h"

#define MEMORY_SIZE 0x10000

#ifdef __riscv

#define VM_TYPE 0

/* li a0, 40; addi a0, a0, 2; lui a1, 0x100; sd a0, 0(a1) */
static const unsigned int code[] = { 0x02800513, 0x00250513, 0x001005b7, 0x00a5b023 };

/* A new hart is ready to run from address 0. */
static void prepare_cpu(int vm, int cpu)
{
}

#else

#define VM_TYPE 36 /* the bits of a physical address */

/* mov x0, #40; add x0, x0, #2; mov x1, #0x100000; str x0, [x1] */
static const unsigned int code[] = { 0xd2800500, 0x91000800, 0xd2a00201, 0xf9000020 };

static void prepare_cpu(int vm, int cpu)
{
	struct kvm_vcpu_init init;

	CHECK(!ioctl(vm, KVM_ARM_PREFERRED_TARGET, &init) && !ioctl(cpu, KVM_ARM_VCPU_INIT, &init));
}

#endif

int main(void)
{
	void *memory =
		mmap(NULL, MEMORY_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct kvm_userspace_memory_region region = { .memory_size = MEMORY_SIZE,
						      .userspace_addr = (__u64)memory };
	int kvm = open("/dev/kvm", O_RDWR), vm = ioctl(kvm, KVM_CREATE_VM, VM_TYPE), cpu;
	struct kvm_run *run;

	CHECK(vm >= 0 && !ioctl(vm, KVM_SET_USER_MEMORY_REGION, &region));
	memcpy(memory, code, sizeof(code));
	cpu = ioctl(vm, KVM_CREATE_VCPU, 0);
	CHECK(cpu >= 0);
	prepare_cpu(vm, cpu);
	run = mmap(NULL, ioctl(kvm, KVM_GET_VCPU_MMAP_SIZE, 0), PROT_READ | PROT_WRITE, MAP_SHARED,
		   cpu, 0);
	CHECK(!ioctl(cpu, KVM_RUN, 0) && run->exit_reason == KVM_EXIT_MMIO);
	printf("%d\n", run->mmio.data[0]);
	return 0;
}
