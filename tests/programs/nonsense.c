// SPDX-License-Identifier: MIT
/*
 * usage: nonsense SEED ROUNDS
 * Spoils valid requests a few words at a time, so that they get deep into the module, and scribbles
 * over the memory that it shares. The daemon must be stopped, and CPU 1 held. Prints how many
 * tasks and how many circuits started, and how many feeds it has opened.
 */
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "check.h"
#include "uapi/trace.h"
#include "uapi/feed_queue.h"

#define MOST_PARTS 4
#define DOUBLE_ONE (0x3ffULL << 52)
#define FEED_ROWS 16

#ifdef __riscv
#define RETURN 0x00008067
#else
#define RETURN 0xd65f03c0
#endif

static int feeds_opened;

struct circuit {
	__u32 parts;
	int tasks[MOST_PARTS];
	struct hyplet_shared *rings[MOST_PARTS];
	struct hyplet_link links[MOST_PARTS * HYPLET_LINK_KINDS];
	size_t link_count;
};

static __u64 wild(void)
{
	static const __u64 edges[] = { 0,	   1,	       31,	   32,
				       33,	   4096,       0x7fffffff, 0xffffffff,
				       1ULL << 48, 1ULL << 63, -4096ULL,   -1ULL };

	if (random() % 2)
		return edges[random() % (sizeof(edges) / sizeof(edges[0]))];
	return (__u64)random() << random() % 34;
}

static void spoil(void *request, size_t size)
{
	for (long words = random() % 3; words; words--)
		memcpy((char *)request + random() % (size / 4 - 1) * 4, &(__u64){ wild() },
		       random() % 2 ? 4 : 8);
}

static struct hyplet_config valid_config(void)
{
	return (struct hyplet_config){ .name = "nonsense",
				       .offlet = "poller",
				       .flags = HYPLET_TASK_HAS_HYPLET,
				       .cpu = 1,
				       .input_count = 1,
				       .output_count = 1,
				       .period_ns = 1000000,
				       .period_divisor = 1,
				       .budget_ns = 100000,
				       .memory_limit = 1 << 20,
				       .interrupt.line = { "l", "offlet-rig", 42 },
				       .inputs = { { "a", "offlet-rig", 40 } },
				       .outputs = { { "b", "offlet-rig", 41 } },
				       .feed = { random() % 2, random() % 8 == 0, FEED_ROWS } };
}

static void choose_any_trigger(struct hyplet_config *config)
{
	config->trigger = random() % HYPLET_TRIGGERS;
	if (HYPLET_IS_ONLINE(config->trigger))
		config->cpu = -1;
}

static void spoil_config(struct hyplet_config *config)
{
	spoil(&config->flags, (char *)config->inputs - (char *)&config->flags);
	spoil(&config->outputs[0].offset, 24);
	if (random() % 8 == 0)
		spoil(&config->feed, sizeof(config->feed));
	/* A long budget is legal, and would only make this slow. */
	config->budget_ns %= 1000000;
}

static void give_spoilt_bus(struct hyplet_config *config)
{
	struct hyplet_bus *bus = &config->bus;

	strcpy(config->offlet, "spi");
	config->outputs[config->output_count++] = (struct hyplet_pin){ "c", "offlet-rig", 43 };
	*bus = (struct hyplet_bus){ .protocol = HYPLET_SPI,
				    .clock_ns = 1000,
				    .field_count = 1,
				    .send = { 3 },
				    .safe_send = { 1 },
				    .fields = { { "f", 12, 12 } } };
	if (random() % 2)
		spoil(&bus->protocol, (char *)bus->send.bytes - (char *)&bus->protocol);
	else
		spoil(&bus->fields[0].bit, sizeof(bus->fields[0]) - sizeof(bus->fields[0].name));
}

static int create(int control)
{
	struct hyplet_create request = { valid_config() };

	if (random() % 2)
		request.config.flags = 0;
	if (random() % 4 == 0) {
		give_spoilt_bus(&request.config);
	} else {
		if (random() % 2)
			choose_any_trigger(&request.config);
		spoil_config(&request.config);
	}
	return ioctl(control, HYPLET_CREATE, &request);
}

static struct hyplet_shared *map_rings(int task)
{
	struct hyplet_shared *shared =
		mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED, task, 0);

	CHECK(shared != MAP_FAILED);
	return shared;
}

static void scribble(struct hyplet_shared *shared)
{
	for (size_t word = 0; word < offsetof(struct hyplet_shared, print_slots) / 8; word++)
		((__u64 *)shared)[word] = wild();
}

/* The hyplet is a bare return. With @is_spoilt it may be a page of nonsense instead. */
static void seal(int task, void *rings, bool is_spoilt)
{
	static char memory[2 * 16384] PAGE_ALIGNED;
	size_t page = getpagesize();
	__u64 text = (__u64)memory, data = text + page;
	struct hyplet_region regions[] = {
		{ text, page, HYPLET_TEXT },
		{ data, page, HYPLET_DATA },
		{ (__u64)rings, (sizeof(struct hyplet_shared) + page - 1) & -page, HYPLET_RINGS },
		{ (__u64)rings + (2 << 20), (feed_queue_size(FEED_ROWS, 2) + page - 1) & -page,
		  HYPLET_QUEUE }
	};
	struct hyplet_seal request = {
		.regions = (__u64)regions,
		.region_count = 4,
		.entry = text,
		.stack_bottom = data,
		.stack_top = data + page,
		.values = { 1, { { "v", .bits = data } } },
		.params = { 3,
			    { { "wired", random() % 2, .bits = data + 8, random() % 2, wild(),
				wild() },
			      { "free", .bits = data + 16 },
			      { "ranged", HYPLET_DOUBLE, .bits = data + 24, true, 0,
				DOUBLE_ONE } } },
		.columns = { random() % 4 ? 2 : 0, { { "n" }, { "x", HYPLET_DOUBLE } } },
		.loop = text,
	};

	*(__u64 *)(memory + page) = wild();
	for (size_t i = 0; i < page / 4; i++)
		((__u32 *)memory)[i] = is_spoilt && random() % 2 ? (__u32)mrand48() : RETURN;
	if (is_spoilt) {
		spoil(regions, random() % 2 ? sizeof(regions) : 8);
		spoil(&request,
		      random() % 2 ? offsetof(struct hyplet_seal, values.at[1]) : sizeof(request));
	}
	if (is_spoilt && random() % 4 == 0)
		spoil(&request.columns, offsetof(struct hyplet_columns, at[2]));
	/* The second try suits a task whose feed repeats. */
	if (ioctl(task, HYPLET_SEAL, &request)) {
		request.loop_rows = FEED_ROWS;
		if (is_spoilt)
			spoil(&request.loop, 2 * sizeof(__u64));
		ioctl(task, HYPLET_SEAL, &request);
	}
}

/* No request of the daemon's works through a task's descriptor. */
static void knock(int task, int control)
{
	static __u64 argument[2048];

	CHECK(ioctl(task, HYPLET_INFO, argument) && ioctl(task, HYPLET_CREATE, argument) &&
	      ioctl(task, HYPLET_SET, argument));
	CHECK(ioctl(task, HYPLET_CREATE_CIRCUIT, argument) &&
	      ioctl(task, HYPLET_SET_CIRCUIT, argument));
	CHECK(ioctl(task, HYPLET_CORE_STOP, argument) && ioctl(task, HYPLET_WATCH, argument) &&
	      errno == ENOTTY);
	for (size_t i = 0; i < 64; i++)
		argument[i] = wild();
	argument[0] |= 1 << 30; /* neither a core nor another task */
	ioctl(task,
	      _IOC(random() % 4, HYPLET_IOC, 0x60 + random() % 3, random() % sizeof(argument)),
	      argument);
	CHECK(ioctl(task, HYPLET_OPEN_PART, argument) < 0);
	ioctl(task, HYPLET_STATUS, argument);
	ioctl(task, HYPLET_LOCATE, random() % 2 ? argument : (void *)wild());
	CHECK(ioctl(control, _IOWR(HYPLET_IOC, 0x41 + random() % 6, struct hyplet_core),
		    argument) ||
	      !argument[1]);
	CHECK(ioctl(control, HYPLET_CREATE_CIRCUIT, argument) < 0 &&
	      ioctl(control, HYPLET_SET_CIRCUIT, argument));
	CHECK(ioctl(control, HYPLET_OPEN_FEED, argument) < 0);
	CHECK(ioctl(control, HYPLET_SET, argument) && ioctl(control, HYPLET_STOP, argument));
}

static void ask_for_trace(int task, int control, __u32 id)
{
	static __u64 room[HYPLET_TRACE_MOST_BYTES / sizeof(__u64)];
	const struct hyplet_trace *trace = (struct hyplet_trace *)room;
	struct hyplet_trace_query query = { id, random() % 3, (__u64)room };

	CHECK(ioctl(task, HYPLET_TRACE, &query) && errno == ENOTTY);
	if (!ioctl(control, HYPLET_TRACE, &query))
		CHECK(hyplet_trace_bytes(&trace->layout, trace->count) <= sizeof(room));
	query.trace = 8;
	CHECK(ioctl(control, HYPLET_TRACE, &query));
}

/* A client's descriptor must never take a value that the seal's range forbids. */
static void set_as_client(int client, __u32 part)
{
	static struct hyplet_set_circuit request;
	struct hyplet_view view = { part };
	const struct hyplet_variable *ranged = &view.params.at[2];
	bool is_forbidden;
	__u64 bits = wild();
	int err;

	request = (struct hyplet_set_circuit){ wild() };
	request.parts[part] = (struct hyplet_set){ wild(), 1 << 2, .bits[2] = bits };
	is_forbidden = !ioctl(client, HYPLET_VIEW, &view) && ranged->type == HYPLET_DOUBLE &&
		       ranged->has_range && !ranged->least && ranged->most == DOUBLE_ONE &&
		       bits > DOUBLE_ONE && bits != 1ULL << 63;
	if (part)
		err = ioctl(client, HYPLET_SET_CIRCUIT, &request);
	else
		err = ioctl(client, HYPLET_SET, &request.parts[0]);
	CHECK(err || !is_forbidden);

	request.parts[random() % HYPLET_MAX_PARTS].mask = wild();
	spoil(&request, sizeof(request));
	ioctl(client, HYPLET_SET_CIRCUIT, &request);
	ioctl(client, HYPLET_SET, random() % 2 ? &request.parts[part] : (void *)wild());
	view.part = wild();
	CHECK(ioctl(client, HYPLET_VIEW, &view) || view.part < MOST_PARTS);
}

/* Returns a client's descriptor, which can do nothing that is for the owner or the daemon. */
static int connect_client(int control, __u32 id)
{
	static __u64 argument[2048];
	int client = ioctl(control, HYPLET_CONNECT, &id);

	CHECK(client >= 0);
	CHECK(ioctl(client, HYPLET_STOP, argument) && ioctl(client, HYPLET_SEAL, argument) &&
	      ioctl(client, HYPLET_START, argument) && ioctl(client, HYPLET_CONNECT, &id) &&
	      ioctl(client, HYPLET_OPEN_PART, &(__u32){ 1 }) && errno == ENOTTY);
	CHECK(mmap(NULL, 4096, PROT_WRITE, MAP_SHARED, client, 0) == MAP_FAILED);
	return client;
}

/* It outlives its task, whose memory is gone by now. */
static void close_client(int client, __u32 part)
{
	CHECK(poll(&(struct pollfd){ .fd = client }, 1, -1) == 1);
	set_as_client(client, part);
	CHECK(ioctl(client, HYPLET_SET, &(struct hyplet_set){}) && errno == ESRCH);
	close(client);
}

static void scribble_on_feed(int sender)
{
	struct feed_queue *queue =
		mmap(NULL, sizeof(*queue), PROT_READ | PROT_WRITE, MAP_SHARED, sender, 0);

	CHECK(queue != MAP_FAILED);
	for (size_t word = 0; word < sizeof(*queue) / 8; word++)
		((__u64 *)queue)[word] = wild();
	poll(&(struct pollfd){ .fd = sender, .events = POLLIN }, 1, 0);
	munmap(queue, sizeof(*queue));
}

/* Returns the sender's descriptor, or -1. It can do nothing but map the queue, and poll. */
static int abuse_feed(int task)
{
	static struct hyplet_status status;
	struct hyplet_query query = { .status = (__u64)&status };
	int sender = ioctl(task, HYPLET_OPEN_FEED, &task);

	if (sender < 0)
		return -1;
	feeds_opened++;
	CHECK(ioctl(task, HYPLET_OPEN_FEED, &task) < 0);
	CHECK(ioctl(sender, HYPLET_STOP, &task) && write(sender, &status, 8) < 0);
	CHECK(mmap(NULL, 1 << 30, PROT_READ, MAP_SHARED, sender, 0) == MAP_FAILED);
	CHECK(mmap(NULL, 1, PROT_READ, MAP_SHARED, sender, 1 << 16) == MAP_FAILED);
	CHECK(mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_SHARED, sender, 0) == MAP_FAILED);
	scribble_on_feed(sender);
	if (!ioctl(task, HYPLET_STATUS, &query))
		CHECK(status.feed.queued <= status.feed.capacity &&
		      status.feed.columns.count <= HYPLET_MAX_VARIABLES);
	return sender;
}

/* Each kind of round returns whether its task started. */
static bool round_with_a_task(int control)
{
	struct hyplet_start start = { wild(), wild() };
	struct hyplet_shared *shared;
	int task = create(control), client, sender;
	bool has_started;
	__u32 id;

	if (task < 0)
		return false;
	shared = map_rings(task);
	id = shared->id;
	client = connect_client(control, id);
	seal(task, shared, true);
	set_as_client(client, 0);
	has_started = !ioctl(task, HYPLET_START, &start);
	sender = abuse_feed(task);
	for (int i = 0; i < 3; i++) {
		scribble(shared);
		knock(task, control);
		ask_for_trace(task, control, id);
		set_as_client(client, 0);
		usleep(1000);
		if (sender >= 0 && random() % 2) {
			close(sender);
			sender = abuse_feed(task);
		}
	}
	if (random() % 2)
		ioctl(task, HYPLET_STOP, &task);
	munmap(shared, sizeof(*shared));
	close(task);
	close_client(client, 0);
	/* A sender may outlive its task. */
	if (sender >= 0) {
		scribble_on_feed(sender);
		close(sender);
	}
	return has_started;
}

/* A circuit takes many requests. If each were spoilt, none would ever start. */
static bool is_unlucky(void)
{
	return random() % 6 == 0;
}

static __u32 any_part(const struct circuit *circuit)
{
	CHECK(circuit->parts);
	return random() % circuit->parts;
}

/* Each member has a wire and a condition, and a column in the record. */
static void invent_links(struct circuit *circuit)
{
	for (__u32 part = 1; part < circuit->parts; part++) {
		for (__u32 kind = 0; kind <= HYPLET_LINK_RECORD; kind++)
			circuit->links[circuit->link_count++] = (struct hyplet_link){
				.kind = kind,
				.reader = kind == HYPLET_LINK_RECORD ? 0 : part,
				.source = 1 + random() % (circuit->parts - 1),
				.is_column = random() % 2,
				.is_negated = random() % 2,
				.least = wild(),
				.most = wild(),
				.name = "a.b",
			};
	}
}

static struct hyplet_config part_config(const struct circuit *circuit, __u32 part)
{
	struct hyplet_config config = valid_config();

	config.circuit = (struct hyplet_membership){ circuit->parts, part, random() % MOST_PARTS };
	for (size_t i = 0; i < circuit->link_count; i++) {
		config.circuit.reads += circuit->links[i].reader == part;
		config.circuit.feeds += circuit->links[i].source == part;
	}
	config.period_ns <<= random() % 3;
	config.outputs[0].offset = 42 + part;
	if (part) {
		snprintf(config.name, sizeof(config.name), "tangle:m%u", part);
		return config;
	}
	strcpy(config.name, "tangle");
	strcpy(config.offlet, HYPLET_HEAD_OFFLET);
	config.flags = 0;
	config.input_count = 0;
	config.output_count = 0;
	return config;
}

static int create_circuit(int control, const struct circuit *circuit)
{
	static struct hyplet_config configs[HYPLET_MAX_PARTS];
	struct hyplet_create_circuit request = { (__u64)configs, circuit->parts };

	for (__u32 part = 0; part < circuit->parts; part++)
		configs[part] = part_config(circuit, part);
	if (is_unlucky())
		choose_any_trigger(&configs[any_part(circuit)]);
	if (is_unlucky())
		spoil_config(&configs[any_part(circuit)]);
	if (is_unlucky())
		spoil(&request, offsetof(struct hyplet_create_circuit, why));
	return ioctl(control, HYPLET_CREATE_CIRCUIT, &request);
}

/* Only a head opens parts, and only its members. */
static void open_members(struct circuit *circuit)
{
	int head = circuit->tasks[0];

	CHECK(ioctl(head, HYPLET_OPEN_PART, &(__u32){ 0 }) < 0);
	CHECK(ioctl(head, HYPLET_OPEN_PART, &circuit->parts) < 0);
	circuit->rings[0] = map_rings(head);
	for (__u32 part = 1; part < circuit->parts; part++) {
		int member = ioctl(head, HYPLET_OPEN_PART, &part);

		CHECK(member >= 0 && ioctl(member, HYPLET_OPEN_PART, &part) < 0);
		circuit->tasks[part] = member;
		circuit->rings[part] = map_rings(member);
		seal(member, circuit->rings[part], is_unlucky());
	}
}

static bool start_circuit(struct circuit *circuit)
{
	struct hyplet_start start = { .links = (__u64)circuit->links,
				      .link_count = circuit->link_count };

	CHECK(ioctl(circuit->tasks[1], HYPLET_START, &start) < 0);
	if (random() % 3 == 0)
		spoil(&circuit->links[random() % circuit->link_count], sizeof(circuit->links[0]));
	if (is_unlucky())
		spoil(&start, offsetof(struct hyplet_start, why));
	return !ioctl(circuit->tasks[0], HYPLET_START, &start);
}

static void set_circuit(int control, const struct circuit *circuit, __u32 id)
{
	struct hyplet_set_circuit request = { id };

	for (__u32 part = 1; part < circuit->parts; part++)
		request.parts[part] = (struct hyplet_set){ .mask = 1 << 1, .bits[1] = wild() };
	if (is_unlucky())
		request.parts[random() % HYPLET_MAX_PARTS].mask = wild();
	if (is_unlucky())
		spoil(&request, sizeof(request));
	ioctl(control, HYPLET_SET_CIRCUIT, &request);
}

static bool round_with_a_circuit(int control)
{
	struct circuit circuit = { .parts = 2 + random() % (MOST_PARTS - 1) };
	__u32 id, first_to_close = any_part(&circuit);
	bool has_started;
	int client;

	invent_links(&circuit);
	circuit.tasks[0] = create_circuit(control, &circuit);
	if (circuit.tasks[0] < 0)
		return false;
	open_members(&circuit);
	id = circuit.rings[any_part(&circuit)]->id;
	client = connect_client(control, id);
	set_circuit(control, &circuit, id);
	has_started = start_circuit(&circuit);
	for (int i = 0; i < 3; i++) {
		int sender = abuse_feed(circuit.tasks[any_part(&circuit)]);

		usleep(3000);
		set_circuit(control, &circuit, id);
		set_as_client(client, any_part(&circuit));
		knock(circuit.tasks[any_part(&circuit)], control);
		if (is_unlucky())
			scribble(circuit.rings[any_part(&circuit)]);
		if (sender >= 0)
			close(sender);
	}
	if (random() % 2)
		ioctl(circuit.tasks[any_part(&circuit)], HYPLET_STOP, &id);
	for (__u32 i = 0; i < circuit.parts; i++) {
		__u32 part = (first_to_close + i) % circuit.parts;

		munmap(circuit.rings[part], sizeof(struct hyplet_shared));
		close(circuit.tasks[part]);
	}
	close_client(client, 1);
	return has_started;
}

int main(int argc, char **argv)
{
	int control = open("/dev/hyplet", O_RDWR), tasks = 0, circuits = 0;

	CHECK(argc == 3 && control >= 0);
	srandom(strtoul(argv[1], NULL, 0));
	for (long rounds = strtol(argv[2], NULL, 0); rounds; rounds--) {
		if (rounds % 5)
			tasks += round_with_a_task(control);
		else
			circuits += round_with_a_circuit(control);
	}
	printf("%d %d %d\n", tasks, circuits, feeds_opened);
	return 0;
}
