// SPDX-License-Identifier: MIT
/* offletctl locate: where an encrypted hyplet has faulted, for whoever has its key and its build */
#include <sodium.h>

#include "common/loader/loaded.h"
#include "encrypt/encrypt_file.h"
#include "options.h"
#include "output/terminal.h"

typedef unsigned char encrypted_bytes[HYPLET_ENCRYPTED_PLACE_SIZE];

static bool parse_place(const char *text, encrypted_bytes bytes)
{
	size_t size;

	/* A terminal or a mail may have folded the line. */
	return !sodium_hex2bin(bytes, sizeof(encrypted_bytes), text, strlen(text), " \t\r\n", &size,
			       NULL) &&
	       size == sizeof(encrypted_bytes);
}

/* @word is the place itself, or else a saved report of the task or of its circuit. */
static int read_place(const char *word, encrypted_bytes bytes)
{
	auto_json json_t *report = NULL;
	json_error_t error;

	if (parse_place(word, bytes))
		return 0;
	if (!path_exists("%s", word))
		return fail(
			-EINVAL,
			"'%s' is no file, and no encrypted place, which has %d hexadecimal digits; copy all of it from the report",
			word, 2 * HYPLET_ENCRYPTED_PLACE_SIZE);
	report = json_load_file(word, 0, &error);
	if (!report)
		return fail(-EINVAL, "can't read %s: %s; give a report that was saved with --json",
			    word, error.text);
	if (!parse_place(report_string(report, "fault.encrypted_place"), bytes))
		return fail(
			-EINVAL,
			"%s has no fault with an encrypted place; save the report with `offletctl status TASK --json`",
			word);
	return 0;
}

static int decrypt_place(const encrypted_bytes bytes, const char *key_path,
			 struct encrypted_place *place)
{
	static const unsigned char label[] = ENCRYPTED_PLACE_LABEL;
	auto_key struct key key = {};
	int err = key_file_read(key_path, &key);

	if (err)
		return err;
	if (crypto_aead_xchacha20poly1305_ietf_decrypt(
		    (unsigned char *)place, NULL, NULL, bytes + ENCRYPTED_NONCE_SIZE,
		    sizeof(encrypted_bytes) - ENCRYPTED_NONCE_SIZE, label, sizeof(label) - 1, bytes,
		    key.bytes))
		return fail(
			-EKEYREJECTED,
			"the place is not under the key %s, or has been changed; give the key that the hyplet was encrypted with",
			key_id_text(key.id).s);
	return 0;
}

/* The build's bytes from the hyplet's @address on, if it has any there. They have a terminator. */
static const char *bytes_at(const struct hypfile *build, uint64_t address)
{
	GElf_Phdr load;

	for (int i = 0; gelf_getphdr(build->elf, i, &load); i++) {
		uint64_t offset = address - ENCRYPTED_IMAGE_START - load.p_vaddr;

		if (load.p_type == PT_LOAD && offset < load.p_filesz)
			return build->bytes + load.p_offset + offset;
	}
	return NULL;
}

static const char *string_at(const struct hypfile *build, uint64_t address)
{
	const char *string = bytes_at(build, address);

	return string ? string : "";
}

static int open_build(struct hypfile *build, const char *path, const struct encrypted_place *place)
{
	unsigned char id[ENCRYPTED_BUILD_ID_SIZE];

	COPY_TEXT(build->path, path);
	if (read_file(path, HYPFILE_MOST_BYTES, &build->bytes, &build->size))
		return fail(-ENOENT, "%s; give the path of the unencrypted build", failure());
	work_out_build_id(build->bytes, build->size, id);
	if (memcmp(id, place->build_id, sizeof(id)) != 0)
		return fail(
			-EINVAL,
			"%s is not the build that has faulted; give the very file that `offletctl encrypt` was given",
			path);
	return elf_file_open(build->bytes, build->size, path, &build->elf);
}

/* False if the fault was outside the build */
static bool look_up(const struct hypfile *build, const struct encrypted_place *secret,
		    struct hyplet_place *place)
{
	if (secret->is_assertion) {
		COPY_TEXT(place->symbol, string_at(build, secret->function));
		COPY_TEXT(place->file, string_at(build, secret->file));
		COPY_TEXT(place->assertion, string_at(build, secret->condition));
		place->line = secret->line;
		return true;
	}
	if (!bytes_at(build, secret->pc))
		return false;
	place_find_in_file(build->path, ENCRYPTED_IMAGE_START, secret->pc, place);
	return true;
}

static void show_place(const struct hypfile *build, const struct encrypted_place *secret,
		       const struct hyplet_place *place)
{
	if (*place->file)
		printf("%s:%llu", text_plain(place->file).s, place->line);
	else
		printf("%s+0x%llx", text_plain(build->path).s, secret->pc - ENCRYPTED_IMAGE_START);
	if (*place->symbol)
		printf(": in %s", text_plain(place->symbol).s);
	if (secret->is_assertion)
		printf(": assert(%s) failed", text_plain(place->assertion).s);
	putchar('\n');
}

static int locate_main(const struct options *options)
{
	struct hypfile *build cleanup(hypfile_close_p) = calloc(1, sizeof(*build));
	struct hyplet_place place = {};
	struct encrypted_place secret;
	encrypted_bytes bytes;
	int err;

	if (!build)
		return fail_memory();
	if (!options->key)
		return fail(
			-EINVAL,
			"a key is needed; give the one that the hyplet was encrypted with as --key FILE");
	err = read_place(options->words[1], bytes);
	if (!err)
		err = decrypt_place(bytes, options->key, &secret);
	if (!err)
		err = open_build(build, options->words[0], &secret);
	if (err)
		return err;
	if (look_up(build, &secret, &place))
		show_place(build, &secret, &place);
	else
		printf("outside %s: in libm or a hyp_* function, or after a jump to nowhere\n",
		       text_plain(build->path).s);
	return 0;
}

const struct verb verb_locate = {
	.name = "locate",
	.summary = "Find the line at which an encrypted hyplet has faulted",
	.arguments = "HYPLET REPORT|PLACE",
	.least_words = 2,
	.most_words = 2,
	.options = { OPTION_KEY },
	.examples = { "step.so report.json --key maker.key" },
	.run = locate_main,
};
