/* Reads MySQL's row and table locks from the performance schema. */
#include "engine/innodb.h"

#include <string.h>

/* A lock made for an uncommitted insert carries the thread of whoever ran into it. The table lock
 * of the same transaction has the true owner. */
static const char WAITS_SQL[] =
    "SELECT STRAIGHT_JOIN DISTINCT waiter.processlist_id, blocker.processlist_id "
    "FROM performance_schema.data_lock_waits w "
    "JOIN performance_schema.data_locks t"
    " ON t.engine_transaction_id = w.blocking_engine_transaction_id AND t.lock_type = 'TABLE' "
    "JOIN performance_schema.threads blocker ON blocker.thread_id = t.thread_id "
    "JOIN performance_schema.threads waiter ON waiter.thread_id = w.requesting_thread_id";

enum { SESSION, TRANSACTION, TYPE, MODE, STATUS, SCHEMA, TABLE, INDEX, DATA };

#define LOCK_COLUMNS                                                                               \
    "SELECT STRAIGHT_JOIN t.processlist_id, l.engine_transaction_id, l.lock_type, l.lock_mode,"    \
    " l.lock_status, l.object_schema, l.object_name, l.index_name, l.lock_data FROM "
#define LOCK_THREAD " LEFT JOIN performance_schema.threads t ON t.thread_id = l.thread_id"

/* The wanted ones have a query of their own, so that the limit never hides them. */
static const char LOCKS_SQL[] = LOCK_COLUMNS
    "performance_schema.data_locks l" LOCK_THREAD " LIMIT 500;" LOCK_COLUMNS
    "performance_schema.data_lock_waits w JOIN performance_schema.data_locks l"
    " ON l.engine_lock_id = w.requesting_engine_lock_id AND l.engine = w.engine" LOCK_THREAD;

static gint64 owner_of(const Rows *rows, guint row)
{
    for (guint other = 0; other < rows->count; other++)
        if (g_str_equal(rows_cell(rows, other, TYPE), "TABLE") &&
            g_strcmp0(rows_cell(rows, other, TRANSACTION), rows_cell(rows, row, TRANSACTION)) == 0)
            return rows_integer(rows, other, SESSION);
    return rows_integer(rows, row, SESSION);
}

static LockKind kind_of(const char *type, const char *mode, gboolean supremum)
{
    if (g_str_equal(type, "TABLE"))
        return LOCK_TABLE;
    if (strstr(mode, "INSERT_INTENTION"))
        return LOCK_INSERT_INTENTION;
    if (strstr(mode, "REC_NOT_GAP"))
        return LOCK_ROW;
    return supremum || strstr(mode, "GAP") ? LOCK_GAP : LOCK_NEXT_KEY;
}

static void add_lock(LockNamer *namer, const Snapshot *snapshot, const Rows *rows, guint row)
{
    const char *mode = rows_cell(rows, row, MODE);
    const char *data = rows_cell(rows, row, DATA);
    gboolean supremum = g_strcmp0(data, "supremum pseudo-record") == 0;
    g_autofree char *letters = g_strndup(mode, strcspn(mode, ","));
    InnodbLock lock = {.kind = kind_of(rows_cell(rows, row, TYPE), mode, supremum),
                       .mode = letters,
                       .waiting = g_str_equal(rows_cell(rows, row, STATUS), "WAITING"),
                       .schema = rows_cell(rows, row, SCHEMA),
                       .table = rows_cell(rows, row, TABLE),
                       .index = rows_cell(rows, row, INDEX),
                       .heap = supremum ? INNODB_SUPREMUM : 0};
    lock_namer_add(namer, snapshot_find_party(snapshot, owner_of(rows, row)), &lock, data);
}

static gboolean add_locks(Monitor *monitor, Snapshot *snapshot, GError **error)
{
    g_autoptr(Result) result = connection_query(monitor->connection, LOCKS_SQL, error);
    g_autoptr(LockNamer) namer = lock_namer_new(monitor->connection, snapshot);
    for (guint set = 0; result && set < result->sets->len; set++) {
        const Rows *rows = result->sets->pdata[set];
        for (guint row = 0; row < rows->count; row++)
            add_lock(namer, snapshot, rows, row);
    }
    return result != NULL;
}

gboolean mysql_observe(Monitor *monitor, Snapshot *snapshot, gboolean detailed, GError **error)
{
    return innodb_add_waits(monitor, snapshot, WAITS_SQL, error) &&
           (!detailed || add_locks(monitor, snapshot, error)) &&
           metadata_observe(monitor, snapshot, detailed, error);
}
