/* A session's variables, and how `:name` in its SQL is filled in. */
#pragma once

#include "model/dialect.h"
#include "model/result.h"

typedef struct {
    char *text;    /* NULL is SQL's NULL */
    gboolean bare; /* a number or hex bytes, which quotes would turn into text */
} Value;

/* Names are compared without case, because PostgreSQL folds column names and MySQL does not. */
typedef GHashTable Variables;

Variables *variables_new(void);
void variables_set(Variables *variables, const char *name, const char *text, ColumnType type);
const Value *variables_get(Variables *variables, const char *name);

/* For \gset: one variable for each column of the only row, or NULL in each if there is none. */
void variables_set_from_row(Variables *variables, const Rows *rows);

/* Returns the SQL for a variable, or NULL if there is none of that name. */
typedef char *(*VariableSpeller)(const char *name, gpointer data);

/* Replaces `:name` outside quotes and comments. An unknown name stays as it is. */
char *variables_fill(const char *sql, Dialect dialect, VariableSpeller spell, gpointer data);
