// SPDX-License-Identifier: MIT
/* A hypRPC server. Its process only admits clients; their calls never schedule it. */
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "hyplet/dispatch.h"
#include "include/freestanding.h"
#include "rendezvous.h"

#define TABLE_SIZE (HYP_RPC_FUNCTIONS * sizeof(hyp_function))

struct hyp_server {
	char name[HYPLET_NAME_SIZE];
	int socket;
	hyp_function *table;
	bool online;
	struct ranges sealed;
	struct assignment *assignment;
	hyp_gatekeeper gatekeeper;
	void *data;
	pthread_t doorman;
};

DEFINE_CLEANUP(struct hyp_server *, hyp_server_free)

int hyp_server_new(const char *name, struct hyp_server **ret)
{
	struct hyp_server *server cleanup(hyp_server_free_p) = calloc(1, sizeof(*server));
	struct sockaddr_un address;
	void *table;

	if (!server)
		return fail_memory();
	server->socket = rendezvous_socket(name, &address);
	if (server->socket < 0)
		return server->socket;
	if (bind(server->socket, (struct sockaddr *)&address, sizeof(address)))
		return fail(-errno, "can't be the server '%s': %m; choose another name", name);
	table = mmap(NULL, TABLE_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (table == MAP_FAILED)
		return fail_memory();
	server->table = table;
	COPY_TEXT(server->name, name);
	*ret = take(server);
	return 0;
}

static int check_sealed(const struct hyp_server *server, hyp_function function)
{
	struct ranges needs = {};
	int err = walk_function(function, server->online, &needs);

	for (size_t i = 0; !err && i < needs.count; i++)
		if (!ranges_cover(&server->sealed, &needs.at[i]))
			err = fail(
				-EPERM,
				"this function needs memory that the server was not sealed with; publish it once before starting");
	return err;
}

int hyp_server_publish(struct hyp_server *server, unsigned int id, hyp_function function)
{
	int err = 0;

	if (id >= HYP_RPC_FUNCTIONS)
		return fail(-EINVAL, "function id %u is too large; use one under %d", id,
			    HYP_RPC_FUNCTIONS);
	if (function)
		err = server->assignment ? check_sealed(server, function) :
					   walk_function(function, false, &server->sealed);
	/* Pairs with the acquire in rpc_dispatch(). */
	if (!err)
		smp_store_release(&server->table[id], function);
	return err;
}

static void welcome(const struct hyp_server *server, int client)
{
	struct ucred peer = peer_of(client);
	bool admitted = server->gatekeeper ?
				server->gatekeeper(peer.pid, peer.uid, peer.gid, server->data) :
				!peer.uid || peer.uid == geteuid();
	auto_close int fd = admitted ? ioctl(server->assignment->session.fd, HYPLET_ADMIT) : -1;
	struct envelope envelope;
	struct cmsghdr *rights;

	envelope_init(&envelope);
	envelope.welcome = (struct welcome){ RPC_VERSION,
					     !admitted ? -EACCES :
					     fd < 0    ? -errno :
							 0,
					     !server->online };
	rights = (struct cmsghdr *)envelope.control;
	*rights = (struct cmsghdr){ CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(rights), &fd, sizeof(fd));
	if (fd < 0)
		envelope.message.msg_controllen = 0;
	sendmsg(client, &envelope.message, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static void *admit_clients(void *data)
{
	const struct hyp_server *server = data;

	for (;;) {
		auto_close int client = accept4(server->socket, NULL, NULL, SOCK_CLOEXEC);

		if (client >= 0)
			welcome(server, client);
		else if (errno == EINVAL) /* hyp_server_free() has shut the socket */
			return NULL;
		else
			usleep(10000);
	}
}

int hyp_server_start(struct hyp_server *server, int cpu, hyp_gatekeeper gatekeeper, void *data)
{
	struct hyplet_config config = { .trigger = HYPLET_ON_MAILBOX, .cpu = cpu };
	int err;

	if (server->assignment)
		return fail(-EALREADY, "the server has started already");
	server->online = cpu == HYP_SAME_CPU;
	server->gatekeeper = gatekeeper;
	server->data = data;
	if (server->online)
		config = (struct hyplet_config){ .trigger = HYPLET_ON_CALL, .cpu = HYP_ANY_CPU };
	COPY_TEXT(config.name, server->name);

	err = ranges_add(&server->sealed, (void *)server->table, TABLE_SIZE, false);
	for (size_t id = 0; !err && server->online && id < HYP_RPC_FUNCTIONS; id++)
		err = server->table[id] ? check_sealed(server, server->table[id]) : 0;
	err = err   ?:
		      assignment_start(&config, (hyp_function)(void *)rpc_dispatch, &server->sealed,
				       server->table, &server->assignment);
	if (err)
		return err;
	err = listen(server->socket, SOMAXCONN) ?
		      fail(-errno, "can't listen: %m") :
		      thread_start(&server->doorman, admit_clients, server);
	if (err)
		assignment_end(take(server->assignment));
	return err;
}

void hyp_server_free(struct hyp_server *server)
{
	if (!server)
		return;
	if (server->assignment) {
		shutdown(server->socket, SHUT_RDWR);
		pthread_join(server->doorman, NULL);
		assignment_end(server->assignment);
	}
	if (server->table)
		munmap((void *)server->table, TABLE_SIZE);
	close_p(&server->socket);
	free(server);
}
