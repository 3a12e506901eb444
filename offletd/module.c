// SPDX-License-Identifier: MIT
#include "module.h"

#include <fcntl.h>
#include <libkmod.h>
#include <sys/ioctl.h>

#define NAME "hyplet"

DEFINE_CLEANUP(struct kmod_list *, kmod_module_info_free_list)

static sd_event *loop;
static sd_event_source *watch;
static void (*on_change)(void);
static int control = -1;

struct installed {
	struct kmod_ctx *context;
	struct kmod_module *module;
};

static void installed_clear(struct installed *installed)
{
	kmod_module_unref(installed->module);
	kmod_unref(installed->context);
}

static int installed_find(struct installed *installed)
{
	installed->context = kmod_new(NULL, NULL);
	if (!installed->context ||
	    kmod_module_new_from_name(installed->context, NAME, &installed->module))
		return fail_memory();
	kmod_set_log_priority(installed->context, 0);
	return 0;
}

static bool is_loaded(void)
{
	return path_exists("/sys/module/" NAME "/initstate");
}

bool module_is_outdated(void)
{
	struct installed installed cleanup(installed_clear) = {};
	struct kmod_list *facts cleanup(kmod_module_info_free_list_p) = NULL, *at;
	char loaded[64];

	if (!*read_line(loaded, sizeof(loaded), "/sys/module/" NAME "/srcversion") ||
	    installed_find(&installed) || kmod_module_get_info(installed.module, &facts) < 0)
		return false;
	kmod_list_foreach(at, facts)
		if (!strcmp(kmod_module_info_get_key(at), "srcversion"))
			return strcmp(kmod_module_info_get_value(at), loaded) != 0;
	return false;
}

void module_let_go(void)
{
	watch = sd_event_source_disable_unref(watch);
	close_p(&control);
	control = -1;
}

int module_unload(void)
{
	struct installed installed cleanup(installed_clear) = {};
	int err = installed_find(&installed);

	module_let_go();
	if (err || !is_loaded())
		return err;
	err = kmod_module_remove_module(installed.module, 0);
	return err ? fail(-EBUSY, "hyplet.ko is in use, so it stays loaded") : 0;
}

static int insert(void)
{
	struct installed installed cleanup(installed_clear) = {};
	int err = installed_find(&installed);

	if (err)
		return err;
	if (!kmod_module_get_path(installed.module))
		return fail(
			-EOPNOTSUPP,
			"hyplet.ko is not installed for this kernel; install offlet-dkms and the kernel's headers");
	err = kmod_module_probe_insert_module(installed.module, 0, NULL, NULL, NULL, NULL);
	return err ? fail(-EOPNOTSUPP, "can't load hyplet.ko: %s; see `offletctl doctor`",
			  strerror(abs(err))) :
		     0;
}

int module_load(void)
{
	if (module_is_outdated())
		module_unload();
	return is_loaded() ? 0 : insert();
}

static int on_news(sd_event_source *source, int fd, uint32_t events, void *unused)
{
	if (read(fd, &(char){ 0 }, 1) >= 0)
		on_change();
	return 0;
}

static int open_control(void)
{
	struct hyplet_info info;
	int err = is_loaded() ? 0 : insert();

	if (err || control >= 0)
		return err;
	control = open("/dev/" NAME, O_RDWR | O_CLOEXEC);
	if (control < 0)
		return fail(-EIO, "can't open /dev/" NAME ": %m; run offletd as root");
	if (ioctl(control, HYPLET_INFO, &info) || info.abi != HYPLET_ABI)
		err = fail(
			-EOPNOTSUPP,
			"the loaded hyplet.ko is of another version; reboot to load the installed one");
	else if (loop && sd_event_add_io(loop, &watch, control, EPOLLIN, on_news, NULL) < 0)
		err = fail_memory();
	if (err)
		module_let_go();
	return err;
}

void module_init(sd_event *event, void (*changed)(void))
{
	loop = event;
	on_change = changed;
}

int module_request(unsigned long command, void *argument, const char *why)
{
	int result = open_control();

	if (result)
		return result;
	result = ioctl(control, command, argument);
	if (result >= 0)
		return result;
	return why && *why ? fail(-errno, "%s", why) : fail(-errno, "hyplet.ko refused: %m");
}

int module_info(struct hyplet_info *info)
{
	memset(info, 0, sizeof(*info));
	return is_loaded() ? module_request(HYPLET_INFO, info, NULL) : 0;
}
