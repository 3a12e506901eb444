// SPDX-License-Identifier: MIT
#include "flat_image.h"

#include <dlfcn.h>

#include "common/hypfile/architecture.h"
#include "relocate.h"

#define MOST_LIBM_BYTES (16U << 20)

static char *stored_word(const struct flat_image *image, uint64_t address)
{
	for (size_t i = 0; i < image->count; i++) {
		const struct encrypted_segment *segment = &image->segments[i];
		uint64_t offset = address - segment->start;

		if (offset < segment->stored && segment->stored - offset >= sizeof(uint64_t))
			return image->bytes[i] + offset;
	}
	return NULL;
}

bool flat_image_read(const struct flat_image *image, uint64_t address, uint64_t *word)
{
	const char *place = stored_word(image, address);

	if (place)
		memcpy(word, place, sizeof(*word));
	return place;
}

bool flat_image_write(struct flat_image *image, uint64_t address, uint64_t word)
{
	char *place = stored_word(image, address);

	if (place)
		memcpy(place, &word, sizeof(word));
	return place;
}

uint64_t flat_image_variable(const struct flat_image *image, const struct declared *declared)
{
	uint64_t record = ENCRYPTED_IMAGE_START + declared->offset, address = 0;

	flat_image_read(image, record + offsetof(struct hyp_declaration, address), &address);
	return address;
}

void flat_image_clear(struct flat_image *image)
{
	for (size_t i = 0; i < image->count; i++)
		free(image->bytes[i]);
}

static uint64_t end_of_image(const struct flat_image *image)
{
	const struct encrypted_segment *last;

	if (!image->count)
		return ENCRYPTED_IMAGE_START;
	last = &image->segments[image->count - 1];
	return last->start + last->size;
}

/* Adds the bytes @from to @to of one of the object's segments. */
static int add_piece(struct flat_image *image, const struct linked_object *object,
		     const GElf_Phdr *load, uint64_t from, uint64_t to,
		     enum encrypted_segment_kind kind)
{
	struct encrypted_segment segment = { .start = object->base + load->p_vaddr + from,
					     .size = to - from,
					     .kind = kind };
	char *bytes;

	if (image->count == ENCRYPTED_MAX_SEGMENTS)
		return fail(-E2BIG, "%s has too many segments; link it without a script of its own",
			    object->path);
	if ((segment.start & -object->rules->page_bytes) < end_of_image(image))
		return fail(
			-ENOEXEC,
			"%s is linked for small pages, which not every board has; link it with -Wl,-z,max-page-size=%ju",
			object->path, (uintmax_t)object->rules->page_bytes);
	if (load->p_filesz > from)
		segment.stored = (load->p_filesz < to ? load->p_filesz : to) - from;
	bytes = malloc(segment.stored + 1);
	if (!bytes)
		return fail_memory();
	if (segment.stored)
		memcpy(bytes, object->bytes + load->p_offset + from, segment.stored);
	image->segments[image->count] = segment;
	image->bytes[image->count++] = bytes;
	return 0;
}

/* How many of a writable segment's first bytes are whole pages that only relocations write */
static uint64_t fixed_bytes_of(const struct linked_object *object, const GElf_Phdr *load)
{
	GElf_Phdr fixed;

	for (int i = 0; gelf_getphdr(object->elf, i, &fixed); i++) {
		uint64_t end = (fixed.p_vaddr + fixed.p_memsz) & -object->rules->page_bytes;

		if (fixed.p_type != PT_GNU_RELRO || fixed.p_vaddr != load->p_vaddr ||
		    end <= load->p_vaddr)
			continue;
		return end - load->p_vaddr < load->p_memsz ? end - load->p_vaddr : load->p_memsz;
	}
	return 0;
}

static int add_load(struct flat_image *image, const struct linked_object *object,
		    const GElf_Phdr *load)
{
	uint64_t room = ENCRYPTED_IMAGE_END - object->base, fixed;
	int err = 0;

	if (load->p_vaddr > room || load->p_memsz > room - load->p_vaddr)
		return fail(-E2BIG, "%s is spread over too many addresses; keep it under 1 GiB",
			    object->path);
	if (load->p_flags & PF_X)
		return add_piece(image, object, load, 0, load->p_memsz, ENCRYPTED_TEXT);
	if (!(load->p_flags & PF_W))
		return add_piece(image, object, load, 0, load->p_memsz, ENCRYPTED_CONSTANTS);
	fixed = fixed_bytes_of(object, load);
	if (fixed)
		err = add_piece(image, object, load, 0, fixed, ENCRYPTED_CONSTANTS);
	if (!err && fixed < load->p_memsz)
		err = add_piece(image, object, load, fixed, load->p_memsz, ENCRYPTED_DATA);
	return err;
}

static int add_object(struct flat_image *image, const struct linked_object *object)
{
	GElf_Phdr load;
	int err = 0;

	for (int i = 0; !err && gelf_getphdr(object->elf, i, &load); i++)
		if (load.p_type == PT_LOAD && load.p_memsz)
			err = add_load(image, object, &load);
	return err;
}

/* On a machine of the hyplet's own kind, it is the one that a plain hyplet would get. */
static const char *find_libm(const struct link_rules *rules)
{
	Dl_info found;

	if (rules->machine == architecture_own() &&
	    dladdr(dlsym(dlopen("libm.so.6", RTLD_NOW), "sin"), &found))
		return found.dli_fname;
	return rules->cross_libm;
}

static int link_with_libm(struct flat_image *image, const struct linked_object *hyplet)
{
	const struct link_rules *rules = hyplet->rules;
	struct linked_object libm = { .rules = rules, .path = image->libm_path };
	auto_free char *bytes = NULL;
	Elf *elf cleanup(elf_end_p) = NULL;
	size_t size;
	int err;

	COPY_TEXT(image->libm_path, find_libm(rules));
	if (read_file(libm.path, MOST_LIBM_BYTES, &bytes, &size))
		return fail(-ENOENT, "the hyplet needs %s's libm: %s; install libc6-%s-cross",
			    architecture_name(rules->machine), failure(),
			    architecture_name(rules->machine));
	err = elf_file_open(bytes, size, libm.path, &elf);
	if (err)
		return err;
	libm.elf = elf;
	libm.bytes = bytes;
	/* A page is left out, so that a store past the hyplet's last variable faults. */
	libm.base = (end_of_image(image) + 2 * rules->page_bytes - 1) & -rules->page_bytes;
	if (libm.base >= ENCRYPTED_IMAGE_END)
		return fail(-E2BIG, "%s leaves no room for libm; keep it under 1 GiB",
			    hyplet->path);
	err = add_object(image, &libm);
	if (!err)
		err = relocate(image, &libm, &libm);
	if (err)
		return err;
	return relocate(image, hyplet, &libm);
}

int flat_image_link(struct flat_image *image, const struct hypfile *file)
{
	const struct linked_object hyplet = { .rules = link_rules_of(file->machine),
					      .path = file->path,
					      .elf = file->elf,
					      .bytes = file->bytes,
					      .base = ENCRYPTED_IMAGE_START };
	int err = add_object(image, &hyplet);

	if (err)
		return err;
	if (hypfile_uses_libm(file))
		return link_with_libm(image, &hyplet);
	return relocate(image, &hyplet, NULL);
}
