/* The gzip extra field that lets a reader step from member to member without inflating them. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* Subfield "UT" with 16 bytes, after the 10 of gzip's header and the 2 of the field's length. */
enum { MEMBER_EXTRA_OFFSET = 12, MEMBER_EXTRA_SIZE = 20 };

struct member_extra {
    uint64_t length; /* of the whole member; 0 on a pipe or after a crash */
    int64_t time;    /* of its first sample */
};

static const unsigned char member_extra_id[] = {'U', 'T', 16, 0};

static inline void member_extra_write(unsigned char *bytes, const struct member_extra *extra)
{
    const uint64_t words[] = {htole64(extra->length), htole64((uint64_t)extra->time)};

    memcpy(bytes, member_extra_id, sizeof member_extra_id);
    memcpy(bytes + sizeof member_extra_id, words, sizeof words);
}

static inline bool member_extra_read(const unsigned char *bytes, struct member_extra *extra)
{
    uint64_t words[2];

    memcpy(words, bytes + sizeof member_extra_id, sizeof words);
    *extra = (struct member_extra){le64toh(words[0]), (int64_t)le64toh(words[1])};
    return !memcmp(bytes, member_extra_id, sizeof member_extra_id);
}
