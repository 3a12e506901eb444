// SPDX-License-Identifier: MIT
#include "unit.h"

#include "uapi/histogram.h"
#include "common/report/report.h"

#define SAMPLES 10000

static struct hyplet_stats stats;

static int rising(const void *a, const void *b)
{
	return (*(const u64 *)a > *(const u64 *)b) - (*(const u64 *)a < *(const u64 *)b);
}

static void check_percentile(const json_t *report, const char *key, u64 exact)
{
	assert_in_range(report_integer(report, key), exact, exact + exact / 128);
}

static void percentiles_never_flatter_and_are_within_a_bucket(void **state)
{
	static u64 samples[SAMPLES];

	for (int bits = 1; bits <= 40; bits++) {
		auto_json json_t *report = NULL;

		stats_clear(&stats);
		for (int i = 0; i < SAMPLES; i++)
			stats_add(&stats, samples[i] = pick(0, 1ULL << bits) >> pick(0, 12), i);
		report = report_lateness(&stats);
		assert_int_equal(samples[report_integer(report, "max_at_ns")],
				 report_integer(report, "max"));
		qsort(samples, SAMPLES, sizeof(samples[0]), rising);
		assert_int_equal(report_integer(report, "min"), samples[0]);
		assert_int_equal(report_integer(report, "max"), samples[SAMPLES - 1]);
		check_percentile(report, "p50", samples[SAMPLES / 2 - 1]);
		check_percentile(report, "p99", samples[SAMPLES * 99 / 100 - 1]);
		check_percentile(report, "p999", samples[SAMPLES * 999 / 1000 - 1]);
	}
}

/* Half are 100 ns late and half 900, and the squares are past 64 bits. */
static void ten_years_at_a_megahertz_fit(void **state)
{
	const u64 half = 10ULL * 366 * 86400 * 1000000 / 2;
	const u128 squares = (u128)half * (100 * 100 + 900 * 900);
	auto_json json_t *report = NULL;

	stats = (struct hyplet_stats){
		2 * half, 1000 * half, (u64)squares, squares >> 64, 100, 900
	};
	stats.buckets[stats_bucket(100)] = stats.buckets[stats_bucket(900)] = half;
	stats_add(&stats, 500, 0);
	report = report_lateness(&stats);
	assert_float_equal(report_number(report, "mean"), 500, 0.001);
	assert_float_equal(report_number(report, "stddev"), 400, 0.001);
	assert_int_equal(report_integer(report, "p99"), 900);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(percentiles_never_flatter_and_are_within_a_bucket),
		cmocka_unit_test(ten_years_at_a_megahertz_fit),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
