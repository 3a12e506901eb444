// SPDX-License-Identifier: MIT
#include "allowed.h"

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

static const char privileged[] =
	"has a privileged instruction; remove it, or put that step in an offlet";
static const char thread_local_storage[] =
	"uses thread-local storage, such as errno; use a plain static variable";
static const char floating_point[] =
	"uses floating-point or vector registers, which an online core can't lend; "
	"compile with -mgeneral-regs-only, and print with hyp_print_integers()";

static const char *judge_register(uint32_t instruction, bool online)
{
	unsigned int name = instruction >> 5 & 0xffff;
	bool is_read = instruction >> 21 & 1;

	if (name == FPCR || name == FPSR)
		return online ? floating_point : NULL;
	if (name == NZCV ||
	    (is_read && (name == CNTFRQ_EL0 || name == CNTVCT_EL0 || name == CNTVCTSS_EL0)))
		return NULL;
	if (name == TPIDR_EL0)
		return thread_local_storage;
	return "has a privileged instruction, on a system register other than the clock and FP control; "
	       "use hyp_gettime() for the time, or put that step in an offlet";
}

static const char *judge_system(uint32_t instruction, bool online)
{
	const uint32_t wfi = 0xd503207f;
	bool is_hint_or_barrier = (instruction & 0xffffe01f) == 0xd503201f;
	bool sets_flags = (instruction & 0xffffff9f) == 0xd500401f;

	if (instruction >> 20 & 1)
		return judge_register(instruction, online);
	return (is_hint_or_barrier && instruction != wfi) || sets_flags ? NULL : privileged;
}

const char *judge_instruction(uint32_t instruction, bool online)
{
	unsigned int group = instruction >> 25 & 0xf;

	if ((instruction & 0xffe0001f) == 0xd4000001)
		return "makes a system call; a hyplet can't, so leave that to its process";
	if ((instruction & 0xffe0001f) == 0xd4200000)
		return NULL; /* brk, which compilers put after undefined behaviour */
	if (instruction >> 24 == 0xd4 || (instruction & 0xffdff000) == 0xd69f0000)
		return privileged;
	if ((instruction & 0xffc00000) == 0xd5000000)
		return judge_system(instruction, online);
	if (group == 2 || (group == 0 && instruction >> 31))
		return "uses SVE or SME; compile without them, for example with -march=armv8-a";
	return online && (group & 6) == 6 ? floating_point : NULL;
}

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

	return *name != ' ' &&
	       (is_listed(pure, name, length) ||
		(length && strchr("fl", name[length - 1]) && is_listed(pure, name, length - 1)));
}

bool is_string_function(const char *name)
{
	return *name != ' ' &&
	       is_listed(
		       " memcpy memmove memset memcmp bcmp strlen strcmp __memcpy_chk __memmove_chk __memset_chk ",
		       name, strlen(name));
}

const char *judge_import(const char *name, bool online)
{
	if (is_libm_function(name))
		return online ? "which needs floating point; use integers, or a held core" : NULL;
	if (strstr(name, "printf") || strstr(name, "puts") || strstr(name, "putc") ||
	    strstr(name, "write"))
		return "which isn't there outside Linux; use hyp_print()";
	if (strstr(name, "alloc") || !strcmp(name, "free") || !strncmp(name, "_Zn", 3) ||
	    !strncmp(name, "_Zd", 3))
		return "which isn't there outside Linux; use a static array";
	if (strstr(name, "time") || strstr(name, "sleep"))
		return "which isn't there outside Linux; use hyp_gettime() and hyp_next()";
	if (strstr(name, "tls_get") || strstr(name, "errno"))
		return "which is thread-local storage; use a plain static variable";
	if (!strncmp(name, "hyp_", 4) || !strncmp(name, "__stack_chk", 11) ||
	    is_string_function(name))
		return "which wasn't linked in; put $(pkg-config --libs offlet-hyplet) after the source files";
	return "which isn't there outside Linux; link its code into the hyplet, or leave that work to the process";
}
