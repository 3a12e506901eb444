// SPDX-License-Identifier: MIT
#include "key_file.h"

#include <fcntl.h>
#include <sodium.h>
#include <sys/prctl.h>

#include "common/taskfile/decode.h"

#define DIGITS (2 * (size_t)HYPLET_KEY_SIZE)
#define MOST_BYTES 4096
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

void key_wipe(struct key *key)
{
	sodium_memzero(key, sizeof(*key));
}

struct text key_id_text(const unsigned char *id)
{
	struct text text;

	sodium_bin2hex(text.s, sizeof(text.s), id, HYPLET_KEY_ID_SIZE);
	return text;
}

static void work_out_id(struct key *key)
{
	unsigned char hash[crypto_generichash_BYTES];

	crypto_generichash(hash, sizeof(hash), key->bytes, sizeof(key->bytes), NULL, 0);
	memcpy(key->id, hash, sizeof(key->id));
}

static int prepare_to_hold_key(void)
{
	/* This keeps the key out of a core dump, and away from the user's other processes. */
	prctl(PR_SET_DUMPABLE, 0);
	if (sodium_init() < 0)
		return fail(-EIO, "libsodium can't start; check that /dev/urandom is there");
	return 0;
}

/* A key that is lost can't be made again, so it must be on the disk before it is used. */
static int write_key(int fd, const struct key *key)
{
	char line[DIGITS + 1];
	bool is_written;

	sodium_bin2hex(line, sizeof(line), key->bytes, sizeof(key->bytes));
	line[DIGITS] = '\n';
	errno = ENOSPC;
	is_written = write(fd, line, sizeof(line)) == sizeof(line) && !fsync(fd);
	sodium_memzero(line, sizeof(line));
	return is_written ? 0 : -errno;
}

int key_file_create(const char *path, struct key *key)
{
	auto_close int fd = -1;
	int err = prepare_to_hold_key();

	if (err)
		return err;
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0 && errno == EEXIST)
		return fail(-EEXIST,
			    "%s exists, and hyplets may depend on what it holds; name a new file",
			    path);
	if (fd < 0)
		return fail(-errno, "can't create %s: %m; choose another file", path);
	crypto_aead_xchacha20poly1305_ietf_keygen(key->bytes);
	work_out_id(key);
	err = write_key(fd, key);
	if (!err)
		return 0;
	unlink(path);
	return fail(err, "can't write %s: %s; make room, or choose another file", path,
		    strerror(-err));
}

static bool parse_key(const struct decoded *decoded, struct key *key)
{
	const char *text = decoded->text;
	size_t skipped = 0, size;

	if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		skipped = strlen(BYTE_ORDER_MARK);
	return !decoded->malformed &&
	       !sodium_hex2bin(key->bytes, sizeof(key->bytes), text + skipped,
			       decoded->length - skipped, " \t\r\n", &size, NULL) &&
	       size == sizeof(key->bytes);
}

static int decode_key(const char *path, const char *bytes, size_t size, struct key *key)
{
	struct decoded decoded;
	int err = decode_to_utf8(bytes, size, &decoded);

	if (err)
		return err;
	/* The message must not quote the file, which may be a key with one slip in it. */
	if (!parse_key(&decoded, key))
		err = fail(
			-EINVAL,
			"%s is not a key, which is %zu hexadecimal digits; give a file from `offletctl key new`",
			path, DIGITS);
	sodium_memzero(decoded.text, decoded.length);
	free(decoded.text);
	return err;
}

int key_file_read(const char *path, struct key *key)
{
	bool is_stdin = !strcmp(path, "-");
	auto_free char *bytes = NULL;
	size_t size;
	int err;

	if (read_file(is_stdin ? "/dev/stdin" : path, MOST_BYTES, &bytes, &size))
		return fail(-ENOKEY, "%s; give a file from `offletctl key new`", failure());
	err = prepare_to_hold_key();
	if (!err)
		err = decode_key(is_stdin ? "standard input" : path, bytes, size, key);
	sodium_memzero(bytes, size);
	if (!err)
		work_out_id(key);
	return err;
}
