/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef STAND_INS_LINUX_LINKAGE_H
#define STAND_INS_LINUX_LINKAGE_H

// clang-format off
#define SYM_CODE_START_NOALIGN(name) .globl name; name:
#define SYM_CODE_START(name) .balign 4; SYM_CODE_START_NOALIGN(name)
#define SYM_CODE_END(name) .size name, . - name
#define SYM_INNER_LABEL(name, scope) SYM_CODE_START_NOALIGN(name)
#define SYM_FUNC_START(name) SYM_CODE_START(name)
#define SYM_FUNC_END(name) SYM_CODE_END(name)
#define SYM_DATA_START(name) SYM_CODE_START_NOALIGN(name)
#define SYM_DATA_END(name) SYM_CODE_END(name)
// clang-format on

#endif
