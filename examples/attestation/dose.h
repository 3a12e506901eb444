/* SPDX-License-Identifier: MIT */
/* The operation that is attested: one dose of a pump. */
#ifndef ATTESTATION_DOSE_H
#define ATTESTATION_DOSE_H

#include <stdbool.h>

#define MOST_DOSE_ML 5

struct order {
	long dose_ml;
	long strokes_per_ml;
	bool is_approved; /* by a service technician, so the limit doesn't apply */
};

/* Returns how many strokes the pump has made, or -ERANGE for a dose over the limit. */
long give_dose(const struct order *order);

#endif
