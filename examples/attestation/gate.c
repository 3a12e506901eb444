// SPDX-License-Identifier: MIT
#include "gate.h"

#include <errno.h>
#include <poll.h>
#include <pwd.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "support.h"

void gate_init(struct gate *gate, const char *user)
{
	const struct passwd *account = getpwnam(user);

	if (!account)
		errx(EXIT_TROUBLE, "there is no user '%s'; name the one that runs the program",
		     user);
	if (account->pw_uid == 0 || account->pw_uid == geteuid())
		errx(EXIT_TROUBLE, "%s could read the key; run the program as another user", user);
	gate->identity.uid = account->pw_uid;
	gate->pidfd = -1;
	sem_init(&gate->admitted, 0, 0);
}

/* The link in /proc leads to the file that is running, even if another has since taken its name. */
static void hash_program(pid_t pid, unsigned char *hash)
{
	crypto_hash_sha256_state state;
	unsigned char chunk[4096];
	char path[32];
	FILE *file;

	snprintf(path, sizeof(path), "/proc/%d/exe", pid);
	file = fopen(path, "r");
	crypto_hash_sha256_init(&state);
	while (file && !feof(file) && !ferror(file))
		crypto_hash_sha256_update(&state, chunk, fread(chunk, 1, sizeof(chunk), file));
	if (!file || ferror(file))
		errx(EXIT_TROUBLE,
		     "can't read %s: %s; give the measurer CAP_SYS_PTRACE, and let it read the program's file",
		     path, strerror(errno));
	fclose(file);
	crypto_hash_sha256_final(&state, hash);
}

/*
 * A hypRPC function isn't told who calls it. So only one client is ever admitted, and no other can
 * mix its blocks in. That one waits in hyp_client_open() while its file is hashed.
 */
int gate_admit(pid_t pid, uid_t uid, gid_t gid, void *data)
{
	struct gate *gate = data;

	if (uid != gate->identity.uid || gate->pidfd >= 0)
		return false;
	gate->pidfd = syscall(SYS_pidfd_open, pid, 0);
	if (gate->pidfd < 0)
		errx(EXIT_TROUBLE, "can't follow process %d: %s; measure another run", pid,
		     strerror(errno));
	hash_program(pid, gate->identity.program);
	sem_post(&gate->admitted);
	return true;
}

void gate_await_exit(struct gate *gate)
{
	struct pollfd process = { .events = POLLIN };

	if (sem_wait(&gate->admitted))
		err(EXIT_TROUBLE, "can't wait for the program to start");
	process.fd = gate->pidfd;
	if (poll(&process, 1, -1) < 0)
		err(EXIT_TROUBLE, "can't wait for the program to exit");
}
