/* SPDX-License-Identifier: GPL-2.0-only */
/* Links the engine's file. Its variables are in the file too, so nothing need clear them. */
ENTRY(payload_start)
SECTIONS
{
	. = 0xffffffffc0000000; /* ENGINE_ADDRESS, in page_tables.h */
	.text : { KEEP(*(.start)) KEEP(*(.engine_header)) *(.text .text.*) }
	.rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
	.data : ALIGN(4096) {
		engine_variables = .;
		QUAD(0) /* with only zeros here, the linker would leave the section out of the file */
		*(.data .data.* .sdata .sdata.* .sbss .sbss.* .bss .bss.*)
		. = ALIGN(4096);
	}
	engine_end = .;
	engine_bytes = engine_end - payload_start;
	ASSERT(engine_bytes <= 2M, "one page table must map the whole engine")
	/DISCARD/ : { *(.eh_frame .note.* .comment) }
}
