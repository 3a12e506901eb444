// SPDX-License-Identifier: MIT
/* From results and JSON to D-Bus messages. */
#include <ctype.h>

#include "service.h"

int reply_done(sd_bus_message *call, sd_bus_error *error, int err)
{
	return err ? bus_error_from_failure(error, err) : sd_bus_reply_method_return(call, "");
}

int reply_descriptor(sd_bus_message *call, sd_bus_error *error, int fd)
{
	auto_close int own = fd;

	return own < 0 ? bus_error_from_failure(error, own) :
			 sd_bus_reply_method_return(call, "h", own);
}

int reply_json(sd_bus_message *call, const json_t *json)
{
	auto_free char *text = json_dumps(json, JSON_FLAGS);

	return text ? sd_bus_reply_method_return(call, "s", text) : -ENOMEM;
}

static int append(sd_bus_message *reply, const char *type, const json_t *value);

static const char *type_of(const json_t *value)
{
	return json_is_integer(value) ? "x" :
	       json_is_real(value)    ? "d" :
	       json_is_array(value)   ? "a(ttt)" :
					"s";
}

/* D-Bus has no null, so such a member is left out. */
static int append_members(sd_bus_message *reply, const json_t *object)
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
	return err < 0 ? err : sd_bus_message_close_container(reply);
}

static int append_items(sd_bus_message *reply, const char *type, const json_t *array)
{
	int err = sd_bus_message_open_container(reply, 'a', type);

	for (size_t i = 0; err >= 0 && i < json_array_size(array); i++)
		err = append(reply, type, json_array_get(array, i));
	return err < 0 ? err : sd_bus_message_close_container(reply);
}

static int append(sd_bus_message *reply, const char *type, const json_t *value)
{
	switch (*type) {
	case 'a':
		return type[1] == '{' ? append_members(reply, value) :
					append_items(reply, type + 1, value);
	case '(':
		return sd_bus_message_append(reply, type, report_integer(value, "from_ns"),
					     report_integer(value, "to_ns"),
					     report_integer(value, "count"));
	case 's':
		return sd_bus_message_append(reply, type,
					     text_plain(json_string_value(value) ?: "").s);
	case 'b':
		return sd_bus_message_append(reply, type, json_is_true(value));
	case 'd':
		return sd_bus_message_append(reply, type, json_number_value(value));
	case 'i':
		return sd_bus_message_append(
			reply, type, json_is_integer(value) ? (int)json_integer_value(value) : -1);
	default:
		return sd_bus_message_append(reply, type, json_integer_value(value));
	}
}

int append_property(sd_bus_message *reply, const sd_bus_vtable *vtable, const char *property,
		    const json_t *report)
{
	char key[PROPERTY_NAME_SIZE], *to = key;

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
