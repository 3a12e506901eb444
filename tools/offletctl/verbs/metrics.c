// SPDX-License-Identifier: MIT
/* offletctl metrics, which is also the process of offlet-metrics.service */
#include "client/fetch.h"
#include "client/unit_states.h"
#include "options.h"
#include "output/machine_metrics.h"
#include "output/sink.h"
#include "output/whole_file.h"

/* A daemon that doesn't answer is no error here. It is what the metrics then have to tell. */
static void put_metrics(FILE *stream)
{
	auto_bus sd_bus *bus = NULL;
	auto_json json_t *status = fetch_status_if_up(&bus);
	auto_json json_t *units = unit_states_fetch(bus);
	auto_json json_t *enabled = enabled_tasks();

	export_machine_metrics(stream, status, units, enabled);
}

static int replace_file(const char *path)
{
	auto_free char *text = NULL;
	size_t size;
	FILE *memory = open_memstream(&text, &size);

	if (!memory)
		return fail_memory();
	put_metrics(memory);
	if (fclose(memory))
		return fail_memory();
	return whole_file_write(path, text, size);
}

static int metrics_main(const struct options *options)
{
	static const char *const no_inputs[] = { NULL };
	struct sink sink = {};
	int err;

	if (whole_file_suits(options->output))
		return replace_file(options->output);
	err = sink_open(&sink, options->output, no_inputs);
	if (err)
		return err;
	sink_begin(&sink);
	put_metrics(sink.stream);
	err = sink_flush(&sink);
	sink_close(&sink);
	return err == -EPIPE ? 0 : err;
}

const struct verb verb_metrics = {
	.name = "metrics",
	.summary = "Write the state of every task and core, for Prometheus",
	.arguments = "",
	.options = { OPTION_METRICS_OUTPUT },
	.examples = { "", "--output /var/lib/prometheus/node-exporter/offlet.prom" },
	.run = metrics_main,
};
