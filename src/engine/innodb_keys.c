/* Gives InnoDB's locked records keys that people can read: "part_id = 2". */
#include "engine/innodb.h"

#include "model/sql.h"

#include <string.h>

struct LockNamer {
    Connection *connection;
    Snapshot *snapshot;
    GHashTable *indexes; /* the query for an index's columns, and its Result or NULL */
};

enum { NAME, TYPE, FULL_TYPE };

/* A secondary index's record has its own columns, then the rest of the primary key. */
static const char COLUMNS_SQL[] =
    "SELECT c.column_name, c.data_type, c.column_type FROM information_schema.statistics s "
    "JOIN information_schema.columns c ON c.column_name = s.column_name "
    "WHERE s.table_schema = %s AND s.table_name = %s AND c.table_schema = %s AND c.table_name = %s"
    " AND s.index_name IN (%s, 'PRIMARY') "
    "GROUP BY 1, 2, 3 ORDER BY MIN((s.index_name <> %s) * 100 + s.seq_in_index)";

static void result_drop(gpointer result)
{
    if (result)
        result_unref(result);
}

LockNamer *lock_namer_new(Connection *connection, Snapshot *snapshot)
{
    LockNamer *namer = g_new(LockNamer, 1);
    *namer = (LockNamer){connection, snapshot,
                         g_hash_table_new_full(g_str_hash, g_str_equal, g_free, result_drop)};
    return namer;
}

void lock_namer_free(LockNamer *namer)
{
    g_hash_table_unref(namer->indexes);
    g_free(namer);
}

static const Rows *index_columns(LockNamer *namer, const InnodbLock *lock)
{
    Connection *connection = namer->connection;
    g_autofree char *schema = connection->ops->quote(connection, lock->schema);
    g_autofree char *table = connection->ops->quote(connection, lock->table);
    g_autofree char *index = connection->ops->quote(connection, lock->index);
    g_autofree char *sql = g_strdup_printf(COLUMNS_SQL, schema, table, schema, table, index, index);
    gpointer columns = NULL;
    if (!g_hash_table_lookup_extended(namer->indexes, sql, NULL, &columns)) {
        columns = connection_query(connection, sql, NULL);
        g_hash_table_insert(namer->indexes, g_steal_pointer(&sql), columns);
    }
    return columns ? result_rows(columns) : NULL;
}

static FieldType field_type(const Rows *columns, guint column)
{
    const char *type = rows_cell(columns, column, TYPE);
    if (g_str_has_suffix(type, "int") && !strstr(type, "point"))
        return strstr(rows_cell(columns, column, FULL_TYPE), "unsigned") ? FIELD_UNSIGNED
                                                                         : FIELD_SIGNED;
    if (g_str_has_suffix(type, "char") || g_str_has_suffix(type, "text"))
        return FIELD_TEXT;
    if (g_str_equal(rows_cell(columns, column, FULL_TYPE), "datetime"))
        return FIELD_DATETIME;
    return g_str_equal(type, "date") ? FIELD_DATE : FIELD_OPAQUE;
}

/* Takes the next value off a list such as "'a, b', 7", spelled as innodb_field_decode() would. */
static char *next_value(const char **data, FieldType type)
{
    const char *start = *data;
    Token token = sql_token(start, DIALECT_MYSQL);
    while (token.kind != TOKEN_END && *token.start != ',')
        token = sql_token(token.end, DIALECT_MYSQL);
    *data = token.end;
    g_autofree char *value = g_strstrip(g_strndup(start, (gsize)(token.start - start)));
    if (type == FIELD_DATE && g_ascii_isdigit(*value)) {
        g_autofree char *hex =
            g_strdup_printf("%06x", (guint)g_ascii_strtoull(value, NULL, 10) | 0x800000U);
        return innodb_field_decode(hex, type);
    }
    if (type == FIELD_DATETIME && g_str_has_prefix(value, "0x"))
        return innodb_field_decode(value + strlen("0x"), type);
    if (*value == '\'' && g_str_has_suffix(value, " '")) {
        value[strlen(value) - 1] = '\0';
        return g_strconcat(g_strchomp(value), "'", NULL);
    }
    return g_str_has_prefix(value, "0x") ? g_ascii_strdown(value, -1) : g_steal_pointer(&value);
}

static char *key_of(LockNamer *namer, const InnodbLock *lock, const char *data)
{
    if (lock->kind == LOCK_TABLE || lock->heap == INNODB_SUPREMUM)
        return NULL;
    const Rows *columns = index_columns(namer, lock);
    /* A table without a key has a hidden row id in its place. */
    guint count = columns && columns->count ? columns->count : 1;
    GString *key = g_string_new(NULL);
    for (guint i = 0; i < count && (lock->fields ? i < lock->fields->len : data && *data); i++) {
        gboolean named = columns && columns->count;
        FieldType type = named ? field_type(columns, i) : FIELD_OPAQUE;
        g_autofree char *value = lock->fields ? innodb_field_decode(lock->fields->pdata[i], type)
                                              : next_value(&data, type);
        g_string_append_printf(key, "%s%s = %s", i ? ", " : "",
                               named ? rows_cell(columns, i, NAME) : "row id", value);
    }
    return g_string_free(key->len ? key : g_string_append(key, "a row"), FALSE);
}

void lock_namer_add(LockNamer *namer, int owner, const InnodbLock *lock, const char *data)
{
    if (owner == NO_PARTY || (!lock->waiting && snapshot_is_full(namer->snapshot)))
        return;
    g_autofree char *key = key_of(namer, lock, data);
    Lock named = innodb_lock_describe(lock);
    named.owner = owner;
    named.index = lock->index;
    if (!lock_is_in_secondary_index(&named))
        named.index = NULL;
    named.key = key;
    snapshot_add_lock(namer->snapshot, &named);
}
