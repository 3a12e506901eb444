// SPDX-License-Identifier: MIT
/*
 * What a failed assert() calls, in place of libc's function of the same name. It has a file of its
 * own, so that only a hyplet that asserts gets the stamp below.
 */
#include <dlfcn.h>
#include <offlet/hyplet.h>

#include "services.h"

typedef void assert_function(const char *condition, const char *file, unsigned int line,
			     const char *function);
assert_function __assert_fail;

#ifdef HYP_IN_LIBRARY

/* The whole program gets this one, so outside a hyplet it has to do what libc's does. */
void __assert_fail(const char *condition, const char *file, unsigned int line, const char *function)
{
	assert_function *in_libc;

	SERVICES->assertion(condition, file, line, function);
	in_libc = (assert_function *)dlsym(RTLD_NEXT, "__assert_fail");
	if (in_libc)
		in_libc(condition, file, line, function);
	__builtin_trap();
}

#else

/* An older offlet's table ends before this service, so the stamp makes it refuse the hyplet. */
static struct hyp_declaration assert_stamp HYP_KEEP = {
	.abi = HYP_ABI_OF_ASSERT,
	.kind = HYP_KIND_STAMP,
};

void __assert_fail(const char *condition, const char *file, unsigned int line, const char *function)
{
	SERVICES->assertion(condition, file, line, function);
	/* No task has called this code, which may be a destructor that runs at the exit. */
	hyp_standalone_services.assertion(condition, file, line, function);
	__builtin_trap();
}

/* libstdc++ checks indices and the like with this, under -D_GLIBCXX_ASSERTIONS. */
void libstdcxx_assert_fail(const char *file, int line, const char *function,
			   const char *condition) __asm__("_ZSt21__glibcxx_assert_failPKciS0_S0_");

void libstdcxx_assert_fail(const char *file, int line, const char *function, const char *condition)
{
	__assert_fail(condition, file, line, function);
}

#endif
