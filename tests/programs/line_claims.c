// SPDX-License-Identifier: MIT
/*
 * Asks the module itself, past the task-file reader, for lines that are used twice. It must share
 * only what a task file could. The daemon must be stopped. No task is started.
 */
#include <fcntl.h>
#include <stdbool.h>
#include <sys/ioctl.h>

#include "check.h"
#include "uapi/abi.h"

#define CHIP "offlet-rig-buses"

enum { SCK, MOSI, FIRST_SELECT = 3, WIRE = 12 };

static struct hyplet_config parts[3];
static int control;

static struct hyplet_config named(const char *name, const char *offlet)
{
	struct hyplet_config config = { .cpu = 1, .period_ns = 10000000, .period_divisor = 1 };

	snprintf(config.name, sizeof(config.name), "%s", name);
	snprintf(config.offlet, sizeof(config.offlet), "%s", offlet);
	return config;
}

/* Returns 0 or the errno, and leaves no task. */
static int outcome(int task)
{
	if (task < 0)
		return errno;
	CHECK(!ioctl(task, HYPLET_STOP, &(__u32){ 0 }));
	close(task);
	return 0;
}

static int try_task(bool reads, unsigned int outputs, unsigned int drive)
{
	static struct hyplet_create request;
	struct hyplet_config *config = &request.config;

	*config = named("claims", "poller");
	config->input_count = reads;
	config->output_count = outputs;
	config->inputs[0] = (struct hyplet_pin){ "in", CHIP, WIRE };
	config->outputs[0] = (struct hyplet_pin){ "a", CHIP, WIRE, .drive = drive };
	config->outputs[1] = (struct hyplet_pin){ "b", CHIP, WIRE, .drive = drive };
	return outcome(ioctl(control, HYPLET_CREATE, &request));
}

/* Returns the second member of a circuit with two on one bus, for the caller to spoil. */
static struct hyplet_config *make_bus(void)
{
	parts[0] = named("claims", HYPLET_HEAD_OFFLET);
	parts[1] = named("claims:a", "spi");
	parts[2] = named("claims:b", "spi");
	for (__u32 i = 0; i < 3; i++)
		parts[i].circuit = (struct hyplet_membership){ .parts = 3, .part = i };
	for (__u32 i = 1; i < 3; i++) {
		struct hyplet_pin *outputs = parts[i].outputs;

		parts[i].bus = (struct hyplet_bus){
			.protocol = HYPLET_SPI, .clock_ns = 1000, .first_sharer = 1, .receive = 1
		};
		parts[i].output_count = 3;
		outputs[HYPLET_SPI_SELECT] =
			(struct hyplet_pin){ "select", CHIP, FIRST_SELECT + i };
		outputs[HYPLET_SPI_SCK] = (struct hyplet_pin){ "sck", CHIP, SCK };
		outputs[HYPLET_SPI_MOSI] = (struct hyplet_pin){ "mosi", CHIP, MOSI };
	}
	return &parts[2];
}

static int try_circuit(void)
{
	struct hyplet_create_circuit request = { (__u64)parts, 3 };

	return outcome(ioctl(control, HYPLET_CREATE_CIRCUIT, &request));
}

int main(void)
{
	struct hyplet_config *member;

	control = open("/dev/hyplet", O_RDWR);
	CHECK(control >= 0);
	CHECK(try_task(true, 1, HYPLET_OPEN_DRAIN) == 0);
	CHECK(try_task(true, 1, HYPLET_PUSH_PULL) == EBUSY);
	CHECK(try_task(false, 2, HYPLET_OPEN_DRAIN) == EBUSY);

	make_bus()->outputs[HYPLET_SPI_SCK].safe = HYPLET_SAFE_ACTIVE;
	CHECK(try_circuit() == 0);
	make_bus()->bus.first_sharer = 0;
	CHECK(try_circuit() == EBUSY);
	make_bus()->bus.first_sharer = 2;
	CHECK(try_circuit() == EBUSY);
	make_bus()->outputs[HYPLET_SPI_SCK].drive = HYPLET_OPEN_DRAIN;
	CHECK(try_circuit() == EBUSY);
	make_bus()->outputs[HYPLET_SPI_SCK].active_low = true;
	CHECK(try_circuit() == EBUSY);
	make_bus()->outputs[HYPLET_SPI_SELECT].offset = SCK;
	CHECK(try_circuit() == EBUSY);

	member = make_bus();
	member->input_count = 1;
	member->inputs[HYPLET_SPI_MISO] = parts[1].outputs[HYPLET_SPI_SELECT];
	CHECK(try_circuit() == EBUSY);
	return 0;
}
