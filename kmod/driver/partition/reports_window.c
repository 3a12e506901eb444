// SPDX-License-Identifier: GPL-2.0-only
#include "reports_window.h"

#include <linux/anon_inodes.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/module.h>

#include "support/support.h"

struct window {
	phys_addr_t start;
	u64 size;
};

static int window_mmap(struct file *file, struct vm_area_struct *vma)
{
	const struct window *window = file->private_data;
	unsigned long size = vma->vm_end - vma->vm_start;

	if (vma->vm_pgoff || size > window->size || !(vma->vm_flags & VM_MAYSHARE) ||
	    vma->vm_flags & VM_EXEC)
		return -EINVAL;
	vm_flags_mod(vma, VM_DONTCOPY, VM_MAYEXEC);
	return remap_pfn_range(vma, vma->vm_start, PHYS_PFN(window->start), size,
			       vma->vm_page_prot);
}

static int window_release(struct inode *inode, struct file *file)
{
	memory_free(file->private_data);
	return 0;
}

static const struct file_operations window_operations = {
	.owner = THIS_MODULE,
	.mmap = window_mmap,
	.release = window_release,
};

int reports_window_open(phys_addr_t start, u64 size)
{
	struct window *window = memory_alloc(sizeof(*window));
	int fd;

	if (!window)
		return -ENOMEM;
	*window = (struct window){ .start = start, .size = size };
	/* No shared mapping of a read-only file can ever be made writable. */
	fd = anon_inode_getfd("hyplet-partition", &window_operations, window, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		memory_free(window);
	return fd;
}
