// SPDX-License-Identifier: MIT
/*
 * Decodes only as much of RV64GC as the analysers ask about. An encoding that isn't recognised here
 * counts as harmless, since the hart that runs the hyplet traps whatever it can't allow. That lets
 * through the scalar extensions, such as Zba and Zbb, which a board may or may not have.
 */
#include <string.h>

#include "encoding.h"
#include "instruction_set.h"

enum { ZERO = 0, RA = 1, SP = 2, GP = 3, TP = 4, T0 = 5, A0 = 10, A1 = 11 };

/* The lowest seven bits of a 32-bit instruction, by the manual's names */
enum opcode {
	LOAD = 0x03,
	LOAD_FP = 0x07,
	MISC_MEM = 0x0f,
	OP_IMM = 0x13,
	AUIPC = 0x17,
	STORE = 0x23,
	STORE_FP = 0x27,
	AMO = 0x2f,
	OP = 0x33,
	LUI = 0x37,
	MADD = 0x43,
	MSUB = 0x47,
	NMSUB = 0x4b,
	NMADD = 0x4f,
	OP_FP = 0x53,
	OP_V = 0x57,
	BRANCH = 0x63,
	JALR = 0x67,
	JAL = 0x6f,
	SYSTEM = 0x73,
	OP_VE = 0x77,
};

/* Values of funct3, which is bits 14 to 12. Each has its meaning under one opcode. */
enum {
	LOAD_DOUBLEWORD = 3,
	MISC_MEM_CACHE_BLOCK = 2,
	SYSTEM_PLAIN = 0,
	SYSTEM_GUEST_ACCESS = 4,
};

enum {
	ECALL = 0x00000073,
	EBREAK = 0x00100073,
	WRS_NTO = 0x00d00073,
	WRS_STO = 0x01d00073,
};

/* A write to the cycle counter, which is illegal everywhere and so serves as a trap */
#define UNIMP 0xc0001073

enum csr {
	FFLAGS = 0x001,
	FRM = 0x002,
	FCSR = 0x003,
	VSTART = 0x008,
	VXSAT = 0x009,
	VXRM = 0x00a,
	VCSR = 0x00f,
	TIME = 0xc01,
	VL = 0xc20,
	VTYPE = 0xc21,
	VLENB = 0xc22,
};

/* A 16-bit instruction is known by its lowest two bits and its highest three. */
#define COMPRESSED(quadrant, funct3) ((quadrant) << 3 | (funct3))

enum compressed_opcode {
	C_ADDI4SPN = COMPRESSED(0, 0),
	C_FLD = COMPRESSED(0, 1),
	C_LW = COMPRESSED(0, 2),
	C_LD = COMPRESSED(0, 3),
	C_BYTE_OR_HALF = COMPRESSED(0, 4), /* Zcb's loads and stores */
	C_FSD = COMPRESSED(0, 5),
	C_ADDI = COMPRESSED(1, 0),
	C_ADDIW = COMPRESSED(1, 1),
	C_LI = COMPRESSED(1, 2),
	C_LUI = COMPRESSED(1, 3),
	C_ARITHMETIC = COMPRESSED(1, 4),
	C_J = COMPRESSED(1, 5),
	C_BEQZ = COMPRESSED(1, 6),
	C_BNEZ = COMPRESSED(1, 7),
	C_SLLI = COMPRESSED(2, 0),
	C_FLDSP = COMPRESSED(2, 1),
	C_LWSP = COMPRESSED(2, 2),
	C_LDSP = COMPRESSED(2, 3),
	C_JUMP_OR_ADD = COMPRESSED(2, 4),
	C_FSDSP = COMPRESSED(2, 5),
};

/* What an instruction does, whichever length it has. A register that it doesn't use is ZERO. */
struct operation {
	enum {
		DOES_OTHER,
		DOES_ADD_TO_PC, /* auipc */
		DOES_SET_UPPER, /* lui */
		DOES_LOAD_POINTER, /* reads 64 bits from base + offset */
		DOES_BRANCH, /* to pc + offset */
		DOES_JUMP, /* likewise */
		DOES_JUMP_BY_REGISTER, /* to base + offset */
		DOES_TRAP,
	} does;
	enum instruction_needs needs;
	unsigned int destination; /* the integer register that it writes */
	unsigned int base, addend; /* those from which it could be making an address */
	int64_t offset;
};

/* One piece of an offset: the bits from @high to @low, which belong at bit @place and above. */
static int64_t piece(uint32_t encoding, int high, int low, int place)
{
	return (int64_t)(field(encoding, high, low) << place);
}

static int64_t sign_piece(uint32_t encoding, int bit, int place)
{
	return -piece(encoding, bit, bit, place);
}

static int64_t branch_offset(uint32_t encoding)
{
	return sign_piece(encoding, 31, 12) + piece(encoding, 7, 7, 11) +
	       piece(encoding, 30, 25, 5) + piece(encoding, 11, 8, 1);
}

static int64_t jump_offset(uint32_t encoding)
{
	return sign_piece(encoding, 31, 20) + piece(encoding, 19, 12, 12) +
	       piece(encoding, 20, 20, 11) + piece(encoding, 30, 21, 1);
}

static int64_t compressed_branch_offset(uint32_t encoding)
{
	return sign_piece(encoding, 12, 8) + piece(encoding, 6, 5, 6) + piece(encoding, 2, 2, 5) +
	       piece(encoding, 11, 10, 3) + piece(encoding, 4, 3, 1);
}

static int64_t compressed_jump_offset(uint32_t encoding)
{
	return sign_piece(encoding, 12, 11) + piece(encoding, 8, 8, 10) +
	       piece(encoding, 10, 9, 8) + piece(encoding, 6, 6, 7) + piece(encoding, 7, 7, 6) +
	       piece(encoding, 2, 2, 5) + piece(encoding, 11, 11, 4) + piece(encoding, 5, 3, 1);
}

static enum instruction_needs needs_of_csr(uint32_t encoding)
{
	/* Bit 13 makes it set or clear some bits, and bits 19 to 15 say which. */
	bool only_reads = field(encoding, 13, 13) && !field(encoding, 19, 15);

	switch (field(encoding, 31, 20)) {
	case FFLAGS:
	case FRM:
	case FCSR:
		return NEEDS_FLOATING_POINT;
	case VSTART:
	case VXSAT:
	case VXRM:
	case VCSR:
	case VL:
	case VTYPE:
	case VLENB:
		return NEEDS_SCALABLE_VECTORS;
	case TIME:
		return only_reads ? NEEDS_NOTHING : NEEDS_SYSTEM_REGISTER;
	default:
		return NEEDS_SYSTEM_REGISTER;
	}
}

static enum instruction_needs needs_of_system(uint32_t encoding)
{
	switch (field(encoding, 14, 12)) {
	case SYSTEM_PLAIN:
		if (encoding == ECALL)
			return NEEDS_SYSTEM_CALL;
		/* Unlike wfi, these waits are for user code, and a budget's timer ends them. */
		if (encoding == WRS_NTO || encoding == WRS_STO)
			return NEEDS_NOTHING;
		return NEEDS_PRIVILEGE;
	case SYSTEM_GUEST_ACCESS:
		/* With bit 31 it is one of Zimop's, which shadow stacks use. They do nothing here.
		 */
		return field(encoding, 31, 31) ? NEEDS_NOTHING : NEEDS_PRIVILEGE;
	default:
		return needs_of_csr(encoding);
	}
}

/* Vectors share the opcodes of floating-point loads and stores, and have the widths left over. */
static enum instruction_needs needs_of_width(uint64_t width)
{
	return width >= 1 && width <= 4 ? NEEDS_FLOATING_POINT : NEEDS_SCALABLE_VECTORS;
}

/* Comparisons, conversions to integers and moves to them. The others write an f register. */
static bool gives_integer(uint32_t encoding)
{
	uint64_t funct5 = field(encoding, 31, 27);

	return funct5 == 0x14 || funct5 == 0x18 || funct5 == 0x1c;
}

static struct operation read_full(uint32_t encoding)
{
	unsigned int rd = field(encoding, 11, 7), rs1 = field(encoding, 19, 15);
	int64_t offset = signed_field(encoding, 31, 20);
	int64_t upper = signed_field(encoding, 31, 12) * 4096;
	uint64_t funct3 = field(encoding, 14, 12);

	switch (field(encoding, 6, 0)) {
	case AUIPC:
		return (struct operation){ DOES_ADD_TO_PC, .destination = rd, .offset = upper };
	case LUI:
		return (struct operation){ DOES_SET_UPPER, .destination = rd, .offset = upper };
	case LOAD:
		if (funct3 != LOAD_DOUBLEWORD)
			return (struct operation){ .destination = rd, .base = rs1 };
		return (struct operation){ DOES_LOAD_POINTER, .destination = rd, .base = rs1,
					   .offset = offset };
	case OP_IMM:
	case AMO:
		return (struct operation){ .destination = rd, .base = rs1 };
	case OP:
		return (struct operation){ .destination = rd,
					   .base = rs1,
					   .addend = field(encoding, 24, 20) };
	case STORE:
		return (struct operation){ .base = rs1 };
	case LOAD_FP:
	case STORE_FP:
		return (struct operation){ .needs = needs_of_width(funct3), .base = rs1 };
	case MADD:
	case MSUB:
	case NMSUB:
	case NMADD:
		return (struct operation){ .needs = NEEDS_FLOATING_POINT };
	case OP_FP:
		return (struct operation){ .needs = NEEDS_FLOATING_POINT,
					   .destination = gives_integer(encoding) ? rd : ZERO };
	case OP_V:
	case OP_VE:
		return (struct operation){ .needs = NEEDS_SCALABLE_VECTORS };
	case BRANCH:
		return (struct operation){ DOES_BRANCH, .offset = branch_offset(encoding) };
	case JAL:
		return (struct operation){ DOES_JUMP, .destination = rd,
					   .offset = jump_offset(encoding) };
	case JALR:
		return (struct operation){ DOES_JUMP_BY_REGISTER, .destination = rd, .base = rs1,
					   .offset = offset };
	case MISC_MEM:
		if (funct3 == MISC_MEM_CACHE_BLOCK)
			return (struct operation){ .needs = NEEDS_PRIVILEGE };
		return (struct operation){};
	case SYSTEM:
		/* Compilers put these where behaviour is undefined, so correct code may hold one.
		 */
		if (encoding == EBREAK || encoding == UNIMP)
			return (struct operation){ DOES_TRAP };
		return (struct operation){ .needs = needs_of_system(encoding), .destination = rd };
	default:
		return (struct operation){ .destination = rd };
	}
}

/* c.mv, c.add, c.jr, c.jalr and c.ebreak differ in bit 12, and in which registers they name. */
static struct operation read_jump_or_add(uint32_t encoding)
{
	unsigned int first = field(encoding, 11, 7), second = field(encoding, 6, 2);
	bool adds_or_links = field(encoding, 12, 12);

	if (second != ZERO)
		return (struct operation){ .destination = first,
					   .base = adds_or_links ? first : ZERO,
					   .addend = second };
	if (first == ZERO)
		return (struct operation){ DOES_TRAP };
	return (struct operation){ DOES_JUMP_BY_REGISTER, .destination = adds_or_links ? RA : ZERO,
				   .base = first };
}

/* An assembler never compresses the second half of an address, so none of these loads a slot. */
static struct operation read_compressed(uint32_t encoding)
{
	unsigned int rd = field(encoding, 11, 7);
	/* A field of three bits names one of x8 to x15. */
	unsigned int low_rd = 8 + field(encoding, 4, 2), high_rd = 8 + field(encoding, 9, 7);

	/* c.unimp, which is also what a linker fills gaps with */
	if (!encoding)
		return (struct operation){ DOES_TRAP };
	switch (COMPRESSED(field(encoding, 1, 0), field(encoding, 15, 13))) {
	case C_FLD:
	case C_FSD:
	case C_FLDSP:
	case C_FSDSP:
		return (struct operation){ .needs = NEEDS_FLOATING_POINT };
	case C_ADDI4SPN:
	case C_LW:
	case C_LD:
		return (struct operation){ .destination = low_rd };
	case C_BYTE_OR_HALF:
		/* Bit 11 makes it a store. */
		return (struct operation){ .destination = field(encoding, 11, 11) ? ZERO : low_rd };
	case C_ARITHMETIC:
		return (struct operation){ .destination = high_rd };
	case C_ADDI:
	case C_ADDIW:
	case C_LI:
	case C_SLLI:
	case C_LWSP:
	case C_LDSP:
		return (struct operation){ .destination = rd };
	case C_LUI:
		/* For sp it is c.addi16sp, whose result is no address that matters here. */
		if (rd == SP)
			return (struct operation){};
		return (struct operation){ DOES_SET_UPPER, .destination = rd,
					   .offset = sign_piece(encoding, 12, 17) +
						     piece(encoding, 6, 2, 12) };
	case C_J:
		return (struct operation){ DOES_JUMP, .offset = compressed_jump_offset(encoding) };
	case C_BEQZ:
	case C_BNEZ:
		return (struct operation){ DOES_BRANCH,
					   .offset = compressed_branch_offset(encoding) };
	case C_JUMP_OR_ADD:
		return read_jump_or_add(encoding);
	default:
		return (struct operation){};
	}
}

/* The first half of an address that it makes, or 0 */
static uint64_t base_made(const struct decoder *decoder, uint64_t address,
			  const struct operation *operation)
{
	if (operation->does == DOES_ADD_TO_PC)
		return address + operation->offset;
	if (operation->does == DOES_SET_UPPER && decoder->has_fixed_addresses)
		return operation->offset;
	return 0;
}

/* Its base plus its offset, or 0 if the base isn't known. */
static uint64_t address_made(const struct decoder *decoder, const struct operation *operation)
{
	uint64_t base = decoder->base_in[operation->base];

	/* The linker drops the first instruction of the two where gp is near enough. */
	if (operation->base == GP)
		base = decoder->global_pointer;
	return base ? base + operation->offset : 0;
}

/* Only ra and t0 hold return addresses. A stub of the linker's links t1, and never comes back. */
static bool is_call(const struct operation *operation)
{
	return (operation->does == DOES_JUMP || operation->does == DOES_JUMP_BY_REGISTER) &&
	       (operation->destination == RA || operation->destination == T0);
}

static void find_addresses(const struct decoder *decoder, uint64_t address,
			   const struct operation *operation, struct instruction *instruction)
{
	/* The second half may lie anywhere in the function, even before the first. */
	instruction->near = base_made(decoder, address, operation);
	if (operation->base == GP)
		instruction->near = decoder->global_pointer;

	switch (operation->does) {
	case DOES_LOAD_POINTER:
		instruction->slot = address_made(decoder, operation);
		break;
	case DOES_BRANCH:
		instruction->flow = FLOW_BRANCH;
		instruction->target = address + operation->offset;
		break;
	case DOES_JUMP:
		instruction->flow = is_call(operation) ? FLOW_CALL : FLOW_JUMP;
		instruction->target = address + operation->offset;
		break;
	case DOES_JUMP_BY_REGISTER:
		/* Straight after auipc it is direct, and the linker hasn't shortened it to a jal.
		 */
		if (address == decoder->after_base)
			instruction->target = address_made(decoder, operation);
		if (instruction->target)
			instruction->flow = is_call(operation) ? FLOW_CALL : FLOW_JUMP;
		else
			instruction->flow = is_call(operation) ? FLOW_NEXT : FLOW_EXIT;
		break;
	case DOES_TRAP:
		instruction->flow = FLOW_EXIT;
		break;
	default:
		break;
	}
}

/* Notes the first half of an address, and forgets one that the instruction overwrites. */
static void track_bases(struct decoder *decoder, uint64_t address,
			const struct operation *operation)
{
	if (operation->does == DOES_ADD_TO_PC)
		decoder->after_base = address + 4;
	if (operation->destination != ZERO)
		decoder->base_in[operation->destination] = base_made(decoder, address, operation);
	/* A jump uses up its base, which would mislead the code that happens to lie after it. */
	if (operation->does == DOES_JUMP_BY_REGISTER)
		decoder->base_in[operation->base] = 0;
	if (is_call(operation)) {
		decoder->base_in[A0] = 0;
		decoder->base_in[A1] = 0;
	}
}

static bool riscv_decode(struct decoder *decoder, uint64_t address, const void *bytes, size_t size,
			 struct instruction *ret)
{
	struct instruction instruction = { .flow = FLOW_NEXT };
	struct operation operation;

	if (!size)
		return false;
	instruction.length = field(*(const uint8_t *)bytes, 1, 0) == 3 ? 4 : 2;
	if (size < instruction.length)
		return false;
	memcpy(&instruction.encoding, bytes, instruction.length);
	if (instruction.length == 4)
		operation = read_full(instruction.encoding);
	else
		operation = read_compressed(instruction.encoding);

	instruction.needs = operation.needs;
	/* Merely to save and restore tp is not to use it. */
	if (operation.base == TP || operation.addend == TP)
		instruction.needs = NEEDS_THREAD_POINTER;
	find_addresses(decoder, address, &operation, &instruction);
	track_bases(decoder, address, &operation);
	*ret = instruction;
	return true;
}

const struct instruction_set riscv_instructions = {
	.decode = riscv_decode,
	/* auipc and ld, perhaps after a landing pad */
	.stub_loads_within = 12,
	.vector_complaint =
		"uses vector instructions; compile without them, for example with -march=rv64gc",
	.global_pointer_symbol = "__global_pointer$",
	/* Small constants lie among the small variables, and older linkers leave .got writable. */
	.constant_sections = { ".sdata", ".got" },
	.reach = 2048,
};
