/* SPDX-License-Identifier: GPL-2.0-only */
/* Links module_services.c into one flat run of bytes. A reference to Linux or to a variable fails here. */
SECTIONS
{
	. = SERVICES_ADDRESS;
	.text : { *(.services_table) *(.text .text.* .rodata .rodata.*) }
	/DISCARD/ : { *(*) }
}
