#include "lab/variables.h"

#include "model/sql.h"

#include <string.h>

static void value_free(gpointer value)
{
    g_free(((Value *)value)->text);
    g_free(value);
}

Variables *variables_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, value_free);
}

void variables_set(Variables *variables, const char *name, const char *text, ColumnType type)
{
    Value *value = g_new(Value, 1);
    value->text = g_strdup(text);
    /* A numeric column can also hold NaN and Infinity, which need quotes. */
    gboolean number =
        type == COLUMN_NUMBER && text && *text && !text[strspn(text, G_CSET_DIGITS "+-.e")];
    value->bare = number || (type == COLUMN_BYTES && text && g_str_has_prefix(text, "0x"));
    g_hash_table_insert(variables, g_ascii_strdown(name, -1), value);
}

const Value *variables_get(Variables *variables, const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_hash_table_lookup(variables, lower);
}

void variables_set_from_row(Variables *variables, const Rows *rows)
{
    for (guint i = 0; i < rows->columns->len; i++) {
        const Column *column = &g_array_index(rows->columns, Column, i);
        variables_set(variables, column->name, rows->count ? rows_cell(rows, 0, i) : NULL,
                      column->type);
    }
}

/* The name after a colon: a word, or psql's :'word'. */
static char *name_in(Token token)
{
    gsize length = (gsize)(token.end - token.start);
    if (token.kind == TOKEN_WORD)
        return g_strndup(token.start, length);
    return *token.start == '\'' && !token.unclosed ? g_strndup(token.start + 1, length - 2) : NULL;
}

char *variables_fill(const char *sql, Dialect dialect, VariableSpeller spell, gpointer data)
{
    GString *filled = g_string_new(NULL);
    for (Token token = sql_token(sql, dialect); token.kind != TOKEN_END;
         token = sql_token(token.end, dialect)) {
        /* Not a cast (::int), a slice (a[1:n]) or a label (again:LOOP). */
        gboolean marks_variable =
            *token.start == ':' &&
            (token.start == sql || !(token.start[-1] == ':' || g_ascii_isalnum(token.start[-1])));
        Token next = marks_variable ? sql_token(token.end, dialect) : token;
        g_autofree char *name = marks_variable ? name_in(next) : NULL;
        g_autofree char *value = name ? spell(name, data) : NULL;
        if (value) {
            g_string_append(filled, value);
            token = next;
        } else {
            g_string_append_len(filled, token.start, token.end - token.start);
        }
    }
    return g_string_free(filled, FALSE);
}
