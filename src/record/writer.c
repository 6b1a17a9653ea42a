#include "record/writer.h"

#include "base/clock.h"
#include "base/file.h"
#include "record/lines.h"
#include "record/member.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

#define FLUSH_EVERY (800 * MILLISECOND)
#define MEMBER_SPAN (60 * SECOND)
/* At long intervals a member runs on until restating the plan is worth it; at short ones it ends
 * early, so that seeking never inflates much. */
enum { MEMBER_LEAST_SAMPLES = 60, MEMBER_MOST_BYTES = 1 << 20 };
enum { GZIP_WINDOW = 15 + 16, MOST_NAME_CLASHES = 1000 };

struct writer {
    char *path;
    int descriptor;
    int failure;   /* an errno */
    off_t written; /* where the next byte goes; -1 if earlier ones cannot be rewritten */
    z_stream stream;
    gz_header header;
    unsigned char extra[MEMBER_EXTRA_SIZE];
    struct text line;

    bool in_member;
    off_t member_start;
    int64_t member_began, flushed_at;
    size_t member_samples;
    unsigned plan; /* the one last stated in this member */
};

static off_t rewritable_position(int descriptor)
{
    struct stat status;

    if (fstat(descriptor, &status) || !S_ISREG(status.st_mode) ||
        (fcntl(descriptor, F_GETFL) & O_APPEND))
        return -1;
    return lseek(descriptor, 0, SEEK_CUR);
}

static struct writer *writer_new(int descriptor, const char *path)
{
    struct writer *writer = xcalloc(1, sizeof *writer);

    writer->path = xformat("%s", path);
    writer->descriptor = descriptor;
    writer->written = rewritable_position(descriptor);
    if (deflateInit2(&writer->stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, 7,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        writer->failure = ENOMEM;
    return writer;
}

struct writer *writer_create(const char *path, bool overwrite, struct error *error)
{
    bool standard = !strcmp(path, "-");
    int descriptor =
        standard ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0) : file_create(path, overwrite);

    if (descriptor >= 0)
        return writer_new(descriptor, standard ? "standard output" : path);
    if (errno == EEXIST)
        error_set(error, "%s already exists; choose another name, or overwrite it with --force",
                  path);
    else
        file_write_failed(error, path, errno);
    return NULL;
}

struct writer *writer_create_dated(const char *folder, const char *stem, struct error *error)
{
    const time_t now = (time_t)(clock_now(CLOCK_REALTIME) / SECOND);
    struct writer *writer = NULL;
    struct text path = {0};
    struct tm local;
    char date[32];
    int cause = EEXIST;

    strftime(date, sizeof date, "%Y%m%d-%H%M%S", localtime_r(&now, &local));
    for (int attempt = 1; !writer && cause == EEXIST && attempt <= MOST_NAME_CLASHES; attempt++) {
        text_clear(&path);
        text_format(&path, "%s%s%s-%s", folder ? folder : "", folder ? "/" : "", stem, date);
        if (attempt > 1)
            text_format(&path, "_%d", attempt);
        text_add(&path, ".utop");

        int descriptor = file_create_new(text_string(&path));
        cause = errno;
        writer = descriptor < 0 ? NULL : writer_new(descriptor, text_string(&path));
    }
    if (!writer)
        file_write_failed(error, text_string(&path), cause);
    text_done(&path);
    return writer;
}

const char *writer_path(const struct writer *writer)
{
    return writer->path;
}

/* Compresses the pending lines, and writes whatever zlib gives out. */
static void compress_lines(struct writer *writer, int flush)
{
    z_stream *stream = &writer->stream;
    unsigned char out[16384];

    stream->next_in = (const Bytef *)writer->line.data;
    stream->avail_in = (uInt)writer->line.length;
    do {
        stream->next_out = out;
        stream->avail_out = sizeof out;
        deflate(stream, flush);
        size_t length = sizeof out - stream->avail_out;
        if (!writer->failure)
            writer->failure = file_write(writer->descriptor, out, length, NULL);
        writer->written += writer->written >= 0 ? (off_t)length : 0;
    } while (!stream->avail_out);
    text_clear(&writer->line);
}

static void begin_member(struct writer *writer, const struct plan *plan, const struct sample *first)
{
    member_extra_write(writer->extra, &(struct member_extra){.time = first->time});
    writer->header =
        (gz_header){.extra = writer->extra, .extra_len = sizeof writer->extra, .os = 3};
    deflateReset(&writer->stream);
    deflateSetHeader(&writer->stream, &writer->header);
    writer->in_member = true;
    writer->member_start = writer->written;
    writer->member_began = first->monotonic;
    writer->member_samples = 0;
    writer->plan = plan->number;
    line_header(&writer->line, &plan->machine);
    line_plan(&writer->line, plan);
}

static void end_member(struct writer *writer)
{
    struct member_extra extra;

    compress_lines(writer, Z_FINISH);
    writer->in_member = false;
    if (writer->failure || writer->written < 0 || !member_extra_read(writer->extra, &extra))
        return;
    extra.length = (uint64_t)(writer->written - writer->member_start);
    member_extra_write(writer->extra, &extra);
    if (pwrite(writer->descriptor, writer->extra, sizeof writer->extra,
               writer->member_start + MEMBER_EXTRA_OFFSET) < 0)
        writer->failure = errno;
}

bool writer_add(struct writer *writer, const struct plan *plan, const struct sample *sample)
{
    if (writer->failure)
        return false;
    if (!writer->in_member)
        begin_member(writer, plan, sample);
    if (writer->plan != plan->number)
        line_plan(&writer->line, plan);
    writer->plan = plan->number;
    line_sample(&writer->line, plan, sample);
    writer->member_samples++;

    bool flush = sample->monotonic + sample->interval - writer->flushed_at >= FLUSH_EVERY;
    if (writer->stream.total_in >= MEMBER_MOST_BYTES ||
        (sample->monotonic - writer->member_began >= MEMBER_SPAN &&
         writer->member_samples >= MEMBER_LEAST_SAMPLES))
        end_member(writer);
    else
        compress_lines(writer, flush ? Z_SYNC_FLUSH : Z_NO_FLUSH);
    if (flush)
        writer->flushed_at = sample->monotonic;
    return !writer->failure;
}

bool writer_close(struct writer *writer, struct error *error)
{
    if (writer->in_member)
        end_member(writer);
    if (close(writer->descriptor) && !writer->failure)
        writer->failure = errno;

    bool whole = !writer->failure || file_write_failed(error, writer->path, writer->failure);
    deflateEnd(&writer->stream);
    text_done(&writer->line);
    free(writer->path);
    free(writer);
    return whole;
}
