// SPDX-License-Identifier: MIT
#include "driven_line.h"

#include "pin_recorder.h"
#include "simulator.h"

static void pull(struct driven_line *line, enum line_driver driver, bool is_pulled)
{
	if (line->is_pulled[driver] == is_pulled)
		return;
	line->is_pulled[driver] = is_pulled;
	if (line->is_polled)
		simulator_note_edge();
	if (line->recorder)
		pin_recorder_set(line, simulator_now_ns());
}

void driven_line_set(void *chip, unsigned int driver, int level)
{
	struct driven_line *line = chip;

	pull(line, driver, (bool)level == line->is_inverted);
	if (line->read_back)
		pull(line->read_back, driver, (bool)level == line->pulls_when_high);
}

int driven_line_get(void *chip, unsigned int unused)
{
	return driven_line_level(chip);
}
