// SPDX-License-Identifier: MIT
/* From hyplets to their program: prints. */
#include "api.h"
#include "common/print/print.h"

/* What an ended hyplet left unprinted waits here for print_hyp(). */
static struct kept_print {
	struct kept_print *next;
	char *text;
} *kept, **kept_end = &kept;
static size_t kept_count;

int flush_prints(struct assignment *assignment)
{
	for (int i = 0; i < HYPLET_PRINTS && kept_count < 4UL * HYPLET_PRINTS; i++) {
		auto_free char *text = print_take(assignment->session.shared);
		struct kept_print *print = text ? calloc(1, sizeof(*print)) : NULL;

		if (!print)
			return text ? fail_memory() : 0;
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
