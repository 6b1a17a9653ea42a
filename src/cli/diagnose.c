#include "cli/diagnose.h"

#include "host/sysfs.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static bool is_virtual_machine(struct arena *scratch)
{
    const char *cpuinfo = sysfs_read(scratch, "%s/cpuinfo", procfs_root());

    return cpuinfo && strstr(cpuinfo, " hypervisor");
}

static const char *first_reason(struct catalog *catalog)
{
    for (size_t m = 0; m < catalog->metric_count; m++)
        if (catalog->metrics[m].platform == catalog->descriptions.items[0] &&
            catalog_resolve(catalog, m) != METRIC_AVAILABLE)
            return catalog->metrics[m].reason;
    return "it has no default metric that counts an event";
}

void diagnose_no_counters(struct catalog *catalog, struct error *error)
{
    const struct platform *platform =
        catalog->descriptions.count ? catalog->descriptions.items[0] : NULL;
    struct arena scratch = {0};
    struct text text = {0};
    bool is_virtual = is_virtual_machine(&scratch);

    text_add(&text, "no supported PMU on this machine");
    if (platform)
        text_format(&text, " for %s: %s", platform->name, first_reason(catalog));
    text_add(&text, ".\n");
    if (is_virtual)
        text_add(&text, "This is a virtual machine, and hypervisors hide the memory system's "
                        "counters; run uncoretop on the host.\n");
    else if (platform && platform->modules.count)
        text_format(&text, "Its driver may not be loaded: sudo modprobe %s\n",
                    platform->modules.items[0]);
    else if (!platform)
        text_format(&text,
                    "Either its driver is not loaded, or no description fits the PMUs in "
                    "%s/bus/event_source/devices; uncoretop-platform(5) shows how to write one.\n",
                    sysfs_root());
    error_set(error, "%sTo see a simulated machine: uncoretop --demo", text_string(&text));
    text_done(&text);
    arena_done(&scratch);
}

static bool is_under_seccomp(struct arena *scratch)
{
    const char *status = sysfs_read(scratch, "%s/self/status", procfs_root());

    return status && strstr(status, "Seccomp:\t2");
}

static void diagnose_refused_call(int cause, struct error *error)
{
    struct arena scratch = {0};
    const char *paranoid = sysfs_read(&scratch, "%s/sys/kernel/perf_event_paranoid", procfs_root());

    if (cause != EACCES && is_under_seccomp(&scratch))
        error_set(error, "a seccomp filter forbids perf_event_open, as most containers' do.\n"
                         "Start the container with: --cap-add PERFMON --cap-add SYS_ADMIN");
    else if (cause == ENOSYS || !paranoid)
        error_set(error, "this kernel has no perf events; it needs CONFIG_PERF_EVENTS=y");
    else if (strtol(paranoid, NULL, 10) <= 0)
        error_set(error,
                  "permission to count was denied although kernel.perf_event_paranoid is "
                  "%s; look for a denial in the log of SELinux or AppArmor",
                  paranoid);
    else if (!geteuid())
        error_set(error,
                  "permission to count was denied: this root lacks CAP_SYS_ADMIN on the host, as "
                  "in a container, and kernel.perf_event_paranoid is %s.\n"
                  "On the host, run: sudo sysctl kernel.perf_event_paranoid=0",
                  paranoid);
    else
        error_set(error,
                  "permission to count was denied: kernel.perf_event_paranoid is %s, and "
                  "machine-wide counters need 0, or root.\n"
                  "To allow them for all users until the next boot, run:\n"
                  "    sudo sysctl kernel.perf_event_paranoid=0",
                  paranoid);
    arena_done(&scratch);
}

void diagnose_open_failure(const struct open_failure *failure, struct error *error)
{
    struct rlimit limit = {0};

    getrlimit(RLIMIT_NOFILE, &limit);
    if (failure->cause == EACCES || failure->cause == EPERM || failure->cause == ENOSYS)
        diagnose_refused_call(failure->cause, error);
    else if (failure->cause == EMFILE)
        error_set(error,
                  "each counter takes a descriptor, and the limit of %llu is too low.\n"
                  "Choose fewer metrics with -m, or run: sudo prlimit --nofile=1048576 --pid $$",
                  (unsigned long long)limit.rlim_max);
    else if (!failure->cause)
        error_set(error, "the chosen counters are on no CPU that is online and not isolated");
    else
        error_set(error,
                  "the kernel refused %s on CPU %u: %s; check that 'perf stat -a -e' takes it",
                  failure->event, failure->cpu, strerror(failure->cause));
}
