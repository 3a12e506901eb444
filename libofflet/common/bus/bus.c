// SPDX-License-Identifier: MIT
/* Calls to the daemon, and the passage of a failure across the bus in both directions. */
#include "bus.h"

#include <fcntl.h>
#include <stdarg.h>

#include "wait.h"

/* The last entry stands for every errno that isn't listed. */
static const struct {
	int err;
	const char *name;
} errors[] = {
	{ -EACCES, SD_BUS_ERROR_ACCESS_DENIED },
	{ -EBADMSG, BUS_NAME ".Error.InvalidTask" },
	{ -EINVAL, BUS_NAME ".Error.InvalidArgument" },
	{ -ESRCH, BUS_NAME ".Error.NoSuchTask" },
	{ -ENODEV, BUS_NAME ".Error.NoSuchDevice" },
	{ -EEXIST, BUS_NAME ".Error.AlreadyRunning" },
	{ -EBUSY, BUS_NAME ".Error.Busy" },
	{ -ENOSPC, BUS_NAME ".Error.DoesNotFit" },
	{ -EDEADLK, BUS_NAME ".Error.Unguarded" },
	{ -EOPNOTSUPP, BUS_NAME ".Error.Unsupported" },
	{ -EIO, BUS_NAME ".Error.Failed" },
};

struct text bus_task_path(const char *name)
{
	auto_free char *encoded = NULL;
	struct text path = { BUS_TASKS };

	if (sd_bus_path_encode(BUS_TASKS, name, &encoded) >= 0)
		COPY_TEXT(path.s, encoded);
	return path;
}

int bus_error_from_failure(sd_bus_error *error, int err)
{
	auto_free char *message = NULL;
	size_t i = 0, size;
	FILE *stream = open_memstream(&message, &size);

	if (!stream)
		return -ENOMEM;
	text_put(stream, failure(), true);
	fclose(stream);
	while (i < ARRAY_SIZE(errors) - 1 && errors[i].err != err)
		i++;
	return sd_bus_error_set(error, errors[i].name, message);
}

static int failure_from_bus_error(const sd_bus_error *error, const char *path)
{
	const char *message = error->message ? error->message : error->name;
	auto_free char *task = NULL;

	if (sd_bus_error_has_name(error, SD_BUS_ERROR_UNKNOWN_OBJECT) &&
	    sd_bus_path_decode(path, BUS_TASKS, &task) > 0)
		return fail(-ESRCH, "there is no task '%s'; `offletctl status --all` lists them",
			    task);
	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		if (sd_bus_error_has_name(error, errors[i].name))
			return fail(errors[i].err, "%s", message);
	return fail(
		-EHOSTDOWN,
		"the daemon offletd doesn't answer (%s); start it with `systemctl start offletd`",
		message);
}

int bus_connect(sd_bus **bus)
{
	int err;

	if (*bus && sd_bus_is_open(*bus) > 0)
		return 0;
	*bus = sd_bus_close_unref(*bus);
	err = sd_bus_open_system(bus);
	if (err < 0)
		return fail(
			-EHOSTDOWN,
			"can't reach the daemon offletd, since the system bus is down (%s); start dbus, and then offletd",
			strerror(-err));
	return 0;
}

int bus_new_call(sd_bus **bus, const char *task, const char *method, sd_bus_message **ret)
{
	int err = bus_connect(bus);

	if (err)
		return err;
	if (task)
		err = sd_bus_message_new_method_call(*bus, ret, BUS_NAME, bus_task_path(task).s,
						     BUS_TASK, method);
	else
		err = sd_bus_message_new_method_call(*bus, ret, BUS_NAME, BUS_PATH, BUS_MANAGER,
						     method);
	if (err < 0)
		return fail(err, "can't call offletd: %s", strerror(-err));
	return 0;
}

static int send_call(sd_bus *bus, sd_bus_message *call, sd_bus_error *error, sd_bus_message **reply)
{
	int err = bus_await_reply(bus, call, error, reply);

	if (err == -ECANCELED && !sd_bus_error_is_set(error))
		return fail(err, "a signal came before the daemon offletd had answered");
	if (err)
		return failure_from_bus_error(error, sd_bus_message_get_path(call));
	return 0;
}

int bus_send(sd_bus *bus, sd_bus_message *call, sd_bus_message **reply)
{
	auto_bus_error sd_bus_error error = SD_BUS_ERROR_NULL;

	return send_call(bus, call, &error, reply);
}

int bus_send_new_method(sd_bus *bus, sd_bus_message *call, sd_bus_message **reply)
{
	auto_bus_error sd_bus_error error = SD_BUS_ERROR_NULL;
	int err = send_call(bus, call, &error, reply);

	if (sd_bus_error_has_name(&error, SD_BUS_ERROR_UNKNOWN_METHOD))
		return fail(
			-EOPNOTSUPP,
			"the running offletd is of an older version, which lacks %s; upgrade the package offlet, and restart offletd",
			sd_bus_message_get_member(call));
	return err;
}

int bus_call(sd_bus **bus, const char *task, const char *method, sd_bus_message **reply,
	     const char *types, ...)
{
	auto_message sd_bus_message *call = NULL;
	int err = bus_new_call(bus, task, method, &call);
	va_list args;

	if (err)
		return err;
	va_start(args, types);
	err = sd_bus_message_appendv(call, types, args);
	va_end(args);
	if (err < 0)
		return fail(-EINVAL, "can't call offletd: an argument is not valid UTF-8");
	return bus_send(*bus, call, reply);
}

int bus_take_descriptor(sd_bus_message *reply)
{
	int fd;

	if (sd_bus_message_read(reply, "h", &fd) <= 0)
		return fail(
			-EPROTO,
			"offletd sent no descriptor; restart it, in case it is another version");
	/* The message owns that one, and will close it. */
	fd = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (fd < 0)
		return fail(-errno, "can't keep a descriptor: %m");
	return fd;
}
