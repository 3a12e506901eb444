/* SPDX-License-Identifier: GPL-2.0-only */
/* From an encrypted hyplet's file to its image. */
#ifndef ENCRYPTED_DECRYPT_H
#define ENCRYPTED_DECRYPT_H

#include "driver/resources/image.h"

/*
 * As image_create(), for a task that has HYPLET_TASK_ENCRYPTED. It also rewrites @seal to say what
 * the authenticated file does, so that the rest of a seal can go on as for any hyplet.
 */
struct image *decrypt_image(struct hyplet_seal *seal, const struct hyplet_config *config);

/* Once the task has the image: tell hyp_emit() and hyp_take() where the variables are. */
void decrypt_connect(const struct image *image, const struct hyplet_seal *seal,
		     struct hyplet_shared *shared);

#endif
