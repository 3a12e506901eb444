// SPDX-License-Identifier: MIT
#include "secrecy.h"

#define USE_LOCKDOWN \
	"to keep root out, boot a verified kernel that has lockdown, with lockdown=confidentiality"

/* Lockdown lets root start any signed kernel, which could then read this one's memory. */
static bool can_start_another_kernel(const char *root)
{
	char disabled[8], has_crash_kernel[8];

	read_line(disabled, sizeof(disabled), "%s/proc/sys/kernel/kexec_load_disabled", root);
	read_line(has_crash_kernel, sizeof(has_crash_kernel), "%s/sys/kernel/kexec_crash_loaded",
		  root);
	return *disabled == '0' || *has_crash_kernel == '1';
}

static bool has_key_for_root(const struct machine *machine)
{
	glob_t found cleanup(globfree) = {};

	/* Only root can list the credentials, but anyone can see that the unit is enabled. */
	return machine_find_paths(
		machine, &found,
		"/etc/{credstore.encrypted/offlet-key,systemd/system/*.wants/offlet-key.service}");
}

struct secrecy secrecy_of(const struct machine *machine)
{
	char lockdown[128];

	read_line(lockdown, sizeof(lockdown), "%s/sys/kernel/security/lockdown", machine->root);
	if (strstr(lockdown, "[integrity]"))
		return (struct secrecy){
			.extent =
				"from other users, but not from root, who can read the kernel's memory",
			.remedy = USE_LOCKDOWN,
		};
	if (!strstr(lockdown, "[confidentiality]"))
		return (struct secrecy){
			.extent =
				"from ordinary users, but with no lockdown not from root or the group offlet",
			.remedy = USE_LOCKDOWN,
		};
	if (can_start_another_kernel(machine->root))
		return (struct secrecy){
			.extent =
				"from other users, but not from root, who can read memory through kexec or kdump",
			.remedy = "to keep root out, boot with sysctl.kernel.kexec_load_disabled=1",
		};
	if (has_key_for_root(machine))
		return (struct secrecy){
			.extent =
				"from other users, but not from root, who can decrypt the credential of offlet-key.service",
			.remedy =
				"to keep root out, load the key in the initramfs, from a source that then closes",
		};
	return (struct secrecy){
		.extent =
			"from other users, and from root if the boot is verified and the key's source is closed, but not from the kernel, DMA or a probe",
	};
}
