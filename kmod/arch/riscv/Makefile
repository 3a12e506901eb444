# SPDX-License-Identifier: GPL-2.0-only
# What kmod/Kbuild needs to know of RISC-V
arch_held := held_hart.o budget_timer.o faults.o hart_entry.o hart_rehearsal.o own_routines.o
arch_in_linux := platform.o clock_costs.o hart_power.o hart_space.o held_only.o
arch_in_services := own_routines.o

# A held hart has its own per-CPU data, in which writel() leaves a note for the next unlock.
arch_held_may_use := __mmiowb_state __per_cpu_offset
