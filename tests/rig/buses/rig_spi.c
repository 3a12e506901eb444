// SPDX-License-Identifier: GPL-2.0-only
/*
 * An MCP3208 ADC and an MCP4921 DAC on one SPI bus, in mode 0 or 3.
 *
 * The ADC's conversion number n, from 0, gives (1237 n + 512 channel + 100) mod 4096. So a sample
 * that is lost, repeated or shifted by a bit shows. The DAC keeps a list of the words that it got.
 */
#include <linux/module.h>

#include "rig_devices.h"

/* The ADC's clocks, counted from its start bit, which is 1 */
#define ADC_LAST_COMMAND_CLOCK 5
#define ADC_SAMPLING_CLOCK 6 /* its fall brings the null bit */
#define ADC_LAST_CLOCK 19
#define ADC_BITS 12

#define DAC_BITS 16
#define DAC_HISTORY 64

struct spi_part {
	struct clock_record clock;
	u64 selected_at, deselected_at;
	u64 shortest_lead; /* from its select to the clock's first rise */
	u64 shortest_rest; /* between two selects */
	unsigned int clocks;
	u32 shifted_in;
	u64 frames, aborted;
};

static struct spi_part adc, dac;
static struct spi_part *selected;
static u64 clashes; /* both were selected at once */
static bool miso;

static u64 conversions;
static u32 adc_answer; /* what is still to be sent, from the top bit down */

static u16 dac_words[DAC_HISTORY]; /* each that differed from the one before, as a ring */
static u64 dac_changes;

static bool adc_absent;
module_param(adc_absent, bool, 0600);

static void adc_convert(void)
{
	unsigned int channel = adc.shifted_in & 7;
	u32 sample = (1237 * conversions++ + 512 * channel + 100) % 4096;

	/* The null bit comes first. */
	adc_answer = sample << (31 - ADC_BITS);
}

static void clock_rises(struct spi_part *part, bool mosi)
{
	u64 now = rig_ticks();

	clock_record_rise(&part->clock, now);
	if (!part->clocks) {
		part->shortest_lead = min(part->shortest_lead, now - part->selected_at);
		/* The ADC waits for its start bit. */
		if (part == &adc && !mosi)
			return;
	}
	part->clocks++;
	if (part->clocks > DAC_BITS)
		return;
	part->shifted_in = part->shifted_in << 1 | mosi;
	if (part == &adc && part->clocks == ADC_LAST_COMMAND_CLOCK)
		adc_convert();
}

static void clock_falls(struct spi_part *part)
{
	clock_record_fall(&part->clock, rig_ticks());
	if (part == &adc && part->clocks >= ADC_SAMPLING_CLOCK) {
		miso = adc_answer >> 31;
		adc_answer <<= 1;
	}
}

void rig_spi_clock(bool level, bool mosi)
{
	struct spi_part *part = selected;

	if (!part)
		return;
	if (level)
		clock_rises(part, mosi);
	else
		clock_falls(part);
}

bool rig_spi_miso(void)
{
	return miso;
}

static void begin_frame(struct spi_part *part)
{
	part->selected_at = rig_ticks();
	if (part->deselected_at)
		part->shortest_rest =
			min(part->shortest_rest, part->selected_at - part->deselected_at);
	part->clocks = 0;
	part->shifted_in = 0;
	if (selected)
		clashes++;
	selected = part;
}

/* Returns whether the frame was whole. A select with no clocks is no frame at all. */
static bool end_frame(struct spi_part *part, unsigned int whole_clocks)
{
	if (selected != part)
		return false;
	selected = NULL;
	miso = true;
	part->deselected_at = rig_ticks();
	if (part->clocks >= whole_clocks) {
		part->frames++;
		return true;
	}
	if (part->clocks)
		part->aborted++;
	return false;
}

void rig_spi_select_adc(bool level)
{
	if (level)
		end_frame(&adc, ADC_LAST_CLOCK);
	else if (!READ_ONCE(adc_absent))
		begin_frame(&adc);
}

/* The DAC's LDAC is tied low, so a word takes effect as its select rises. */
void rig_spi_select_dac(bool level)
{
	if (!level) {
		begin_frame(&dac);
		return;
	}
	if (!end_frame(&dac, DAC_BITS))
		return;
	if (!dac_changes || dac.shifted_in != dac_words[(dac_changes - 1) % DAC_HISTORY])
		dac_words[dac_changes++ % DAC_HISTORY] = dac.shifted_in;
}

static void reset_part(struct spi_part *part)
{
	*part = (struct spi_part){ .shortest_lead = U64_MAX, .shortest_rest = U64_MAX };
	clock_record_reset(&part->clock);
}

void rig_spi_reset(void)
{
	selected = NULL;
	reset_part(&adc);
	reset_part(&dac);
	clashes = 0;
	conversions = 0;
	dac_changes = 0;
	miso = true;
	adc_absent = false;
}

static void show_part(struct seq_file *file, const char *name, const struct spi_part *part)
{
	seq_printf(file, ", \"%s\": {\"frames\": %llu, \"aborted\": %llu, \"clashes\": %llu", name,
		   part->frames, part->aborted, clashes);
	show_clock_record(file, &part->clock);
	show_shortest(file, "lead_ns", part->shortest_lead);
	show_shortest(file, "rest_ns", part->shortest_rest);
}

void rig_spi_show(struct seq_file *file)
{
	u64 end = READ_ONCE(dac_changes), first = end - min_t(u64, end, DAC_HISTORY);

	show_part(file, "adc", &adc);
	seq_printf(file, ", \"conversions\": %llu}", conversions);
	show_part(file, "dac", &dac);
	seq_puts(file, ", \"words\": [");
	for (u64 i = first; i < end; i++)
		seq_printf(file, "%s%u", i == first ? "" : ", ", dac_words[i % DAC_HISTORY]);
	seq_puts(file, "]}");
}
