#include "sample/counters.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REVIVE_EVERY (500 * MILLISECOND)
#define LEAST_SUSPEND (100 * MILLISECOND)

/* One group on one CPU. */
struct reader {
    int *handles;
    uint64_t *previous;
    bool is_open, has_previous;
    bool is_dead; /* it has stopped counting, or its CPU was offline */
};

struct open_group {
    const struct scheduled_group *scheduled;
    struct reader *readers;
    size_t reader_count;
    int file;
};

struct counters {
    struct arena arena;
    struct driver *driver;
    const struct grouping *grouping;
    struct open_group *groups;
    bool has_uncore;
    int64_t last_read, last_core_read;
    int64_t last_revival;
    int64_t time_suspended; /* since boot, as of the last reading */
};

enum change { CHANGE_NONE, CHANGE_COUNTED, CHANGE_FAULT };

/* Leaves in `words` the differences from the reader's previous reading. */
static enum change read_change(struct counters *counters, struct reader *reader, size_t count,
                               bool keep, uint64_t *words)
{
    enum change change = reader->has_previous ? CHANGE_COUNTED : CHANGE_NONE;

    if (!reader->is_open || !group_read(counters->driver, reader->handles[0], count, words))
        return CHANGE_NONE;
    for (size_t w = READ_ENABLED; w < READ_COUNTS + count; w++) {
        uint64_t total = words[w];

        words[w] -= reader->previous[w];
        if (keep)
            reader->previous[w] = total;
        if (change == CHANGE_COUNTED && words[w] > INT64_MAX)
            change = CHANGE_FAULT;
    }
    reader->has_previous |= keep;
    return change;
}

/* Each CPU's counts become rates before they are summed, and the sum is then stated over the mean
 * running time. A single reader's counts are kept as they are. */
static void read_group(struct counters *counters, size_t index, bool keep, double *row)
{
    const struct open_group *open = &counters->groups[index];
    const size_t count = counters->grouping->groups[index].event_count;
    const bool summed = open->reader_count > 1;
    const bool is_baseline = !counters->last_read;
    uint64_t words[READ_COUNTS + GROUP_LIMIT];
    size_t alive = 0;
    size_t ran = 0;
    unsigned flags = 0;

    for (size_t r = 0; r < open->reader_count; r++) {
        enum change change = read_change(counters, &open->readers[r], count, keep, words);

        if (keep && open->readers[r].is_open && !is_baseline)
            open->readers[r].is_dead = change == CHANGE_NONE || !words[READ_ENABLED];
        if (change == CHANGE_FAULT)
            flags |= ROW_FAULT;
        if (change != CHANGE_COUNTED || !words[READ_ENABLED])
            continue;
        alive++;
        row[ROW_ENABLED] += (double)words[READ_ENABLED];
        if (!words[READ_RUNNING])
            continue;
        ran++;
        row[ROW_RUNNING] += (double)words[READ_RUNNING];
        double scale = summed ? 1 / (double)words[READ_RUNNING] : 1;
        for (size_t e = 0; e < count; e++)
            row[ROW_COUNTS + e] += (double)words[READ_COUNTS + e] * scale;
    }
    if (summed && alive)
        row[ROW_ENABLED] = round(row[ROW_ENABLED] / (double)alive);
    if (summed && ran) {
        row[ROW_RUNNING] = round(row[ROW_RUNNING] / (double)ran);
        for (size_t e = 0; e < count; e++)
            row[ROW_COUNTS + e] = round(row[ROW_COUNTS + e] * row[ROW_RUNNING]);
    }
    row[ROW_FLAGS] = flags | (ran && ran < open->reader_count ? ROW_HOLED : 0);
}

static void read_level(int file, int64_t interval, double *row)
{
    char text[32];
    char *end;
    ssize_t length = pread(file, text, sizeof text - 1, 0);

    text[length > 0 ? length : 0] = '\0';
    double level = strtod(text, &end);
    if (end == text || !(level >= 0 && level < 1e15))
        return;
    row[ROW_ENABLED] = row[ROW_RUNNING] = (double)interval;
    row[ROW_COUNTS] = round(level * (double)interval / LEVEL_TICK);
}

static int open_reader(struct counters *counters, size_t group, size_t index)
{
    const struct scheduled_group *scheduled = counters->groups[group].scheduled;
    struct reader *reader = &counters->groups[group].readers[index];
    const size_t count = counters->grouping->groups[group].event_count;

    if (reader->is_open)
        group_close(counters->driver, reader->handles, count);

    int cause = group_open(counters->driver, scheduled->encodings, count,
                           scheduled->cpus.cpus[index], reader->handles);
    reader->is_open = !cause;
    reader->has_previous = false;
    return cause;
}

/* Nothing is enabled until all is open: on some PMUs every open clears the other counters. */
static void enable_new_readers(struct counters *counters, bool with_baseline)
{
    uint64_t words[READ_COUNTS + GROUP_LIMIT];

    for (size_t g = 0; g < counters->grouping->group_count; g++) {
        for (size_t r = 0; r < counters->groups[g].reader_count; r++) {
            struct reader *reader = &counters->groups[g].readers[r];

            if (!reader->is_open || reader->has_previous)
                continue;
            counters->driver->enable(counters->driver, reader->handles[0]);
            if (with_baseline)
                read_change(counters, reader, counters->grouping->groups[g].event_count, true,
                            words);
        }
    }
}

/* The kernel does not restart the counters of a CPU that has been offline, and a suspend may lose
 * any counter's programming. */
static void revive(struct counters *counters, bool all)
{
    bool any = false;

    for (size_t g = 0; g < counters->grouping->group_count; g++) {
        for (size_t r = 0; r < counters->groups[g].reader_count; r++) {
            struct reader *reader = &counters->groups[g].readers[r];

            if (reader->is_dead || (all && reader->is_open)) {
                reader->is_dead = open_reader(counters, g, r) != 0;
                any |= !reader->is_dead;
            }
        }
    }
    if (any)
        enable_new_readers(counters, true);
    counters->last_revival = counters->last_read;
}

/* CLOCK_BOOTTIME is read first, so that being preempted in between cannot look like a suspend. */
static bool has_slept(struct counters *counters)
{
    int64_t since_boot = clock_now(CLOCK_BOOTTIME);
    int64_t suspended = since_boot - clock_now(CLOCK_MONOTONIC);
    bool slept = counters->last_read && suspended - counters->time_suspended > LEAST_SUSPEND;

    if (!counters->last_read || suspended > counters->time_suspended)
        counters->time_suspended = suspended;
    return slept;
}

/* What was counted across a suspend is withheld. */
static void look_after(struct counters *counters, struct sample *sample)
{
    bool slept = has_slept(counters);

    counters->last_read = sample->monotonic;
    if (slept)
        memset(sample->words, 0, counters->grouping->word_count * sizeof *sample->words);
    if (slept || sample->monotonic - counters->last_revival >= REVIVE_EVERY)
        revive(counters, slept);
}

void counters_read(struct counters *counters, enum reading reading, struct sample *sample)
{
    const struct grouping *grouping = counters->grouping;
    const bool keep = reading != READ_AHEAD;
    const bool with_cores = reading != READ_UNCORE || !counters->has_uncore;

    memset(sample->words, 0, grouping->word_count * sizeof *sample->words);
    sample->monotonic = clock_now(CLOCK_MONOTONIC);
    sample->time = clock_now(CLOCK_REALTIME);
    sample->interval = sample->monotonic - counters->last_read;

    /* The cores take long to read, so they come last. */
    for (int cores = 0; cores <= with_cores; cores++) {
        for (size_t g = 0; g < grouping->group_count; g++) {
            double *row = sample->words + grouping->groups[g].row;

            if (grouping->units[grouping->groups[g].unit].per_cpu != cores)
                continue;
            if (counters->groups[g].file >= 0)
                read_level(counters->groups[g].file, sample->interval, row);
            else
                read_group(counters, g, keep, row);
        }
    }
    if (keep)
        look_after(counters, sample);
    if (keep && with_cores)
        counters->last_core_read = sample->monotonic;
}

/* Returns how many of the group's readers opened. */
static size_t open_group(struct counters *counters, size_t index,
                         const struct scheduled_group *scheduled, const char *spelling,
                         struct open_failure *failure)
{
    struct open_group *open = &counters->groups[index];
    const size_t count = counters->grouping->groups[index].event_count;
    size_t opened = 0;

    if (scheduled->file) {
        open->file = openat(AT_FDCWD, scheduled->file, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (open->file < 0)
            *failure = (struct open_failure){errno, spelling, 0};
        return open->file >= 0;
    }
    open->reader_count = scheduled->cpus.count;
    open->readers = arena_alloc(&counters->arena, open->reader_count, sizeof *open->readers);
    open->scheduled = scheduled;
    for (size_t r = 0; r < open->reader_count; r++) {
        struct reader *reader = &open->readers[r];

        reader->handles = arena_alloc(&counters->arena, count, sizeof *reader->handles);
        reader->previous =
            arena_alloc(&counters->arena, READ_COUNTS + count, sizeof *reader->previous);

        int cause = open_reader(counters, index, r);
        reader->is_dead = cause == ENODEV;
        opened += !cause;
        if (cause)
            *failure = (struct open_failure){cause, spelling, scheduled->cpus.cpus[r]};
        if (cause && !is_refusal(cause))
            break;
    }
    return opened;
}

static void start_counting(struct counters *counters)
{
    struct sample *baseline = sample_new(counters->grouping);

    enable_new_readers(counters, false);
    counters_read(counters, READ_ALL, baseline);
    counters->last_core_read = 0;
    free(baseline);
}

struct counters *counters_open(const struct demand *demand, const struct schedule *schedule,
                               struct driver *driver, struct open_failure *failure)
{
    const struct grouping *grouping = &schedule->grouping;
    struct counters *counters = xcalloc(1, sizeof *counters);
    size_t opened = 0;
    bool fatal = false;

    counters->driver = driver;
    counters->grouping = grouping;
    counters->groups =
        arena_alloc(&counters->arena, grouping->group_count, sizeof *counters->groups);
    for (size_t g = 0; g < grouping->group_count; g++) {
        const struct group *group = &grouping->groups[g];

        counters->groups[g].file = -1;
        if (fatal)
            continue;
        opened += open_group(counters, g, &schedule->groups[g],
                             demand->events[group->events[0]].spelling, failure);
        counters->has_uncore |= !grouping->units[group->unit].per_cpu;
        fatal = failure->cause && !is_refusal(failure->cause);
    }
    if (fatal || (!opened && demand->event_count)) {
        counters_close(counters);
        return NULL;
    }
    start_counting(counters);
    return counters;
}

void counters_close(struct counters *counters)
{
    if (!counters)
        return;
    for (size_t g = 0; g < counters->grouping->group_count; g++) {
        const struct open_group *open = &counters->groups[g];

        if (open->file >= 0)
            close(open->file);
        for (size_t r = 0; r < open->reader_count; r++)
            if (open->readers[r].is_open)
                group_close(counters->driver, open->readers[r].handles,
                            counters->grouping->groups[g].event_count);
    }
    arena_done(&counters->arena);
    free(counters);
}

const struct grouping *counters_grouping(const struct counters *counters)
{
    return counters->grouping;
}

int64_t counters_last_read(const struct counters *counters)
{
    return counters->last_read;
}

int64_t counters_last_core_read(const struct counters *counters)
{
    return counters->last_core_read;
}
