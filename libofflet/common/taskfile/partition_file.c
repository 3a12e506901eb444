// SPDX-License-Identifier: MIT
/* Reads a partition's file with the task reader's tables and messages. */
#include "partition_file.h"

#include "reader.h"

#define IN_FILE(member) KEY_FIELD(struct partition_file, member)

#define DEFAULT_PMP_ENTRIES 8 /* as SiFive's U54 and U74 have */

/* RISC-V's physical addresses have 56 bits. */
#define MOST_ADDRESS ((1LL << 56) - 1)
#define NO_ADDRESS "%s is no physical address; give one in the board's RAM, such as 0x90000000"

/* OpenSBI leaves out any hart from 128 on. */
#define MOST_HART 127

#define INCOMPLETE_REGION \
	"a region needs 'address' and 'size'; write it like {address: 0x90000000, size: 4MiB}"

/* These fields are of a struct written_region. */
static const struct key region_keys[] = {
	{
		.name = "address",
		.help = "Where it starts in RAM; a multiple of its size",
		.type = KEY_INTEGER,
		.field = KEY_FIELD(struct written_region, address),
		.required = true,
		.most = MOST_ADDRESS,
		.out_of_range = NO_ADDRESS,
	},
	{
		.name = "size",
		.help = "A power of two, and 4KiB or more",
		.type = KEY_SIZE,
		.field = KEY_FIELD(struct written_region, size),
		.required = true,
		.most = MOST_ADDRESS,
		.out_of_range = "no board has %s of RAM; give a size such as 4MiB",
	},
	{},
};

static void read_region(struct reader *reader, const struct key *key, const struct node *value,
			void *file)
{
	if (value->kind != NODE_MAP)
		reader_error(reader, value->at, INCOMPLETE_REGION);
	else
		read_section(reader, key, value, (char *)file + key->field.offset);
}

static void add_path(struct reader *reader, const struct key *key, const struct node *item,
		     struct written_paths *paths)
{
	if (item->kind != NODE_SCALAR)
		reader_error(reader, item->at,
			     "'%s' is a list of paths; write it like [first, second]", key->name);
	else if (read_text(reader, key->name, item))
		paths->at[paths->count++] = item;
}

static void read_paths(struct reader *reader, const struct key *key, const struct node *value,
		       void *file)
{
	struct written_paths *paths = (void *)((char *)file + key->field.offset);

	if (value->kind != NODE_LIST) {
		add_path(reader, key, value, paths);
		return;
	}
	if (value->count > (size_t)key->most) {
		reader_error(reader, value->items[key->most]->at,
			     "'%s' has %zu items; give %d at most", key->name, value->count,
			     (int)key->most);
		return;
	}
	for (size_t i = 0; i < value->count; i++)
		add_path(reader, key, value->items[i], paths);
}

static const struct key linux_keys[] = {
	{
		.name = "boot_hart",
		.help = "The hart that starts firmware and Linux; by default the first with an MMU",
		.type = KEY_INTEGER,
		.field = IN_FILE(boot_hart),
		.most = MOST_HART,
	},
	{
		.name = "store",
		.help = "Where clean copies of Linux's files are kept, from which it always starts",
		.type = KEY_MAP,
		.field = IN_FILE(store),
		.keys = region_keys,
		.if_incomplete = INCOMPLETE_REGION,
		.read = read_region,
	},
	{
		.name = "image",
		.help = "The kernel for the store, uncompressed",
		.type = KEY_TEXT,
		.field = IN_FILE(image),
	},
	{
		.name = "initrd",
		.help = "The initial RAM disk for the store",
		.type = KEY_TEXT,
		.field = IN_FILE(initrd),
	},
	{
		.name = "arguments",
		.help = "The command line of the store's kernel; by default the device tree's",
		.type = KEY_TEXT,
		.field = IN_FILE(arguments),
	},
	{
		.name = "restart_after",
		.help = "Restart Linux after a panic, a reboot, or this long with no heartbeat",
		.type = KEY_DURATION,
		.field = IN_FILE(restart_after_ns),
		/* A restart also stops any held hart, whose tasks take a second to go safe. */
		.least = 2 * NSEC_PER_SEC,
		.most = 3600 * NSEC_PER_SEC,
	},
	{},
};

const struct key partition_keys[] = {
	{
		.name = "description",
		.help = "What the partition is for",
		.type = KEY_TEXT,
		.field = IN_FILE(description),
	},
	{
		.name = "board",
		.help = "The board's own device tree, as a .dtb; --board overrides it",
		.type = KEY_TEXT,
		.field = IN_FILE(board),
	},
	{
		.name = "hart",
		.help = "The ID of the hart that the partition takes",
		.type = KEY_INTEGER,
		.field = IN_FILE(hart),
		.required = true,
		.most = MOST_HART,
	},
	{
		.name = "memory",
		.help = "The RAM that only the partition can reach; its payload is loaded there",
		.type = KEY_MAP,
		.field = IN_FILE(memory),
		.keys = region_keys,
		.required = true,
		.if_incomplete = INCOMPLETE_REGION,
		.read = read_region,
	},
	{
		.name = "reports",
		.help = "The RAM in which the tasks report, which Linux can only read",
		.type = KEY_MAP,
		.field = IN_FILE(reports),
		.keys = region_keys,
		.if_incomplete = INCOMPLETE_REGION,
		.read = read_region,
	},
	{
		.name = "shared_page",
		.help = "The address of the 4KiB of RAM that both sides can write",
		.type = KEY_INTEGER,
		.field = IN_FILE(shared_page),
		.required = true,
		.most = MOST_ADDRESS,
		.out_of_range = NO_ADDRESS,
	},
	{
		.name = "devices",
		.help = "The nodes of the device tree that Linux gives up, by path or alias",
		.type = KEY_PATH_LIST,
		.field = IN_FILE(devices),
		.most = PARTITION_FILE_MOST_DEVICES,
		.read = read_paths,
	},
	{
		.name = "tasks",
		.help = "The task and circuit files that the partition runs",
		.type = KEY_PATH_LIST,
		.field = IN_FILE(tasks),
		.most = HYPLET_CORE_TASKS,
		.read = read_paths,
	},
	{
		.name = "payload",
		.help = "A flat S-mode binary to run in place of tasks",
		.type = KEY_TEXT,
		.field = IN_FILE(payload),
	},
	{
		.name = "allow_set",
		.help = "Whether Linux may set the tasks' parameters; false by default",
		.type = KEY_BOOLEAN,
		.field = IN_FILE(allow_set),
	},
	{
		.name = "pmp_entries",
		.help = "How many PMP entries each hart has; 8 by default",
		.type = KEY_INTEGER,
		.field = IN_FILE(pmp_entries),
		.least = 1,
		.most = 64,
	},
	{
		.name = "emulator_grace",
		.help = "Time added to each hyplet's grace, for an emulator's stalls",
		.type = KEY_DURATION,
		.field = IN_FILE(emulator_grace_ns),
		.most = 10 * NSEC_PER_SEC,
	},
	{
		.name = "linux",
		.help = "How Linux starts, and whether the partition restarts it",
		.type = KEY_MAP,
		.keys = linux_keys,
	},
	{},
};

static void require(struct reader *reader, const char *key, const char *example)
{
	if (!reader_find(reader, key))
		reader_error(reader, reader->root->at,
			     "the partition has no '%s'; add one, such as '%s: %s'", key, key,
			     example);
}

/* Refuses @key, if the file has it. */
static void refuse_key(struct reader *reader, const char *key, const char *complaint)
{
	const char *dot = strrchr(key, '.');

	if (reader_find(reader, key))
		reader_error(reader, reader_position(reader, key), "'%s' %s", dot ? dot + 1 : key,
			     complaint);
}

static void check_contents(struct reader *reader)
{
	static const char *const contents[] = { "tasks", "payload", NULL };
	static const char only_for_tasks[] =
		"is only for offlet's own payload; remove it, or give 'tasks' in place of 'payload'";
	const struct node *tasks = reader_find(reader, "tasks");

	if (!check_one_of(
		    reader, reader->root, contents,
		    "the partition has nothing to run; add 'tasks: [FILE]' or 'payload: FILE'"))
		return;
	if (!tasks) {
		refuse_key(reader, "reports", only_for_tasks);
		refuse_key(reader, "allow_set", only_for_tasks);
		refuse_key(reader, "emulator_grace", only_for_tasks);
		refuse_key(reader, "linux.restart_after", only_for_tasks);
		return;
	}
	require(reader, "reports", "{address: 0x90800000, size: 8MiB}");
	if (tasks->kind == NODE_LIST && !tasks->count)
		reader_error(reader, tasks->at, "'tasks' is empty; list a task's file in it");
}

static void check_store(struct reader *reader)
{
	static const char needs_store[] =
		"needs a store; add one to 'linux', such as 'store: {address: 0xa0000000, size: 256MiB}'";

	if (!reader_find(reader, "linux.store")) {
		refuse_key(reader, "linux.image", needs_store);
		refuse_key(reader, "linux.initrd", needs_store);
		refuse_key(reader, "linux.arguments", needs_store);
		refuse_key(reader, "linux.restart_after", needs_store);
	} else if (!reader_find(reader, "linux.image")) {
		refuse_key(reader, "linux.store", "has no kernel to keep; add 'image' to 'linux'");
	}
}

bool partition_file_is_meant(const struct node *root)
{
	return node_find(root, "shared_page") ||
	       (node_find(root, "hart") && node_find(root, "memory"));
}

static bool is_meant_as_task(const struct node *root)
{
	const struct node *tasks = node_find(root, "tasks");

	if (partition_file_is_meant(root))
		return false;
	return node_find(root, "offlet") || node_find(root, "hyplet") ||
	       (tasks && tasks->kind == NODE_MAP);
}

static void read_root(struct reader *reader, struct partition_file *file)
{
	if (reader->root->kind == NODE_EMPTY) {
		reader_error(reader, (struct position){},
			     "the file is empty; start from the example in offlet-partition(5)");
		return;
	}
	if (is_meant_as_task(reader->root)) {
		reader_error(
			reader, reader->root->at,
			"this is a task's or a circuit's file; list it under 'tasks' in a partition's file, as offlet-partition(5) shows");
		return;
	}
	read_map(reader, partition_keys, reader->root, "a partition", file);
	if (reader->root->kind != NODE_MAP)
		return;
	require(reader, "hart", "3");
	require(reader, "memory", "{address: 0x90000000, size: 4MiB}");
	require(reader, "shared_page", "0x90400000");
	check_contents(reader);
	check_store(reader);
}

DEFINE_CLEANUP(struct partition_file *, partition_file_free)

int partition_file_read(const char *path, struct partition_file **ret)
{
	struct partition_file *file cleanup(partition_file_free_p) = calloc(1, sizeof(*file));
	auto_free struct reader *reader = calloc(1, sizeof(*reader));
	auto_free char *bytes = NULL;
	size_t size;
	int err;

	if (!file || !reader)
		return fail_memory();
	err = read_file(path, SOURCE_LIMIT, &bytes, &size);
	if (err)
		return fail(err, "%s; give the path of a partition's file", failure());
	err = source_init(&file->source, path, bytes, size);
	if (err)
		return err;

	file->pmp_entries = DEFAULT_PMP_ENTRIES;
	if (!file->source.error_count)
		tree_parse(&file->tree, &file->source);
	reader->source = &file->source;
	reader->root = file->tree.root;
	if (reader->root)
		read_root(reader, file);
	*ret = take(file);
	return 0;
}

void partition_file_free(struct partition_file *file)
{
	if (!file)
		return;
	tree_clear(&file->tree);
	source_clear(&file->source);
	free(file);
}

bool partition_file_has(const struct partition_file *file, const char *key)
{
	return node_at_path(file->tree.root, key);
}

struct position partition_file_position(const struct partition_file *file, const char *key)
{
	const struct node *value = node_at_path(file->tree.root, key);

	return value ? value->at : (struct position){};
}
