// SPDX-License-Identifier: MIT
/* offletctl encrypt */
#include "encrypt/constructors.h"
#include "encrypt/encrypt_file.h"
#include "encrypt/link_rules.h"
#include "options.h"
#include "output/sink.h"
#include "output/terminal.h"
#include "output/whole_file.h"

#define MOST_COMPLAINTS 20

static void show_complaint(void *context, const struct hypfile_complaint *complaint)
{
	show_failure();
}

/* No task file is known yet, so this is all that `check` can say without one. */
static int analyse(struct hypfile *file, const char *path, const char *function)
{
	static const struct hyplet_config config = { .trigger = HYPLET_ON_PERIOD,
						     .memory_limit = HYPLET_MAX_MEMORY };
	struct hypfile_request request = { .function = function,
					   .config = &config,
					   .only_to_check = true,
					   .complain = show_complaint,
					   .complaints_wanted = MOST_COMPLAINTS };

	COPY_TEXT(file->path, path);
	if (read_file(path, HYPFILE_MOST_BYTES, &file->bytes, &file->size))
		return fail(-ENOENT, "%s; give the path of the built hyplet", failure());
	if (hypfile_looks_encrypted(file))
		return fail(-EINVAL, "%s is encrypted already; give the unencrypted build", path);
	hypfile_examine_build(file, &request);
	if (request.complaints_wanted != MOST_COMPLAINTS)
		return fail(-ENOEXEC, "%s was not encrypted", path);
	if (!link_rules_of(file->machine))
		return fail(
			-ENOEXEC,
			"%s is not for arm64 or riscv64, and only a held core runs an encrypted hyplet; build it for the board",
			path);
	return 0;
}

/* Without --output, step.so gives step.hyp. */
static int choose_output(const struct options *options, char output[PATH_MAX])
{
	const char *input = options->words[0], *ending = strrchr(input, '.');
	int stem = ending && !strcmp(ending, ".so") ? (int)(ending - input) : (int)strlen(input);
	int length;

	if (options->output)
		length = snprintf(output, PATH_MAX, "%s", options->output);
	else
		length = snprintf(output, PATH_MAX, "%.*s" HYPFILE_ENCRYPTED_ENDING, stem, input);
	if (length >= PATH_MAX || !whole_file_suits(output))
		return fail(-EINVAL, "can't write to %s; give --output a regular file", output);
	if (is_same_file(output, input) || is_same_file(output, options->key))
		return fail(-EINVAL, "%s is also one of the inputs; give --output another file",
			    output);
	return 0;
}

static int link_and_write(const struct to_encrypt *given, struct flat_image *image,
			  const char *output)
{
	auto_free char *bytes = NULL;
	size_t size;
	int err = flat_image_link(image, given->file);

	if (!err)
		err = check_no_constructors(given->file, image, FOR_ENCRYPTION);
	if (!err)
		err = encrypt_file(given, &bytes, &size);
	if (!err)
		err = whole_file_write(output, bytes, size);
	if (err)
		return err;
	printf("Encrypted %s with the key %s\n", text_plain(output).s,
	       key_id_text(given->key->id).s);
	if (*image->libm_path)
		printf("It holds a copy of %s\n", text_plain(image->libm_path).s);
	return 0;
}

static int encrypt_main(const struct options *options)
{
	struct hypfile *file cleanup(hypfile_close_p) = calloc(1, sizeof(*file));
	struct flat_image image cleanup(flat_image_clear) = {};
	auto_key struct key key = {};
	const struct to_encrypt given = {
		.file = file,
		.image = &image,
		.function = options->function ? options->function : "step",
		.key = &key,
	};
	char output[PATH_MAX];
	int err;

	if (!file)
		return fail_memory();
	if (!options->key)
		return fail(
			-EINVAL,
			"a key is needed; make one with `offletctl key new FILE`, and give --key FILE");
	err = key_file_read(options->key, &key);
	if (!err)
		err = analyse(file, options->words[0], given.function);
	if (!err)
		err = choose_output(options, output);
	if (err)
		return err;
	return link_and_write(&given, &image, output);
}

const struct verb verb_encrypt = {
	.name = "encrypt",
	.summary = "Make a hyplet that a board can run but not read",
	.arguments = "HYPLET",
	.least_words = 1,
	.most_words = 1,
	.options = { OPTION_KEY, OPTION_ENCRYPTED_OUTPUT, OPTION_FUNCTION },
	.examples = { "step.so --key maker.key --output step.hyp" },
	.run = encrypt_main,
};
