/* What the files of the PostgreSQL engine share. */
#pragma once

#include "engine/connection.h"

#define POSTGRES_ADMIN "postgres"
#define POSTGRES_PORT "5432" /* only names the socket */

extern const Engine POSTGRES_ENGINE;
extern const ClientOps POSTGRES_CLIENT_OPS;

/* The context of the last "still waiting" notice, which may name the row. NULL if none. */
const char *postgres_wait_context(const Connection *connection);

gboolean postgres_observe(Monitor *monitor, Snapshot *snapshot, gboolean detailed, GError **error);
char *postgres_read_deadlock(Monitor *monitor, int victim, const Result *result, Snapshot *cycle);

/* "AccessShareLock" in words, for a lock on a table. Sets *routine. */
const char *postgres_table_mode(const char *mode, gboolean *routine);

/* The key that pg_advisory_lock() was given, from the three numbers that the server shows. */
char *postgres_advisory_key(gint64 high, gint64 low, gint64 form);

/* Adds the locked rows of the table `oid`. */
void postgres_add_row_locks(Monitor *monitor, Snapshot *snapshot, gint64 oid);

/* Adds that `party` wants the row at `address`, "(0,2)", of the table `oid`. `mode` is that of
 * the tuple lock, such as "ExclusiveLock". */
void postgres_add_wanted_row(Monitor *monitor, Snapshot *snapshot, int party, gint64 oid,
                             const char *address, const char *mode);

/* Adds what `party` wants, as far as a message's context ("while updating tuple ...") tells. */
void postgres_add_wanted_by_context(Monitor *monitor, Snapshot *snapshot, int party,
                                    const char *context);
