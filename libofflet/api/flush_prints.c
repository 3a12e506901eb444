// SPDX-License-Identifier: MIT
/* Carries what hyp_print() has recorded to the program's standard output. */
#include "api.h"
#include "common/print/print.h"

/* A program that ends many hyplets and never calls print_hyp() must not use ever more memory. */
#define MOST_KEPT (4UL * HYPLET_PRINTS)

struct kept_print {
	struct kept_print *next;
	char *text;
};

/* Prints wait in this queue for print_hyp(), even after their hyplet has ended. */
static struct kept_print *kept, **kept_end = &kept;
static size_t kept_count;

int flush_prints(struct assignment *assignment)
{
	/* One ringful is the most, since the hyplet may print as fast as this reads. */
	for (int i = 0; i < HYPLET_PRINTS && kept_count < MOST_KEPT; i++) {
		auto_free char *text = print_take(assignment->session.shared);
		struct kept_print *print;

		if (!text)
			break;
		print = calloc(1, sizeof(*print));
		if (!print)
			return fail_memory();
		print->text = take(text);
		*kept_end = print;
		kept_end = &print->next;
		kept_count++;
	}
	return 0;
}

static int write_kept(void)
{
	int count = (int)kept_count;

	while (kept) {
		auto_free struct kept_print *print = kept;

		fputs(print->text, stdout);
		free(print->text);
		kept = print->next;
	}
	kept_end = &kept;
	kept_count = 0;
	return count;
}

int print_hyp(void)
{
	int count;

	hold_api_lock();
	count = write_kept();
	for (struct assignment *at = assignments; at; at = at->next) {
		flush_prints(at);
		count += write_kept();
	}
	fflush(stdout);
	return count;
}
