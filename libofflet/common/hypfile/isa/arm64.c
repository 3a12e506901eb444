// SPDX-License-Identifier: MIT
/*
 * Decodes only as much of arm64 as the analysers ask about. An encoding that isn't recognised here
 * counts as harmless, since the core that runs the hyplet traps whatever it can't allow.
 */
#include <string.h>

#include "encoding.h"
#include "instruction_set.h"

#define ARM64_INSTRUCTION_SIZE 4U

/* A family of instructions: those whose bits under the mask have the value */
struct pattern {
	uint32_t mask, value;
};

static const struct pattern ADRP = { 0x9f000000, 0x90000000 };
static const struct pattern ADD_IMMEDIATE = { 0xffc00000, 0x91000000 };
static const struct pattern LDR_64_BITS = { 0xffc00000, 0xf9400000 };

static const struct pattern B = { 0xfc000000, 0x14000000 };
static const struct pattern BL = { 0xfc000000, 0x94000000 };
static const struct pattern B_CONDITION = { 0xff000000, 0x54000000 };
static const struct pattern CBZ_OR_CBNZ = { 0x7e000000, 0x34000000 };
static const struct pattern TBZ_OR_TBNZ = { 0x7e000000, 0x36000000 };
static const struct pattern BR_OR_RET = { 0xffbff000, 0xd61f0000 };

static const struct pattern RAISES_EXCEPTION = { 0xff000000, 0xd4000000 };
static const struct pattern SVC = { 0xffe0001f, 0xd4000001 };
static const struct pattern BRK = { 0xffe0001f, 0xd4200000 };
static const struct pattern ERET_OR_DRPS = { 0xffdff000, 0xd69f0000 };

static const struct pattern SYSTEM = { 0xffc00000, 0xd5000000 };
static const struct pattern MRS = { 0xfff00000, 0xd5300000 };
static const struct pattern MSR = { 0xfff00000, 0xd5100000 };
static const struct pattern HINT_OR_BARRIER = { 0xffffe01f, 0xd503201f };
static const struct pattern WFI = { 0xffffffff, 0xd503207f };
static const struct pattern CHANGES_FLAGS = { 0xffffff9f, 0xd500401f };

static const struct pattern SVE = { 0x1e000000, 0x04000000 };
static const struct pattern SME = { 0x9e000000, 0x80000000 };
static const struct pattern FLOATING_POINT_OR_SIMD = { 0x0c000000, 0x0c000000 };

#define SYSTEM_REGISTER(op0, op1, crn, crm, op2) \
	((op0) << 14 | (op1) << 11 | (crn) << 7 | (crm) << 3 | (op2))

enum {
	NZCV = SYSTEM_REGISTER(3, 3, 4, 2, 0),
	FPCR = SYSTEM_REGISTER(3, 3, 4, 4, 0),
	FPSR = SYSTEM_REGISTER(3, 3, 4, 4, 1),
	TPIDR_EL0 = SYSTEM_REGISTER(3, 3, 13, 0, 2),
	CNTFRQ_EL0 = SYSTEM_REGISTER(3, 3, 14, 0, 0),
	CNTVCT_EL0 = SYSTEM_REGISTER(3, 3, 14, 0, 2),
	CNTVCTSS_EL0 = SYSTEM_REGISTER(3, 3, 14, 0, 6),
};

/* adrp counts in these, whatever the size of the kernel's pages. */
#define ADRP_PAGE_SIZE 4096ULL

static bool is(uint32_t encoding, struct pattern pattern)
{
	return (encoding & pattern.mask) == pattern.value;
}

static enum instruction_needs needs_of_register(uint32_t encoding)
{
	switch (field(encoding, 20, 5)) {
	case NZCV:
		return NEEDS_NOTHING;
	case FPCR:
	case FPSR:
		return NEEDS_FLOATING_POINT;
	case CNTFRQ_EL0:
	case CNTVCT_EL0:
	case CNTVCTSS_EL0:
		return is(encoding, MRS) ? NEEDS_NOTHING : NEEDS_SYSTEM_REGISTER;
	case TPIDR_EL0:
		return NEEDS_THREAD_POINTER;
	default:
		return NEEDS_SYSTEM_REGISTER;
	}
}

static enum instruction_needs needs_of_system(uint32_t encoding)
{
	if (is(encoding, MRS) || is(encoding, MSR))
		return needs_of_register(encoding);
	/* It is encoded as a hint, but it would put the core to sleep. */
	if (is(encoding, WFI))
		return NEEDS_PRIVILEGE;
	if (is(encoding, HINT_OR_BARRIER) || is(encoding, CHANGES_FLAGS))
		return NEEDS_NOTHING;
	return NEEDS_PRIVILEGE;
}

static enum instruction_needs needs_of(uint32_t encoding)
{
	if (is(encoding, SVC))
		return NEEDS_SYSTEM_CALL;
	/* Compilers put this where behaviour is undefined, so correct code may hold one. */
	if (is(encoding, BRK))
		return NEEDS_NOTHING;
	if (is(encoding, RAISES_EXCEPTION) || is(encoding, ERET_OR_DRPS))
		return NEEDS_PRIVILEGE;
	if (is(encoding, SYSTEM))
		return needs_of_system(encoding);
	if (is(encoding, SVE) || is(encoding, SME))
		return NEEDS_SCALABLE_VECTORS;
	if (is(encoding, FLOATING_POINT_OR_SIMD))
		return NEEDS_FLOATING_POINT;
	return NEEDS_NOTHING;
}

static void decode_flow(struct instruction *instruction, uint64_t address)
{
	uint32_t encoding = instruction->encoding;
	int64_t instructions_ahead;

	if (is(encoding, B) || is(encoding, BL)) {
		instruction->flow = is(encoding, BL) ? FLOW_CALL : FLOW_JUMP;
		instructions_ahead = signed_field(encoding, 25, 0);
	} else if (is(encoding, B_CONDITION) || is(encoding, CBZ_OR_CBNZ)) {
		instruction->flow = FLOW_BRANCH;
		instructions_ahead = signed_field(encoding, 23, 5);
	} else if (is(encoding, TBZ_OR_TBNZ)) {
		instruction->flow = FLOW_BRANCH;
		instructions_ahead = signed_field(encoding, 18, 5);
	} else {
		if (is(encoding, BR_OR_RET) || is(encoding, BRK))
			instruction->flow = FLOW_EXIT;
		return;
	}
	instruction->target = address + instructions_ahead * ARM64_INSTRUCTION_SIZE;
}

/* Code loads a slot in two steps: adrp puts its page in a register, and ldr adds the offset. */
static uint64_t track_slot(struct decoder *decoder, uint64_t address, uint32_t encoding)
{
	uint64_t *destination = &decoder->base_in[field(encoding, 4, 0)];
	uint64_t base_page = decoder->base_in[field(encoding, 9, 5)];

	if (is(encoding, ADRP)) {
		uint64_t pages_ahead = signed_field(encoding, 23, 5) * 4 + field(encoding, 30, 29);

		*destination = (address / ADRP_PAGE_SIZE + pages_ahead) * ADRP_PAGE_SIZE;
	} else if (is(encoding, ADD_IMMEDIATE) && base_page) {
		/* The register now has a variable's address, and a load from that is no slot's. */
		*destination = 0;
	} else if (is(encoding, LDR_64_BITS)) {
		*destination = 0;
		if (base_page)
			return base_page + field(encoding, 21, 10) * sizeof(uint64_t);
	}
	return 0;
}

static bool arm64_decode(struct decoder *decoder, uint64_t address, const void *bytes, size_t size,
			 struct instruction *ret)
{
	struct instruction instruction = { .length = ARM64_INSTRUCTION_SIZE, .flow = FLOW_NEXT };

	if (size < instruction.length)
		return false;
	memcpy(&instruction.encoding, bytes, sizeof(instruction.encoding));
	instruction.needs = needs_of(instruction.encoding);
	instruction.slot = track_slot(decoder, address, instruction.encoding);
	decode_flow(&instruction, address);
	*ret = instruction;
	return true;
}

const struct instruction_set arm64_instructions = {
	.decode = arm64_decode,
	.stub_loads_within = 3 * ARM64_INSTRUCTION_SIZE,
	.takes_interrupts = true,
	.vector_complaint =
		"uses SVE or SME; compile without them, for example with -march=armv8-a",
	.helper_prefix = "__aarch64_",
	.helper_flag = "__aarch64_have_lse_atomics",
};
