// SPDX-License-Identifier: MIT
/* Checks a hyplet's signature. The keys and signatures are minisign's, and libsodium verifies. */
#include <glob.h>
#include <sodium.h>

#include "hypfile.h"

#define TEXT_LIMIT 16384
#define COMMENT_PREFIX "trusted comment: "

struct public_key {
	char algorithm[2];
	unsigned char id[8];
	unsigned char key[crypto_sign_PUBLICKEYBYTES];
};

struct signature {
	struct {
		char algorithm[2]; /* "Ed" signs the file itself, and "ED" its BLAKE2b hash */
		unsigned char id[8];
		unsigned char bytes[crypto_sign_BYTES];
	} of_file;
	const char *comment;
	unsigned char of_comment[crypto_sign_BYTES];
};

static char *next_line(char **rest)
{
	char *line = strsep(rest, "\n");

	if (line)
		line[strcspn(line, "\r")] = '\0';
	return line;
}

static bool decode_base64(const char *line, void *to, size_t size)
{
	size_t got;

	return line &&
	       !sodium_base642bin(to, size, line, strlen(line), " ", &got, NULL,
				  sodium_base64_VARIANT_ORIGINAL) &&
	       got == size;
}

static bool parse_signature(char *text, struct signature *signature)
{
	next_line(&text); /* the untrusted comment */
	if (!decode_base64(next_line(&text), &signature->of_file, sizeof(signature->of_file)))
		return false;
	signature->comment = next_line(&text);
	if (!signature->comment ||
	    strncmp(signature->comment, COMMENT_PREFIX, strlen(COMMENT_PREFIX)) != 0)
		return false;
	signature->comment += strlen(COMMENT_PREFIX);
	return decode_base64(next_line(&text), signature->of_comment,
			     sizeof(signature->of_comment));
}

static int read_key(const char *path, struct public_key *key)
{
	auto_free char *text = NULL;
	size_t size;
	char *rest;
	int err = read_file(path, TEXT_LIMIT, &text, &size);

	rest = text;
	while (!err && rest)
		if (decode_base64(next_line(&rest), key, sizeof(*key)) &&
		    !memcmp(key->algorithm, "Ed", 2))
			return 0;
	return fail(-EKEYREJECTED,
		    "%s is not a readable minisign public key; replace it, or remove it", path);
}

static bool is_valid(const struct signature *signature, const struct public_key *key,
		     const char *bytes, size_t size)
{
	unsigned char hash[crypto_generichash_BYTES_MAX], vouched[crypto_sign_BYTES + TEXT_LIMIT];
	const unsigned char *message = (const unsigned char *)bytes;
	size_t comment_size = strlen(signature->comment);

	if (!memcmp(signature->of_file.algorithm, "ED", 2)) {
		crypto_generichash(hash, sizeof(hash), message, size, NULL, 0);
		message = hash;
		size = sizeof(hash);
	}
	memcpy(vouched, signature->of_file.bytes, crypto_sign_BYTES);
	memcpy(vouched + crypto_sign_BYTES, signature->comment, comment_size);
	return !crypto_sign_verify_detached(signature->of_file.bytes, message, size, key->key) &&
	       !crypto_sign_verify_detached(signature->of_comment, vouched,
					    crypto_sign_BYTES + comment_size, key->key);
}

static int check_against(const glob_t *keys, const char *path, const char *bytes, size_t size)
{
	char signature_path[PATH_MAX + 16];
	auto_free char *text = NULL;
	struct signature signature;
	size_t text_size;

	snprintf(signature_path, sizeof(signature_path), "%s.minisig", path);
	if (read_file(signature_path, TEXT_LIMIT, &text, &text_size))
		return fail(
			-ENOKEY,
			"%s has no signature, and this machine runs only signed hyplets; sign it with minisign -Sm",
			path);
	if (sodium_init() < 0 || !parse_signature(text, &signature))
		return fail(-EKEYREJECTED, "%s is not a minisign signature; sign the hyplet again",
			    signature_path);
	/* Nothing signs the tag, so one that isn't known must not pass for one that is. */
	if (memcmp(signature.of_file.algorithm, "Ed", 2) != 0 &&
	    memcmp(signature.of_file.algorithm, "ED", 2) != 0)
		return fail(
			-EKEYREJECTED,
			"%s names an unknown algorithm; sign the hyplet again with minisign -Sm",
			signature_path);

	for (size_t i = 0; i < keys->gl_pathc; i++) {
		struct public_key key;
		int err = read_key(keys->gl_pathv[i], &key);

		if (err)
			return err;
		if (memcmp(key.id, signature.of_file.id, sizeof(key.id)) != 0)
			continue;
		if (is_valid(&signature, &key, bytes, size))
			return 0;
		return fail(-EKEYREJECTED,
			    "%s doesn't match its signature; if you changed it, sign it again",
			    path);
	}
	return fail(
		-EKEYREJECTED,
		"the signature of %s is by a key that isn't trusted; sign it with one from " HYPFILE_KEYS,
		path);
}

int signature_check(const char *path, const char *bytes, size_t size)
{
	glob_t keys cleanup(globfree) = {};

	if (access(HYPFILE_KEYS, R_OK | X_OK)) {
		if (errno == ENOENT)
			return 0;
		return fail(-errno, "can't read " HYPFILE_KEYS ": %m; make it readable to all");
	}
	switch (glob(HYPFILE_KEYS "/*.pub", GLOB_ERR, NULL, &keys)) {
	case 0:
		return check_against(&keys, path, bytes, size);
	case GLOB_NOMATCH:
		return 0;
	default:
		return fail(-EIO, "can't list " HYPFILE_KEYS "; make it readable to all");
	}
}
