// SPDX-License-Identifier: MIT
/* The arm64 decoder. Each encoding is what the GNU assembler makes of the text beside it. */
#include "unit.h"

#include "common/hypfile/allowed.h"

#define HERE 0x10000100

static struct instruction decode_next(struct decoder *decoder, uint32_t encoding)
{
	struct instruction instruction;

	assert_true(arm64_instructions.decode(decoder, HERE, &encoding, sizeof(encoding),
					      &instruction));
	assert_int_equal(instruction.length, sizeof(encoding));
	return instruction;
}

static struct instruction decode(uint32_t encoding)
{
	return decode_next(&(struct decoder){}, encoding);
}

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
		{ 0x8b020020, NEEDS_NOTHING }, /* add x0, x1, x2 */
		{ 0xc85ffc20, NEEDS_NOTHING }, /* ldaxr x0, [x1] */
		{ 0xd503201f, NEEDS_NOTHING }, /* nop */
		{ 0xd503233f, NEEDS_NOTHING }, /* paciasp */
		{ 0xd5033bbf, NEEDS_NOTHING }, /* dmb ish */
		{ 0xd500401f, NEEDS_NOTHING }, /* cfinv */
		{ 0xd4207d00, NEEDS_NOTHING }, /* brk #1000 */
		{ 0x00000000, NEEDS_NOTHING }, /* udf #0 */
		{ 0xd51b4200, NEEDS_NOTHING }, /* msr nzcv, x0 */
		{ 0xd53be040, NEEDS_NOTHING }, /* mrs x0, cntvct_el0 */
		{ 0xd53be000, NEEDS_NOTHING }, /* mrs x0, cntfrq_el0 */
		{ 0x1e622820, NEEDS_FLOATING_POINT }, /* fadd d0, d1, d2 */
		{ 0x3dc00000, NEEDS_FLOATING_POINT }, /* ldr q0, [x0] */
		{ 0xd51b4400, NEEDS_FLOATING_POINT }, /* msr fpcr, x0 */
		{ 0xd53b4420, NEEDS_FLOATING_POINT }, /* mrs x0, fpsr */
		{ 0x2518e3e0, NEEDS_SCALABLE_VECTORS }, /* ptrue p0.b */
		{ 0xc00800ff, NEEDS_SCALABLE_VECTORS }, /* zero {za} */
		{ 0xd53bd040, NEEDS_THREAD_POINTER }, /* mrs x0, tpidr_el0 */
		{ 0xd4000001, NEEDS_SYSTEM_CALL }, /* svc #0 */
		{ 0xd51be000, NEEDS_SYSTEM_REGISTER }, /* msr cntfrq_el0, x0 */
		{ 0xd5381000, NEEDS_SYSTEM_REGISTER }, /* mrs x0, sctlr_el1 */
		{ 0xd4000002, NEEDS_PRIVILEGE }, /* hvc #0 */
		{ 0xd4000003, NEEDS_PRIVILEGE }, /* smc #0 */
		{ 0xd69f03e0, NEEDS_PRIVILEGE }, /* eret */
		{ 0xd503207f, NEEDS_PRIVILEGE }, /* wfi */
		{ 0xd50342df, NEEDS_PRIVILEGE }, /* msr daifset, #2 */
		{ 0xd508871f, NEEDS_PRIVILEGE }, /* tlbi vmalle1 */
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
		{ 0xd503201f, FLOW_NEXT }, /* nop */
		{ 0xd63f0020, FLOW_NEXT }, /* blr x1 */
		{ 0x95ffffff, FLOW_CALL, HERE + 0x7fffffc }, /* bl .+0x7fffffc */
		{ 0x16000000, FLOW_JUMP, HERE - 0x8000000 }, /* b .-0x8000000 */
		{ 0x547fffe1, FLOW_BRANCH, HERE + 0xffffc }, /* b.ne .+0xffffc */
		{ 0x34ffffe0, FLOW_BRANCH, HERE - 4 }, /* cbz w0, .-4 */
		{ 0xb5000040, FLOW_BRANCH, HERE + 8 }, /* cbnz x0, .+8 */
		{ 0xb6fbffe0, FLOW_BRANCH, HERE + 0x7ffc }, /* tbz x0, #63, .+0x7ffc */
		{ 0x37040000, FLOW_BRANCH, HERE - 0x8000 }, /* tbnz w0, #0, .-0x8000 */
		{ 0xd65f03c0, FLOW_EXIT }, /* ret */
		{ 0xd65f0bff, FLOW_EXIT }, /* retaa */
		{ 0xd61f0220, FLOW_EXIT }, /* br x17 */
		{ 0xd4207d00, FLOW_EXIT }, /* brk #1000 */
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct instruction instruction = decode(cases[i].encoding);

		if (instruction.flow != cases[i].flow || instruction.target != cases[i].target)
			fail_test(cases[i].encoding);
	}
}

enum {
	ADRP_X16_FIVE_PAGES_ON = 0xb0000030,
	ADRP_X16_ONE_PAGE_BACK = 0xf0fffff0,
	LDR_X17_FROM_X16_PLUS_24 = 0xf9400e11,
	LDR_X16_FROM_X16 = 0xf9400210,
	LDR_X17_FROM_X1 = 0xf9400031,
	ADD_8_TO_X16 = 0x91002210,
};

static void a_slot_is_a_page_plus_an_offset(void **state)
{
	struct decoder decoder = {};

	assert_int_equal(decode_next(&decoder, ADRP_X16_FIVE_PAGES_ON).slot, 0);
	assert_int_equal(decode_next(&decoder, LDR_X17_FROM_X1).slot, 0);
	assert_int_equal(decode_next(&decoder, LDR_X17_FROM_X16_PLUS_24).slot, 0x10005018);
	decode_next(&decoder, ADRP_X16_ONE_PAGE_BACK);
	assert_int_equal(decode_next(&decoder, LDR_X16_FROM_X16).slot, 0x0ffff000);
}

static void a_register_that_is_changed_no_longer_holds_its_page(void **state)
{
	static const uint32_t changes[] = { ADD_8_TO_X16, LDR_X16_FROM_X16 };

	for (size_t i = 0; i < ARRAY_SIZE(changes); i++) {
		struct decoder decoder = {};

		decode_next(&decoder, ADRP_X16_FIVE_PAGES_ON);
		decode_next(&decoder, changes[i]);
		assert_int_equal(decode_next(&decoder, LDR_X17_FROM_X16_PLUS_24).slot, 0);
	}
}

static void only_floating_point_depends_on_the_core(void **state)
{
	for (enum instruction_needs needs = NEEDS_NOTHING; needs <= NEEDS_PRIVILEGE; needs++) {
		struct instruction instruction = { .needs = needs };
		bool runs_held = !judge_instruction(&arm64_instructions, &instruction, false);
		bool runs_online = !judge_instruction(&arm64_instructions, &instruction, true);

		assert_int_equal(runs_held,
				 needs == NEEDS_NOTHING || needs == NEEDS_FLOATING_POINT);
		assert_int_equal(runs_online, needs == NEEDS_NOTHING);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_instruction_says_what_it_needs),
		cmocka_unit_test(each_instruction_says_where_it_goes),
		cmocka_unit_test(a_slot_is_a_page_plus_an_offset),
		cmocka_unit_test(a_register_that_is_changed_no_longer_holds_its_page),
		cmocka_unit_test(only_floating_point_depends_on_the_core),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
