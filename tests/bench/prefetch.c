// SPDX-License-Identifier: MIT
#include "prefetch.h"

#include <stdio.h>

#include "vcpu.h"

#define SP_OR_ZERO 31

enum form { NO_PREFETCH, SCALED_OFFSET, UNSCALED_OFFSET, REGISTER_OFFSET, LITERAL };

static enum form form_of(uint32_t opcode)
{
	if ((opcode & 0xffc00000) == 0xf9800000)
		return SCALED_OFFSET;
	if ((opcode & 0xffe00c00) == 0xf8800000)
		return UNSCALED_OFFSET;
	if ((opcode & 0xffe04c00) == 0xf8a04800)
		return REGISTER_OFFSET;
	if ((opcode & 0xff000000) == 0xd8000000)
		return LITERAL;
	return NO_PREFETCH;
}

bool is_prefetch(uint32_t opcode)
{
	return form_of(opcode) != NO_PREFETCH;
}

bool is_translation(uint32_t opcode)
{
	return (opcode & 0xffffffa0) == 0xd5087800;
}

static uint64_t field(uint32_t opcode, unsigned int lowest, unsigned int width)
{
	return opcode >> lowest & ((1U << width) - 1);
}

static uint64_t sign_extended(uint64_t value, unsigned int width)
{
	uint64_t sign = 1ULL << (width - 1);

	return (value ^ sign) - sign;
}

static uint64_t register_or_sp(unsigned int number)
{
	static void *handles[SP_OR_ZERO + 1];

	if (!handles[number]) {
		char name[16];

		snprintf(name, sizeof(name), "x%u", number);
		handles[number] = find_register(number == SP_OR_ZERO ? "sp" : name);
	}
	return read_register(handles[number]);
}

static uint64_t register_or_zero(unsigned int number)
{
	return number == SP_OR_ZERO ? 0 : register_or_sp(number);
}

static uint64_t register_offset(uint32_t opcode)
{
	bool is_scaled = field(opcode, 12, 1), is_64_bits = field(opcode, 13, 1);
	bool is_signed = field(opcode, 15, 1);
	uint64_t offset = register_or_zero(field(opcode, 16, 5));

	if (!is_64_bits)
		offset = is_signed ? sign_extended((uint32_t)offset, 32) : (uint32_t)offset;
	return is_scaled ? 8 * offset : offset;
}

static uint64_t base(uint32_t opcode)
{
	return register_or_sp(field(opcode, 5, 5));
}

uint64_t warmed_address(uint32_t opcode, uint64_t pc)
{
	switch (form_of(opcode)) {
	case SCALED_OFFSET:
		return base(opcode) + 8 * field(opcode, 10, 12);
	case UNSCALED_OFFSET:
		return base(opcode) + sign_extended(field(opcode, 12, 9), 9);
	case REGISTER_OFFSET:
		return base(opcode) + register_offset(opcode);
	case LITERAL:
		return pc + 4 * sign_extended(field(opcode, 5, 19), 19);
	case NO_PREFETCH:
		break;
	}
	return register_or_zero(field(opcode, 0, 5));
}
