// SPDX-License-Identifier: MIT
/* A hypRPC server. Its process only admits clients; their calls never schedule it. */
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "hyplet/dispatch.h"
#include "include/freestanding.h"
#include "rendezvous.h"

#define TABLE_SIZE (HYP_RPC_FUNCTIONS * sizeof(hyp_function))
#define ACCEPT_RETRY_US 10000

struct hyp_server {
	char name[HYPLET_NAME_SIZE];
	int socket;
	hyp_function *table;
	bool online; /* calls run on each caller's core */
	struct ranges sealed; /* the memory that the functions may use; fixed at the start */
	struct assignment *assignment; /* NULL until it starts */
	hyp_gatekeeper gatekeeper;
	void *gatekeeper_data;
	pthread_t admitting_thread;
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
	/* A hyplet is given whole pages, so the table has a mapping of its own. */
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

	if (err)
		return err;
	for (size_t i = 0; i < needs.count; i++)
		if (!ranges_cover(&server->sealed, &needs.at[i]))
			return fail(
				-EPERM,
				"this function needs memory that the server was not sealed with; publish it once before starting");
	return 0;
}

int hyp_server_publish(struct hyp_server *server, unsigned int id, hyp_function function)
{
	int err = 0;

	if (id >= HYP_RPC_FUNCTIONS)
		return fail(-EINVAL, "function id %u is too large; use one under %d", id,
			    HYP_RPC_FUNCTIONS);
	/* Where calls will run isn't known until the start, so check_for_online() asks again. */
	if (function && !server->assignment)
		err = walk_function(function, false, &server->sealed);
	else if (function)
		err = check_sealed(server, function);
	if (err)
		return err;
	/* Pairs with the acquire in rpc_dispatch(). */
	smp_store_release(&server->table[id], function);
	return 0;
}

static bool may_call(const struct hyp_server *server, struct ucred peer)
{
	if (server->gatekeeper)
		return server->gatekeeper(peer.pid, peer.uid, peer.gid, server->gatekeeper_data);
	return peer.uid == 0 || peer.uid == geteuid();
}

/* Returns the descriptor through which the peer can call, or a negative errno. */
static int admit(const struct hyp_server *server, struct ucred peer)
{
	int fd;

	if (!may_call(server, peer))
		return -EACCES;
	fd = ioctl(server->assignment->session.fd, HYPLET_ADMIT);
	return fd < 0 ? -errno : fd;
}

static void send_welcome(const struct hyp_server *server, int client)
{
	auto_close int fd = admit(server, peer_of(client));
	struct envelope envelope;

	envelope_init(&envelope);
	envelope.welcome.version = RPC_VERSION;
	envelope.welcome.has_mailbox = !server->online;
	if (fd < 0) {
		envelope.welcome.err = fd;
		envelope.message.msg_controllen = 0;
	} else {
		struct cmsghdr *rights = (struct cmsghdr *)envelope.control;

		rights->cmsg_len = CMSG_LEN(sizeof(fd));
		rights->cmsg_level = SOL_SOCKET;
		rights->cmsg_type = SCM_RIGHTS;
		memcpy(CMSG_DATA(rights), &fd, sizeof(fd));
	}
	sendmsg(client, &envelope.message, MSG_DONTWAIT | MSG_NOSIGNAL);
}

static void *admit_clients(void *data)
{
	const struct hyp_server *server = data;

	for (;;) {
		auto_close int client = accept4(server->socket, NULL, NULL, SOCK_CLOEXEC);

		if (client >= 0)
			send_welcome(server, client);
		else if (errno == EINVAL) /* hyp_server_free() has shut the socket */
			return NULL;
		else
			usleep(ACCEPT_RETRY_US);
	}
}

/* An online core has no floating point to lend, so it has stricter rules than a held one. */
static int check_for_online(const struct hyp_server *server)
{
	for (size_t id = 0; id < HYP_RPC_FUNCTIONS; id++) {
		int err;

		if (!server->table[id])
			continue;
		err = check_sealed(server, server->table[id]);
		if (err)
			return err;
	}
	return 0;
}

static int start_admitting(struct hyp_server *server)
{
	if (listen(server->socket, SOMAXCONN))
		return fail(-errno, "can't listen: %m");
	return thread_start(&server->admitting_thread, admit_clients, server);
}

int hyp_server_start(struct hyp_server *server, int cpu, hyp_gatekeeper gatekeeper, void *data)
{
	struct hyplet_config config = { .trigger = HYPLET_ON_MAILBOX, .cpu = cpu };
	int err;

	if (server->assignment)
		return fail(-EALREADY, "the server has started already");
	server->online = cpu == HYP_SAME_CPU;
	server->gatekeeper = gatekeeper;
	server->gatekeeper_data = data;
	if (server->online)
		config = (struct hyplet_config){ .trigger = HYPLET_ON_CALL, .cpu = HYP_ANY_CPU };
	COPY_TEXT(config.name, server->name);

	err = ranges_add(&server->sealed, (void *)server->table, TABLE_SIZE);
	if (!err && server->online)
		err = check_for_online(server);
	if (err)
		return err;
	err = assignment_start(&config, (hyp_function)(void *)rpc_dispatch, &server->sealed,
			       server->table, &server->assignment);
	if (err)
		return err;
	err = start_admitting(server);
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
		pthread_join(server->admitting_thread, NULL);
		assignment_end(server->assignment);
	}
	if (server->table)
		munmap((void *)server->table, TABLE_SIZE);
	close_p(&server->socket);
	free(server);
}
