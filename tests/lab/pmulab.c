// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Modelled PMUs behind the kernel's real perf core, so that sysfs, groups,
 * multiplexing, permissions and hotplug behave as they do on hardware.
 * Driven by one command per write to /proc/pmulab; see model.py for the sender.
 */
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/proc_fs.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#define MAX_FILES 128
#define MAX_FILTERS 2

enum rule {
    PER_CPU = 1 << 0,      /* a core PMU: a unit per CPU, tasks allowed */
    CHECK_GROUPS = 1 << 1, /* an oversized group fails at open */
    NO_GROUPS = 1 << 2,
    ALLOW_EXCLUDE = 1 << 3,
    HAS_FIXED = 1 << 4, /* config == fixed uses a counter of its own */
    HAS_SOLO = 1 << 5,  /* event code == solo fits on one counter only */
    RAW_TYPE = 1 << 6,  /* registers as PERF_TYPE_RAW, like x86's "cpu" */
};

/* A steady stream of counts, seen by every event whose configuration selects it. */
struct flow {
    struct list_head link;
    u64 rate;
    bool is_clock;
    u64 mask[3], value[3];
    struct {
        u32 reg;
        u64 field, bit;
        u32 empty_is_all;
    } filter[MAX_FILTERS];
};

struct usage {
    unsigned int general, fixed, solo;
};

/* One piece of hardware: the CPUs it serves, the CPU that reads it, its counters. */
struct unit {
    struct list_head link, flows;
    struct cpumask cpus;
    int reader;
    struct usage used;
};

struct text_file {
    struct device_attribute attr;
    char *text;
};

struct lab_pmu {
    struct pmu pmu;
    struct list_head link, units;
    unsigned int rules, counters;
    u64 fixed, solo;
    struct attribute *files[4][MAX_FILES + 1];
    struct attribute_group groups[4];
    const struct attribute_group *group_list[5];
};

struct counter {
    struct unit *unit;
    u64 traffic_rate, clock_rate, previous;
};

static const char *const folders[] = {".", "format", "events", "caps"};
static LIST_HEAD(pmus);
static DEFINE_MUTEX(command_lock);

/* Traffic runs on its own clock, which load and burst bend; clock events do not. */
static DEFINE_RAW_SPINLOCK(pace_lock);
static struct {
    u64 since, banked, percent, period, on;
    s64 jump;
} pace = {.percent = 100};

static struct lab_pmu *lab(struct pmu *pmu)
{
    return container_of(pmu, struct lab_pmu, pmu);
}

static u64 traffic_time(u64 now)
{
    u64 span = now > pace.since ? now - pace.since : 0;

    if (pace.period)
        span = span / pace.period * pace.on + min(span % pace.period, pace.on);
    return pace.banked + span * pace.percent / 100;
}

static u64 counter_now(const struct counter *c)
{
    u64 now = ktime_get_mono_fast_ns(), busy, value;
    unsigned long flags;
    s64 jump;

    raw_spin_lock_irqsave(&pace_lock, flags);
    busy = traffic_time(now);
    jump = pace.jump;
    raw_spin_unlock_irqrestore(&pace_lock, flags);
    value = mul_u64_u64_div_u64(c->traffic_rate, busy, NSEC_PER_SEC) +
            mul_u64_u64_div_u64(c->clock_rate, now, NSEC_PER_SEC);
    return c->traffic_rate ? value + jump : value;
}

static bool selects(const struct perf_event_attr *attr, const struct flow *flow)
{
    const u64 reg[3] = {attr->config, attr->config1, attr->config2};
    int i;

    for (i = 0; i < 3; i++)
        if ((reg[i] & flow->mask[i]) != flow->value[i])
            return false;
    for (i = 0; i < MAX_FILTERS; i++) {
        u64 set = reg[flow->filter[i].reg] & flow->filter[i].field;

        if (flow->filter[i].field && !(set & flow->filter[i].bit) &&
            !(!set && flow->filter[i].empty_is_all))
            return false;
    }
    return true;
}

static struct unit *unit_of(struct lab_pmu *p, int cpu)
{
    struct unit *unit;

    list_for_each_entry(unit, &p->units, link) if (cpumask_test_cpu(cpu, &unit->cpus)) return unit;
    return NULL;
}

static bool take(struct lab_pmu *p, struct usage *used, struct perf_event *event, int n)
{
    if ((p->rules & HAS_FIXED) && event->attr.config == p->fixed)
        used->fixed += n;
    else
        used->general += n;
    if ((p->rules & HAS_SOLO) && (event->attr.config & 0xff) == p->solo)
        used->solo += n;
    return used->general <= p->counters && used->fixed <= 1 && used->solo <= 1;
}

static bool group_is_valid(struct lab_pmu *p, struct perf_event *event)
{
    struct perf_event *leader = event->group_leader, *sibling;
    struct usage used = {};
    bool fits = take(p, &used, event, 1);

    if (leader == event)
        return true;
    if (!is_software_event(leader)) {
        if (leader->pmu != event->pmu || (p->rules & NO_GROUPS))
            return false;
        fits = take(p, &used, leader, 1);
    }
    list_for_each_entry(sibling, &leader->sibling_list, sibling_list)
    {
        if (is_software_event(sibling))
            continue;
        if (sibling->pmu != event->pmu || (p->rules & NO_GROUPS))
            return false;
        fits = take(p, &used, sibling, 1);
    }
    return fits || !(p->rules & CHECK_GROUPS);
}

static void lab_destroy(struct perf_event *event)
{
    kfree(event->pmu_private);
}

static int lab_init(struct perf_event *event)
{
    struct lab_pmu *p = lab(event->pmu);
    struct counter *c;
    struct unit *unit;
    struct flow *flow;

    if (event->attr.type != event->pmu->type)
        return -ENOENT;
    if (is_sampling_event(event))
        return -EOPNOTSUPP;
    if (!(p->rules & PER_CPU) && (event->cpu < 0 || (event->attach_state & PERF_ATTACH_TASK)))
        return -EINVAL;
    unit = unit_of(p, max(event->cpu, 0));
    if (!unit || !group_is_valid(p, event))
        return -EINVAL;
    if (!(p->rules & PER_CPU))
        event->cpu = unit->reader;
    c = kzalloc(sizeof(*c), GFP_KERNEL);
    if (!c)
        return -ENOMEM;
    list_for_each_entry(flow, &unit->flows, link) if (selects(&event->attr, flow)) *
        (flow->is_clock ? &c->clock_rate : &c->traffic_rate) += flow->rate;
    event->pmu_private = c;
    event->destroy = lab_destroy;
    return 0;
}

static void lab_read(struct perf_event *event)
{
    struct counter *c = event->pmu_private;
    u64 now = counter_now(c);

    if (event->hw.state & PERF_HES_STOPPED)
        return;
    local64_add(now - c->previous, &event->count);
    c->previous = now;
}

static void lab_start(struct perf_event *event, int flags)
{
    struct counter *c = event->pmu_private;

    c->previous = counter_now(c);
    event->hw.state = 0;
}

static void lab_stop(struct perf_event *event, int flags)
{
    lab_read(event);
    event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int lab_add(struct perf_event *event, int flags)
{
    struct lab_pmu *p = lab(event->pmu);
    struct counter *c = event->pmu_private;

    c->unit = unit_of(p, smp_processor_id());
    if (!c->unit)
        return -ENOENT;
    if (!take(p, &c->unit->used, event, 1)) {
        take(p, &c->unit->used, event, -1);
        return -EAGAIN;
    }
    event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
    if (flags & PERF_EF_START)
        lab_start(event, 0);
    return 0;
}

static void lab_del(struct perf_event *event, int flags)
{
    struct counter *c = event->pmu_private;

    lab_stop(event, 0);
    take(lab(event->pmu), &c->unit->used, event, -1);
}

static ssize_t show_text(struct device *dev, struct device_attribute *attr, char *buf)
{
    return sysfs_emit(buf, "%s\n", container_of(attr, struct text_file, attr)->text);
}

static ssize_t show_readers(struct device *dev, struct device_attribute *attr, char *buf)
{
    struct lab_pmu *p = lab(dev_get_drvdata(dev));
    struct unit *unit;
    cpumask_var_t mask;
    ssize_t n;

    if (!zalloc_cpumask_var(&mask, GFP_KERNEL))
        return -ENOMEM;
    list_for_each_entry(unit, &p->units, link) if (cpu_online(unit->reader))
        cpumask_set_cpu(unit->reader, mask);
    n = cpumap_print_to_pagebuf(true, buf, mask);
    free_cpumask_var(mask);
    return n;
}

static int cpu_arrives(unsigned int cpu)
{
    struct lab_pmu *p;

    list_for_each_entry(p, &pmus, link)
    {
        struct unit *unit = unit_of(p, cpu);

        if (unit && !cpu_online(unit->reader))
            unit->reader = cpu;
    }
    return 0;
}

static int cpu_leaves(unsigned int cpu)
{
    struct lab_pmu *p;

    list_for_each_entry(p, &pmus, link)
    {
        struct unit *unit = unit_of(p, cpu);
        int heir;

        if (!unit || unit->reader != cpu || (p->rules & PER_CPU))
            continue;
        for_each_cpu_and(heir, &unit->cpus, cpu_online_mask) if (heir != cpu)
        {
            perf_pmu_migrate_context(&p->pmu, cpu, heir);
            unit->reader = heir;
            break;
        }
    }
    return 0;
}

static struct text_file *new_file(const char *name, const char *text)
{
    struct text_file *file = kzalloc(sizeof(*file), GFP_KERNEL | __GFP_NOFAIL);

    sysfs_attr_init(&file->attr.attr);
    file->attr.attr.name = kstrdup(name, GFP_KERNEL);
    file->attr.attr.mode = 0444;
    file->attr.show = strcmp(text, "@readers") ? show_text : show_readers;
    file->text = kstrdup(text, GFP_KERNEL);
    return file;
}

static int add_file(struct lab_pmu *p, const char *folder, const char *name, const char *text)
{
    int index = match_string(folders, ARRAY_SIZE(folders), folder), n = 0;

    if (index < 0)
        return index;
    while (p->files[index][n])
        n++;
    if (n == MAX_FILES)
        return -ENOSPC;
    p->files[index][n] = &new_file(name, text)->attr.attr;
    return 0;
}

static int publish(struct lab_pmu *p, const char *name)
{
    int i, n = 0;

    for (i = 0; i < ARRAY_SIZE(folders); i++) {
        if (!p->files[i][0])
            continue;
        p->groups[i].name = i ? folders[i] : NULL;
        p->groups[i].attrs = p->files[i];
        p->group_list[n++] = &p->groups[i];
    }
    p->pmu = (struct pmu){
        .module = THIS_MODULE,
        .task_ctx_nr = p->rules & PER_CPU ? perf_hw_context : perf_invalid_context,
        .capabilities = p->rules & ALLOW_EXCLUDE ? 0 : PERF_PMU_CAP_NO_EXCLUDE,
        .attr_groups = p->group_list,
        .event_init = lab_init,
        .add = lab_add,
        .del = lab_del,
        .start = lab_start,
        .stop = lab_stop,
        .read = lab_read,
    };
    list_add_tail(&p->link, &pmus);
    return perf_pmu_register(&p->pmu, kstrdup(name, GFP_KERNEL),
                             p->rules & RAW_TYPE ? PERF_TYPE_RAW : -1);
}

/* Gives every CPU the regs/identification/midr_el1 file of an Arm machine. */
static int add_midr(const char *text)
{
    int cpu, error = 0;

    for_each_online_cpu(cpu)
    {
        struct kobject *dir = kobject_create_and_add("regs", &get_cpu_device(cpu)->kobj);

        dir = kobject_create_and_add("identification", dir);
        error = error ?: sysfs_create_file(dir, &new_file("midr_el1", text)->attr.attr);
    }
    return error;
}

static void set_pace(u64 percent, u64 period_ms, u64 on_ms)
{
    u64 now = ktime_get_mono_fast_ns();
    unsigned long flags;

    raw_spin_lock_irqsave(&pace_lock, flags);
    pace.banked = traffic_time(now);
    pace.since = now;
    pace.percent = percent;
    pace.period = period_ms * NSEC_PER_MSEC;
    pace.on = on_ms * NSEC_PER_MSEC;
    raw_spin_unlock_irqrestore(&pace_lock, flags);
}

static void add_jump(s64 counts)
{
    unsigned long flags;

    raw_spin_lock_irqsave(&pace_lock, flags);
    pace.jump += counts;
    raw_spin_unlock_irqrestore(&pace_lock, flags);
}

static int run(const char *line)
{
    static struct lab_pmu *draft;
    static struct unit *unit;
    char a[64], b[64], c[128];
    struct flow f = {};
    u64 x, y, z;
    u32 clock;
    s64 jump;

    if (sscanf(line, "load %llu", &x) == 1) {
        set_pace(x, 0, 0);
    } else if (sscanf(line, "burst %llu %llu %llu", &x, &y, &z) == 3) {
        set_pace(x, y, z);
    } else if (sscanf(line, "jump %lld", &jump) == 1) {
        add_jump(jump);
    } else if (sscanf(line, "midr %63s", a) == 1) {
        return add_midr(a);
    } else if (!strncmp(line, "pmu ", 4)) {
        draft = kzalloc(sizeof(*draft), GFP_KERNEL | __GFP_NOFAIL);
        INIT_LIST_HEAD(&draft->units);
        if (sscanf(line, "pmu %u %u %llx %llx", &draft->rules, &draft->counters, &draft->fixed,
                   &draft->solo) != 4)
            return -EINVAL;
    } else if (draft && sscanf(line, "file %63s %63s %127s", a, b, c) == 3) {
        return add_file(draft, a, b, c);
    } else if (draft && sscanf(line, "unit %63s", a) == 1) {
        unit = kzalloc(sizeof(*unit), GFP_KERNEL | __GFP_NOFAIL);
        INIT_LIST_HEAD(&unit->flows);
        list_add_tail(&unit->link, &draft->units);
        if (cpulist_parse(a, &unit->cpus))
            return -EINVAL;
        unit->reader = cpumask_first(&unit->cpus);
    } else if (unit &&
               sscanf(line,
                      "flow %llu %u %llx %llx %llx %llx %llx %llx %u %llx %llx %u %u %llx %llx %u",
                      &f.rate, &clock, &f.mask[0], &f.value[0], &f.mask[1], &f.value[1], &f.mask[2],
                      &f.value[2], &f.filter[0].reg, &f.filter[0].field, &f.filter[0].bit,
                      &f.filter[0].empty_is_all, &f.filter[1].reg, &f.filter[1].field,
                      &f.filter[1].bit, &f.filter[1].empty_is_all) == 16) {
        struct flow *copy = kmemdup(&f, sizeof(f), GFP_KERNEL | __GFP_NOFAIL);

        copy->is_clock = clock;
        list_add_tail(&copy->link, &unit->flows);
    } else if (draft && sscanf(line, "publish %63s", a) == 1) {
        return publish(draft, a);
    } else {
        return -EINVAL;
    }
    return 0;
}

/* Consumes the whole lines of a write, so a file of commands can be copied in. */
static ssize_t control_write(struct file *file, const char __user *data, size_t size, loff_t *at)
{
    char *text = memdup_user_nul(data, min_t(size_t, size, SZ_64K)), *line, *end;
    ssize_t done = 0;

    if (IS_ERR(text))
        return PTR_ERR(text);
    mutex_lock(&command_lock);
    for (line = text; !done && (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        done = run(line);
        if (done)
            pr_err("pmulab: refused (%zd): %s\n", done, line);
    }
    mutex_unlock(&command_lock);
    done = done ?: (line - text ?: -EINVAL);
    kfree(text);
    return done;
}

static const struct proc_ops control_ops = {.proc_write = control_write};

/* There is no exit function: the guest is thrown away instead. */
static int __init pmulab_init(void)
{
    int state = cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "pmulab", cpu_arrives, cpu_leaves);

    if (state < 0)
        return state;
    return proc_create("pmulab", 0200, NULL, &control_ops) ? 0 : -ENOMEM;
}
module_init(pmulab_init);
MODULE_DESCRIPTION("Modelled uncore PMUs for tests");
MODULE_LICENSE("Dual MIT/GPL");
