// SPDX-License-Identifier: GPL-2.0-only
/*
 * A GPIO chip for tests, whose inputs are exact functions of the counter and of its outputs.
 * Write one of these to /sys/module/offlet_rig/parameters/wire; times are in nanoseconds:
 *
 *   LINE level 0|1
 *   LINE broken ERRNO               each read fails
 *   LINE follow OUTPUT DELAY        a loop-back, or a light gate
 *   LINE sonar OUTPUT ECHO          an HC-SR04; an ECHO of 0 never comes
 *   LINE square PERIOD HIGH DELAY   two of them make an encoder
 *   LINE nec BITS                   a remote's frame every 108 ms, active low
 *   LINE encoder WHEEL CHANNEL      of the rover's left (0) or right (1) motor; A is 0 and B is 1
 *   LINE wall OUTPUT MM             an HC-SR04 on the rover, which started this far from a wall
 *
 * With "@TIME " before it, the change comes when the rig's clock reaches that time.
 *
 * Write 1 to the parameter rover to wire the rig for examples/rover.yaml, at rest and 3 m from a
 * wall, and 0 for the first wiring again. /proc/offlet_rover shows the clock, the wheels, and when
 * each output last rose and fell, as JSON.
 *
 * The parameters read_ns and write_ns make every access that slow, as on a chip behind a bus.
 * /proc/offlet_rig shows each line's level, its edges as an output, and its last high time.
 * edge_log.c can record every edge.
 *
 * The module has a second chip, with two-way wires and devices on them: see buses/bus_chip.c.
 * With board_chip=1 it has a third, for a board with no GPIO of its own: see board_chip.c.
 */
#include <linux/gpio/driver.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/slab.h>

#include "board_chip.h"
#include "buses/bus_chip.h"
#include "edge_log.h"
#include "motor.h"
#include "rig_cpu.h"

#define SPARE_LINES 64
#define SONAR_TRIGGER_NS 10000
#define SONAR_BURST_NS 450000
#define SONAR_MM_NS 5824 /* there and back, at 20C */
#define SONAR_NEAREST_MM 20
#define SONAR_FARTHEST_MM 4000
#define SONAR_NOTHING_NS 38000000
#define NEC_UNIT_NS 562500
#define NEC_PERIOD_NS 108000000

enum source { LEVEL, FOLLOW, SONAR, SQUARE, NEC, BROKEN, ENCODER, WALL };

/* A held core may stall halfway through reading one, so none is ever changed or freed. */
struct wiring {
	enum source source;
	const struct rig_line *from;
	u64 values[3];
	u64 since_ns;
	const struct wiring *earlier; /* what holds before since_ns */
};

struct rig_line {
	const struct wiring *wiring; /* the one that was written last */
	bool output, level;
	u64 rose_ns, fell_ns, edges;
	struct wheel *wheel; /* the one that this output drives, if any */
	s64 fell_at_mm; /* how far the rover had come at fell_ns */
};

struct wheel {
	struct motor motor;
	struct rig_line *out, *dir;
};

/* The Pi's names that the virt board's own chip doesn't take */
static const unsigned char pi_numbers[] = { 2,	3,  5,	6,  7,	8,  9,	10, 11, 12,
					    13, 14, 15, 16, 19, 20, 21, 23, 24 };

#define LINES (ARRAY_SIZE(pi_numbers) + SPARE_LINES)

static const struct wiring unwired = { .source = LEVEL };
static struct rig_line lines[LINES];
static char name_text[LINES][8];
static const char *names[LINES];
static struct wheel wheels[2];
static bool has_rover;
static u64 tick_ns; /* with 32 bits of fraction */
static unsigned int read_ns;
module_param(read_ns, uint, 0600);
static unsigned int write_ns;
module_param(write_ns, uint, 0600);
static bool board_chip;
module_param(board_chip, bool, 0400);

static u64 rig_now(void)
{
	return mul_u64_u64_shr(rig_ticks(), tick_ns, 32);
}

static bool nec_burst(u32 bits, u64 ns)
{
	u64 unit = ns % NEC_PERIOD_NS / NEC_UNIT_NS, at = 24;

	for (int bit = 0; bit < 32 && at < unit; bit++)
		at += bits >> bit & 1 ? 4 : 2;
	return unit < 16 || unit == at;
}

/* It goes straight, as far as the mean of its wheels. */
static s64 rover_travel_mm(u64 now)
{
	return (motor_travel_ns(&wheels[0].motor, now) + motor_travel_ns(&wheels[1].motor, now)) /
	       (2 * MOTOR_MM_NS);
}

/* A leads B as the count rises. */
static bool encoder_level(const struct wheel *wheel, bool is_b, u64 now)
{
	return (motor_count(&wheel->motor, now) + !is_b) & 2;
}

static bool is_echoing(const struct rig_line *trigger, u64 echo_ns, u64 now)
{
	return !trigger->level && trigger->fell_ns - trigger->rose_ns >= SONAR_TRIGGER_NS &&
	       now - trigger->fell_ns - SONAR_BURST_NS < echo_ns;
}

static const struct wiring *wiring_at(const struct rig_line *line, u64 ns)
{
	/* Pairs with the release in wire(). */
	const struct wiring *wiring = smp_load_acquire(&line->wiring);

	while (ns < wiring->since_ns)
		wiring = wiring->earlier;
	return wiring;
}

/* A ping finds the wall where it was as the trigger ended. */
static u64 wall_echo_ns(const struct rig_line *line, const struct rig_line *trigger)
{
	s64 mm = (s64)wiring_at(line, trigger->fell_ns)->values[0] - trigger->fell_at_mm;

	if (mm > SONAR_FARTHEST_MM)
		return SONAR_NOTHING_NS;
	return max_t(s64, mm, SONAR_NEAREST_MM) * SONAR_MM_NS;
}

static int level_at(const struct rig_line *line, u64 now)
{
	const struct wiring *wiring = wiring_at(line, now);
	const struct rig_line *from = wiring->from;
	const u64 *values = wiring->values;

	if (line->output)
		return line->level;
	switch (wiring->source) {
	case FOLLOW:
		if (from->level)
			return now - from->rose_ns >= values[0];
		return from->edges && now - from->fell_ns < values[0] &&
		       now - from->rose_ns >= values[0];
	case SONAR:
		return is_echoing(from, values[0], now);
	case WALL:
		return is_echoing(from, wall_echo_ns(line, from), now);
	case ENCODER:
		return encoder_level(&wheels[values[0]], values[1], now);
	case SQUARE:
		return (now - values[2]) % values[0] < values[1];
	case NEC:
		return !nec_burst(values[0], now);
	case BROKEN:
		return -(int)values[0];
	default:
		return values[0];
	}
}

/* A slow read sees the line as it is halfway through. */
static int rig_get(struct gpio_chip *chip, unsigned int offset)
{
	u64 now = rig_now();

	while (read_ns && rig_now() < now + read_ns)
		;
	return level_at(&lines[offset], now + read_ns / 2);
}

static void move_rover(struct rig_line *line)
{
	struct wheel *wheel = line->wheel;

	if (wheel)
		motor_drive(&wheel->motor, wheel->out->level * (wheel->dir->level ? -1 : 1),
			    max(line->rose_ns, line->fell_ns));
	else if (!line->level)
		line->fell_at_mm = rover_travel_mm(line->fell_ns);
}

/* A slow write moves the line as it ends. */
static void await_slow_write(void)
{
	u64 until = rig_now() + write_ns;

	while (rig_now() < until)
		;
}

static void drive(struct rig_line *line, bool level)
{
	if (write_ns)
		await_slow_write();
	if (level == line->level)
		return;
	if (level)
		line->rose_ns = rig_now();
	else
		line->fell_ns = rig_now();
	line->level = level;
	line->edges++;
	if (edge_log_is_on)
		edge_log_add(names[line - lines], level, max(line->rose_ns, line->fell_ns));
	if (has_rover)
		move_rover(line);
}

#ifdef SET_RETURNS
static int rig_set(struct gpio_chip *chip, unsigned int offset, int level)
{
	drive(&lines[offset], level);
	return 0;
}
#else
static void rig_set(struct gpio_chip *chip, unsigned int offset, int level)
{
	drive(&lines[offset], level);
}
#endif

static int rig_input(struct gpio_chip *chip, unsigned int offset)
{
	lines[offset].output = false;
	return 0;
}

static int rig_output(struct gpio_chip *chip, unsigned int offset, int level)
{
	lines[offset].output = true;
	drive(&lines[offset], level);
	return 0;
}

static int rig_direction(struct gpio_chip *chip, unsigned int offset)
{
	return lines[offset].output ? GPIO_LINE_DIRECTION_OUT : GPIO_LINE_DIRECTION_IN;
}

static int wire(const char *text, const struct kernel_param *unused)
{
	static const char *const sources[] = { "level", "follow", "sonar",   "square",
					       "nec",	"broken", "encoder", "wall" };
	char name[8], kind[8], other[8];
	int used, index, source, from = 0;
	u64 values[3] = {}, at_ns = 0;
	struct wiring *wiring;

	if (sscanf(text, "@%llu %n", &at_ns, &used) == 1)
		text += used;
	if (sscanf(text, "%7s %7s %n", name, kind, &used) != 2)
		return -EINVAL;
	index = match_string(names, LINES, name);
	source = match_string(sources, ARRAY_SIZE(sources), kind);
	if (source == FOLLOW || source == SONAR || source == WALL) {
		if (sscanf(text + used, "%7s %llu", other, values) != 2)
			return -EINVAL;
		from = match_string(names, LINES, other);
	} else if (sscanf(text + used, "%llu %llu %llu", values, values + 1, values + 2) < 1) {
		return -EINVAL;
	}
	if (index < 0 || source < 0 || from < 0 || (source == SQUARE && !values[0]))
		return -EINVAL;
	if (source == ENCODER && values[0] >= ARRAY_SIZE(wheels))
		return -EINVAL;

	wiring = kmalloc(sizeof(*wiring), GFP_KERNEL);
	if (!wiring)
		return -ENOMEM;
	*wiring = (struct wiring){
		.source = source,
		.from = &lines[from],
		.values = { values[0], values[1], values[2] },
		.since_ns = at_ns,
		.earlier = lines[index].wiring,
	};
	/* Pairs with the acquire in wiring_at(). */
	smp_store_release(&lines[index].wiring, wiring);
	return 0;
}
module_param_call(wire, wire, NULL, NULL, 0200);

/* It suits the files in tasks/. */
static const char *const first_wiring[] = {
	"GPIO5 square 10000000 5000000 0",
	"GPIO6 square 10000000 5000000 2500000",
	"GPIO13 square 20000000 1500000 0",
	"GPIO16 nec 4010852160",
	"GPIO21 follow GPIO20 2122000",
	"GPIO24 sonar GPIO23 5823773",
	"GPIO8 level 0",
	"GPIO10 level 0",
	"GPIO11 level 0",
	"GPIO19 level 0",
	NULL,
};

/* GPIO11 is the e-stop, whose closed contact holds it low. */
static const char *const rover_wiring[] = {
	"GPIO5 encoder 0 0",	  "GPIO6 encoder 0 1",	     "GPIO16 encoder 1 0",
	"GPIO19 encoder 1 1",	  "GPIO24 wall GPIO23 3000", "GPIO8 wall GPIO7 3000",
	"GPIO10 wall GPIO9 3000", "GPIO11 level 0",	     NULL,
};

static int wire_all(const char *const *texts)
{
	int err = 0;

	for (; !err && *texts; texts++)
		err = wire(*texts, NULL);
	return err;
}

static void fit_wheel(struct wheel *wheel, const char *out, const char *dir)
{
	*wheel = (struct wheel){
		.out = &lines[match_string(names, LINES, out)],
		.dir = &lines[match_string(names, LINES, dir)],
	};
	wheel->out->wheel = wheel;
	wheel->dir->wheel = wheel;
}

static int rover(const char *text, const struct kernel_param *unused)
{
	has_rover = false;
	if (*text != '1')
		return wire_all(first_wiring);
	fit_wheel(&wheels[0], "GPIO12", "GPIO20");
	fit_wheel(&wheels[1], "GPIO13", "GPIO21");
	has_rover = true;
	return wire_all(rover_wiring);
}
module_param_call(rover, rover, NULL, NULL, 0200);

static int show_rover(struct seq_file *file, void *unused)
{
	const struct motor *left = &wheels[0].motor, *right = &wheels[1].motor;
	u64 now = rig_now();

	seq_printf(file, "{\"now_ns\": %llu, \"travel_mm\": %lld", now, rover_travel_mm(now));
	seq_printf(file, ", \"counts\": [%lld, %lld], \"speeds\": [%lld, %lld]",
		   motor_count(left, now), motor_count(right, now), motor_speed(left, now),
		   motor_speed(right, now));
	for (size_t i = 0; i < LINES; i++)
		if (lines[i].edges)
			seq_printf(file, ", \"%s\": {\"rose_ns\": %llu, \"fell_ns\": %llu}",
				   names[i], lines[i].rose_ns, lines[i].fell_ns);
	seq_puts(file, "}\n");
	return 0;
}

static int show(struct seq_file *file, void *unused)
{
	for (size_t i = 0; i < LINES; i++)
		seq_printf(file, "%s %d %llu %lld\n", names[i], level_at(&lines[i], rig_now()),
			   lines[i].edges, lines[i].fell_ns - lines[i].rose_ns);
	bus_chip_show_lines(file);
	return 0;
}

static void describe(struct gpio_chip *chip, const char *label, const char *const *line_names,
		     u16 count)
{
	*chip = (struct gpio_chip){
		.label = label,
		.owner = THIS_MODULE,
		.base = -1,
		.ngpio = count,
		.names = line_names,
		.get = rig_get,
		.set = rig_set,
		.get_direction = rig_direction,
		.direction_input = rig_input,
		.direction_output = rig_output,
	};
}

static int rig_probe(struct platform_device *device)
{
	struct gpio_chip *chip = devm_kzalloc(&device->dev, sizeof(*chip), GFP_KERNEL);

	if (!chip)
		return -ENOMEM;
	if (device->id == BUS_CHIP_ID)
		bus_chip_describe(chip);
	else if (device->id == BOARD_CHIP_ID)
		board_chip_describe(chip);
	else
		describe(chip, "offlet-rig", names, LINES);
	chip->parent = &device->dev;
	return devm_gpiochip_add_data(&device->dev, chip, NULL);
}

static struct platform_driver driver = { .probe = rig_probe, .driver.name = "offlet-rig" };

/* A second chip, whose driver offlet doesn't know and whose first line's name is taken */
static int stranger(const char *text, const struct kernel_param *unused)
{
	static const char *const taken[] = { "GPIO17", NULL };
	static struct gpio_chip chip;

	if (chip.gpiodev)
		gpiochip_remove(&chip);
	describe(&chip, "stranger", taken, ARRAY_SIZE(taken));
	return *text == '1' ? gpiochip_add_data(&chip, NULL) : 0;
}
module_param_call(stranger, stranger, NULL, NULL, 0200);

static int add_chip(int id)
{
	return PTR_ERR_OR_ZERO(platform_device_register_simple("offlet-rig", id, NULL, 0));
}

/* It goes first, so that it is gpiochip0, as a board's own chip would be. */
static int add_board_chip(void)
{
	int err = board_chip_init();

	if (err)
		return err;
	return add_chip(BOARD_CHIP_ID);
}

/* It stays for the guest's life. */
static int __init rig_init(void)
{
	int err;

	tick_ns = ((u64)NSEC_PER_SEC << 32) / rig_ticks_a_second();
	for (size_t i = 0; i < LINES; i++) {
		if (i < ARRAY_SIZE(pi_numbers))
			snprintf(name_text[i], sizeof(name_text[i]), "GPIO%u", pi_numbers[i]);
		else
			snprintf(name_text[i], sizeof(name_text[i]), "RIG%u",
				 (u8)(i - ARRAY_SIZE(pi_numbers)));
		names[i] = name_text[i];
		lines[i].wiring = &unwired;
	}
	err = wire_all(first_wiring);
	proc_create_single("offlet_rover", 0444, NULL, show_rover);
	proc_create_single("offlet_rig", 0444, NULL, show);
	edge_log_init();
	if (err)
		return err;
	err = platform_driver_register(&driver);
	if (err)
		return err;
	if (board_chip) {
		err = add_board_chip();
		if (err)
			return err;
	}
	err = add_chip(PLATFORM_DEVID_NONE);
	if (err)
		return err;
	bus_chip_init();
	return add_chip(BUS_CHIP_ID);
}
module_init(rig_init);

MODULE_DESCRIPTION("Exact sensors for offlet's tests");
MODULE_LICENSE("GPL");
