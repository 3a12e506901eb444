// SPDX-License-Identifier: MIT
/*
 * The only file that uses libgpiod, whose two versions have next to nothing in common. Debian 12
 * and Ubuntu 24.04 have 1.6, and Debian 13 has 2. Meson sets LIBGPIOD_MAJOR.
 */
#include "gpio_library.h"

#include <fcntl.h>
#include <gpiod.h>
#include <linux/gpio.h>
#include <sys/ioctl.h>

DEFINE_CLEANUP(struct gpiod_chip *, gpiod_chip_close)

static const __u64 bias_flags[] = {
	[HYPLET_BIAS_AS_IS] = 0,
	[HYPLET_BIAS_UP] = GPIO_V2_LINE_FLAG_BIAS_PULL_UP,
	[HYPLET_BIAS_DOWN] = GPIO_V2_LINE_FLAG_BIAS_PULL_DOWN,
	[HYPLET_BIAS_NONE] = GPIO_V2_LINE_FLAG_BIAS_DISABLED,
};

static struct gpio_v2_line_config kernel_config(const struct gpio_setup *setup)
{
	struct gpio_v2_line_config config = { .flags = bias_flags[setup->bias] };

	if (!setup->is_output) {
		config.flags |= GPIO_V2_LINE_FLAG_INPUT;
		return config;
	}
	config.flags |= GPIO_V2_LINE_FLAG_OUTPUT;
	if (setup->is_open_drain)
		config.flags |= GPIO_V2_LINE_FLAG_OPEN_DRAIN;
	config.num_attrs = 1;
	config.attrs[0].attr.id = GPIO_V2_LINE_ATTR_ID_OUTPUT_VALUES;
	config.attrs[0].attr.values = setup->level;
	config.attrs[0].mask = GPIO_THE_LINE;
	return config;
}

/* A request must not take the place of a standard stream that was closed. */
static int copy_request(int request)
{
	return fcntl(request, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
}

static int fail_to_open_chip(void)
{
	return fail(-errno, "%m; run as root, or join the group that owns /dev/gpiochip*");
}

static void set_user(struct gpio_line *line, bool used, const char *consumer)
{
	line->used = used;
	if (!consumer)
		consumer = "the kernel";
	COPY_TEXT(line->consumer, consumer);
}

static const char *name_or_empty(const char *name)
{
	if (!name)
		return "";
	return name;
}

#if LIBGPIOD_MAJOR >= 2

DEFINE_CLEANUP(struct gpiod_chip_info *, gpiod_chip_info_free)
DEFINE_CLEANUP(struct gpiod_line_info *, gpiod_line_info_free)
DEFINE_CLEANUP(struct gpiod_line_settings *, gpiod_line_settings_free)
DEFINE_CLEANUP(struct gpiod_line_config *, gpiod_line_config_free)
DEFINE_CLEANUP(struct gpiod_request_config *, gpiod_request_config_free)
DEFINE_CLEANUP(struct gpiod_line_request *, gpiod_line_request_release)

static const enum gpiod_line_bias bias_settings[] = {
	[HYPLET_BIAS_AS_IS] = GPIOD_LINE_BIAS_AS_IS,
	[HYPLET_BIAS_UP] = GPIOD_LINE_BIAS_PULL_UP,
	[HYPLET_BIAS_DOWN] = GPIOD_LINE_BIAS_PULL_DOWN,
	[HYPLET_BIAS_NONE] = GPIOD_LINE_BIAS_DISABLED,
};

int gpio_chip_visit_lines(const char *path, gpio_visitor *visit, void *context)
{
	struct gpiod_chip *chip cleanup(gpiod_chip_close_p) = gpiod_chip_open(path);
	struct gpiod_chip_info *about cleanup(gpiod_chip_info_free_p) = NULL;
	struct gpio_line line = {};

	if (chip)
		about = gpiod_chip_get_info(chip);
	if (!about)
		return fail_to_open_chip();
	COPY_TEXT(line.device, gpiod_chip_info_get_name(about));
	COPY_TEXT(line.label, gpiod_chip_info_get_label(about));
	for (; line.offset < gpiod_chip_info_get_num_lines(about); line.offset++) {
		struct gpiod_line_info *info cleanup(gpiod_line_info_free_p) =
			gpiod_chip_get_line_info(chip, line.offset);

		if (!info)
			continue;
		set_user(&line, gpiod_line_info_is_used(info), gpiod_line_info_get_consumer(info));
		visit(&line, name_or_empty(gpiod_line_info_get_name(info)), context);
	}
	return 0;
}

static int request_line(const char *path, unsigned int offset, const char *consumer,
			const struct gpio_setup *setup)
{
	struct gpiod_line_settings *settings cleanup(gpiod_line_settings_free_p) =
		gpiod_line_settings_new();
	struct gpiod_line_config *config cleanup(gpiod_line_config_free_p) =
		gpiod_line_config_new();
	struct gpiod_request_config *user cleanup(gpiod_request_config_free_p) =
		gpiod_request_config_new();
	struct gpiod_chip *chip cleanup(gpiod_chip_close_p) = gpiod_chip_open(path);
	struct gpiod_line_request *request cleanup(gpiod_line_request_release_p) = NULL;

	if (!chip || !settings || !config || !user)
		return -1;
	if (setup->is_output)
		gpiod_line_settings_set_direction(settings, GPIOD_LINE_DIRECTION_OUTPUT);
	else
		gpiod_line_settings_set_direction(settings, GPIOD_LINE_DIRECTION_INPUT);
	if (setup->is_open_drain)
		gpiod_line_settings_set_drive(settings, GPIOD_LINE_DRIVE_OPEN_DRAIN);
	gpiod_line_settings_set_bias(settings, bias_settings[setup->bias]);
	gpiod_line_settings_set_output_value(settings, setup->level);
	gpiod_request_config_set_consumer(user, consumer);
	if (gpiod_line_config_add_line_settings(config, &offset, 1, settings))
		return -1;
	request = gpiod_chip_request_lines(chip, user, config);
	if (!request)
		return -1;
	return copy_request(gpiod_line_request_get_fd(request));
}

#else /* libgpiod 1.6 */

int gpio_chip_visit_lines(const char *path, gpio_visitor *visit, void *context)
{
	struct gpiod_chip *chip cleanup(gpiod_chip_close_p) = gpiod_chip_open(path);
	struct gpio_line line = {};

	if (!chip)
		return fail_to_open_chip();
	COPY_TEXT(line.device, gpiod_chip_name(chip));
	COPY_TEXT(line.label, gpiod_chip_label(chip));
	for (; line.offset < gpiod_chip_num_lines(chip); line.offset++) {
		struct gpiod_line *info =
			gpiod_chip_get_line(chip, line.offset); /* the chip's own */

		/* Every chip has a line 0, so it is the ioctl itself that Linux doesn't know. */
		if (!info && errno == EINVAL && line.offset == 0)
			return fail(
				-EOPNOTSUPP,
				"this kernel lacks CONFIG_GPIO_CDEV_V1, which libgpiod 1 needs; turn that on, or build offlet with libgpiod 2");
		if (!info)
			continue;
		set_user(&line, gpiod_line_is_used(info), gpiod_line_consumer(info));
		visit(&line, name_or_empty(gpiod_line_name(info)), context);
	}
	return 0;
}

/*
 * libgpiod 1 never gives out an output's descriptor, which the locker must have. Its requests also
 * take other ioctls than those which the daemon and later runs use. So this asks Linux directly,
 * for the request that libgpiod 2 would make.
 */
static int request_line(const char *path, unsigned int offset, const char *consumer,
			const struct gpio_setup *setup)
{
	struct gpio_v2_line_request request = {
		.offsets = { offset },
		.num_lines = 1,
		.config = kernel_config(setup),
	};
	auto_close int chip = open(path, O_RDWR | O_CLOEXEC);
	auto_close int original = -1;

	COPY_TEXT(request.consumer, consumer);
	if (chip < 0 || ioctl(chip, GPIO_V2_GET_LINE_IOCTL, &request))
		return -1;
	original = request.fd;
	return copy_request(original);
}

#endif

int gpio_line_request(const struct gpio_line *line, const char *consumer,
		      const struct gpio_setup *setup)
{
	char path[sizeof("/dev/") + sizeof(line->device)];

	snprintf(path, sizeof(path), "/dev/%s", line->device);
	return request_line(path, line->offset, consumer, setup);
}

bool gpio_line_is_open_drain(const struct gpio_line *line, const struct gpio_setup *setup)
{
	struct gpio_v2_line_info info = { .offset = line->offset };
	char path[sizeof("/dev/") + sizeof(line->device)];
	auto_close int chip = -1;

	snprintf(path, sizeof(path), "/dev/%s", line->device);
	chip = open(path, O_RDWR | O_CLOEXEC);
	if (chip < 0 || ioctl(chip, GPIO_V2_GET_LINEINFO_IOCTL, &info))
		return false;
	return info.flags & GPIO_V2_LINE_FLAG_OPEN_DRAIN &&
	       info.flags == (GPIO_V2_LINE_FLAG_USED | kernel_config(setup).flags);
}

/* Neither version can adopt a request that it didn't make. */
int gpio_request_change(int request, const struct gpio_setup *setup)
{
	struct gpio_v2_line_config config = kernel_config(setup);

	return ioctl(request, GPIO_V2_LINE_SET_CONFIG_IOCTL, &config);
}
