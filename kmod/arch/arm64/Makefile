# SPDX-License-Identifier: GPL-2.0-only
# What kmod/Kbuild needs to know of arm64
arch_held := held_cpu.o gic.o lock_retry.o online_call.o entry.o rehearse.o
arch_in_linux := boot.o boot_page.o controller.o firmware.o power.o space.o

arch_has := \
	$(call have,LPA2,PTE_MAYBE_SHARED,arch/arm64/include/asm/pgtable-prot.h) \
	$(call have,DIT,SET_PSTATE_DIT,arch/arm64/include/asm/sysreg.h) \
	$(call have,INIT_EL2_HCR,init_el2_hcr,arch/arm64/include/asm/el2_setup.h) \
	$(call have,TCR2,hcrx,arch/arm64/include/asm/el2_setup.h)

arch_lean_flags := $(if $(CONFIG_ARM64_BTI_KERNEL),-mbranch-protection=bti,-mbranch-protection=none)

# This only patches code at load.
arch_held_may_use := alt_cb_patch_nops
