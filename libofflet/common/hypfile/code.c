// SPDX-License-Identifier: MIT
/*
 * Where instructions differ in length, a constant among them can put a reader out of step. So it
 * starts afresh at each mark: a function, a $d before constants, or a $x before more code.
 */
#include "code.h"

#include "architecture.h"

struct code_mark {
	uint64_t address;
	size_t order; /* of two at one address, the later in the file holds */
	enum { MARK_FUNCTION, MARK_CODE, MARK_DATA } kind;
};

static bool is_in_code(Elf *elf, const GElf_Sym *symbol)
{
	GElf_Shdr section;

	return gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) &&
	       section.sh_flags & SHF_EXECINSTR &&
	       symbol->st_value - section.sh_addr < section.sh_size;
}

/* More may follow a mark's two characters, as in $d.1 and $xrv64i2p1. */
static bool read_mark(const struct symbols *at, struct code_mark *mark)
{
	if (GELF_ST_TYPE(at->symbol.st_info) == STT_FUNC)
		mark->kind = MARK_FUNCTION;
	else if (!strncmp(at->name, "$x", 2))
		mark->kind = MARK_CODE;
	else if (!strncmp(at->name, "$d", 2))
		mark->kind = MARK_DATA;
	else
		return false;
	mark->address = at->symbol.st_value;
	return is_in_code(at->elf, &at->symbol);
}

static int add_mark(struct code *code, struct code_mark mark, size_t *room)
{
	if (code->mark_count == *room) {
		struct code_mark *larger = reallocarray(code->marks, 2 * *room + 64, sizeof(mark));

		if (!larger)
			return fail_memory();
		code->marks = larger;
		*room = 2 * *room + 64;
	}
	mark.order = code->mark_count;
	code->marks[code->mark_count++] = mark;
	return 0;
}

static int by_address(const void *a, const void *b)
{
	const struct code_mark *left = a, *right = b;

	if (left->address != right->address)
		return left->address < right->address ? -1 : 1;
	return left->order < right->order ? -1 : 1;
}

static int survey_table(struct code *code, Elf *elf, unsigned int table, size_t *room)
{
	const char *global_pointer = code->set->global_pointer_symbol;

	for (struct symbols at = { elf, table }; symbols_next(&at);) {
		struct code_mark mark = {};

		if (global_pointer && !strcmp(at.name, global_pointer))
			code->fresh_decoder.global_pointer = at.symbol.st_value;
		if (read_mark(&at, &mark) && add_mark(code, mark, room))
			return -ENOMEM;
	}
	return 0;
}

int code_survey(struct code *code, Elf *elf)
{
	GElf_Ehdr header;
	size_t room = 0;

	if (!gelf_getehdr(elf, &header))
		return 0;
	code->set = architecture_instructions(header.e_machine);
	if (!code->set)
		return 0;
	code->fresh_decoder.has_fixed_addresses = header.e_type == ET_EXEC;
	/* A stripped file has only the second table. */
	if (survey_table(code, elf, SHT_SYMTAB, &room) ||
	    survey_table(code, elf, SHT_DYNSYM, &room))
		return -ENOMEM;
	if (code->mark_count)
		qsort(code->marks, code->mark_count, sizeof(*code->marks), by_address);
	return 0;
}

void code_clear(struct code *code)
{
	free(code->marks);
}

struct code_reader code_read(const struct code *code, uint64_t address, const void *bytes,
			     uint64_t size)
{
	struct code_reader reader = { .code = code,
				      .decoder = code->fresh_decoder,
				      .bytes = bytes,
				      .start = address,
				      .size = size };

	while (reader.next_mark < code->mark_count &&
	       code->marks[reader.next_mark].address < address)
		reader.next_mark++;
	return reader;
}

/* Takes in the marks that the reader has reached. Returns the offset of the next, or of the end. */
static uint64_t pass_marks(struct code_reader *reader)
{
	for (; reader->next_mark < reader->code->mark_count; reader->next_mark++) {
		const struct code_mark *mark = &reader->code->marks[reader->next_mark];
		uint64_t offset = mark->address - reader->start;

		if (offset > reader->offset)
			return offset < reader->size ? offset : reader->size;
		if (mark->kind != MARK_FUNCTION)
			reader->is_data = mark->kind == MARK_DATA;
	}
	return reader->size;
}

bool code_next(struct code_reader *reader)
{
	while (reader->offset < reader->size) {
		uint64_t limit = pass_marks(reader);

		reader->address = reader->start + reader->offset;
		if (reader->code->set->decode(&reader->decoder, reader->address,
					      reader->bytes + reader->offset,
					      limit - reader->offset, &reader->instruction)) {
			reader->offset += reader->instruction.length;
			return true;
		}
		/* What is left before the mark is too short for an instruction. */
		reader->offset = limit;
	}
	return false;
}
