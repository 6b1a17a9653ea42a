#include "host/topology.h"

#include "base/names.h"
#include "host/sysfs.h"

#include <stdlib.h>
#include <string.h>

#define CPU_FOLDER "%s/devices/system/cpu"

static struct cpulist read_list(struct arena *arena, const char *name)
{
    return cpulist_parse(arena, sysfs_read(arena, CPU_FOLDER "/%s", sysfs_root(), name));
}

static const char *read_cpu_file(struct arena *arena, unsigned cpu, const char *name)
{
    return sysfs_read(arena, CPU_FOLDER "/cpu%u/topology/%s", sysfs_root(), cpu, name);
}

static size_t online_index(const struct topology *topology, unsigned cpu)
{
    size_t low = 0;

    for (size_t high = topology->online.count; low < high;) {
        size_t middle = (low + high) / 2;

        if (topology->online.cpus[middle] < cpu)
            low = middle + 1;
        else
            high = middle;
    }
    return low < topology->online.count && topology->online.cpus[low] == cpu ? low : NOT_FOUND;
}

size_t topology_socket_of(const struct topology *topology, unsigned cpu)
{
    size_t index = online_index(topology, cpu);

    return index == NOT_FOUND ? NOT_FOUND : topology->socket_of_online[index];
}

bool topology_is_isolated(const struct topology *topology, unsigned cpu)
{
    return cpulist_has(&topology->isolated, cpu) || cpulist_has(&topology->tickless, cpu);
}

struct cpulist topology_first_of_each(const struct topology *topology, struct arena *arena,
                                      const struct cpulist *cpus, bool by_die)
{
    struct cpulist firsts = {0};
    struct names domains = {0};

    for (size_t i = 0; i < cpus->count; i++) {
        size_t socket = topology_socket_of(topology, cpus->cpus[i]);
        const char *die = by_die ? read_cpu_file(arena, cpus->cpus[i], "die_id") : NULL;
        const char *domain = arena_format(arena, "%zu %s", socket, die ? die : "");

        if (socket != NOT_FOUND && names_find(&domains, domain) == NOT_FOUND) {
            names_add(&domains, arena, domain);
            *ARENA_PUSH(arena, firsts.cpus, firsts.count) = cpus->cpus[i];
        }
    }
    return firsts;
}

static size_t find_package(const struct topology *topology, int64_t package_id)
{
    for (size_t i = 0; i < topology->socket_count; i++)
        if (topology->sockets[i].package_id == package_id)
            return i;
    return NOT_FOUND;
}

static int compare_sockets(const void *a, const void *b)
{
    const struct socket_info *left = a;
    const struct socket_info *right = b;

    return (left->package_id > right->package_id) - (left->package_id < right->package_id);
}

static bool find_sockets(struct topology *topology, struct arena *arena, struct arena *scratch,
                         struct error *error)
{
    int64_t *ids = arena_alloc(scratch, topology->online.count, sizeof *ids);

    for (size_t i = 0; i < topology->online.count; i++) {
        unsigned cpu = topology->online.cpus[i];
        const char *text = read_cpu_file(scratch, cpu, "physical_package_id");

        if (!text)
            return FAIL(error, "cannot read " CPU_FOLDER "/cpu%u/topology/physical_package_id",
                        sysfs_root(), cpu);
        ids[i] = strtoll(text, NULL, 10);
        if (find_package(topology, ids[i]) != NOT_FOUND)
            continue;
        if (topology->socket_count == SOCKET_LIMIT)
            return FAIL(error, "this machine has more than the limit of %d sockets", SOCKET_LIMIT);
        ARENA_PUSH(arena, topology->sockets, topology->socket_count)->package_id = ids[i];
    }
    qsort(topology->sockets, topology->socket_count, sizeof *topology->sockets, compare_sockets);
    topology->socket_of_online = arena_alloc(arena, topology->online.count, sizeof(size_t));
    for (size_t i = 0; i < topology->online.count; i++) {
        topology->socket_of_online[i] = find_package(topology, ids[i]);
        topology->sockets[topology->socket_of_online[i]].cpus++;
    }
    return true;
}

/* Counts a socket's cores or dies from a file that lists the CPUs sharing one; 0 without it. */
static unsigned count_domains(const struct topology *topology, struct arena *scratch, size_t socket,
                              const char *file)
{
    bool *seen = arena_alloc(scratch, topology->online.count, sizeof *seen);
    unsigned count = 0;

    for (size_t i = 0; i < topology->online.count; i++) {
        if (seen[i] || topology->socket_of_online[i] != socket)
            continue;
        struct cpulist siblings =
            cpulist_parse(scratch, read_cpu_file(scratch, topology->online.cpus[i], file));
        if (!siblings.count)
            return 0;
        count++;
        for (size_t k = 0; k < siblings.count; k++) {
            size_t index = online_index(topology, siblings.cpus[k]);

            if (index != NOT_FOUND)
                seen[index] = true;
        }
    }
    return count;
}

static void count_nodes(struct topology *topology, struct arena *scratch)
{
    const char *root = sysfs_root();
    struct cpulist nodes =
        cpulist_parse(scratch, sysfs_read(scratch, "%s/devices/system/node/online", root));

    for (size_t i = 0; i < nodes.count; i++) {
        struct cpulist cpus =
            cpulist_parse(scratch, sysfs_read(scratch, "%s/devices/system/node/node%u/cpulist",
                                              root, nodes.cpus[i]));
        size_t socket = cpus.count ? topology_socket_of(topology, cpus.cpus[0]) : NOT_FOUND;

        if (socket != NOT_FOUND)
            topology->sockets[socket].nodes++;
    }
}

bool topology_read(struct topology *topology, struct arena *arena, struct error *error)
{
    struct arena scratch = {0};

    *topology = (struct topology){.online = read_list(arena, "online"),
                                  .isolated = read_list(arena, "isolated"),
                                  .tickless = read_list(arena, "nohz_full")};
    if (!topology->online.count)
        return FAIL(error, "cannot read the list of CPUs in " CPU_FOLDER "/online; is %s?",
                    sysfs_root(),
                    strcmp(sysfs_root(), "/sys") ? "SYSFS_PATH right" : "/sys mounted");

    bool found = find_sockets(topology, arena, &scratch, error);
    for (size_t s = 0; found && s < topology->socket_count; s++) {
        unsigned dies = count_domains(topology, &scratch, s, "die_cpus_list");
        unsigned cores = count_domains(topology, &scratch, s, "thread_siblings_list");
        struct socket_info *socket = &topology->sockets[s];

        socket->cores = cores ? cores : socket->cpus;
        /* Where it knows of no dies, the kernel lists each CPU as one. */
        socket->dies = dies && dies < socket->cpus ? dies : 1;
    }
    if (found)
        count_nodes(topology, &scratch);
    arena_done(&scratch);
    return found;
}
