// SPDX-License-Identifier: MIT
#include "decode.h"

#include <iconv.h>

/*
 * YAML 1.2, section 5.2: a file begins with a byte order mark or with an ASCII character, which in
 * UTF-16 has one byte that is 0.
 */
static const char *encoding_of(const char *bytes, size_t size)
{
	if (size < 2)
		return "UTF-8";
	if (!memcmp(bytes, "\xff\xfe", 2) || (bytes[0] && !bytes[1]))
		return "UTF-16LE";
	if (!memcmp(bytes, "\xfe\xff", 2) || (!bytes[0] && bytes[1]))
		return "UTF-16BE";
	return "UTF-8";
}

int decode_to_utf8(const char *bytes, size_t size, struct decoded *result)
{
	const char *encoding = encoding_of(bytes, size);
	/* Two bytes of UTF-16 become at most three of UTF-8. */
	size_t room = size / 2 * 3 + 1;
	auto_free char *text = calloc(room + 1, 1);
	char *from = (char *)bytes, *to = text;
	iconv_t converter;

	if (!text)
		return fail_memory();
	converter = iconv_open("UTF-8", encoding);
	if ((intptr_t)converter == -1)
		return fail(-ENOTSUP, "this system's iconv can't read %s; save the file as UTF-8",
			    encoding);
	iconv(converter, &from, &size, &to, &room);
	iconv_close(converter);

	result->length = to - text;
	result->text = take(text);
	result->malformed = size ? from : NULL;
	return 0;
}
