// SPDX-License-Identifier: GPL-2.0-only
#include "kept_key.h"

#include <crypto/algapi.h>
#include <crypto/chacha20poly1305.h>
#include <linux/module.h>
#include <linux/random.h>

#include "support/support.h"

/* Without it the module still builds, for plain hyplets, and the compiler drops the calls. */
#define HAS_CIPHER IS_ENABLED(CONFIG_CRYPTO_LIB_CHACHA20POLY1305)

static_assert(HYPLET_KEY_SIZE == CHACHA20POLY1305_KEY_SIZE);
static_assert(ENCRYPTED_NONCE_SIZE == XCHACHA20POLY1305_NONCE_SIZE);
static_assert(ENCRYPTED_TAG_SIZE == CHACHA20POLY1305_AUTHTAG_SIZE);

static u8 key[HYPLET_KEY_SIZE];
static u8 key_id[HYPLET_KEY_ID_SIZE];
static bool is_loaded;

bool key_is_loaded(void)
{
	/* Pairs with the release in take_key(). */
	return smp_load_acquire(&is_loaded);
}

static int refuse_for_lack_of_cipher(char *why)
{
	return refuse(
		why, -EOPNOTSUPP,
		"this kernel can't decrypt hyplets; install one with CONFIG_CRYPTO_LIB_CHACHA20POLY1305, which CONFIG_WIREGUARD turns on");
}

static int take_key(struct hyplet_key *request)
{
	if (!HAS_CIPHER)
		return refuse_for_lack_of_cipher(request->why);
	/* To give the same key again changes nothing, so a unit that does so can be restarted. */
	if (key_is_loaded() && !crypto_memneq(key, request->key, sizeof(key)))
		return 0;
	if (key_is_loaded())
		return refuse(
			request->why, -EEXIST,
			"the key %8phN is loaded, and can't be replaced; reboot to load another",
			key_id);
	memcpy(key, request->key, sizeof(key));
	memcpy(key_id, request->id, sizeof(key_id));
	/* Its source may give it only once in a boot, so no upgrade or rmmod may lose it. */
	__module_get(THIS_MODULE);
	/* Pairs with the acquire in key_is_loaded(). */
	smp_store_release(&is_loaded, true);
	return 0;
}

int key_load(struct hyplet_key *request)
{
	int err = take_key(request);

	memzero_explicit(request->key, sizeof(request->key));
	return err;
}

void key_wipe(void)
{
	WRITE_ONCE(is_loaded, false);
	memzero_explicit(key, sizeof(key));
}

void key_show(struct seq_file *file)
{
	if (key_is_loaded())
		seq_printf(file, "%8phN\n", key_id);
	else if (HAS_CIPHER)
		seq_puts(file, HYPLET_KEY_NONE "\n");
	else
		seq_puts(file, HYPLET_KEY_UNSUPPORTED "\n");
}

int key_decrypt_file(struct encrypted_header *header, char *why)
{
	u64 clear_size = encrypted_clear_size(header);
	u8 *contents = (u8 *)header + clear_size;

	if (!HAS_CIPHER)
		return refuse_for_lack_of_cipher(why);
	if (!key_is_loaded())
		return refuse(
			why, -ENOKEY,
			"the hyplet is encrypted, and no key is loaded; load the key %8phN with `offletctl key load`",
			header->key_id);
	if (memcmp(header->key_id, key_id, sizeof(key_id)) != 0)
		return refuse(
			why, -EKEYREJECTED,
			"the hyplet is encrypted with the key %8phN, but the loaded key is %8phN; encrypt it with that one, or reboot and load the other",
			header->key_id, key_id);
	if (!xchacha20poly1305_decrypt(contents, contents, header->size - clear_size, (u8 *)header,
				       clear_size, header->nonce, key))
		return refuse(
			why, -EBADMSG,
			"the hyplet's file has been changed since it was encrypted; get it from its maker again");
	return 0;
}

void key_encrypt_place(const struct encrypted_place *place, u8 *encrypted)
{
	static const u8 label[] = ENCRYPTED_PLACE_LABEL;
	u8 *nonce = encrypted;

	if (!HAS_CIPHER || !key_is_loaded())
		return;
	/* With a fresh nonce, nobody can even tell whether two faults were at one place. */
	get_random_bytes(nonce, ENCRYPTED_NONCE_SIZE);
	xchacha20poly1305_encrypt(nonce + ENCRYPTED_NONCE_SIZE, (const u8 *)place, sizeof(*place),
				  label, sizeof(label) - 1, nonce, key);
}
