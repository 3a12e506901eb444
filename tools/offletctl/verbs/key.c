// SPDX-License-Identifier: MIT
/* offletctl key new, and offletctl key load */
#include <fcntl.h>
#include <sodium.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#include "encrypt/key_file.h"
#include "options.h"

#define CONTROL "/dev/hyplet"

static int make_key(const char *path)
{
	auto_key struct key key = {};
	int err;

	if (!strcmp(path, "-"))
		return fail(-EINVAL, "a new key goes only to a file; name one");
	err = key_file_create(path, &key);
	if (!err)
		printf("Made the key %s in %s\n", key_id_text(key.id).s, text_plain(path).s);
	return err;
}

/* The daemon isn't asked, since an initramfs has none. modprobe says what is wrong, if anything. */
static void load_module(void)
{
	char *command[] = { "modprobe", "hyplet", NULL };
	pid_t child;

	if (!posix_spawnp(&child, command[0], NULL, NULL, command, environ))
		waitpid(child, NULL, 0);
}

static int open_control(void)
{
	int fd;

	if (geteuid())
		return fail(-EPERM, "only root can load the key; use sudo");
	if (!path_exists(CONTROL))
		load_module();
	fd = open(CONTROL, O_RDWR | O_CLOEXEC);
	if (fd < 0 && errno == ENOENT)
		return fail(-ENODEV, "hyplet.ko can't be loaded; see `offletctl doctor`");
	if (fd < 0)
		return fail(-errno, "can't open " CONTROL ": %m; it takes CAP_SYS_MODULE");
	return fd;
}

static int give_key(int control, const struct key *key)
{
	struct hyplet_key request = {};
	int err = 0;

	memcpy(request.key, key->bytes, sizeof(request.key));
	memcpy(request.id, key->id, sizeof(request.id));
	if (ioctl(control, HYPLET_LOAD_KEY, &request))
		err = -errno;
	sodium_memzero(request.key, sizeof(request.key));
	if (err == -ENOTTY)
		return fail(
			err,
			"the loaded hyplet.ko is too old for encrypted hyplets; upgrade offlet-dkms, and reboot");
	if (err && *request.why)
		return fail(err, "%s", request.why);
	if (err)
		return fail(err, "hyplet.ko refused the key: %s", strerror(-err));
	return 0;
}

/* The key goes straight to the module, so that neither the bus nor the daemon ever has it. */
static int load_key(const char *path)
{
	auto_key struct key key = {};
	auto_close int control = open_control();
	int err;

	if (control < 0)
		return control;
	err = key_file_read(path, &key);
	if (!err)
		err = give_key(control, &key);
	if (!err)
		printf("The key %s is loaded, until the next boot\n", key_id_text(key.id).s);
	return err;
}

static int key_main(const struct options *options)
{
	const char *action = options->words[0], *path = options->words[1];

	if (!strcmp(action, "new"))
		return make_key(path);
	if (!strcmp(action, "load"))
		return load_key(path);
	return fail(-EINVAL, "there is no `key %s`; use new or load", action);
}

const struct verb verb_key = {
	.name = "key",
	.summary = "Make a key for encrypted hyplets, or give it to the module",
	.arguments = "new|load FILE",
	.least_words = 2,
	.most_words = 2,
	.examples = { "new maker.key", "load maker.key" },
	.run = key_main,
};
