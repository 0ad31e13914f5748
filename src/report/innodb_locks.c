#include "report/innodb_locks.h"

#include <string.h>

static gboolean is_printable(const char *hex)
{
    g_autofree char *text = innodb_field_decode(hex, FIELD_TEXT);
    for (const char *at = text; *at; at = g_utf8_next_char(at))
        if (!g_unichar_isprint(g_utf8_get_char(at)) ||
            (g_utf8_get_char(at) == 0xfffd && at[strlen("\xef\xbf\xbd") + 1]))
            return FALSE;
    return *text == '\'';
}

static FieldType guess_type(const char *hex)
{
    gsize bytes = strlen(hex) / 2;
    gboolean integer_size = (bytes >= 1 && bytes <= 4) || bytes == 8;
    /* Dates of this century begin with these bytes. */
    if (bytes == 3 && g_str_has_prefix(hex, "8f"))
        return FIELD_DATE;
    if (bytes == 5 && g_str_has_prefix(hex, "99"))
        return FIELD_DATETIME;
    if (integer_size && (*hex == '8' || g_str_has_prefix(hex, "7f")))
        return FIELD_SIGNED;
    if (is_printable(hex))
        return FIELD_TEXT;
    return integer_size ? FIELD_UNSIGNED : FIELD_OPAQUE;
}

static gboolean has_size(const GPtrArray *fields, guint index, gsize bytes)
{
    return index < fields->len && fields->pdata[index] && strlen(fields->pdata[index]) == 2 * bytes;
}

/* In a table's own rows, the key is followed by a transaction id and an undo pointer. */
static guint key_fields(const InnodbLock *lock)
{
    for (guint i = 1; i < lock->fields->len; i++)
        if (has_size(lock->fields, i, 6) && has_size(lock->fields, i + 1, 7))
            return i;
    return lock->fields->len;
}

static char *key_of(const InnodbLock *lock)
{
    if (lock->kind == LOCK_TABLE || lock->heap == INNODB_SUPREMUM)
        return NULL;
    guint count = key_fields(lock);
    GString *key = g_string_new(count > 1 ? "key = (" : "key = ");
    for (guint i = 0; i < count; i++) {
        const char *hex = lock->fields->pdata[i];
        /* People cut private values out. */
        if (hex && hex[strspn(hex, "0123456789abcdefABCDEF")]) {
            count = 0;
            break;
        }
        g_autofree char *value = innodb_field_decode(hex, hex ? guess_type(hex) : FIELD_OPAQUE);
        g_string_append_printf(key, "%s%s", i ? ", " : "", value);
    }
    if (count == 0 && lock->heap)
        g_string_printf(key, "record %" G_GUINT64_FORMAT " of page %" G_GUINT64_FORMAT, lock->heap,
                        lock->page);
    else if (count == 0)
        g_string_printf(key, "a record of page %" G_GUINT64_FORMAT, lock->page);
    return g_string_free(g_string_append(key, count > 1 ? ")" : ""), FALSE);
}

static void add_lock(Snapshot *snapshot, int owner, const InnodbLock *source)
{
    g_autofree char *key = key_of(source);
    Lock lock = innodb_lock_describe(source);
    lock.owner = owner;
    lock.index = source->index;
    lock.key = key;
    snapshot_add_lock(snapshot, &lock);
}

static gboolean waits_for_first(const InnodbText *text, const Snapshot *snapshot, gboolean whole)
{
    const InnodbTransaction *first = text->transactions->pdata[0];
    const InnodbTransaction *last = text->transactions->pdata[text->transactions->len - 1];
    const InnodbLock *wanted = innodb_wanted_lock(last);
    if (!wanted || snapshot_party(snapshot, 0)->position != 1)
        return FALSE;
    gboolean lists_holds = FALSE;
    for (guint i = 0; i < first->locks->len; i++) {
        const InnodbLock *lock = first->locks->pdata[i];
        if (innodb_lock_blocks(lock, wanted))
            return TRUE;
        lists_holds |= !lock->waiting && innodb_holder(text, 0, lock) == 0;
    }
    for (guint i = 0; i < last->locks->len; i++)
        if (innodb_holder(text, text->transactions->len - 1, last->locks->pdata[i]) == 0)
            return TRUE;
    /* Before MySQL 8.0 a report has two members, and never lists what the first one holds. */
    return whole || (!lists_holds && text->transactions->len == 2);
}

void innodb_report_add_locks(Snapshot *snapshot, const InnodbText *text, gboolean whole)
{
    int count = (int)MIN(snapshot->parties->len, text->transactions->len);
    for (int i = 0; i < count; i++) {
        const InnodbTransaction *transaction = text->transactions->pdata[i];
        for (guint j = 0; j < transaction->locks->len; j++) {
            const InnodbLock *lock = transaction->locks->pdata[j];
            int holder = innodb_holder(text, (guint)i, lock);
            if (lock == innodb_wanted_lock(transaction))
                add_lock(snapshot, i, lock);
            else if (!lock->waiting && holder < count && !snapshot_is_full(snapshot))
                add_lock(snapshot, holder, lock);
        }
        /* Every version prints the members so that each waits for the next. */
        if (i + 1 < count || waits_for_first(text, snapshot, whole))
            snapshot_add_wait(snapshot, i, (i + 1) % count);
    }
}
