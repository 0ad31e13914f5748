#include "report/format.h"

#include <string.h>

void finding_clear(Finding *finding)
{
    g_clear_pointer(&finding->report, report_free);
    *finding = (Finding){0};
}

const GRegex *format_regex(GRegex **slot, const char *pattern)
{
    if (g_once_init_enter(slot))
        g_once_init_leave(slot, g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL));
    return *slot;
}

gint64 format_find_time(const char *start, const char *end)
{
    /* 2027-01-02 9:30:00, InnoDB's old 070913 9:30:00, or PostgreSQL's 1798874541.229 */
    static GRegex *slot;
    const GRegex *pattern = format_regex(
        &slot, "\\b(?:(\\d\\d(?:\\d\\d)?)-?(\\d\\d)-?(\\d\\d)[ T]+(\\d\\d?):(\\d\\d):(\\d\\d)"
               "|([12]\\d{9})\\.\\d{3}\\b)");
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match_full(pattern, start, end - start, 0, 0, &match, NULL))
        return 0;
    int parts[8] = {0};
    for (int group = 1; group < g_match_info_get_match_count(match); group++) {
        g_autofree char *digits = g_match_info_fetch(match, group);
        parts[group] = (int)g_ascii_strtoll(digits, NULL, 10);
    }
    if (parts[7])
        return MAX(parts[7], 0);
    /* Few logs say which zone they are in, so the time is kept as the clock showed it. */
    g_autoptr(GDateTime) time = g_date_time_new_utc(
        parts[1] + (parts[1] < 100 ? 2000 : 0), parts[2], parts[3], parts[4], parts[5], parts[6]);
    return time ? g_date_time_to_unix(time) : 0;
}

const char *format_search(GRegex **slot, const char *pattern, const char *start, const char *end)
{
    g_autoptr(GMatchInfo) match = NULL;
    int offset = 0;
    if (!g_regex_match_full(format_regex(slot, pattern), start, end - start, 0, 0, &match, NULL))
        return NULL;
    g_match_info_fetch_pos(match, 0, &offset, NULL);
    return start + offset;
}

const char *format_find_timestamp(const char *start, const char *end)
{
    static GRegex *slot;
    const char *found =
        format_search(&slot, "(?<= )(?:\\d{4}-\\d\\d-\\d\\d[ T]\\d|\\d{10}\\.\\d{3} )", start, end);
    return found ? found : end;
}

const char *format_line_start(const char *text, const char *at)
{
    const char *newline = memrchr(text, '\n', (gsize)(at - text));
    return newline ? newline + 1 : text;
}

const char *format_skip_prefix(const char *line, const char *prefix, gsize prefix_length)
{
    for (const char *end = prefix + prefix_length; prefix < end;) {
        if (g_ascii_isdigit(*prefix) && g_ascii_isdigit(*line)) {
            prefix += strspn(prefix, G_CSET_DIGITS);
            line += strspn(line, G_CSET_DIGITS);
        } else if (*line == *prefix || (*line == '\n' && g_ascii_isspace(*prefix))) {
            line += *line != '\n';
            prefix++;
        } else {
            return NULL;
        }
    }
    return line;
}

char *format_statement(const char *start, const char *end, const char *prefix, gsize prefix_length)
{
    GString *statement = g_string_new(NULL);
    for (const char *line = start; line < end;) {
        const char *line_end = MIN(line + strcspn(line, "\n"), end);
        const char *bare = line == start ? NULL : format_skip_prefix(line, prefix, prefix_length);
        bare = bare ? MIN(bare, line_end) : line;
        if (bare + strspn(bare, " \t") < line_end) {
            g_string_append_len(statement, bare, line_end - bare);
            g_string_append_c(statement, '\n');
        }
        line = line_end + 1;
    }
    g_autofree char *text = g_strstrip(g_string_free(statement, FALSE));
    return *text ? g_utf8_make_valid(text, -1) : NULL;
}
