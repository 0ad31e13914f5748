#include "model/shape.h"

#include "model/mask.h"

#include <string.h>

/* IN lists and VALUES rows vary in length from one run of the same code to the next. */
static char *without_repeats(const char *statement)
{
    GString *text = g_string_new(NULL);
    for (const char *at = statement; *at;) {
        gboolean literal = *at == '?';
        g_string_append_c(text, *at++);
        while (literal && *at == ',' && at[1 + (at[1] == ' ')] == '?')
            at += 2 + (at[1] == ' ');
        if (g_str_has_suffix(text->str + text->len - MIN(text->len, 8), "(?), (?)"))
            g_string_truncate(text, text->len - strlen(", (?)"));
        else if (g_str_has_suffix(text->str + text->len - MIN(text->len, 7), "(?),(?)"))
            g_string_truncate(text, text->len - strlen(",(?)"));
    }
    if (g_str_has_suffix(text->str, ";"))
        g_string_truncate(text, text->len - 1);
    return g_strchomp(g_string_free(text, FALSE));
}

static void add_wanted(GString *words, const Report *report, const Lock *lock)
{
    /* PostgreSQL describes the row for the victim only, and who that is comes down to chance. */
    if (report->engine == REPORT_POSTGRES &&
        (lock->kind == LOCK_ROW || lock->kind == LOCK_TRANSACTION)) {
        g_string_append(words, "\n  wants: row lock");
        return;
    }
    g_string_append_printf(words, "\n  wants: %s lock", lock_kind_name(lock->kind));
    if (lock->mode && lock->kind != LOCK_INSERT_INTENTION)
        g_string_append_printf(words, ", %s", lock->mode);
    if (lock->table)
        g_string_append_printf(words, ", on %s", lock->table);
    if (lock->index)
        g_string_append_printf(words, " (index %s)", lock->index);
}

static char *member_shape(const Report *report, int party)
{
    const char *statement = snapshot_party(report->snapshot, party)->statement;
    g_autofree char *shortened = without_repeats(statement ? statement : "(no statement)");
    GString *words = g_string_new(shortened);
    const Lock *wanted = snapshot_wanted(report->snapshot, party);
    if (wanted)
        add_wanted(words, report, wanted);
    return g_string_free(words, FALSE);
}

static int compare_strings(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static char *join_sorted(GPtrArray *strings, const char *separator)
{
    g_ptr_array_sort(strings, compare_strings);
    g_ptr_array_add(strings, NULL);
    return g_strjoinv(separator, (char **)strings->pdata);
}

char *report_shape(const Report *report)
{
    g_autoptr(Report) masked = mask_report(report);
    g_autoptr(GPtrArray) tables = report_tables(masked);
    g_autoptr(GPtrArray) members = g_ptr_array_new_with_free_func(g_free);
    for (int party = 0; party < (int)masked->snapshot->parties->len; party++)
        if (report_has_member(masked, party))
            g_ptr_array_add(members, member_shape(masked, party));
    g_autofree char *names = join_sorted(tables, ", ");
    g_autofree char *lines = join_sorted(members, "\n");
    return g_strdup_printf("%s%s%s\n%s", report_engine_title(report->engine), *names ? ": " : "",
                           names, lines);
}
