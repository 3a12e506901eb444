// SPDX-License-Identifier: MIT
/* From results and JSON to D-Bus messages. */
#include <ctype.h>

#include "service.h"

int reply_done(sd_bus_message *call, sd_bus_error *error, int err)
{
	if (err)
		return bus_error_from_failure(error, err);
	return sd_bus_reply_method_return(call, "");
}

int reply_descriptor(sd_bus_message *call, sd_bus_error *error, int fd)
{
	auto_close int own = fd;

	if (own < 0)
		return bus_error_from_failure(error, own);
	return sd_bus_reply_method_return(call, "h", own);
}

int reply_json(sd_bus_message *call, const json_t *json)
{
	auto_free char *text = json_dumps(json, JSON_FLAGS);

	if (!text)
		return -ENOMEM;
	return sd_bus_reply_method_return(call, "s", text);
}

static int append(sd_bus_message *reply, const char *type, const json_t *value);

/* The D-Bus type for a member of an object. The only array among them is the histogram. */
static const char *type_of(const json_t *value)
{
	if (json_is_integer(value))
		return "x";
	if (json_is_real(value))
		return "d";
	if (json_is_boolean(value))
		return "b";
	if (json_is_object(value))
		return "a{sv}";
	if (json_is_array(value))
		return "a(ttt)";
	return "s";
}

/* D-Bus has no null, so a member that is null is left out. */
int append_members(sd_bus_message *reply, const json_t *object)
{
	int err = sd_bus_message_open_container(reply, 'a', "{sv}");
	const char *key;
	json_t *value;

	json_object_foreach((json_t *)object, key, value) {
		if (err < 0 || json_is_null(value))
			continue;
		sd_bus_message_open_container(reply, 'e', "sv");
		sd_bus_message_append(reply, "s", text_plain(key).s);
		sd_bus_message_open_container(reply, 'v', type_of(value));
		append(reply, type_of(value), value);
		sd_bus_message_close_container(reply);
		err = sd_bus_message_close_container(reply);
	}
	if (err < 0)
		return err;
	return sd_bus_message_close_container(reply);
}

static int append_items(sd_bus_message *reply, const char *type, const json_t *array)
{
	int err = sd_bus_message_open_container(reply, 'a', type);

	for (size_t i = 0; err >= 0 && i < json_array_size(array); i++)
		err = append(reply, type, json_array_get(array, i));
	if (err < 0)
		return err;
	return sd_bus_message_close_container(reply);
}

static int append(sd_bus_message *reply, const char *type, const json_t *value)
{
	switch (*type) {
	case 'a':
		if (type[1] == '{')
			return append_members(reply, value);
		return append_items(reply, type + 1, value);
	case '(': /* a bucket of the histogram */
		return sd_bus_message_append(reply, type, report_integer(value, "from_ns"),
					     report_integer(value, "to_ns"),
					     report_integer(value, "count"));
	case 's':
		return sd_bus_message_append(reply, type, text_plain(report_string_value(value)).s);
	case 'b':
		return sd_bus_message_append(reply, type, json_is_true(value));
	case 'd': /* only a core's load can be null here */
		if (json_is_null(value))
			return sd_bus_message_append(reply, type, -1.0);
		return sd_bus_message_append(reply, type, json_number_value(value));
	case 'i': /* a CPU or a hart, which is -1 where the report has null */
		if (!json_is_integer(value))
			return sd_bus_message_append(reply, type, -1);
		return sd_bus_message_append(reply, type, (int)json_integer_value(value));
	default:
		return sd_bus_message_append(reply, type, json_integer_value(value));
	}
}

int append_property(sd_bus_message *reply, const sd_bus_vtable *vtable, const char *property,
		    const json_t *report)
{
	char key[PROPERTY_NAME_SIZE], *to = key;

	/* sd-bus asks only for properties that are in the vtable, so this search ends. */
	while (vtable->type != _SD_BUS_VTABLE_PROPERTY ||
	       strcmp(vtable->x.property.member, property) != 0)
		vtable++;
	for (const char *at = property; *at; at++) {
		if (at != property && isupper((unsigned char)*at))
			*to++ = '_';
		*to++ = (char)tolower((unsigned char)*at);
	}
	*to = '\0';
	return append(reply, vtable->x.property.signature, json_object_get(report, key));
}
