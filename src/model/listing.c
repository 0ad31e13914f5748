#include "model/listing.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, MAX_BAR_WIDTH = 50, LABELS_WIDTH = 26 };

void report_entry_free(gpointer entry)
{
    g_free(((ReportEntry *)entry)->summary);
    g_free(((ReportEntry *)entry)->shape);
    g_free(entry);
}

char *report_entry_time(const ReportEntry *entry)
{
    return report_time(&(Report){.time = entry->time, .identity = entry->live ? NULL : ""});
}

/* The time that is shown for it, taken as UTC, which puts live and imported ones on one axis. */
static gint64 clock_of(const ReportEntry *entry)
{
    g_autoptr(GDateTime) local = entry->live ? g_date_time_new_from_unix_local(entry->time) : NULL;
    return entry->time + (local ? g_date_time_get_utc_offset(local) / G_TIME_SPAN_SECOND : 0);
}

static void group_free(gpointer group)
{
    g_ptr_array_unref(((ShapeGroup *)group)->entries);
    g_free(group);
}

static int compare_groups(gconstpointer a_slot, gconstpointer b_slot)
{
    const ShapeGroup *a = *(ShapeGroup *const *)a_slot;
    const ShapeGroup *b = *(ShapeGroup *const *)b_slot;
    int order = (int)b->entries->len - (int)a->entries->len;
    return order ? order : g_strcmp0(a->shape, b->shape);
}

GPtrArray *listing_group(const GPtrArray *entries)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    g_autoptr(GHashTable) by_shape = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < entries->len; i++) {
        ReportEntry *entry = entries->pdata[i];
        ShapeGroup *group = g_hash_table_lookup(by_shape, entry->shape);
        if (!group) {
            group = g_new(ShapeGroup, 1);
            *group = (ShapeGroup){.shape = entry->shape, .entries = g_ptr_array_new()};
            g_hash_table_insert(by_shape, entry->shape, group);
            g_ptr_array_add(groups, group);
        }
        g_ptr_array_add(group->entries, entry);
        if (entry->time <= 0)
            continue;
        if (!group->earliest || entry->time < group->earliest->time)
            group->earliest = entry;
        if (!group->latest || entry->time > group->latest->time)
            group->latest = entry;
    }
    g_ptr_array_sort(groups, compare_groups);
    return groups;
}

void group_draw_shape(Text *text, const ShapeGroup *group, int width)
{
    g_auto(GStrv) lines = g_strsplit(group->shape, "\n", -1);
    for (char **line = lines; *line; line++) {
        Style style = **line == ' ' ? STYLE_WAIT : STYLE_CODE;
        text_add_string(text, line == lines ? STYLE_STRONG : style, *line, width, 4);
    }
}

/* The shortest round period, in seconds, of which `rows` cover the span. */
static gint64 period_for(gint64 first, gint64 last, int rows)
{
    static const int minutes[] = {1, 5, 15, 60, 3 * 60, 6 * 60, 24 * 60, 2 * 24 * 60, 7 * 24 * 60};
    gint64 period = MINUTE;
    for (gsize i = 1; last / period - first / period >= rows; i++)
        period = i < G_N_ELEMENTS(minutes) ? (gint64)minutes[i] * MINUTE : 2 * period;
    return period;
}

static void draw_caption(Text *text, gint64 period)
{
    gint64 unit = period >= HOUR ? HOUR : MINUTE;
    const char *name = period >= HOUR ? "hour" : "minute";
    if (period >= DAY) {
        unit = DAY;
        name = "day";
    }
    line_addf(text_add_line(text), STYLE_DIM, "Each bar is %" G_GINT64_FORMAT " %s%s",
              period / unit, name, period > unit ? "s" : "");
}

static void draw_bars(Text *text, const GArray *clocks, int width, int rows)
{
    const gint64 *clock = (const gint64 *)clocks->data;
    gint64 first = clock[0];
    gint64 last = clock[0];
    for (guint i = 1; i < clocks->len; i++) {
        first = MIN(first, clock[i]);
        last = MAX(last, clock[i]);
    }
    gint64 period = period_for(first, last, rows);
    g_autofree int *counts = g_new0(int, rows);
    int most = 1;
    for (guint i = 0; i < clocks->len; i++) {
        int count = ++counts[clock[i] / period - first / period];
        most = MAX(most, count);
    }
    draw_caption(text, period);
    int room = CLAMP(width - LABELS_WIDTH, 1, MIN(MAX_BAR_WIDTH, 2 * most));
    for (int row = 0; row <= last / period - first / period; row++) {
        g_autofree char *start =
            report_entry_time(&(ReportEntry){.time = (first / period + row) * period});
        Line *line = text_add_line(text);
        line_addf(line, STYLE_DIM, "%.*s │", period >= DAY ? 10 : 16, start ? start : "");
        line_fill(line, STYLE_BAD, "━", line->width + (counts[row] * room + most - 1) / most);
        if (counts[row])
            line_addf(line, STYLE_PLAIN, " %d", counts[row]);
    }
}

void group_draw_plot(Text *text, const ShapeGroup *group, int width, int rows)
{
    g_autoptr(GArray) clocks = g_array_new(FALSE, FALSE, sizeof(gint64));
    for (guint i = 0; i < group->entries->len; i++) {
        const ReportEntry *entry = group->entries->pdata[i];
        gint64 clock = clock_of(entry);
        if (entry->time > 0)
            g_array_append_val(clocks, clock);
    }
    if (clocks->len)
        draw_bars(text, clocks, width, MAX(rows, 2));
    if (clocks->len < group->entries->len)
        line_addf(text_add_line(text), STYLE_DIM, "%u without a time",
                  group->entries->len - clocks->len);
}
