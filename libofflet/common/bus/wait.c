// SPDX-License-Identifier: MIT
#include "wait.h"

/* A signal that comes just before a wait, or goes to another thread, doesn't end that wait. */
#define LOOK_EVERY_US 100000

static _Thread_local const volatile sig_atomic_t *give_up;
static _Thread_local uint64_t call_timeout_us = BUS_DEFAULT_TIMEOUT_US;

void bus_give_up_on(const volatile sig_atomic_t *flag)
{
	give_up = flag;
}

void bus_give_up_after(uint64_t timeout_us)
{
	call_timeout_us = timeout_us;
}

int bus_wait_until(sd_bus *bus, const bool *done, uint64_t timeout_us)
{
	uint64_t start_ns = clock_ns(CLOCK_MONOTONIC);

	while (!*done) {
		int result = sd_bus_process(bus, NULL);

		if (result < 0)
			return result;
		if (result)
			continue;
		if (give_up && *give_up)
			return -ECANCELED;
		if ((clock_ns(CLOCK_MONOTONIC) - start_ns) / 1000 > timeout_us)
			return -ETIMEDOUT;
		sd_bus_wait(bus, LOOK_EVERY_US);
	}
	return 0;
}

struct answer {
	bool has_come;
	sd_bus_message *message;
};

static int on_answer(sd_bus_message *message, void *data, sd_bus_error *error)
{
	*(struct answer *)data = (struct answer){ true, sd_bus_message_ref(message) };
	return 1;
}

int bus_await_reply(sd_bus *bus, sd_bus_message *call, sd_bus_error *error, sd_bus_message **reply)
{
	sd_bus_slot *slot cleanup(sd_bus_slot_unrefp) = NULL;
	auto_message sd_bus_message *message = NULL;
	struct answer answer = {};
	int err = sd_bus_call_async(bus, &slot, call, on_answer, &answer, UINT64_MAX);

	if (err >= 0)
		err = bus_wait_until(bus, &answer.has_come, call_timeout_us);
	message = answer.message;
	/* If it stayed open, whoever flushes it on the way out would wait all over again. */
	if (err)
		sd_bus_close(bus);
	if (err == -ECANCELED)
		return err;
	if (err)
		return sd_bus_error_set_errno(error, err);
	if (sd_bus_message_is_method_error(message, NULL))
		return sd_bus_error_copy(error, sd_bus_message_get_error(message));
	if (reply)
		*reply = take(message);
	return 0;
}
