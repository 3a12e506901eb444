// SPDX-License-Identifier: MIT
/* The RISC-V decoder. Each encoding is what the GNU assembler makes of the text beside it. */
#include "unit.h"

#include "common/hypfile/allowed.h"

#define HERE 0x10000100

/* A decoder, and how far it has come from HERE */
struct pass {
	struct decoder decoder;
	uint64_t offset;
};

static struct instruction decode_next(struct pass *pass, uint32_t encoding)
{
	bool is_compressed = (encoding & 3) != 3;
	/* What follows a compressed one must not be taken for part of it. */
	uint32_t bytes = is_compressed ? encoding | 0xffff0000 : encoding;
	struct instruction instruction;

	assert_true(riscv_instructions.decode(&pass->decoder, HERE + pass->offset, &bytes,
					      sizeof(bytes), &instruction));
	assert_int_equal(instruction.length, is_compressed ? 2 : 4);
	assert_int_equal(instruction.encoding, encoding);
	pass->offset += instruction.length;
	return instruction;
}

static struct instruction decode(uint32_t encoding)
{
	return decode_next(&(struct pass){}, encoding);
}

static struct instruction decode_pair(struct decoder decoder, uint32_t first, uint32_t second)
{
	struct pass pass = { decoder };

	decode_next(&pass, first);
	return decode_next(&pass, second);
}

static const struct decoder in_library;
static const struct decoder in_fixed_program = { .global_pointer = 0x12800,
						 .has_fixed_addresses = true };

/* cmocka's own fail_msg() needs its fail(), whose name the product uses. */
static void fail_test(uint32_t encoding)
{
	print_error("%08x is decoded wrongly\n", encoding);
	assert_true(false);
}

static void each_instruction_says_what_it_needs(void **state)
{
	static const struct {
		uint32_t encoding;
		enum instruction_needs needs;
	} cases[] = {
		{ 0x00c58533, NEEDS_NOTHING }, /* add a0, a1, a2 */
		{ 0x02c59533, NEEDS_NOTHING }, /* mulh a0, a1, a2 */
		{ 0x20c5c533, NEEDS_NOTHING }, /* sh2add a0, a1, a2 */
		{ 0x60059513, NEEDS_NOTHING }, /* clz a0, a1 */
		{ 0x0ec5d533, NEEDS_NOTHING }, /* czero.eqz a0, a1, a2 */
		{ 0x1405b52f, NEEDS_NOTHING }, /* lr.d.aq a0, (a1) */
		{ 0x00b6252f, NEEDS_NOTHING }, /* amoadd.w a0, a1, (a2) */
		{ 0x0330000f, NEEDS_NOTHING }, /* fence rw, rw */
		{ 0x0000100f, NEEDS_NOTHING }, /* fence.i */
		{ 0x0100000f, NEEDS_NOTHING }, /* pause */
		{ 0x00d00073, NEEDS_NOTHING }, /* wrs.nto */
		{ 0x00156013, NEEDS_NOTHING }, /* prefetch.r 0(a0) */
		{ 0x81c5c573, NEEDS_NOTHING }, /* mop.r.0 a0, a1 */
		{ 0xc0102573, NEEDS_NOTHING }, /* rdtime a0 */
		{ 0xc0107573, NEEDS_NOTHING }, /* csrrci a0, time, 0 */
		{ 0x00100073, NEEDS_NOTHING }, /* ebreak */
		{ 0xc0001073, NEEDS_NOTHING }, /* unimp */
		{ 0x00413423, NEEDS_NOTHING }, /* sd tp, 8(sp) */
		{ 0x00813203, NEEDS_NOTHING }, /* ld tp, 8(sp) */
		{ 0x00020537, NEEDS_NOTHING }, /* lui a0, 0x20 */
		{ 0x952e, NEEDS_NOTHING }, /* c.add a0, a1 */
		{ 0x6222, NEEDS_NOTHING }, /* c.ldsp tp, 8(sp) */
		{ 0x81c8, NEEDS_NOTHING }, /* c.lbu a0, 1(a1) */
		{ 0x9002, NEEDS_NOTHING }, /* c.ebreak */
		{ 0x0000, NEEDS_NOTHING }, /* c.unimp */
		{ 0x02c5f553, NEEDS_FLOATING_POINT }, /* fadd.d fa0, fa1, fa2 */
		{ 0x68c5f543, NEEDS_FLOATING_POINT }, /* fmadd.s fa0, fa1, fa2, fa3 */
		{ 0x6ac5f547, NEEDS_FLOATING_POINT }, /* fmsub.d fa0, fa1, fa2, fa3 */
		{ 0x6ac5f54b, NEEDS_FLOATING_POINT }, /* fnmsub.d fa0, fa1, fa2, fa3 */
		{ 0x6ac5f54f, NEEDS_FLOATING_POINT }, /* fnmadd.d fa0, fa1, fa2, fa3 */
		{ 0xe2020553, NEEDS_FLOATING_POINT }, /* fmv.x.d a0, ft4 */
		{ 0x00051507, NEEDS_FLOATING_POINT }, /* flh fa0, 0(a0) */
		{ 0x00053507, NEEDS_FLOATING_POINT }, /* fld fa0, 0(a0) */
		{ 0x00a52027, NEEDS_FLOATING_POINT }, /* fsw fa0, 0(a0) */
		{ 0x00302573, NEEDS_FLOATING_POINT }, /* frcsr a0 */
		{ 0x0021d073, NEEDS_FLOATING_POINT }, /* fsrmi 3 */
		{ 0x00151073, NEEDS_FLOATING_POINT }, /* fsflags a0 */
		{ 0x2108, NEEDS_FLOATING_POINT }, /* c.fld fa0, 0(a0) */
		{ 0xa108, NEEDS_FLOATING_POINT }, /* c.fsd fa0, 0(a0) */
		{ 0x2502, NEEDS_FLOATING_POINT }, /* c.fldsp fa0, 0(sp) */
		{ 0xa02a, NEEDS_FLOATING_POINT }, /* c.fsdsp fa0, 0(sp) */
		{ 0x0c05f557, NEEDS_SCALABLE_VECTORS }, /* vsetvli a0, a1, e8, m1, ta, ma */
		{ 0x022180d7, NEEDS_SCALABLE_VECTORS }, /* vadd.vv v1, v2, v3 */
		{ 0x02050087, NEEDS_SCALABLE_VECTORS }, /* vle8.v v1, (a0) */
		{ 0x02055087, NEEDS_SCALABLE_VECTORS }, /* vle16.v v1, (a0) */
		{ 0x020570a7, NEEDS_SCALABLE_VECTORS }, /* vse64.v v1, (a0) */
		{ 0xa683a277, NEEDS_SCALABLE_VECTORS }, /* vaesz.vs v4, v8 */
		{ 0xc2202573, NEEDS_SCALABLE_VECTORS }, /* csrr a0, vlenb */
		{ 0x00a0d073, NEEDS_SCALABLE_VECTORS }, /* csrwi vxrm, 1 */
		{ 0x00450533, NEEDS_THREAD_POINTER }, /* add a0, a0, tp */
		{ 0x00820513, NEEDS_THREAD_POINTER }, /* addi a0, tp, 8 */
		{ 0x00022503, NEEDS_THREAD_POINTER }, /* lw a0, 0(tp) */
		{ 0x00a22023, NEEDS_THREAD_POINTER }, /* sw a0, 0(tp) */
		{ 0x00023507, NEEDS_THREAD_POINTER }, /* fld fa0, 0(tp) */
		{ 0x00b2252f, NEEDS_THREAD_POINTER }, /* amoadd.w a0, a1, (tp) */
		{ 0x9512, NEEDS_THREAD_POINTER }, /* c.add a0, tp */
		{ 0x8512, NEEDS_THREAD_POINTER }, /* c.mv a0, tp */
		{ 0x00000073, NEEDS_SYSTEM_CALL }, /* ecall */
		{ 0xc0002573, NEEDS_SYSTEM_REGISTER }, /* rdcycle a0 */
		{ 0xc0202573, NEEDS_SYSTEM_REGISTER }, /* rdinstret a0 */
		{ 0xc0302573, NEEDS_SYSTEM_REGISTER }, /* csrr a0, hpmcounter3 */
		{ 0xc0101073, NEEDS_SYSTEM_REGISTER }, /* csrw time, zero */
		{ 0xc0152073, NEEDS_SYSTEM_REGISTER }, /* csrs time, a0 */
		{ 0x10002573, NEEDS_SYSTEM_REGISTER }, /* csrr a0, sstatus */
		{ 0x14d51073, NEEDS_SYSTEM_REGISTER }, /* csrw stimecmp, a0 */
		{ 0xf1402573, NEEDS_SYSTEM_REGISTER }, /* csrr a0, mhartid */
		{ 0x10500073, NEEDS_PRIVILEGE }, /* wfi */
		{ 0x10200073, NEEDS_PRIVILEGE }, /* sret */
		{ 0x30200073, NEEDS_PRIVILEGE }, /* mret */
		{ 0x12000073, NEEDS_PRIVILEGE }, /* sfence.vma */
		{ 0x6c05c573, NEEDS_PRIVILEGE }, /* hlv.d a0, (a1) */
		{ 0x0025200f, NEEDS_PRIVILEGE }, /* cbo.flush (a0) */
		{ 0x0045200f, NEEDS_PRIVILEGE }, /* cbo.zero (a0) */
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		if (decode(cases[i].encoding).needs != cases[i].needs)
			fail_test(cases[i].encoding);
}

static void each_instruction_says_where_it_goes(void **state)
{
	static const struct {
		uint32_t encoding;
		enum instruction_flow flow;
		uint64_t target;
	} cases[] = {
		{ 0x00000013, FLOW_NEXT }, /* nop */
		{ 0x000780e7, FLOW_NEXT }, /* jalr a5 */
		{ 0x9782, FLOW_NEXT }, /* c.jalr a5 */
		{ 0x7ffff0ef, FLOW_CALL, HERE + 0xffffe }, /* jal .+0xffffe */
		{ 0x800000ef, FLOW_CALL, HERE - 0x100000 }, /* jal .-0x100000 */
		{ 0x5a45a2ef, FLOW_CALL, HERE + 0x5a5a4 }, /* jal t0, .+0x5a5a4 */
		{ 0x25ba506f, FLOW_JUMP, HERE + 0xa5a5a }, /* j .+0xa5a5a */
		{ 0x7eb50fe3, FLOW_BRANCH, HERE + 0xffe }, /* beq a0, a1, .+0xffe */
		{ 0x80b56063, FLOW_BRANCH, HERE - 0x1000 }, /* bltu a0, a1, .-0x1000 */
		{ 0x24b55de3, FLOW_BRANCH, HERE + 0xa5a }, /* bge a0, a1, .+0xa5a */
		{ 0xb001, FLOW_JUMP, HERE - 0x800 }, /* c.j .-0x800 */
		{ 0xa46d, FLOW_JUMP, HERE + 0x2aa }, /* c.j .+0x2aa */
		{ 0xa1f1, FLOW_JUMP, HERE + 0x4cc }, /* c.j .+0x4cc */
		{ 0xa8c5, FLOW_JUMP, HERE + 0xf0 }, /* c.j .+0xf0 */
		{ 0xa701, FLOW_JUMP, HERE + 0x700 }, /* c.j .+0x700 */
		{ 0xd101, FLOW_BRANCH, HERE - 0x100 }, /* c.beqz a0, .-0x100 */
		{ 0xe54d, FLOW_BRANCH, HERE + 0xaa }, /* c.bnez a0, .+0xaa */
		{ 0xc571, FLOW_BRANCH, HERE + 0xcc }, /* c.beqz a0, .+0xcc */
		{ 0xe965, FLOW_BRANCH, HERE + 0xf0 }, /* c.bnez a0, .+0xf0 */
		{ 0x00008067, FLOW_EXIT }, /* ret */
		{ 0x8082, FLOW_EXIT }, /* c.jr ra */
		{ 0x00078067, FLOW_EXIT }, /* jr a5 */
		{ 0x000e0367, FLOW_EXIT }, /* jalr t1, t3 */
		{ 0x00100073, FLOW_EXIT }, /* ebreak */
		{ 0x9002, FLOW_EXIT }, /* c.ebreak */
		{ 0xc0001073, FLOW_EXIT }, /* unimp */
		{ 0x0000, FLOW_EXIT }, /* c.unimp */
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct instruction instruction = decode(cases[i].encoding);

		if (instruction.flow != cases[i].flow || instruction.target != cases[i].target)
			fail_test(cases[i].encoding);
	}
}

#define AUIPC_A5_FIVE_ON 0x00005797 /* auipc a5, 5 */
#define AUIPC_A5_ONE_BACK 0xfffff797 /* auipc a5, 0xfffff */
#define AUIPC_A0 0x00005517 /* auipc a0, 5 */
#define AUIPC_RA 0x00005097 /* auipc ra, 5 */
#define AUIPC_T1 0x00005317 /* auipc t1, 5 */
#define LUI_A5 0x000127b7 /* lui a5, 0x12 */
#define C_LUI_A5 0x67c9 /* c.lui a5, 0x12 */
#define LD_FROM_A5 0xfe87b583 /* ld a1, -24(a5) */
#define LD_FROM_A0 0xfe853583 /* ld a1, -24(a0) */
#define LD_FROM_GP 0xfe81b583 /* ld a1, -24(gp) */
#define FLD_FROM_A5 0xfe87b787 /* fld fa5, -24(a5) */
#define ADDI_FROM_A5 0xfe878593 /* addi a1, a5, -24 */
#define JALR_RA 0xfe8080e7 /* jalr -24(ra) */
#define JR_T1 0xfe830067 /* jr -24(t1) */
#define NOP 0x00000013 /* nop */

static void an_instruction_that_is_cut_short_is_not_read(void **state)
{
	const uint32_t full = NOP, compressed = C_LUI_A5;
	struct instruction instruction;
	struct decoder decoder = {};

	assert_false(riscv_instructions.decode(&decoder, HERE, &full, 3, &instruction));
	assert_false(riscv_instructions.decode(&decoder, HERE, &compressed, 1, &instruction));
	assert_true(riscv_instructions.decode(&decoder, HERE, &compressed, 2, &instruction));
}

static void a_far_call_or_tail_call_is_two_instructions_in_a_row(void **state)
{
	struct instruction call = decode_pair(in_library, AUIPC_RA, JALR_RA);
	struct instruction tail = decode_pair(in_library, AUIPC_T1, JR_T1);
	struct pass pass = {};

	assert_int_equal(call.flow, FLOW_CALL);
	assert_int_equal(call.target, HERE + 0x5000 - 24);
	assert_int_equal(tail.flow, FLOW_JUMP);
	assert_int_equal(tail.target, HERE + 0x5000 - 24);

	decode_next(&pass, AUIPC_T1);
	decode_next(&pass, NOP);
	assert_int_equal(decode_next(&pass, JR_T1).flow, FLOW_EXIT);
}

static void a_slot_is_a_base_plus_an_offset(void **state)
{
	assert_int_equal(decode_pair(in_library, AUIPC_A5_FIVE_ON, LD_FROM_A5).slot,
			 HERE + 0x5000 - 24);
	assert_int_equal(decode_pair(in_library, AUIPC_A5_ONE_BACK, LD_FROM_A5).slot,
			 HERE - 0x1000 - 24);
	assert_int_equal(decode_pair(in_library, AUIPC_A5_FIVE_ON, LD_FROM_A0).slot, 0);
	assert_int_equal(decode_pair(in_library, AUIPC_A5_FIVE_ON, FLD_FROM_A5).slot, 0);
	assert_int_equal(decode_pair(in_library, AUIPC_A5_FIVE_ON, ADDI_FROM_A5).slot, 0);
}

static void only_a_program_at_a_fixed_place_has_addresses_in_lui_and_gp(void **state)
{
	assert_int_equal(decode_pair(in_fixed_program, LUI_A5, LD_FROM_A5).slot, 0x12000 - 24);
	assert_int_equal(decode_pair(in_fixed_program, C_LUI_A5, LD_FROM_A5).slot, 0x12000 - 24);
	assert_int_equal(decode_pair(in_fixed_program, NOP, LD_FROM_GP).slot, 0x12800 - 24);
	assert_int_equal(decode_pair(in_library, LUI_A5, LD_FROM_A5).slot, 0);
	assert_int_equal(decode(LD_FROM_GP).slot, 0);
}

static void the_first_half_of_an_address_says_what_it_is_near(void **state)
{
	assert_int_equal(decode(AUIPC_A5_FIVE_ON).near, HERE + 0x5000);
	assert_int_equal(decode_pair(in_fixed_program, NOP, LUI_A5).near, 0x12000);
	assert_int_equal(decode_pair(in_fixed_program, NOP, LD_FROM_GP).near, 0x12800);
	assert_int_equal(decode(LUI_A5).near, 0);
}

static bool keeps_base_in_a5(uint32_t between)
{
	struct pass pass = {};

	decode_next(&pass, AUIPC_A5_FIVE_ON);
	decode_next(&pass, between);
	return decode_next(&pass, LD_FROM_A5).slot != 0;
}

static void a_register_holds_its_base_until_it_is_written(void **state)
{
	static const uint32_t writes[] = {
		0x00878793, /* addi a5, a5, 8 */
		0x0007b783, /* ld a5, 0(a5) */
		0x00b507bb, /* addw a5, a0, a1 */
		0xe20507d3, /* fmv.x.d a5, fa0 */
		0xc01027f3, /* rdtime a5 */
		0x87aa, /* c.mv a5, a0 */
		0x4785, /* c.li a5, 1 */
		0x611c, /* c.ld a5, 0(a0) */
		0x6782, /* c.ldsp a5, 0(sp) */
		0x8fe9, /* c.and a5, a0 */
		0x003c, /* c.addi4spn a5, sp, 8 */
		0x811c, /* c.lbu a5, 0(a0) */
	};
	/* Each has the number of a5 where others have their destination. */
	static const uint32_t others[] = {
		0x00a5b7a3, /* sd a0, 15(a1) */
		0x02b577d3, /* fadd.d fa5, fa0, fa1 */
		0x211c, /* c.fld fa5, 0(a0) */
		0xe11c, /* c.sd a5, 0(a0) */
		0x891c, /* c.sb a5, 0(a0) */
		0xc781, /* c.beqz a5, .+8 */
	};

	for (size_t i = 0; i < ARRAY_SIZE(writes); i++)
		if (keeps_base_in_a5(writes[i]))
			fail_test(writes[i]);
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (!keeps_base_in_a5(others[i]))
			fail_test(others[i]);
}

static void a_call_overwrites_the_register_of_its_result(void **state)
{
	struct pass pass = {};

	decode_next(&pass, AUIPC_A0);
	decode_next(&pass, JALR_RA);
	assert_int_equal(decode_next(&pass, LD_FROM_A0).slot, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_instruction_says_what_it_needs),
		cmocka_unit_test(each_instruction_says_where_it_goes),
		cmocka_unit_test(an_instruction_that_is_cut_short_is_not_read),
		cmocka_unit_test(a_far_call_or_tail_call_is_two_instructions_in_a_row),
		cmocka_unit_test(a_slot_is_a_base_plus_an_offset),
		cmocka_unit_test(only_a_program_at_a_fixed_place_has_addresses_in_lui_and_gp),
		cmocka_unit_test(the_first_half_of_an_address_says_what_it_is_near),
		cmocka_unit_test(a_register_holds_its_base_until_it_is_written),
		cmocka_unit_test(a_call_overwrites_the_register_of_its_result),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
