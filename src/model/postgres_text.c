#include "model/postgres_text.h"

#include <string.h>

const char *postgres_table_mode(const char *mode, gboolean *routine)
{
    static const char *const words[][2] = {
        {"AccessShareLock", "read intent"},
        {"RowShareLock", "lock intent"},
        {"RowExclusiveLock", "write intent"},
        {"ShareUpdateExclusiveLock", "share update exclusive"},
        {"ShareLock", "shared"},
        {"ShareRowExclusiveLock", "share row exclusive"},
        {"ExclusiveLock", "exclusive"},
        {"AccessExclusiveLock", "access exclusive"},
    };
    enum { ROUTINE_MODES = 3 };
    for (gsize i = 0; i < G_N_ELEMENTS(words); i++) {
        *routine = i < ROUTINE_MODES;
        if (g_str_equal(mode, words[i][0]))
            return words[i][1];
    }
    return NULL;
}

const char *postgres_row_mode(const char *mode)
{
    if (g_str_equal(mode, "AccessShareLock"))
        return "key share";
    return g_str_equal(mode, "RowShareLock") ? "shared" : "exclusive";
}

char *postgres_advisory_key(gint64 high, gint64 low, gint64 form)
{
    if (form == 1)
        return g_strdup_printf("%" G_GINT64_FORMAT, (gint64)((guint64)high << 32U | (guint64)low));
    return g_strdup_printf("%d, %d", (gint32)high, (gint32)low);
}

/* "0,2" with or without brackets, as "(0,2)". It looks no further than the end of the line. */
static char *find_address(const char *text)
{
    for (const char *at = text; *at && *at != '\n'; at++) {
        gsize page = strspn(at, G_CSET_DIGITS);
        const char *slot = at + page + 1;
        if (page && at[page] == ',' && g_ascii_isdigit(*(slot += *slot == ' ')))
            return g_strdup_printf("(%.*s,%.*s)", (int)page, at, (int)strspn(slot, G_CSET_DIGITS),
                                   slot);
        at += page ? page - 1 : 0;
    }
    return NULL;
}

/* What stands in quotes on the first line, in any language's quotes. */
static char *find_quoted(const char *text)
{
    static const char quotes[] = "\"«»„“”";
    const char *start = NULL;
    for (const char *at = text; *at && *at != '\n'; at = g_utf8_next_char(at)) {
        if (!g_utf8_strchr(quotes, -1, g_utf8_get_char(at)))
            continue;
        if (start && at > start)
            return g_strstrip(g_strndup(start, (gsize)(at - start)));
        start = g_utf8_next_char(at);
    }
    return NULL;
}

gboolean postgres_context_names_row(const char *context)
{
    g_autofree char *address = find_address(context);
    g_autofree char *table = find_quoted(context);
    /* A function's context quotes a statement, which has spaces. */
    return address && table && (!strchr(table, ' ') || strstr(context, " in relation "));
}

/* The context does not say how a row was to be locked. The statement does, or a foreign key's. */
static const char *mode_asked(const char *context, const char *statement)
{
    if (g_str_has_prefix(context, "while updating") || g_str_has_prefix(context, "while deleting"))
        return "exclusive";
    g_autofree char *both = g_strconcat(context, " ", statement, NULL);
    if (strcasestr(both, "for key share"))
        return "key share";
    return strcasestr(both, "for share") ? "shared" : "exclusive";
}

static void read_context(PostgresWait *wait, const char *context, const char *statement)
{
    wait->table = find_quoted(context);
    if (wait->lock.kind != LOCK_TRANSACTION)
        return;
    if (g_str_has_prefix(context, "while inserting") ||
        g_str_has_prefix(context, "while checking")) {
        wait->lock.kind = LOCK_OTHER;
        wait->key = g_strdup("the same unique key");
    } else {
        wait->lock.kind = LOCK_ROW;
        wait->lock.mode = mode_asked(context, statement);
        wait->address = find_address(context);
    }
}

PostgresWait postgres_wait_read(const char *mode, const char *object, const char *context,
                                const char *statement)
{
    PostgresWait wait = {.lock.kind = LOCK_TRANSACTION};
    for (const char *at = object;
         *(at += strcspn(at, G_CSET_DIGITS)) && wait.count < POSTGRES_WAIT_NUMBERS;
         at += strspn(at, G_CSET_DIGITS))
        wait.numbers[wait.count++] = g_ascii_strtoll(at, NULL, 10);

    if (wait.count == 4 && strchr(object, '[')) {
        wait.lock.kind = LOCK_ADVISORY;
        wait.key = postgres_advisory_key(wait.numbers[1], wait.numbers[2], wait.numbers[3]);
        wait.lock.mode = postgres_table_mode(mode, &wait.lock.routine);
    } else if (wait.count == 4) {
        wait.lock.kind = LOCK_ROW;
        wait.lock.mode = postgres_row_mode(mode);
        wait.address = find_address(object);
        wait.relation = wait.numbers[2];
    } else if (wait.count == 2 && !strchr(object, '/') && !strstr(object, "speculative")) {
        wait.lock.kind = LOCK_TABLE;
        wait.lock.mode = postgres_table_mode(mode, &wait.lock.routine);
        wait.relation = wait.numbers[0];
        wait.key = g_strdup_printf("relation %" G_GINT64_FORMAT, wait.relation);
    } else if (wait.count == 3) {
        wait.lock.kind = LOCK_OTHER;
        wait.lock.mode = postgres_table_mode(mode, &wait.lock.routine);
        wait.key = g_strdup_printf("object %" G_GINT64_FORMAT, wait.numbers[0]);
    }
    if (context && postgres_context_names_row(context))
        read_context(&wait, context, statement);
    if (wait.address)
        wait.key = g_strconcat("the row at ", wait.address, NULL);
    wait.lock.table = wait.table;
    wait.lock.key = wait.key;
    return wait;
}

void postgres_wait_clear(PostgresWait *wait)
{
    g_free(wait->address);
    g_free(wait->table);
    g_free(wait->key);
}
