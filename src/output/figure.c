#include "output/figure.h"

#include <stdio.h>
#include <string.h>

struct multiple multiple_for(double number, const char *unit, bool binary)
{
    static const char *const prefixes[2][5] = {{"", "k", "M", "G", "T"},
                                               {"", "Ki", "Mi", "Gi", "Ti"}};
    bool bytes = !strcmp(unit, "B/s") || !strcmp(unit, "B");
    bool in_binary = bytes && binary;
    struct multiple multiple = {1, ""};

    if (!strcmp(unit, "ratio"))
        return (struct multiple){0.01, ""};
    if (!bytes && strcmp(unit, "/s") != 0 && strcmp(unit, "Hz") != 0)
        return multiple;
    for (int i = 1; i < 5 && fabs(number) >= 999.95 * multiple.size; i++)
        multiple =
            (struct multiple){multiple.size * (in_binary ? 1024 : 1000), prefixes[in_binary][i]};
    return multiple;
}

static int decimals_for(double size, const char *unit)
{
    if (size == 0)
        return 0;
    if (!strcmp(unit, "ratio"))
        return size < 9.95;
    if (!strcmp(unit, "ns"))
        return size < 99.95;
    return size < 9.995 ? 2 : size < 999.95;
}

struct figure figure_in(struct value value, const char *unit, struct multiple multiple)
{
    const struct caveat *caveat = value_caveat(value);
    struct figure figure = {.digits = "--"};
    double number = value.number / multiple.size;
    int decimals = decimals_for(fabs(number), unit);

    if (caveat)
        figure.mark[0] = caveat->mark;
    snprintf(figure.unit, sizeof figure.unit, "%s%s", multiple.prefix,
             strcmp(unit, "ratio") != 0 ? unit : "%");
    if (!value_is_known(value))
        return figure;
    /* A little is not nothing. */
    if (number > 0 && number < (decimals == 2 ? 0.005 : 0.05))
        snprintf(figure.digits, sizeof figure.digits, "<%s", decimals == 2 ? "0.01" : "0.1");
    else if (fabs(number) >= 1e7)
        snprintf(figure.digits, sizeof figure.digits, "%.2e", number);
    else
        snprintf(figure.digits, sizeof figure.digits, "%.*f", decimals, number);
    return figure;
}

struct figure figure_of(struct value value, const char *unit, bool binary)
{
    return figure_in(value, unit, multiple_for(value.number, unit, binary));
}

bool unit_repeats_name(const char *unit)
{
    return !strcmp(unit, "IPC") || !strcmp(unit, "MPKI");
}

struct short_text figure_text(struct figure figure)
{
    bool known = strcmp(figure.digits, "--") != 0;
    bool spaced = known && *figure.unit && *figure.unit != '%';
    struct short_text result;

    snprintf(result.text, sizeof result.text, "%s%s%s%s", figure.mark, figure.digits,
             spaced ? " " : "", known ? figure.unit : "");
    return result;
}

struct short_text duration_text(double seconds)
{
    struct short_text result;

    if (seconds < 0.9995)
        snprintf(result.text, sizeof result.text, "%.3g ms", seconds * 1000);
    else if (seconds < 9.95 && fabs(seconds * 10 - round(seconds * 10)) < 0.01)
        snprintf(result.text, sizeof result.text, "%.1f s", seconds);
    else if (seconds < 120)
        snprintf(result.text, sizeof result.text, "%.3g s", seconds);
    else if (seconds < 7200)
        snprintf(result.text, sizeof result.text, "%.3g min", seconds / 60);
    else
        snprintf(result.text, sizeof result.text, "%.3g h", seconds / 3600);
    return result;
}
