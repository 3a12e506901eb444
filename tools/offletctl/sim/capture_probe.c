// SPDX-License-Identifier: MIT
/* Finding the signal of a VCD file that a task names as its line. */
#include "capture.h"
#include "common/util/text.h"

/* capture_next_word() may drop the digits of bits above this. */
#define HIGHEST_BIT 2047

#define MOST_NAMES_LISTED 16

/* How well a name fits a signal, from worst to best */
enum match {
	MATCH_NONE,
	MATCH_END_OF_PATH, /* it leaves out some outer scopes */
	MATCH_WHOLE_PATH,
};

/* A line's name, such as "top.bus[3]", taken apart */
struct wanted {
	char name[HYPLET_NAME_SIZE];
	bool has_bit;
	long bit;
};

static struct text dotted_path(const struct capture_signal *signal)
{
	struct text text;

	COPY_TEXT(text.s, signal->path);
	for (char *at = text.s; *at; at++)
		if (*at == CAPTURE_SCOPE_END)
			*at = '.';
	return text;
}

static const char *own_name(const struct capture_signal *signal)
{
	const char *scope_end = strrchr(signal->path, CAPTURE_SCOPE_END);

	return scope_end ? scope_end + 1 : signal->path;
}

/* A range may run either way: [7:0] or [0:7]. */
static bool is_in_range(const struct capture_signal *signal, long bit)
{
	return (signal->left <= bit && bit <= signal->right) ||
	       (signal->right <= bit && bit <= signal->left);
}

static enum match match_of(const struct capture_signal *signal, const struct wanted *wanted)
{
	size_t path_length = strlen(signal->path), name_length = strlen(wanted->name);
	size_t skipped = path_length - name_length;

	/* offletctl's own rows have a real and its bits under one name, so a bit skips the real. */
	if (wanted->has_bit && (signal->is_real || !is_in_range(signal, wanted->bit)))
		return MATCH_NONE;
	if (name_length > path_length || path_length >= sizeof(struct text))
		return MATCH_NONE;
	if (strcmp(dotted_path(signal).s + skipped, wanted->name) != 0)
		return MATCH_NONE;
	if (!skipped)
		return MATCH_WHOLE_PATH;
	return signal->path[skipped - 1] == CAPTURE_SCOPE_END ? MATCH_END_OF_PATH : MATCH_NONE;
}

/* Returns the best match, or NULL. *@rival is another signal that is just as good, or NULL. */
static const struct capture_signal *find_signal(const struct capture *capture,
						const struct wanted *wanted,
						const struct capture_signal **rival)
{
	const struct capture_signal *found = NULL;
	enum match best = MATCH_NONE;

	*rival = NULL;
	for (size_t i = 0; i < capture->signal_count; i++) {
		const struct capture_signal *signal = &capture->signals[i];
		enum match match = match_of(signal, wanted);

		if (match > best) {
			best = match;
			found = signal;
			*rival = NULL;
		} else if (found && match == best && strcmp(signal->code, found->code) != 0) {
			/* With the same code, it would only be another name for the same signal. */
			*rival = signal;
		}
	}
	return found;
}

static int fail_not_found(const struct capture *capture, const char *name)
{
	struct text known = {};

	for (size_t i = 0; i < capture->signal_count && i < MOST_NAMES_LISTED; i++)
		text_list_add(&known, own_name(&capture->signals[i]));
	return fail(-ENOENT, "%s has no signal '%s'; as the line, name one of: %s%s", capture->path,
		    name, *known.s ? known.s : "(it has none)",
		    capture->signal_count > MOST_NAMES_LISTED ? ", ..." : "");
}

static struct wanted take_apart(const char *name)
{
	struct wanted wanted = {};
	long unused;

	COPY_TEXT(wanted.name, name);
	wanted.has_bit = capture_cut_range(wanted.name, &wanted.bit, &unused);
	return wanted;
}

bool capture_has_signal(const struct capture *capture, const char *name)
{
	const struct wanted wanted = take_apart(name);
	const struct capture_signal *rival;

	return find_signal(capture, &wanted, &rival) != NULL;
}

int capture_probe(struct capture *capture, const char *name, bool floating)
{
	const struct capture_signal *found, *rival;
	const struct wanted wanted = take_apart(name);
	long from_right = 0;

	found = find_signal(capture, &wanted, &rival);
	if (!found || capture->probe_count == CAPTURE_MOST_PROBES)
		return fail_not_found(capture, name);
	if (rival)
		return fail(
			-ENOTUNIQ,
			"'%s' could be more than one signal of %s; give its scope or its bit, as in '%s' or '%s'",
			name, capture->path, dotted_path(found).s, dotted_path(rival).s);
	if (wanted.has_bit)
		from_right = labs(wanted.bit - found->right);
	if (found->is_real || (found->width > 1 && !wanted.has_bit) || from_right > HIGHEST_BIT)
		return fail(
			-EINVAL,
			"signal '%s' is not one bit; name a wire, or a bit of a vector such as '%s[%ld]'",
			name, wanted.name, found->right);
	capture->probes[capture->probe_count] = (struct capture_probe){
		.signal = found,
		.bit = from_right,
		.floating = floating,
		.level = floating,
	};
	return (int)capture->probe_count++;
}
