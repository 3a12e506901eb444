// SPDX-License-Identifier: MIT
#include "resolve_links.h"

#include "condition_range.h"
#include "engine/setup.h"

/* All that a member offers. A value of its hyplet's hides a column of the same name. */
struct offer {
	const struct taskfile *member;
	const struct hypfile *file; /* NULL with no hyplet */
	struct hyplet_variables values, columns;
	bool has_unknown_columns; /* its offlet is another module's */
};

/* Returns false if the member has an error that keeps its values from being known. */
static bool read_offer(const struct checked *checked, size_t part, struct offer *offer)
{
	const struct taskfile *member = checked->task->parts[part];
	const struct offlet_ops *offlet = offlet_builtin(member->config.offlet);
	const struct hypfile *file = checked->files[part];

	*offer = (struct offer){ .member = member, .file = file, .has_unknown_columns = !offlet };
	if (offlet)
		job_columns(&member->config, offlet, &offer->columns);
	else if (member->source->error_count)
		return false;
	if (!(member->config.flags & HYPLET_TASK_HAS_HYPLET))
		return true;
	if (!file || !file->has_declarations)
		return false;
	hypfile_list(file, HYP_KIND_VALUE, &offer->values);
	return true;
}

static size_t offer_size(const struct offer *offer)
{
	return offer->values.count + offer->columns.count;
}

/* The values come first, and then the columns. */
static const struct hyplet_variable *offered(const struct offer *offer, size_t index)
{
	if (index < offer->values.count)
		return &offer->values.at[index];
	return &offer->columns.at[index - offer->values.count];
}

/* Letter case matters only when it is needed to tell two values apart. Returns -1 for none. */
static int find_offered(const struct offer *offer, const char *name)
{
	int found = -1;

	for (size_t i = 0; i < offer_size(offer); i++)
		if (!strcmp(offered(offer, i)->name, name))
			return (int)i;
	for (size_t i = 0; i < offer_size(offer); i++) {
		if (strcasecmp(offered(offer, i)->name, name) != 0)
			continue;
		if (found < 0)
			found = (int)i;
		else if (strcmp(offered(offer, i)->name, offered(offer, found)->name) != 0)
			return -1;
	}
	return found;
}

static bool has_param(const struct hypfile *file, const char *name)
{
	for (size_t i = 0; file && i < file->count; i++)
		if (file->declared[i].is.kind == HYP_KIND_PARAM &&
		    !strcasecmp(file->declared[i].is.name, name))
			return true;
	return false;
}

static void refuse_value(const struct offer *offer, const struct task_link *written)
{
	const char *member = taskfile_short_name(offer->member);
	struct suggestion nearest = { .typed = written->value };
	struct text known = {};

	for (size_t i = 0; i < offer_size(offer); i++) {
		suggest(&nearest, offered(offer, i)->name);
		text_list_add(&known, offered(offer, i)->name);
	}
	if (has_param(offer->file, written->value))
		set_failure("that is a parameter, and only values can be read: it has %s",
			    *known.s ? known.s : "none");
	else if (nearest.best)
		set_failure("did you mean '%s.%s'?", member, nearest.best);
	else if (offer->has_unknown_columns)
		set_failure(
			"the columns of another module's offlet can't be read, so pass them on in a hyplet's HYP_VALUE()");
	else if (*known.s)
		set_failure("it has %s", known.s);
	else
		set_failure("it has none, so give it a hyplet with a HYP_VALUE()");
	source_error(offer->member->source, written->at, "unknown value '%s' of member '%s'; %s",
		     written->value, member, failure());
}

static const char *remedy_for_double(const struct taskfile *reader)
{
	/* The parameters of a stock hyplet are not the author's to declare. */
	if (!strcmp(reader->hyplet_file, "pwm"))
		return "wire a long to it, or use the stock hyplet duty, which takes a double from 0 to 1";
	if (!strpbrk(reader->hyplet_file, "./"))
		return "wire a long to it, such as a HYP_VALUE() that a hyplet of your own has rounded";
	return "wire a long to it, or declare the parameter as a double";
}

static void resolve_wire(const struct checked *checked, const struct task_link *written,
			 enum hyplet_type type, struct hyplet_link *link)
{
	const struct taskfile *reader = checked->task->parts[link->reader];
	struct hypfile *file = checked->files[link->reader];
	struct declared *param;

	/* Opening the hyplet has reported either of these. */
	if (!file || !file->has_declarations ||
	    hypfile_find_param(file, reader->params[written->param].name, &param))
		return;
	for (const struct declared *earlier = file->declared; earlier < param; earlier++)
		if (earlier->is.kind == HYP_KIND_PARAM)
			link->param++;
	if (!param->is.is_double && (type == HYPLET_DOUBLE || type == HYPLET_THOUSANDTHS))
		source_error(reader->source, written->at,
			     "%s is a double, so it can't feed '%s', which is a long; %s",
			     link->name, param->is.name, remedy_for_double(reader));
	/* The engine keeps thousandths in a long, so they need converting too. */
	if (param->is.is_double && type != HYPLET_DOUBLE &&
	    HYPLET_IS_ONLINE(reader->config.trigger))
		source_error(
			reader->source, written->at,
			"%s would have to be converted for '%s', which is a double, but '%s' runs at Linux's interrupts, with no floating point; wire a long to a long, or give the member a 'rate' in place of 'interrupt'",
			link->name, param->is.name, taskfile_short_name(reader));
}

static void resolve_field(const struct taskfile *reader, const struct task_link *written,
			  enum hyplet_type type, struct hyplet_link *link)
{
	const struct hyplet_field *field = &reader->config.bus.fields[written->param];

	link->param = written->param;
	if (!(field->flags & HYPLET_FIELD_DOUBLE) &&
	    (type == HYPLET_DOUBLE || type == HYPLET_THOUSANDTHS))
		source_error(
			reader->source, written->at,
			"%s is a double, so it can't feed '%s', which is a long; give the field a 'scale', which may be 1",
			link->name, field->name);
}

static void check_column_is_new(const struct checked *checked, const struct task_link *written,
				const struct hyplet_link *link)
{
	for (const struct hyplet_link *earlier = checked->links; earlier < link; earlier++)
		if (earlier->kind == HYPLET_LINK_RECORD && !strcmp(earlier->name, link->name))
			source_error(checked->task->source, written->at,
				     "%s is recorded twice; keep one", link->name);
}

static void resolve_link(struct checked *checked, size_t reader, const struct task_link *written)
{
	const struct hyplet_variable *value;
	struct hyplet_link *link;
	struct offer offer;
	struct text name;
	int index;

	if (!read_offer(checked, written->source, &offer))
		return;
	index = find_offered(&offer, written->value);
	if (index < 0) {
		refuse_value(&offer, written);
		return;
	}
	value = offered(&offer, index);
	link = &checked->links[checked->link_count++];
	link->kind = written->kind;
	link->reader = reader;
	link->source = written->source;
	link->is_column = (size_t)index >= offer.values.count;
	link->value = link->is_column ? index - offer.values.count : (size_t)index;
	snprintf(name.s, sizeof(name.s), "%s.%s", taskfile_short_name(offer.member), value->name);
	COPY_TEXT(link->name, name.s);
	link->at =
		(struct hyplet_position){ .line = written->at.line, .column = written->at.column };

	if (written->kind == HYPLET_LINK_WIRE)
		resolve_wire(checked, written, value->type, link);
	else if (written->kind == HYPLET_LINK_FIELD)
		resolve_field(checked->task->parts[reader], written, value->type, link);
	else if (written->kind == HYPLET_LINK_RECORD)
		check_column_is_new(checked, written, link);
	else if (condition_range(written, value->type, link))
		source_error(checked->task->source, written->at, "%s", failure());
}

int resolve_links(struct checked *checked)
{
	const struct taskfile *head = checked->task;
	size_t count = 0;

	for (size_t i = 0; i < head->part_count; i++)
		count += head->parts[i]->link_count;
	if (!count)
		return 0;
	checked->links = calloc(count, sizeof(*checked->links));
	if (!checked->links)
		return fail_memory();
	for (size_t i = 0; i < head->part_count; i++)
		for (size_t n = 0; n < head->parts[i]->link_count; n++)
			resolve_link(checked, i, &head->parts[i]->links[n]);
	return 0;
}
