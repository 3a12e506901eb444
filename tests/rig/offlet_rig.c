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
 *
 * The parameter read_ns makes every read that slow, as on a chip behind a bus.
 * /proc/offlet_rig shows each line's level, its edges as an output, and its last high time.
 */
#include <linux/gpio/driver.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <asm/arch_timer.h>

#define SPARE_LINES 64
#define SONAR_TRIGGER_NS 10000
#define SONAR_BURST_NS 450000
#define NEC_UNIT_NS 562500
#define NEC_PERIOD_NS 108000000

enum source { LEVEL, FOLLOW, SONAR, SQUARE, NEC, BROKEN };

struct rig_line {
	enum source source;
	const struct rig_line *from;
	u64 values[3];
	bool output, level;
	u64 rose_ns, fell_ns, edges;
};

/* The Pi's names that the virt board's own chip doesn't take */
static const unsigned char pi_numbers[] = { 2,	3,  5,	6,  7,	8,  9,	10, 11, 12,
					    13, 14, 15, 16, 19, 20, 21, 23, 24 };

#define LINES (ARRAY_SIZE(pi_numbers) + SPARE_LINES)

static struct rig_line lines[LINES];
static char name_text[LINES][8];
static const char *names[LINES];
static u64 tick_ns; /* with 32 bits of fraction */
static unsigned int read_ns;
module_param(read_ns, uint, 0600);

static u64 rig_now(void)
{
	isb();
	return mul_u64_u64_shr(read_sysreg(cntvct_el0), tick_ns, 32);
}

static bool nec_burst(u32 bits, u64 ns)
{
	u64 unit = ns % NEC_PERIOD_NS / NEC_UNIT_NS, at = 24;

	for (int bit = 0; bit < 32 && at < unit; bit++)
		at += bits >> bit & 1 ? 4 : 2;
	return unit < 16 || unit == at;
}

static int level_at(const struct rig_line *line, u64 now)
{
	const struct rig_line *from = line->from;
	const u64 *values = line->values;

	if (line->output)
		return line->level;
	switch (line->source) {
	case FOLLOW:
		if (from->level)
			return now - from->rose_ns >= values[0];
		return from->edges && now - from->fell_ns < values[0] &&
		       now - from->rose_ns >= values[0];
	case SONAR:
		return !from->level && from->fell_ns - from->rose_ns >= SONAR_TRIGGER_NS &&
		       now - from->fell_ns - SONAR_BURST_NS < values[0];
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

static void drive(struct rig_line *line, bool level)
{
	if (level == line->level)
		return;
	if (level)
		line->rose_ns = rig_now();
	else
		line->fell_ns = rig_now();
	line->level = level;
	line->edges++;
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
	static const char *const sources[] = {
		"level", "follow", "sonar", "square", "nec", "broken"
	};
	char name[8], kind[8], other[8];
	int used, index, source, from = 0;
	u64 values[3] = {};

	if (sscanf(text, "%7s %7s %n", name, kind, &used) != 2)
		return -EINVAL;
	index = match_string(names, LINES, name);
	source = match_string(sources, ARRAY_SIZE(sources), kind);
	if (source == FOLLOW || source == SONAR) {
		if (sscanf(text + used, "%7s %llu", other, values) != 2)
			return -EINVAL;
		from = match_string(names, LINES, other);
	} else if (sscanf(text + used, "%llu %llu %llu", values, values + 1, values + 2) < 1) {
		return -EINVAL;
	}
	if (index < 0 || source < 0 || from < 0 || (source == SQUARE && !values[0]))
		return -EINVAL;
	lines[index].from = &lines[from];
	memcpy(lines[index].values, values, sizeof(values));
	lines[index].source = source;
	return 0;
}
module_param_call(wire, wire, NULL, NULL, 0200);

static int show(struct seq_file *file, void *unused)
{
	for (size_t i = 0; i < LINES; i++)
		seq_printf(file, "%s %d %llu %lld\n", names[i], level_at(&lines[i], rig_now()),
			   lines[i].edges, lines[i].fell_ns - lines[i].rose_ns);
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

/* It stays for the guest's life. The first wiring suits the files in tasks/. */
static int __init rig_init(void)
{
	static const char *const bench[] = {
		"GPIO5 square 10000000 5000000 0",  "GPIO6 square 10000000 5000000 2500000",
		"GPIO14 square 20000000 1500000 0", "GPIO16 nec 4010852160",
		"GPIO21 follow GPIO20 2122000",	    "GPIO24 sonar GPIO23 5823773",
	};
	int err = 0;

	tick_ns = ((u64)NSEC_PER_SEC << 32) / arch_timer_get_cntfrq();
	for (size_t i = 0; i < LINES; i++) {
		if (i < ARRAY_SIZE(pi_numbers))
			snprintf(name_text[i], sizeof(name_text[i]), "GPIO%u", pi_numbers[i]);
		else
			snprintf(name_text[i], sizeof(name_text[i]), "RIG%u",
				 (u8)(i - ARRAY_SIZE(pi_numbers)));
		names[i] = name_text[i];
	}
	for (size_t i = 0; !err && i < ARRAY_SIZE(bench); i++)
		err = wire(bench[i], NULL);
	proc_create_single("offlet_rig", 0444, NULL, show);
	if (err)
		return err;
	err = platform_driver_register(&driver);
	if (err)
		return err;
	return PTR_ERR_OR_ZERO(platform_device_register_simple("offlet-rig", -1, NULL, 0));
}
module_init(rig_init);

MODULE_DESCRIPTION("Exact sensors for offlet's tests");
MODULE_LICENSE("GPL");
