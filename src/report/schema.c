#include "report/schema.h"

#include <string.h>

static void index_free(gpointer data)
{
    Index *index = data;
    g_free(index->name);
    g_ptr_array_unref(index->columns);
    g_free(index);
}

static void table_free(gpointer data)
{
    Table *table = data;
    g_free(table->name);
    g_free(table->reference);
    g_ptr_array_unref(table->columns);
    g_hash_table_unref(table->examples);
    g_ptr_array_unref(table->indexes);
    g_ptr_array_unref(table->rows);
    g_free(table);
}

GPtrArray *schema_new(void)
{
    return g_ptr_array_new_with_free_func(table_free);
}

static guint name_hash(gconstpointer name)
{
    return (guint)g_ascii_tolower(*(const char *)name);
}

static gboolean same_name(gconstpointer a, gconstpointer b)
{
    return g_ascii_strcasecmp(a, b) == 0;
}

Row *row_new(void)
{
    return g_hash_table_new_full(name_hash, same_name, g_free, g_free);
}

void row_set(Row *row, const char *column, const char *literal)
{
    if (literal && !g_hash_table_contains(row, column))
        g_hash_table_insert(row, g_strdup(column), g_strdup(literal));
}

Table *schema_table(GPtrArray *schema, const char *name)
{
    for (guint i = 0; i < schema->len; i++)
        if (g_str_equal(((Table *)schema->pdata[i])->name, name))
            return schema->pdata[i];
    Table *table = g_new(Table, 1);
    *table = (Table){.name = g_strdup(name),
                     .columns = g_ptr_array_new_with_free_func(g_free),
                     .examples = row_new(),
                     .indexes = g_ptr_array_new_with_free_func(index_free),
                     .rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref)};
    g_ptr_array_add(schema, table);
    return table;
}

void table_use_column(Table *table, const char *name, const char *example)
{
    if (!g_ptr_array_find_with_equal_func(table->columns, name, same_name, NULL))
        g_ptr_array_add(table->columns, g_strdup(name));
    row_set(table->examples, name, example);
}

Index *table_index(Table *table, const char *name)
{
    for (guint i = 0; i < table->indexes->len; i++)
        if (g_strcmp0(((Index *)table->indexes->pdata[i])->name, name) == 0)
            return table->indexes->pdata[i];
    Index *index = g_new(Index, 1);
    *index = (Index){g_strdup(name), g_ptr_array_new_with_free_func(g_free), name == NULL};
    g_ptr_array_add(table->indexes, index);
    return index;
}

static gboolean share_key(Row *a, Row *b, const Index *index)
{
    for (guint i = 0; i < index->columns->len; i++) {
        const char *value = g_hash_table_lookup(a, index->columns->pdata[i]);
        if (!value || g_strcmp0(value, g_hash_table_lookup(b, index->columns->pdata[i])) != 0)
            return FALSE;
    }
    return index->columns->len > 0;
}

static void merge_value(gpointer column, gpointer literal, gpointer row)
{
    row_set(row, column, literal);
}

void table_add_row(Table *table, Row *row, const Index *key)
{
    for (guint i = 0; i < table->rows->len; i++) {
        Row *other = table->rows->pdata[i];
        gboolean same = share_key(row, other, key);
        for (guint j = 0; j < table->indexes->len; j++) {
            const Index *index = table->indexes->pdata[j];
            same |= index->unique && share_key(row, other, index);
        }
        if (same) {
            g_hash_table_foreach(row, merge_value, other);
            g_hash_table_unref(row);
            return;
        }
    }
    /* A row that was found through another index still needs a primary key. */
    for (guint i = 0; i < table->indexes->len; i++) {
        const Index *index = table->indexes->pdata[i];
        g_autofree char *number = g_strdup_printf("%u", 9000 + table->rows->len);
        for (guint j = 0; !index->name && j < index->columns->len; j++)
            row_set(row, index->columns->pdata[j], number);
    }
    g_ptr_array_add(table->rows, row);
}

void table_pad(Table *table)
{
    enum { ROWS = 8 };
    const Index *secondary = NULL;
    for (guint i = 0; i < table->indexes->len; i++)
        secondary =
            ((Index *)table->indexes->pdata[i])->name ? table->indexes->pdata[i] : secondary;
    for (int number = 1; secondary && number <= ROWS; number++) {
        Row *row = row_new();
        for (guint i = 0; i < table->indexes->len; i++) {
            const GPtrArray *columns = ((Index *)table->indexes->pdata[i])->columns;
            for (guint j = 0; j < columns->len; j++) {
                const char *example = g_hash_table_lookup(table->examples, columns->pdata[j]);
                g_autofree char *literal = g_strdup_printf(
                    example && *example == '\'' ? "'zz%d'" : "90000000000%d", number);
                row_set(row, columns->pdata[j], literal);
            }
        }
        table_add_row(table, row, secondary);
    }
}

char *schema_quote(const char *name, Dialect dialect)
{
    const char *quote = dialect == DIALECT_POSTGRES ? "\"" : "`";
    g_autoptr(GString) escaped = g_string_new(name);
    g_string_replace(escaped, quote, dialect == DIALECT_POSTGRES ? "\"\"" : "``", 0);
    return g_strconcat(quote, escaped->str, quote, NULL);
}

static void append_name(GString *sql, const char *before, const char *name, Dialect dialect)
{
    g_autofree char *quoted = schema_quote(name, dialect);
    g_string_append_printf(sql, "%s%s", before, quoted);
}

char *row_condition(Row *row, const Index *index, Dialect dialect)
{
    g_autoptr(GString) condition = g_string_new(NULL);
    for (guint i = 0; i < index->columns->len; i++) {
        const char *literal = g_hash_table_lookup(row, index->columns->pdata[i]);
        if (!literal)
            return NULL;
        append_name(condition, i ? " AND " : "", index->columns->pdata[i], dialect);
        g_string_append_printf(condition, " = %s", literal);
    }
    return condition->len ? g_strdup(condition->str) : NULL;
}

char *row_insert(const Table *table, Row *row, Dialect dialect)
{
    GString *sql = g_string_new(NULL);
    g_autoptr(GString) values = g_string_new(NULL);
    append_name(sql, "INSERT INTO ", table->name, dialect);
    for (guint i = 0; i < table->columns->len; i++) {
        const char *literal = g_hash_table_lookup(row, table->columns->pdata[i]);
        if (!literal)
            continue;
        append_name(sql, values->len ? ", " : " (", table->columns->pdata[i], dialect);
        g_string_append_printf(values, "%s%s", values->len ? ", " : "", literal);
    }
    g_string_append_printf(sql, "%s) VALUES (%s)", values->len ? "" : " (", values->str);
    return g_string_free(sql, FALSE);
}

char *row_insert_if_possible(const char *insert, Dialect dialect)
{
    if (dialect != DIALECT_POSTGRES)
        return g_strconcat("INSERT IGNORE", insert + strlen("INSERT"), NULL);
    g_autoptr(GString) body = g_string_new(insert);
    g_string_replace(body, "'", "''", 0);
    return g_strdup_printf("DO 'BEGIN %s; EXCEPTION WHEN OTHERS THEN NULL; END'", body->str);
}

static const char *type_for(const char *example, Dialect dialect)
{
    gboolean postgres = dialect == DIALECT_POSTGRES;
    /* MySQL turns anything into text, and PostgreSQL nothing. */
    if (!example)
        return postgres ? "numeric" : "varchar(150)";
    if (*example == '\'' || *example == '"' || g_str_has_prefix(example, "0x"))
        return postgres ? "text" : "varchar(150)";
    if (g_ascii_isalpha(*example))
        return "boolean";
    return strchr(example, '.') ? "decimal(30, 8)" : "bigint";
}

char *table_definition(const Table *table, Dialect dialect)
{
    GString *sql = g_string_new(NULL);
    append_name(sql, "CREATE TABLE ", table->name, dialect);
    g_string_append(sql, table->columns->len ? " (" : " (unknown_column int");
    for (guint i = 0; i < table->columns->len; i++) {
        append_name(sql, i ? ", " : "", table->columns->pdata[i], dialect);
        g_string_append_printf(
            sql, " %s",
            type_for(g_hash_table_lookup(table->examples, table->columns->pdata[i]), dialect));
    }
    for (guint i = 0; i < table->indexes->len; i++) {
        const Index *index = table->indexes->pdata[i];
        if (!index->columns->len)
            continue;
        if (index->name)
            append_name(sql, index->unique ? ", UNIQUE KEY " : ", KEY ", index->name, dialect);
        else
            g_string_append(sql, ", PRIMARY KEY");
        for (guint j = 0; j < index->columns->len; j++)
            append_name(sql, j ? ", " : " (", index->columns->pdata[j], dialect);
        g_string_append_c(sql, ')');
    }
    if (table->reference)
        g_string_append_printf(sql, ", %s", table->reference);
    return g_string_free(g_string_append_c(sql, ')'), FALSE);
}
