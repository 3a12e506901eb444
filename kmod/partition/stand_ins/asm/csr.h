/* SPDX-License-Identifier: GPL-2.0-only */
/* The numbers are from RISC-V's privileged specification. */
#ifndef STAND_INS_ASM_CSR_H
#define STAND_INS_ASM_CSR_H

#define CSR_SSTATUS 0x100
#define CSR_SIE 0x104
#define CSR_SCOUNTEREN 0x106
#define CSR_SEPC 0x141
#define CSR_STVAL 0x143
#define CSR_SIP 0x144
#define CSR_STIMECMP 0x14d
#define CSR_SATP 0x180
#define CSR_TIME 0xc01

#define SR_SIE 0x2UL
#define SR_SPIE 0x20UL
#define SR_SPP 0x100UL
#define SR_VS 0x600UL
#define SR_FS 0x6000UL
#define SR_FS_INITIAL 0x2000UL
#define SR_SUM 0x40000UL

#define IE_TIE 0x20UL

#define SATP_MODE_39 (8ULL << 60)
#define SATP_ASID_SHIFT 44
#define SATP_ASID_MASK 0xffffULL

#define EXC_INST_MISALIGNED 0
#define EXC_INST_ACCESS 1
#define EXC_BREAKPOINT 3
#define EXC_LOAD_MISALIGNED 4
#define EXC_LOAD_ACCESS 5
#define EXC_STORE_MISALIGNED 6
#define EXC_STORE_ACCESS 7
#define EXC_SYSCALL 8
#define EXC_INST_PAGE_FAULT 12
#define EXC_LOAD_PAGE_FAULT 13
#define EXC_STORE_PAGE_FAULT 15

#define csr_read(csr)                                                           \
	({                                                                      \
		unsigned long held;                                             \
		asm volatile("csrr %0, %1" : "=r"(held) : "i"(csr) : "memory"); \
		held;                                                           \
	})

#define csr_swap(csr, value)                                                         \
	({                                                                           \
		unsigned long word = (value);                                        \
		asm volatile("csrrw %0, %1, %0" : "+r"(word) : "i"(csr) : "memory"); \
		word;                                                                \
	})

#define csr_change(instruction, csr, value) \
	asm volatile(instruction " %0, %1" : : "i"(csr), "rK"((unsigned long)(value)) : "memory")
#define csr_write(csr, value) csr_change("csrw", csr, value)
#define csr_set(csr, bits) csr_change("csrs", csr, bits)
#define csr_clear(csr, bits) csr_change("csrc", csr, bits)

#endif
