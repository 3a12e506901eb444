// SPDX-License-Identifier: MIT
/* Reads each use of MEMBER.VALUE: as a wire in `params`, in `safe_if`, and in `record`. */
#include <ctype.h>

#include "reader.h"
#include "common/util/quantities.h"
#include "common/util/remedy.h"

#define SPACES " \t"
#define CONDITION_REMEDY                                                                \
	"write MEMBER.VALUE, alone or with <, <=, >, >=, == or != and a number, as in " \
	"front.distance_mm < 300"
#define NEGATION_REMEDY "for one that holds at zero, write MEMBER.VALUE == 0"

/* A sign that starts with another comes before that one, so the first match is the right one. */
static const char *const comparison_signs[] = {
	[TASK_NOT_EQUAL] = "!=",	[TASK_EQUAL] = "==", [TASK_LESS_OR_EQUAL] = "<=",
	[TASK_GREATER_OR_EQUAL] = ">=", [TASK_LESS] = "<",   [TASK_GREATER] = ">",
};

/* Which part has the @name, or 0 if no member does. Like any key, it may be in any letter case. */
static size_t find_member(const struct reader *reader, const char *name)
{
	const struct node *members = reader->members;

	for (size_t i = 0; members && members->kind == NODE_MAP && i < members->count; i += 2)
		if (!strcasecmp(members->items[i]->text, name))
			return i / 2 + 1;
	return 0;
}

static void refuse_member(struct reader *reader, const char *name, struct position at)
{
	const struct node *members = reader->members;
	struct suggestion nearest = { .typed = name };
	struct text known = {};

	/* Then `tasks` has an error of its own. */
	if (members->kind != NODE_MAP || !members->count)
		return;
	for (size_t i = 0; i < members->count; i += 2) {
		suggest(&nearest, members->items[i]->text);
		text_list_add(&known, members->items[i]->text);
	}
	if (nearest.best)
		reader_error(reader, at, "unknown member '%s'; did you mean '%s'?", name,
			     nearest.best);
	else
		reader_error(reader, at, "unknown member '%s'; this circuit has %s", name, known.s);
}

/* Gives the task @link, with the source and the value that @text names. This cuts up @text. */
static void add_link(struct reader *reader, struct task_link link, char *text)
{
	char *dot = strchr(text, '.');

	if (!dot || dot == text || !dot[1]) {
		reader_error(reader, link.at,
			     "'%s' names no member's value; write MEMBER.VALUE, as in wheel.speed",
			     text);
		return;
	}
	if (strlen(text) >= HYPLET_NAME_SIZE || !COPY_TEXT(link.value, dot + 1)) {
		reader_error(
			reader, link.at,
			"'%s' is too long; keep a value's name under %d bytes, and the whole under %d",
			text, HYPLET_WORD_SIZE, HYPLET_NAME_SIZE);
		return;
	}
	*dot = '\0';
	link.source = find_member(reader, text);
	if (!link.source)
		refuse_member(reader, text, link.at);
	else if (link.source <= HYPLET_MAX_MEMBERS)
		reader->task->links[reader->task->link_count++] = link;
}

/* Whatever starts as a number does is left for the number's own errors, such as 1.5ms or 1.2.3. */
static bool is_wire(const struct reader *reader, const char *text)
{
	size_t length = strcspn(text, ".");
	char member[HYPLET_NAME_SIZE];
	double number;

	if (!parse_real(text, &number))
		return false;
	snprintf(member, sizeof(member), "%.*s", (int)length, text);
	if (find_member(reader, member))
		return true;
	return text[length] && !isdigit((unsigned char)*text) && !strchr("+-. ", *text);
}

/* As in "-wheel.speed" or "wheel.speed * 2" */
static bool is_wire_with_arithmetic(const struct reader *reader, const char *text)
{
	if (*text == '-')
		return is_wire(reader, text + 1);
	return is_wire(reader, text) && (strpbrk(text, "*/+") || strstr(text, " -"));
}

void read_wire(struct reader *reader, struct task_param *param)
{
	struct task_link link = {
		.kind = HYPLET_LINK_WIRE,
		.at = param->value_at,
		.param = param - reader->task->params,
	};
	char text[sizeof(param->value)];

	if (reader->members && is_wire_with_arithmetic(reader, param->value)) {
		/* Otherwise it would also be refused as a number. */
		param->is_wire = true;
		reader_error(
			reader, link.at,
			"'%s' has arithmetic, but a wire only carries a value; scale or add values in a member with the stock hyplet mix",
			param->value);
		return;
	}
	param->is_wire = is_wire(reader, param->value);
	if (!param->is_wire)
		return;
	COPY_TEXT(text, param->value);
	if (reader->members)
		add_link(reader, link, text);
	else
		reader_error(
			reader, link.at,
			"'%s' is not a number, and only a circuit has wires; give a number, or put both tasks under 'tasks' in one file",
			text);
}

void read_field_source(struct reader *reader, const struct node *value, size_t index)
{
	struct task_link link = { .kind = HYPLET_LINK_FIELD, .at = value->at, .param = index };
	struct text name;

	COPY_TEXT(name.s, value->text);
	if (reader->members)
		add_link(reader, link, name.s);
	else
		reader_error(
			reader, link.at,
			"'from' is only for a member of a circuit; put this task and its source under 'tasks', or write the bits in 'send'");
}

/* @rest is what follows MEMBER.VALUE in a condition. */
static int parse_comparison(const char *rest, struct task_link *link)
{
	struct rounded rounded;

	if (!*rest) {
		link->comparison = TASK_NOT_EQUAL;
		COPY_TEXT(link->number, "0");
		return 0;
	}
	for (size_t i = 0; i < ARRAY_SIZE(comparison_signs); i++) {
		const char *number = rest + strlen(comparison_signs[i]);

		if (strncmp(rest, comparison_signs[i], number - rest) != 0)
			continue;
		number += strspn(number, SPACES);
		link->comparison = i;
		if (!*number)
			return fail(-EINVAL, "no number follows '%s'", comparison_signs[i]);
		if (!COPY_TEXT(link->number, number))
			return fail(-EINVAL, "its number is too long");
		return parse_rounded(link->number, 1, &rounded);
	}
	return fail(-EINVAL, "'%s' is not a comparison", rest);
}

/* @rest is what follows the first MEMBER.VALUE of a condition that could not be read. */
static const char *remedy_for_condition(const char *start, const char *name, const char *rest)
{
	if (*start == '!' || !strcasecmp(name, "not"))
		return NEGATION_REMEDY;
	if (!strncasecmp(rest, "or ", 3) || strcasestr(rest, " or ") || strstr(rest, "||"))
		return "list the conditions, since any one is enough, as in [estop.tripped, front.distance_mm < 300]";
	return CONDITION_REMEDY;
}

static void read_condition(struct reader *reader, const char *text, struct position at)
{
	struct task_link link = { .kind = HYPLET_LINK_CONDITION, .at = at };
	const char *start = text + strspn(text, SPACES);
	size_t length = strcspn(start, SPACES "<>=!");
	const char *rest = start + length + strspn(start + length, SPACES);
	struct text name;
	int err;

	snprintf(name.s, sizeof(name.s), "%.*s", (int)length, start);
	if (strstr(text, NO_BREAK_SPACE))
		err = fail(-EINVAL, "it has a no-break space; type its spaces again");
	else if (strchr(name.s, '.'))
		err = parse_comparison(rest, &link);
	else
		err = fail(-EINVAL, "it doesn't start with MEMBER.VALUE");
	if (err) {
		remedy_suggest(remedy_for_condition(start, name.s, rest));
		reader_error(reader, at, "can't read the condition '%s': %s", text, failure());
		return;
	}
	add_link(reader, link, name.s);
}

static void read_column(struct reader *reader, const char *text, struct position at)
{
	struct text name;

	COPY_TEXT(name.s, text);
	add_link(reader, (struct task_link){ .kind = HYPLET_LINK_RECORD, .at = at }, name.s);
}

/* Reads a KEY_TEXT_LIST. */
static void read_each(struct reader *reader, const struct key *key, const struct node *value,
		      void (*read)(struct reader *reader, const char *text, struct position at))
{
	size_t count = value->kind == NODE_LIST ? value->count : 1;

	for (size_t i = 0; i < count; i++) {
		const struct node *item = value->kind == NODE_LIST ? value->items[i] : value;

		if (i == (size_t)key->most) {
			reader_error(reader, item->at,
				     "'%s' takes at most %zu entries, and has %zu; remove some",
				     key->name, i, count);
			return;
		}
		if (item->kind == NODE_SCALAR)
			read(reader, item->text, item->at);
		else
			reader_error(
				reader, item->at,
				"each entry of '%s' starts with MEMBER.VALUE; write it like [estop.pressed, wheel.speed]",
				key->name);
	}
}

void read_conditions(struct reader *reader, const struct key *key, const struct node *value,
		     void *task)
{
	if (reader->members)
		read_each(reader, key, value, read_condition);
	else
		reader_error(
			reader, value->at,
			"'safe_if' is only for a member of a circuit; put this task and those that it watches under 'tasks'");
}

void read_recorded(struct reader *reader, const struct key *key, const struct node *value,
		   void *task)
{
	if (value->kind == NODE_LIST && !value->count)
		reader_error(reader, value->at,
			     "there is nothing to record; list a MEMBER.VALUE, or remove 'record'");
	read_each(reader, key, value, read_column);
}
