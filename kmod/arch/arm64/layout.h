/* SPDX-License-Identifier: GPL-2.0-only */
/* Offsets that assembly shares with C, which asserts each against its structure. */
#ifndef ARM64_LAYOUT_H
#define ARM64_LAYOUT_H

/* struct arch_frame */
#define FRAME_STACK 0
#define FRAME_ZEROS 16
#define FRAME_START 32
#define FRAME_BUDGET 40
#define FRAME_GRACE 48
#define FRAME_EXPIRIES 56
#define FRAME_INTERRUPT_AT 64
#define FRAME_GRACE_ENDS 72
#define FRAME_PAUSED_AT 80
#define FRAME_TASK 88
#define FRAME_OVER_BUDGET 96
#define FRAME_SLICE 104
#define FRAME_SLICES 112
#define FRAME_LAB_STALL 120
#define FRAME_LAB_BOUNCES 128
#define FRAME_SAVED 192

/* struct arch_registers, whose x0 comes first */
#define SAVED_PC 256
#define SAVED_FPSR 272
#define SAVED_VECTORS 288

/* struct hyplet_clock, whose whole and fraction come first */
#define CLOCK_OFFSET 16

/* The boot page: EL2 vectors, code, a struct boot_record, and one word that the core writes */
#define BOOT_CODE 0x800
#define BOOT_RECORD 0xf00
#define BOOT_PARKED 0xf80
#define BOOT_END 0x1000

/* struct boot_record */
#define BOOT_RELEASE 0
#define BOOT_HCR 8
#define BOOT_MAIR 16
#define BOOT_TTBR0 32
#define BOOT_SCTLR 48
#define BOOT_TCR2 64
#define BOOT_PIR 80
#define BOOT_STACK 96
#define BOOT_ENTRY 112

#define BOOT_HAS_TCR2_BIT 0
#define BOOT_HAS_PIR_BIT 1
#define BOOT_HAS_HVC_BIT 2

/* Orders to a core that waits in the pen */
#define RELEASE_NONE 0
#define RELEASE_START 1
#define RELEASE_POWER_OFF 2

/* Registers by number, which old headers and assemblers don't know by name */
#define REG_TCR2_EL1 S3_0_C2_C0_3
#define REG_PIR_EL1 S3_0_C10_C2_3
#define REG_PIRE0_EL1 S3_0_C10_C2_2
#define REG_MMFR3_EL1 S3_0_C0_C7_3
#define REG_FPCR S3_3_C4_C4_0
#define REG_SCTLR_EL12 S3_5_C1_C0_0
#define REG_CNTV_CTL_EL02 S3_5_C14_C3_1
#define REG_CNTV_CVAL_EL02 S3_5_C14_C3_2

/* What hyplet_enter reports in place of a syndrome, when the timer has ended or interrupted a call
 */
#define SYNDROME_BUDGET 0
#define SYNDROME_INTERRUPTED 1

#endif
