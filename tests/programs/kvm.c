// SPDX-License-Identifier: MIT
/* The smallest KVM guest: it adds two numbers and stores the sum where there is no memory. */
#include <fcntl.h>
#include <linux/kvm.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "check.h"

#define MEMORY_SIZE 0x10000

int main(void)
{
	/* mov x0, #40; add x0, x0, #2; mov x1, #0x100000; str x0, [x1] */
	static const unsigned int code[] = { 0xd2800500, 0x91000800, 0xd2a00201, 0xf9000020 };
	void *memory =
		mmap(NULL, MEMORY_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct kvm_userspace_memory_region region = { .memory_size = MEMORY_SIZE,
						      .userspace_addr = (__u64)memory };
	int kvm = open("/dev/kvm", O_RDWR), vm = ioctl(kvm, KVM_CREATE_VM, 36), cpu;
	struct kvm_vcpu_init init;
	struct kvm_run *run;

	CHECK(vm >= 0 && !ioctl(vm, KVM_SET_USER_MEMORY_REGION, &region));
	memcpy(memory, code, sizeof(code));
	cpu = ioctl(vm, KVM_CREATE_VCPU, 0);
	CHECK(cpu >= 0 && !ioctl(vm, KVM_ARM_PREFERRED_TARGET, &init) &&
	      !ioctl(cpu, KVM_ARM_VCPU_INIT, &init));
	run = mmap(NULL, ioctl(kvm, KVM_GET_VCPU_MMAP_SIZE, 0), PROT_READ | PROT_WRITE, MAP_SHARED,
		   cpu, 0);
	CHECK(!ioctl(cpu, KVM_RUN, 0) && run->exit_reason == KVM_EXIT_MMIO);
	printf("%d\n", run->mmio.data[0]);
	return 0;
}
