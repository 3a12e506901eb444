// SPDX-License-Identifier: MIT
/*
 * A hypRPC client. A call that runs on the caller's own core costs one system call. A call to a
 * held core costs none, since it goes through a mailbox in shared memory.
 */
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "rpc_caller.h"
#include "include/freestanding.h"
#include "rendezvous.h"

DEFINE_CLEANUP(struct hyp_client *, hyp_client_close)

/* Sets the client's descriptor, and tells whether the server is on a held core. */
static int receive_welcome(int socket, const char *name, struct hyp_client *client,
			   bool *has_mailbox)
{
	struct envelope envelope;
	const struct cmsghdr *rights;
	ssize_t size;

	envelope_init(&envelope);
	size = TEMP_FAILURE_RETRY(recvmsg(socket, &envelope.message, MSG_CMSG_CLOEXEC));
	rights = size > 0 ? CMSG_FIRSTHDR(&envelope.message) : NULL;
	if (rights && rights->cmsg_type == SCM_RIGHTS)
		memcpy(&client->fd, CMSG_DATA(rights), sizeof(client->fd));
	if (size <= 0)
		return fail(-ECONNREFUSED, "the server '%s' has gone; start it again", name);
	if (size != sizeof(envelope.welcome) || envelope.welcome.version != RPC_VERSION)
		return fail(
			-ECONNREFUSED,
			"the server '%s' speaks another version of hypRPC; restart whichever of the two programs was started before the upgrade",
			name);
	if (envelope.welcome.err || client->fd < 0)
		return fail(envelope.welcome.err, "the server '%s' turned this process away: %s",
			    name, strerror(-envelope.welcome.err));
	*has_mailbox = envelope.welcome.has_mailbox;
	return 0;
}

int hyp_client_open(const char *name, struct hyp_client **ret)
{
	struct hyp_client *client cleanup(hyp_client_close_p) = malloc(sizeof(*client));
	struct sockaddr_un address;
	auto_close int socket = rendezvous_socket(name, &address);
	bool has_mailbox = false;
	int err;

	if (!client)
		return fail_memory();
	*client = (struct hyp_client){ .fd = -1 };
	if (socket < 0)
		return socket;
	if (connect(socket, (struct sockaddr *)&address, sizeof(address)))
		return fail(-errno, "can't reach the server '%s': %m; start it first", name);
	client->server_uid = peer_of(socket).uid;
	err = receive_welcome(socket, name, client, &has_mailbox);
	if (err)
		return err;
	if (has_mailbox) {
		void *page = mmap(NULL, sizeof(*client->mailbox), PROT_READ | PROT_WRITE,
				  MAP_SHARED, client->fd, 0);

		if (page == MAP_FAILED)
			return fail(-errno, "can't map the mailbox of '%s': %m", name);
		client->mailbox = page;
	}
	*ret = take(client);
	return 0;
}

uid_t hyp_client_server_uid(const struct hyp_client *client)
{
	return client->server_uid;
}

static inline int ask_held_core(struct hyplet_mailbox *mailbox, const struct hyplet_call *call,
				long *result)
{
	u64 question = mailbox->asked + 1;

	memcpy(mailbox->args, call->args, sizeof(call->args));
	/* Pairs with the acquire in mailbox_poll(). */
	smp_store_release(&mailbox->asked, question);
	/* These pair with the releases in answer_client() and in mailbox_stop(). */
	while (smp_load_acquire(&mailbox->answered) != question) {
		/* The answer may have come just before the mailbox closed, so look again. */
		if (smp_load_acquire(&mailbox->closed) &&
		    smp_load_acquire(&mailbox->answered) != question)
			return -EPIPE;
	}
	if (mailbox->error)
		return (int)mailbox->error;
	*result = mailbox->result;
	return 0;
}

/* libc's ioctl() is variadic and sets errno, which shows in a call this short. */
static inline int call_on_this_core(int fd, struct hyplet_call *call)
{
#ifdef __aarch64__
	register long x0 __asm__("x0") = fd;
	register long x1 __asm__("x1") = HYPLET_CALL;
	register void *x2 __asm__("x2") = call;
	register long x8 __asm__("x8") = SYS_ioctl;

	__asm__ volatile("svc #0" : "+r"(x0) : "r"(x1), "r"(x2), "r"(x8) : "memory");
	return (int)x0;
#else
	return ioctl(fd, HYPLET_CALL, call) ? -errno : 0;
#endif
}

/* No array here can overflow, so the stack protector would only add a dozen instructions. */
__attribute__((no_stack_protector)) int hyp_client_call(struct hyp_client *client, unsigned int id,
							long a, long b, long c, long d,
							long *result)
{
	struct hyplet_call call = { { id, a, b, c, d } };
	int err;

	if (!client->mailbox) {
		err = call_on_this_core(client->fd, &call);
		if (!err)
			*result = call.result;
		return err;
	}
	/*
	 * Pairs with the release below. Another thread has the mailbox for only one call, which is
	 * too short to sleep through.
	 */
	while (__atomic_exchange_n(&client->busy, true, __ATOMIC_ACQUIRE))
		sched_yield();
	err = ask_held_core(client->mailbox, &call, result);
	/* Pairs with the acquire above. */
	smp_store_release(&client->busy, false);
	return err;
}

void hyp_client_close(struct hyp_client *client)
{
	if (!client)
		return;
	if (client->mailbox)
		munmap(client->mailbox, sizeof(*client->mailbox));
	close_p(&client->fd);
	free(client);
}
