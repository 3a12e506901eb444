// SPDX-License-Identifier: MIT
/*
 * libyaml's reader does the decoding. iconv() would need gconv's modules, which small systems leave
 * out. The reader runs ahead of the parser here, because messages quote the lines of the text.
 */
#include "decode.h"

#include <yaml.h>

/*
 * Decodes the next part of the input into parser->buffer, and adds a NUL at the input's end.
 * libyaml exports this, but declares it in a header that it doesn't install.
 */
int yaml_parser_update_buffer(yaml_parser_t *parser, size_t least_characters);

/*
 * libyaml knows UTF-16 only by its byte order mark. YAML 1.2, section 5.2, also allows a file with
 * no mark if its first character is ASCII, and so has one byte that is 0.
 */
static yaml_encoding_t unmarked_encoding(const char *bytes, size_t size)
{
	if (size < 2 || !bytes[0] == !bytes[1])
		return YAML_ANY_ENCODING;
	return bytes[0] ? YAML_UTF16LE_ENCODING : YAML_UTF16BE_ENCODING;
}

int decode_to_utf8(const char *bytes, size_t size, char **text, size_t *decoded)
{
	/* Two bytes of UTF-16 become at most three of UTF-8. */
	auto_free char *start = calloc(size / 2 * 3 + 2, 1);
	char *end = start;
	yaml_parser_t parser;

	if (!start || !yaml_parser_initialize(&parser))
		return fail_memory();
	yaml_parser_set_input_string(&parser, (const unsigned char *)bytes, size);
	yaml_parser_set_encoding(&parser, unmarked_encoding(bytes, size));
	do {
		yaml_parser_update_buffer(&parser, 1);
		end = mempcpy(end, parser.buffer.pointer,
			      parser.buffer.last - parser.buffer.pointer);
		parser.buffer.pointer = parser.buffer.last;
		parser.unread = 0;
	} while (!parser.error && parser.offset < size);

	*text = take(start);
	*decoded = parser.offset;
	yaml_parser_delete(&parser);
	return 0;
}
