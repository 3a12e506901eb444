// SPDX-License-Identifier: GPL-2.0-only
/*
 * Nothing counts a controller's users. Whether it is needed is worked out from the list of tasks,
 * so no way for a task to end can leave it taken. A worker does the rebinding, since that can't be
 * done under hyplet_lock, and since Linux's driver may take any time to let go.
 */
#include "controllers.h"

#include <linux/gpio/consumer.h>
#include <linux/gpio/driver.h>
#include <linux/module.h>

#include "rebind.h"
#include "support/support.h"

#define REBIND_WAIT_SECONDS 10

/* hyplet_lock guards this, but for `why`, which is the worker's while it is busy. */
static struct controller {
	struct binding *binding;
	struct work_struct worker;
	unsigned int reservations;
	bool must_take;
	bool is_taking;
	bool must_give_back; /* once it isn't needed: rebind_take() has been called */
	bool is_busy; /* the worker is queued or running */
	char why[HYPLET_WHY_SIZE]; /* the last refusal of rebind_take() */
} controllers[PI_CONTROLLERS];

static DECLARE_WAIT_QUEUE_HEAD(worker_wait);

#define for_each_controller(controller)                                               \
	for ((controller) = controllers; (controller) < controllers + PI_CONTROLLERS; \
	     (controller)++)

/* NULL if it names none, or one that there isn't */
static struct controller *controller_of(const struct hyplet_config *config)
{
	const struct pi_controller *model = pi_controller_for(config->bus.protocol);

	if (strcmp(config->bus.controller, model->name) != 0)
		return NULL;
	return &controllers[model - pi_controllers];
}

/* While a select is held safe after a failure, the clock is kept at rest too. */
static bool has_controller(const struct task *task, const struct controller *controller)
{
	if (controller_of(&task->config) != controller || !task->job.transfer.controller)
		return false;
	return task_is_live(task) || task->abandoned || lines_hold_outputs(&task->lines);
}

/*
 * A task that has one of the lines that are the controller's selects under Linux, or NULL. Every
 * probe sets those lines up anew, and Linux's driver fails if it can't have them.
 */
static const struct task *task_on_selects(const struct controller *controller, unsigned int *pin)
{
	const struct pi_controller *model = controller->binding->model;
	const struct task *task;

	for (*pin = model->first_select; *pin < model->first_select + model->selects; ++*pin)
		list_for_each_entry(task, &tasks, link)
			if (lines_include(&task->lines, rebind_chip_label(), *pin))
				return task;
	return NULL;
}

static bool is_needed(const struct controller *controller)
{
	const struct task *task;
	unsigned int pin;

	if (controller->reservations)
		return true;
	list_for_each_entry(task, &tasks, link)
		if (has_controller(task, controller))
			return true;
	return task_on_selects(controller, &pin);
}

enum rebind { REBIND_NONE, REBIND_TAKE, REBIND_GIVE_BACK };

static enum rebind next_rebind(struct controller *controller)
{
	guard(mutex)(&hyplet_lock);
	controller->is_taking =
		controller->must_take && controller->reservations && !controller->binding->is_ours;
	controller->must_take = false;
	if (controller->is_taking) {
		controller->must_give_back = true;
		return REBIND_TAKE;
	}
	if (controller->must_give_back && !is_needed(controller)) {
		controller->must_give_back = false;
		controller->binding->is_ours = false;
		return REBIND_GIVE_BACK;
	}
	WRITE_ONCE(controller->is_busy, false);
	wake_up_all(&worker_wait);
	return REBIND_NONE;
}

/* The reference makes rmmod refuse, and not hang, while Linux's driver won't let go. */
static void take_from_linux(struct controller *controller)
{
	if (!try_module_get(THIS_MODULE))
		return;
	if (!rebind_take(controller->binding, controller->why))
		*controller->why = '\0';
	module_put(THIS_MODULE);
}

static void rebind_as_needed(struct work_struct *work)
{
	struct controller *controller = container_of(work, struct controller, worker);

	for (;;) {
		enum rebind rebind = next_rebind(controller);

		if (rebind == REBIND_NONE)
			return;
		if (rebind == REBIND_TAKE)
			take_from_linux(controller);
		else
			rebind_give_back(controller->binding);
	}
}

static void wake_worker(struct controller *controller)
{
	if (controller->is_busy)
		return;
	WRITE_ONCE(controller->is_busy, true);
	queue_work(system_long_wq, &controller->worker);
}

/* Without the lock */
static void await_worker(const struct controller *controller)
{
	wait_event_killable_timeout(worker_wait, !READ_ONCE(controller->is_busy),
				    REBIND_WAIT_SECONDS * HZ);
}

void controllers_review(void)
{
	struct controller *controller;

	for_each_controller(controller)
		if (controller->must_give_back && !is_needed(controller))
			wake_worker(controller);
}

/* Without the lock. Whoever looks next, such as a script's next line, finds that Linux has it. */
static void settle(const struct controller *controller)
{
	if (!controller)
		return;
	scoped_guard(mutex, &hyplet_lock) {
		controllers_review();
		/* Then the worker is held up by Linux's driver, and has been waited for once. */
		if (controller->is_taking)
			return;
	}
	await_worker(controller);
}

void controllers_await_return(const struct task *task)
{
	const struct task *part;

	for_each_part(part, task)
		settle(controller_of(&part->config));
}

static int begin_taking(struct controller *controller, char *why)
{
	const struct task *task;
	unsigned int pin;

	guard(mutex)(&hyplet_lock);
	if (controller->binding->is_ours)
		return 0;
	task = task_on_selects(controller, &pin);
	if (task)
		return refuse(
			why, HYPLET_CONTROLLER_REFUSED,
			"to take %s would disturb GPIO%u, which task %s has; stop that task, or reset it if it has failed",
			controller->binding->model->name, pin, task->head->config.name);
	controller->must_take = true;
	wake_worker(controller);
	return 0;
}

static int take(const struct hyplet_config *config, char *why)
{
	const struct pi_controller *model = pi_controller_for(config->bus.protocol);
	struct controller *controller = controller_of(config);
	int err;

	if (!controller)
		return refuse(why, HYPLET_CONTROLLER_REFUSED,
			      "a held core can't run that controller; give %s in place of 'bus'",
			      model->line_keys);
	err = begin_taking(controller, why);
	if (err)
		return err;
	await_worker(controller);

	guard(mutex)(&hyplet_lock);
	if (controller->binding->is_ours)
		return 0;
	if (controller->is_busy)
		return refuse(
			why, HYPLET_CONTROLLER_REFUSED,
			"Linux's driver doesn't let go of %s; stop whatever is using that bus, and try again",
			model->name);
	/* If it has been unbound again already, controller_claim() says so. */
	if (!*controller->why)
		return 0;
	return refuse(why, HYPLET_CONTROLLER_REFUSED, "%s", controller->why);
}

static void count_reservations(const struct hyplet_config *configs, unsigned int parts, int change)
{
	guard(mutex)(&hyplet_lock);
	for (unsigned int i = 0; i < parts; i++)
		if (controller_of(&configs[i]))
			controller_of(&configs[i])->reservations += change;
}

int controllers_reserve(const struct hyplet_config *configs, unsigned int parts, u32 *culprit,
			char *why)
{
	count_reservations(configs, parts, 1);
	for (unsigned int i = 0; i < parts; i++) {
		int err = *configs[i].bus.controller ? take(&configs[i], why) : 0;

		if (err) {
			*culprit = i;
			return err;
		}
	}
	return 0;
}

void controllers_end_reservation(const struct hyplet_config *configs, unsigned int parts)
{
	count_reservations(configs, parts, -1);
	for (unsigned int i = 0; i < parts; i++)
		settle(controller_of(&configs[i]));
}

/* Members take turns by a flag that they have in common, and that only their core may change. */
static bool can_share(const struct task *one, const struct task *other)
{
	return one->head == other->head && one->config.cpu == other->config.cpu &&
	       bus_is_shared_with(&one->config.bus, &other->config.bus);
}

static int check_no_rival(const struct task *task, const struct task *earlier, char *why)
{
	const struct task *other;

	list_for_each_entry(other, &tasks, link)
		if (other->head != earlier && has_controller(other, controller_of(&task->config)) &&
		    !can_share(task, other))
			return refuse(
				why, HYPLET_CONTROLLER_REFUSED,
				"%s is busy: task %s has it; stop that task, or reset it if it has failed, or make the two members of one circuit",
				task->config.bus.controller, other->head->config.name);
	return 0;
}

/* This is pinctrl-bcm2835, which gives a pin's level whatever its function is. */
static struct offlet_pin level_reader(const struct binding *binding, unsigned int index)
{
	struct gpio_chip *chip = gpiod_to_chip(binding->data_pins[index]);

	return (struct offlet_pin){
		.get = (void *)chip->get,
		.chip = chip,
		.offset = binding->model->first_data_pin + index,
	};
}

int controller_claim(struct task *task, const struct task *earlier, char *why)
{
	const struct controller *controller = controller_of(&task->config);
	struct pi_bus *bus = &task->pi_bus;
	const struct binding *binding;
	int err;

	if (!*task->config.bus.controller)
		return 0;
	if (!controller || !controller->binding->is_ours)
		return refuse(why, HYPLET_CONTROLLER_REFUSED, "%s has just been unbound; try again",
			      task->config.bus.controller);
	binding = controller->binding;
	err = check_no_rival(task, earlier, why);
	if (!err)
		err = core_clock_divide(&binding->clock, &task->config, bus, why);
	if (err)
		return err;
	bus->registers = binding->registers;
	task->job.transfer.controller = bus;
	if (binding->model->protocol == HYPLET_SPI) {
		task->job.transfer.driver = &spi_on_pi;
		return 0;
	}
	bus->sda = level_reader(binding, 0);
	bus->scl = level_reader(binding, 1);
	task->job.transfer.driver = &i2c_on_pi;
	return 0;
}

static bool is_ours_on(const struct controller *controller, const struct device *device)
{
	return controller->binding->is_ours && &controller->binding->device->dev == device;
}

bool controller_is_used_by(const struct task *task, const struct device *device)
{
	const struct controller *controller = controller_of(&task->config);

	return controller && task_is_live(task) && is_ours_on(controller, device);
}

void controllers_note_unbind(const struct device *device)
{
	struct controller *controller;

	for_each_controller(controller)
		if (is_ours_on(controller, device))
			controller->binding->is_ours = false;
	controllers_review();
}

int controllers_init(void)
{
	for (unsigned int i = 0; i < PI_CONTROLLERS; i++) {
		controllers[i].binding = &bindings[i];
		INIT_WORK(&controllers[i].worker, rebind_as_needed);
	}
	return rebind_init();
}

/* No task is left. */
void controllers_exit(void)
{
	struct controller *controller;

	scoped_guard(mutex, &hyplet_lock)
		controllers_review();
	for_each_controller(controller)
		flush_work(&controller->worker);
	rebind_exit();
}
