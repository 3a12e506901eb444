// SPDX-License-Identifier: MIT
#include "allowed.h"

#include <fnmatch.h>

const char *judge_instruction(const struct instruction_set *set,
			      const struct instruction *instruction, bool online)
{
	switch (instruction->needs) {
	case NEEDS_NOTHING:
		return NULL;
	case NEEDS_FLOATING_POINT:
		if (!online)
			return NULL;
		return "uses floating-point or vector registers, which an online core can't lend; "
		       "compile with -mgeneral-regs-only, and print with hyp_print_integers()";
	case NEEDS_SCALABLE_VECTORS:
		return set->vector_complaint;
	case NEEDS_THREAD_POINTER:
		return "uses thread-local storage, such as errno; use a plain static variable";
	case NEEDS_SYSTEM_CALL:
		return "makes a system call; a hyplet can't, so leave that to its process";
	case NEEDS_SYSTEM_REGISTER:
		return "has a privileged instruction, on a system register other than the clock and FP control; "
		       "use hyp_gettime() for the time, or put that step in an offlet";
	case NEEDS_PRIVILEGE:
		break;
	}
	return "has a privileged instruction; remove it, or put that step in an offlet";
}

/* Whether the first @length bytes of @name are in @list, where each word has a space each side. */
static bool is_listed(const char *list, const char *name, size_t length)
{
	for (const char *at = list; length && (at = memmem(at, strlen(at), name, length)); at++)
		if (at[-1] == ' ' && at[length] == ' ')
			return true;
	return false;
}

bool is_libm_function(const char *name)
{
	static const char pure[] =
		" acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2"
		" expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp llrint llround log"
		" log10 log1p log2 logb lrint lround modf nearbyint nextafter pow remainder remquo rint round"
		" roundeven scalbln scalbn sin sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn"
		" cabs carg cexp clog cpow csqrt ";
	size_t length = strlen(name);

	if (!length || *name == ' ')
		return false;
	if (is_listed(pure, name, length))
		return true;
	/* Each also has a form for float and one for long double, as in sinf() and sinl(). */
	return strchr("fl", name[length - 1]) && is_listed(pure, name, length - 1);
}

bool is_string_function(const char *name)
{
	static const char simple[] = " memcpy memmove memset memcmp bcmp strlen strcmp"
				     " __memcpy_chk __memmove_chk __memset_chk ";

	return *name != ' ' && is_listed(simple, name, strlen(name));
}

const char *judge_import(const char *name, bool online)
{
	const char *of_cplusplus = judge_cplusplus_import(name);

	if (of_cplusplus)
		return of_cplusplus;
	if (is_libm_function(name))
		return online ? "which needs floating point; use integers, or a held core" : NULL;
	/* Anything else is refused. The name only helps to choose the remedy. */
	if (strstr(name, "printf") || strstr(name, "puts") || strstr(name, "putc") ||
	    strstr(name, "write"))
		return "which isn't there outside Linux; use hyp_print()";
	if (strstr(name, "alloc") || !strcmp(name, "free"))
		return "which isn't there outside Linux; use a static array";
	if (!strcmp(name, "abort") || !strcmp(name, "exit"))
		return "which isn't there outside Linux; use assert() or hyp_fail()";
	if (strstr(name, "time") || strstr(name, "sleep"))
		return "which isn't there outside Linux; use hyp_gettime() and hyp_next()";
	if (strstr(name, "tls_get") || strstr(name, "errno"))
		return "which is thread-local storage; use a plain static variable";
	/* Such as __popcountdi2 and __divtf3 */
	if (!fnmatch("__*[sdt][if][23]", name, 0))
		return "which the compiler has taken from its shared library; put -lgcc after the source files";
	if (!strncmp(name, "hyp_", 4) || !strncmp(name, "__stack_chk", 11) ||
	    !strcmp(name, "__assert_fail") || is_string_function(name))
		return "which wasn't linked in; put $(pkg-config --libs offlet-hyplet) after the source files";
	return "which isn't there outside Linux; link its code into the hyplet, or leave that work to the process";
}
