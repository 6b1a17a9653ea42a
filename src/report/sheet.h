/* A report laid out as words and tables, for the terminal and the page alike. Its text is raw. */
#pragma once

#include "report/report.h"

/* The first row is the heading. */
struct sheet_table {
    struct names *rows;
    size_t row_count;
};

struct sheet {
    struct arena arena;
    struct names opening, closing; /* paragraphs */
    struct sheet_table *tables;
    size_t table_count;
    bool binary_units;
    unsigned marked;
};

void sheet_init(struct sheet *sheet, const struct report *report);
void sheet_done(struct sheet *sheet);
