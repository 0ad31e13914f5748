/* Reads how PostgreSQL describes a wait, by the shape of its numbers and so in any language. */
#pragma once

#include "model/snapshot.h"

/* "AccessShareLock" in words, for a lock on a table. Sets *routine. */
const char *postgres_table_mode(const char *mode, gboolean *routine);

/* The same for the tuple lock that marks a place in a row's queue. */
const char *postgres_row_mode(const char *mode);

/* The key that pg_advisory_lock() was given, from the three numbers that the server shows. */
char *postgres_advisory_key(gint64 high, gint64 low, gint64 form);

/* Whether a message's context is like: while updating tuple (0,2) in relation "accounts" */
gboolean postgres_context_names_row(const char *context);

enum { POSTGRES_WAIT_NUMBERS = 4 };

typedef struct {
    Lock lock;       /* as much as the words tell; it has no owner yet */
    gint64 relation; /* the table's oid, or 0 */
    char *address;   /* the row's, "(0,2)", or NULL */
    gint64 numbers[POSTGRES_WAIT_NUMBERS];
    int count;
    char *table; /* these two hold the lock's strings */
    char *key;
} PostgresWait;

/* `object` is such as "transaction 743". `context` and `statement` may be NULL. */
PostgresWait postgres_wait_read(const char *mode, const char *object, const char *context,
                                const char *statement);
void postgres_wait_clear(PostgresWait *wait);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PostgresWait, postgres_wait_clear)
