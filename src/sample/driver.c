#include "sample/driver.h"

#include <errno.h>

int group_open(struct driver *driver, const struct encoding *encodings, size_t count, unsigned cpu,
               int *handles)
{
    for (size_t i = 0; i < count; i++) {
        int handle = driver->open(driver, &encodings[i], cpu, i ? handles[0] : NO_HANDLE);

        if (handle < 0) {
            group_close(driver, handles, i);
            return -handle;
        }
        handles[i] = handle;
    }
    return 0;
}

/* The leader goes last: without it the members would each start counting alone. */
void group_close(struct driver *driver, const int *handles, size_t count)
{
    while (count)
        driver->close(driver, handles[--count]);
}

bool group_read(struct driver *driver, int leader, size_t count, uint64_t *words)
{
    size_t length = READ_COUNTS + count;

    return driver->read(driver, leader, words, length) == (ssize_t)(length * sizeof *words) &&
           words[READ_MEMBERS] == count;
}

bool is_refusal(int cause)
{
    return cause == EINVAL || cause == ENOENT || cause == ENODEV || cause == EOPNOTSUPP ||
           cause == ENOSPC || cause == EBUSY || cause == E2BIG || cause == ENXIO;
}
