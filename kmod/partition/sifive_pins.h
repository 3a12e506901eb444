/* SPDX-License-Identifier: GPL-2.0-only */
/* The payload's driver for SiFive's GPIO chip. The partition has the whole chip, so it has no lock.
 */
#ifndef PARTITION_SIFIVE_PINS_H
#define PARTITION_SIFIVE_PINS_H

#include "engine/job.h"
#include "protocol/manifest.h"

/* Give every task's lines their directions, with each output at its safe level. */
void sifive_pins_configure(const struct manifest *manifest);

/* After that and job_init(): fill in the drivers and the banks of the job's pins. */
void sifive_pins_connect(struct job *job, struct hyplet_config *config);

#endif
