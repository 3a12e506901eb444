/* SPDX-License-Identifier: MIT */
/* Asking the daemon for reports. */
#ifndef CLIENT_FETCH_H
#define CLIENT_FETCH_H

#include "common/bus/bus.h"
#include "common/report/report.h"

/* The daemon's report on one task; and on its cores and tasks, with @all the stopped ones too. */
int fetch_report(sd_bus **bus, const char *task, json_t **ret);
int fetch_status(sd_bus **bus, bool all, json_t **ret);
bool report_is_live(const json_t *report);

#endif
