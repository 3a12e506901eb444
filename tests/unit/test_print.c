// SPDX-License-Identifier: MIT
#include "unit.h"

#include <offlet/hyplet.h>

#include "common/print/print.h"
#include "hyplet/services.h"

static struct hyplet_shared shared;

#define assert_like_printf(...)                                    \
	do {                                                       \
		auto_free char *text = NULL;                       \
		char expected[512];                                \
                                                                   \
		snprintf(expected, sizeof(expected), __VA_ARGS__); \
		hyp_print(__VA_ARGS__);                            \
		text = print_take(&shared);                        \
		assert_string_equal(text, expected);               \
	} while (0)

static void conversions_match_printf(void **state)
{
	const char unterminated[3] = { 'a', 'b', 'c' };

	assert_like_printf("%d %i %u %ld %llx %#o %hhd %hu %zu %c%%", -1, 2, -3, -4L, -5ULL, 8,
			   (char)-56, (short)-1, (size_t)9, 'x');
	assert_like_printf("[%-6d] [%+06d] [%*d] [%.*f] [%8.3e] [%g] %p", 1, 2, -4, 3, 2, 1.005,
			   -2e-9, 1e100, (void *)0x10);
	assert_like_printf("%s|%5s|%-5s|%.3s|%.*s|%s", "", "a", "b", unterminated, 2, unterminated,
			   "%n");
}

static void long_strings_are_cut(void **state)
{
	auto_free char *text = NULL;
	char long_text[1000] = {};

	memset(long_text, 'x', sizeof(long_text) - 1);
	hyp_print("%s|%s|%d", long_text, "gone", 7);
	text = print_take(&shared);
	assert_in_range(strlen(text), 360, 375);
	assert_string_equal(text + strspn(text, "x"), "||7");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(conversions_match_printf),
		cmocka_unit_test(long_strings_are_cut),
	};

	services_run_locally(&shared, NULL);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
