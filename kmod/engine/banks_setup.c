// SPDX-License-Identifier: GPL-2.0-only OR MIT
#include "banks_setup.h"

#include "offlets/builtin.h"

static bank_register register_of(const struct bank_chip *chip, unsigned int bank,
				 unsigned int offset)
{
	if (!chip->registers)
		return NULL;
	return chip->registers + ((bank - 1) * chip->layout->stride + offset) / sizeof(u32);
}

/* Only the poller takes lines together. Returns NULL if this one must go by itself. */
static struct bank *find_or_add_bank(const struct job *job, struct banks *banks,
				     const struct bank_chip *chip, unsigned int number)
{
	struct bank *bank = banks->at;

	if (!number || job->ops != &offlet_poller.ops)
		return NULL;
	for (; bank < banks->at + banks->count; bank++)
		if (bank->chip == chip->chip && bank->number == number)
			return bank;
	if (banks->count == JOB_MAX_BANKS)
		return NULL;
	banks->count++;
	bank->level = register_of(chip, number, chip->layout->level);
	bank->seen = BANK_NOT_READ_YET;
	bank->kind = chip->layout->kind;
	bank->set = register_of(chip, number, chip->layout->set);
	bank->clear = register_of(chip, number, chip->layout->clear);
	bank->rests_high = true;
	bank->number = number;
	bank->chip = chip->chip;
	bank->get_several = chip->get_several;
	bank->set_several = chip->set_several;
	return bank;
}

static void add_translation(struct bank *bank, unsigned int from_bit, unsigned int to_bit)
{
	for (unsigned int value = 0; value < 16; value++)
		if (value >> from_bit % 4 & 1)
			bank->table[from_bit / 4][value] |= 1U << to_bit;
}

static void add_pin(struct banks *banks, struct bank *bank, unsigned int index, bool active_low)
{
	bank->pins |= 1U << index;
	banks->pins |= 1U << index;
	banks->active_low |= (u32)active_low << index;
}

void banks_add_input(struct job *job, unsigned int index, struct hyplet_pin *pin,
		     const struct bank_chip *chip)
{
	struct gpio_bank_place place = gpio_bank_place_of(chip->layout, pin->offset);
	struct bank *bank = find_or_add_bank(job, &job->input_banks, chip, place.bank);
	struct offlet_pin *input = &job->io.inputs[index];

	pin->bank = bank ? place.bank : 0;
	if (!bank)
		return;
	bank->lines |= 1U << place.bit;
	if (!pin->debounce_ns) {
		add_translation(bank, place.bit, index);
		add_pin(&job->input_banks, bank, index, pin->active_low);
		return;
	}
	/* Its filter asks for it line by line, and gets what the bank's one read has seen. */
	input->get = poller_get_as_seen;
	input->chip = bank;
	input->offset = place.bit;
}

static void add_stores(struct line_store stores[2], const struct bank_chip *chip,
		       struct gpio_bank_place place)
{
	bank_register set = register_of(chip, place.bank, chip->layout->set);
	bank_register clear = register_of(chip, place.bank, chip->layout->clear);
	u32 line = 1U << place.bit;

	if (chip->layout->kind == GPIO_BANK_MASKED) {
		stores[0] = (struct line_store){ set + line, 0 };
		stores[1] = (struct line_store){ set + line, line };
	} else if (chip->layout->kind == GPIO_BANK_SET_CLEAR) {
		stores[0] = (struct line_store){ clear, line };
		stores[1] = (struct line_store){ set, line };
	}
}

void banks_add_output(struct job *job, unsigned int index, struct hyplet_pin *pin,
		      const struct bank_chip *chip)
{
	struct gpio_bank_place place = gpio_bank_place_of(chip->layout, pin->offset);
	struct bank *bank;

	pin->bank = 0;
	/* An open-drain output changes its direction, which is under a lock of the driver's. */
	if (!place.bank || pin->drive == HYPLET_OPEN_DRAIN)
		return;
	add_stores(job->stores[index], chip, place);
	if (chip->layout->needs_read_back)
		job->output_banks.read_back = register_of(chip, place.bank, chip->layout->level);
	bank = find_or_add_bank(job, &job->output_banks, chip, place.bank);
	if (!bank)
		return;
	pin->bank = place.bank;
	bank->lines |= 1U << place.bit;
	if ((pin->safe == HYPLET_SAFE_ACTIVE) == pin->active_low)
		bank->rests_high = false;
	add_translation(bank, index, place.bit);
	add_pin(&job->output_banks, bank, index, pin->active_low);
}

void banks_finish(struct job *job)
{
	const struct banks *banks = &job->input_banks;
	u32 all_inputs = all_pins(job->io.input_count);

	if (banks->count == 1 && banks->at[0].level && banks->pins == all_inputs)
		job->ops = &poller_on_one_bank;
}
