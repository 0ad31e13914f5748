/* Tables that are made up for a replay, and the SQL that creates and fills them. */
#pragma once

#include "model/dialect.h"

/* A row is a hash table from column names to literals. */
typedef GHashTable Row;

typedef struct {
    char *name; /* NULL for the primary key */
    GPtrArray *columns;
    gboolean unique;
} Index;

typedef struct {
    char *name;
    GPtrArray *columns;
    Row *examples; /* a literal of each column's type, where one is known */
    GPtrArray *indexes;
    GPtrArray *rows;
    char *reference; /* a FOREIGN KEY clause, or NULL */
} Table;

/* A schema is a list of Tables. */
GPtrArray *schema_new(void);
Table *schema_table(GPtrArray *schema, const char *name);

/* `example` may be NULL. */
void table_use_column(Table *table, const char *name, const char *example);

/* A new index has no columns yet. */
Index *table_index(Table *table, const char *name);

Row *row_new(void);
void row_set(Row *row, const char *column, const char *literal);

/* Takes the row. One with the same `key` that is there already gets its other values instead. */
void table_add_row(Table *table, Row *row, const Index *key);

/* Adds rows that sort after the others, so that the optimiser finds a secondary index worth using.
 */
void table_pad(Table *table);

char *schema_quote(const char *name, Dialect dialect);

/* "a = 1 AND b = 'x'". NULL if the row lacks one of the index's columns. */
char *row_condition(Row *row, const Index *index, Dialect dialect);
char *row_insert(const Table *table, Row *row, Dialect dialect);

/* Wraps an insert for a real table, which may have that row already or may refuse it. */
char *row_insert_if_possible(const char *insert, Dialect dialect);
char *table_definition(const Table *table, Dialect dialect);
