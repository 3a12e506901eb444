/* SPDX-License-Identifier: GPL-2.0-only */
/* Links module_services.c into one flat run of bytes. A reference to Linux or to a variable fails here. */
SECTIONS
{
	. = SERVICES_ADDRESS;
	.text : { *(.services_table) *(.text .text.* .rodata .rodata.*) }
	/* LLVM's linker won't discard these. They are not among the bytes that get loaded. */
	.symtab 0 : { *(.symtab) }
	.strtab 0 : { *(.strtab) }
	.shstrtab 0 : { *(.shstrtab) }
	/DISCARD/ : { *(*) }
}
