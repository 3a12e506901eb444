// SPDX-License-Identifier: MIT
/* Finds the tasks' lines on the partition's GPIO chips, under the names that Linux would use. */
#include "common/util/quantities.h"
#include "partition_plan.h"
#include "references.h"
#include "uapi/gpio_banks.h"

#define CHIP_MOST_LINES 32
#define CHIP_USUAL_LINES 16

static bool is_chip(const struct board_node *node)
{
	return board_node_has(node, "gpio-controller");
}

/* As Linux labels the chip: /soc/gpio@10060000 is 10060000.gpio. */
static struct text label_of(const struct board_node *chip)
{
	const char *name = strrchr(chip->path, '/') + 1;
	struct manifest_region registers;
	struct text label;

	if (board_node_region(chip, 0, &registers))
		snprintf(label.s, sizeof(label.s), "%jx.%.*s", (uintmax_t)registers.address,
			 (int)strcspn(name, "@"), name);
	else
		COPY_TEXT(label.s, name);
	return label;
}

/* SiFive's chip has an interrupt for each line. */
static uint64_t line_count_of(const struct board_tree *board, const struct board_node *chip)
{
	const struct board_node *controller = interrupt_parent_of(board, chip);
	uint64_t cells = controller ? board_node_number(controller, "#interrupt-cells", 0) : 0;
	uint64_t count = CHIP_USUAL_LINES;
	int bytes;

	if (!board_node_is(chip, MANIFEST_CHIP_COMPATIBLE))
		return board_node_number(chip, "ngpios", UINT16_MAX);
	if (cells && fdt_getprop(chip->fdt, chip->offset, "interrupts", &bytes))
		count = bytes / sizeof(fdt32_t) / cells;
	count = board_node_number(chip, "ngpios", count);
	return count < CHIP_MOST_LINES ? count : CHIP_MOST_LINES;
}

void plan_chips(struct partition_plan *plan)
{
	struct manifest_settings *settings = &plan->settings;

	for_each_board_node(node, &plan->board) {
		const struct plan_device *device = plan_device_of(plan, node);
		struct manifest_region registers;

		if (!device || !board_node_is(node, MANIFEST_CHIP_COMPATIBLE) ||
		    !board_node_region(node, 0, &registers))
			continue;
		if (settings->chip_count == MANIFEST_MAX_CHIPS) {
			plan_error_at(plan, device->at,
				      "offlet's payload drives %d GPIO chips at most; remove %s",
				      MANIFEST_MAX_CHIPS, node->path);
			return;
		}
		if (registers.address >= MANIFEST_ADDRESS_LIMIT)
			plan_error_at(
				plan, device->at,
				"%s is past the %s that offlet's payload can reach; use another chip",
				node->path, size_text(MANIFEST_ADDRESS_LIMIT).s);
		plan->chips[settings->chip_count] = node;
		COPY_TEXT(settings->chips[settings->chip_count].name, label_of(node).s);
		settings->chips[settings->chip_count++].address = registers.address;
	}
}

struct board_line {
	const struct board_node *chip;
	uint64_t offset;
};

struct line_search {
	const char *name;
	size_t count; /* of the lines that match */
	struct board_line found[2]; /* the first and the last of those */
	const char *other_case; /* a name that differs only in letter case */
};

static void add_match(struct line_search *search, const struct board_node *chip, uint64_t offset)
{
	search->found[search->count ? 1 : 0] = (struct board_line){ chip, offset };
	search->count++;
}

static void search_chip(struct line_search *search, const struct board_node *chip)
{
	static const char names[] = "gpio-line-names";
	const char *colon = strrchr(search->name, ':');
	int count = fdt_stringlist_count(chip->fdt, chip->offset, names);
	struct text label = label_of(chip);
	size_t length = strlen(label.s);
	int64_t offset;

	if (colon == search->name + length && !strncmp(search->name, label.s, length) &&
	    !parse_integer(colon + 1, &offset) && offset >= 0) {
		add_match(search, chip, offset);
		return;
	}
	for (int i = 0; i < count; i++) {
		const char *name = fdt_stringlist_get(chip->fdt, chip->offset, names, i, NULL);

		if (!strcmp(name, search->name))
			add_match(search, chip, i);
		else if (!strcasecmp(name, search->name))
			search->other_case = name;
	}
}

static int refuse_unknown(const struct partition_plan *plan, const struct line_search *search)
{
	if (search->other_case)
		return fail(-ENOENT, "unknown line %s; did you mean %s?", search->name,
			    search->other_case);
	if (!plan->settings.chip_count)
		return fail(
			-ENOENT,
			"unknown line %s, and the partition has no GPIO chip that its payload can drive; add a " MANIFEST_CHIP_COMPATIBLE
			" to 'devices' in %s",
			search->name, plan->file->source.path);
	return fail(-ENOENT,
		    "unknown line %s; use one of the gpio-line-names of %s, or write %s:OFFSET",
		    search->name, plan->chips[0]->path, plan->settings.chips[0].name);
}

static int find_line(const struct partition_plan *plan, const char *name, struct board_line *line)
{
	struct line_search search = { .name = name };
	const struct board_line *found = search.found;

	for_each_board_node(node, &plan->board)
		if (is_chip(node) && (node->is_enabled || plan_device_of(plan, node)))
			search_chip(&search, node);
	if (!search.count)
		return refuse_unknown(plan, &search);
	if (search.count > 1)
		return fail(-ENOTUNIQ, "more than one line is named %s; write %s:%ju or %s:%ju",
			    name, label_of(found[0].chip).s, (uintmax_t)found[0].offset,
			    label_of(found[1].chip).s, (uintmax_t)found[1].offset);
	*line = found[0];
	return 0;
}

static int check_line(const struct partition_plan *plan, const char *name, struct board_line line)
{
	uint64_t count = line_count_of(&plan->board, line.chip);
	struct manifest_region registers;
	const struct board_node *reset;

	if (!board_node_is(line.chip, MANIFEST_CHIP_COMPATIBLE) ||
	    !board_node_region(line.chip, 0, &registers))
		return fail(
			-EOPNOTSUPP,
			"line %s is on %s, and the payload has a driver only for " MANIFEST_CHIP_COMPATIBLE
			"; use a line of such a chip, or run the task on a held hart",
			name, line.chip->path);
	if (!plan_device_of(plan, line.chip))
		return fail(-EBUSY,
			    "line %s is on %s, which Linux keeps; add it to 'devices' in %s", name,
			    line.chip->path, plan->file->source.path);
	if (line.offset >= count)
		return fail(-ENOENT, "line %s is past the %ju lines of %s; use a lower offset",
			    name, (uintmax_t)count, line.chip->path);
	reset = reset_node_of_line(&plan->board, line.chip, line.offset);
	if (reset)
		return fail(
			-EBUSY,
			"line %s is the reset line of %s, so the task would end both Linux and itself; use another line",
			name, reset->path);
	return 0;
}

static int resolve_pin(const struct partition_plan *plan, const struct task_line *written)
{
	const struct gpio_bank_layout *layout = gpio_bank_layout_of(MANIFEST_CHIP_DRIVER);
	struct hyplet_pin *pin = written->pin;
	struct board_line line;
	int err = find_line(plan, written->name, &line);

	if (err)
		return err;
	err = check_line(plan, written->name, line);
	if (err)
		return err;
	if (pin->bias == HYPLET_BIAS_DOWN)
		return fail(
			-EOPNOTSUPP,
			"line %s has no pull-down, only a pull-up; fit a resistor, and remove 'bias'",
			written->name);
	COPY_TEXT(pin->chip, label_of(line.chip).s);
	pin->offset = line.offset;
	pin->cost_ns = MANIFEST_PIN_COST_NS;
	if (pin->drive != HYPLET_OPEN_DRAIN)
		pin->bank = gpio_bank_place_of(layout, pin->offset).bank;
	return 0;
}

/* The first part of @head that has @pin's line, or NULL */
static const struct taskfile *user_of(const struct taskfile *head, const struct hyplet_pin *pin)
{
	for (size_t i = 0; i < head->part_count; i++) {
		const struct taskfile *part = head->parts[i];

		for (size_t n = 0; n < part->line_count; n++)
			if (!strcmp(part->lines[n].pin->chip, pin->chip) &&
			    part->lines[n].pin->offset == pin->offset)
				return part;
	}
	return NULL;
}

static void refuse_line_of_earlier_file(const struct partition_plan *plan,
					const struct checked *file, const struct task_line *line)
{
	for (size_t i = 0; plan->task_files[i] != file; i++) {
		const struct taskfile *user = user_of(plan->task_files[i]->task, line->pin);

		if (!user)
			continue;
		source_error(
			file->task->source, line->at,
			"task %s has line %s too; use another line, or make the two one circuit",
			user->config.name, line->name);
		return;
	}
}

void plan_lines(struct partition_plan *plan, struct checked *task_file)
{
	struct taskfile *head = task_file->task;

	for (size_t i = 0; i < head->part_count; i++) {
		struct taskfile *part = head->parts[i];

		for (size_t n = 0; n < part->line_count; n++) {
			const struct task_line *line = &part->lines[n];

			if (resolve_pin(plan, line)) {
				source_error(part->source, line->at, "%s", failure());
				continue;
			}
			taskfile_check_own_line(part, line);
			refuse_line_of_earlier_file(plan, task_file, line);
		}
	}
	taskfile_share_lines(head);
}
