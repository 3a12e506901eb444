/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that differs between the kernels that hyplet.ko builds for. The rest of the module is written
 * for the newest, and this gives older ones what they lack. Kbuild includes it in every file, and
 * defines each HAVE_ by searching the kernel's headers, since distributions backport. The versions
 * in the comments are mainline's.
 */
#ifndef HYPLET_COMPAT_H
#define HYPLET_COMPAT_H

#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "hyplet.ko needs Linux 6.1 or later; install a newer kernel, or use runtime: thread"
#endif

/* A held core calls GPIO drivers through pointers of its own type, which CFI would trap. */
#if defined(CONFIG_CFI_CLANG) || defined(CONFIG_CFI)
#error "hyplet.ko can't run on a kernel with CFI; use one built without it, or runtime: thread"
#endif

#if !defined(CONFIG_MMU_NOTIFIER)
#error "hyplet.ko needs a kernel with CONFIG_MMU_NOTIFIER, which CONFIG_KVM turns on"
#endif

#if !defined(CONFIG_GPIOLIB)
#error "hyplet.ko needs a kernel with CONFIG_GPIOLIB"
#endif

/* Before 6.14 the headers have no probe for a core that can't clear HCR_EL2.E2H. */
#define KERNEL_PROBES_E2H __is_defined(HAVE_INIT_EL2_HCR)

#ifndef __ASSEMBLER__

/* Before 6.5 */
#ifndef HAVE_U128
typedef unsigned __int128 u128;
#endif

/* Before 6.3, the bus functions take no const. */
#ifdef HAVE_CONST_BUS
#define BUS_CONST const
#else
#define BUS_CONST
#endif

/* Before 6.3 */
#ifndef HAVE_VM_FLAGS_MOD
#define vm_flags_mod(vma, set, clear) ((vma)->vm_flags = ((vma)->vm_flags | (set)) & ~(clear))
#endif

/* Before 6.5 there is one more argument, for the pages' mappings. */
#ifdef HAVE_GUP_VMAS
#include <linux/mm.h>
#define get_user_pages_remote(mm, start, count, flags, pages, locked) \
	get_user_pages_remote(mm, start, count, flags, pages, NULL, locked)
#endif

/* Before 6.13 */
#ifndef HAVE_HRTIMER_SETUP
#define hrtimer_setup(timer, callback, clock, mode) \
	do {                                        \
		hrtimer_init(timer, clock, mode);   \
		(timer)->function = (callback);     \
	} while (0)
#endif

/* Before 6.17 the unbound work queue has another name. */
#ifndef HAVE_DFL_WQ
#define system_dfl_wq system_unbound_wq
#endif

/* In 6.15 and 6.16 a GPIO chip has two setters, of which a driver fills in one. */
#ifdef HAVE_GPIO_SET_RV
#define gpio_chip_setter(chip) ((chip)->set ? (void *)(chip)->set : (void *)(chip)->set_rv)
#define gpio_chip_several_setter(chip) \
	((chip)->set_multiple ? (void *)(chip)->set_multiple : (void *)(chip)->set_multiple_rv)
#else
#define gpio_chip_setter(chip) ((void *)(chip)->set)
#define gpio_chip_several_setter(chip) ((void *)(chip)->set_multiple)
#endif

/* Before 6.5 and 6.1.79 there is no linux/cleanup.h. This is as much of it as the module uses. */
#ifndef HAVE_GUARDS
#include <linux/mutex.h>

/* The lab also builds this against headers that have the real ones. */
#undef guard
#undef scoped_guard
#undef DEFINE_LOCK_GUARD_0

#define GUARD_VARIABLE(kind, name) \
	struct kind##_guard name __attribute__((cleanup(kind##_guard_leave))) = kind##_guard_enter

#define guard(kind) GUARD_VARIABLE(kind, __UNIQUE_ID(guard))

/* A loop that turns once. The second variable is only a flag, of a type that can stand there. */
#define scoped_guard(kind, ...) \
	for (GUARD_VARIABLE(kind, scope)(__VA_ARGS__), *left = NULL; !left; left = &scope)

/* @lock and @unlock reach the guard's own @field as _T. */
#define DEFINE_LOCK_GUARD_0(kind, lock, unlock, field...)              \
	struct kind##_guard {                                          \
		field;                                                 \
	};                                                             \
	static inline struct kind##_guard kind##_guard_enter(void)     \
	{                                                              \
		struct kind##_guard _T[1] = {};                        \
		lock;                                                  \
		return *_T;                                            \
	}                                                              \
	static inline void kind##_guard_leave(struct kind##_guard *_T) \
	{                                                              \
		unlock;                                                \
	}

struct mutex_guard {
	struct mutex *mutex;
};

static inline struct mutex_guard mutex_guard_enter(struct mutex *mutex)
{
	mutex_lock(mutex);
	return (struct mutex_guard){ mutex };
}

static inline void mutex_guard_leave(struct mutex_guard *held)
{
	mutex_unlock(held->mutex);
}
#endif

#ifdef CONFIG_ARM64

/* Before 6.9 there is no LPA2, so every entry says that its page is shareable. */
#ifndef HAVE_LPA2
#define PTE_MAYBE_SHARED PTE_SHARED
#endif

/* Before 6.2 the kernel doesn't run with data-independent timing, so there is none to restore. */
#ifndef HAVE_DIT
#define SET_PSTATE_DIT(on) "nop"
#define ARM64_HAS_DIT ARM64_ALWAYS_BOOT
#endif

/* Before 6.5 the kernel leaves TCR2 trapped. */
#define KERNEL_KNOWS_TCR2 __is_defined(HAVE_TCR2)

#endif /* CONFIG_ARM64 */
#endif /* __ASSEMBLER__ */
#endif
