/* SPDX-License-Identifier: GPL-2.0-only OR MIT */
ENTRY(linux_entry_start)
SECTIONS
{
	/* Far from 0, or the linker would shorten a relative address to an absolute one. */
	.text 0x40000000 : {
		KEEP(*(.start))
		. = 32; /* LINUX_ENTRY_TABLE_OFFSET */
		KEEP(*(.table))
		*(.text .text.* .rodata .rodata.* .srodata .srodata.*)
	}
	.variables : { *(.data .data.* .sdata .sdata.* .bss .bss.* .sbss .sbss.* .got .got.*) }
	/DISCARD/ : { *(.eh_frame .note .note.*) }
}
ASSERT(SIZEOF(.variables) == 0, "the store is read-only and may lie anywhere, so its stub can have no variables")
