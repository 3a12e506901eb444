/* SPDX-License-Identifier: MIT */
ENTRY(stand_in_for_linux)
SECTIONS
{
	/* Where the store's stub puts a file that has no header. It enters at the first byte. */
	.text 0x80200000 : { *(.start) *(.text .text.* .rodata .rodata.* .srodata .srodata.*) }
	/DISCARD/ : { *(.eh_frame .note .note.*) }
}
