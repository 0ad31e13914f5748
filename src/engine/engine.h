/* Everything that differs between servers, as one table of operations for each. */
#pragma once

#include "model/dialect.h"
#include "model/result.h"
#include "model/session.h"
#include "model/snapshot.h"

typedef struct Connection Connection;
typedef struct Monitor Monitor;

/* The names that a private server gives its scratch database and the sessions' account. */
#define LAB_DATABASE "lab"
#define LAB_USER "lab"

typedef enum {
    ROLE_SESSION,
    ROLE_MONITOR, /* as unprivileged as a session, and never waits long for a lock */
    ROLE_ADMIN,   /* makes the scratch database, and runs no SQL from a lesson */
} Role;

typedef struct {
    const char *folder; /* where the server's socket is */
    Role role;
    const char *name; /* shown in the server's own views, where it can be */
    Isolation isolation;
    gboolean patient; /* a person sets the pace, so a default lock timeout must not fire */
} Login;

/* Where a private server lives. */
typedef struct {
    const char *bindir;
    const char *folder;
    const char *data;
    const char *log;
} ServerPaths;

typedef struct {
    Connection *(*connect)(const Login *login, GError **error);
    void (*close)(Connection *connection);
    /* Starts a statement. A failure to do so comes back through collect(). */
    void (*send)(Connection *connection, const char *sql);
    /* Readable when collect() has something to do, also while the connection is idle. */
    int (*fd)(const Connection *connection);
    /* The statement's result once it is whole, else NULL. On an idle connection, a result is the
     * error with which the server ended it. */
    Result *(*collect)(Connection *connection);
    char *(*quote)(const Connection *connection, const char *value);
    /* Each takes a session's id in place of its question mark. */
    const char *cancel_sql;
    const char *kill_sql;
    const char *exists_sql;
    /* A statement with one of these returns before the session that it ends has let go. */
    const char *const *signal_words;
    const char *truth_cast;     /* lets a number stand for a condition */
    const char *lockless_table; /* ends a CREATE TABLE whose rows no reader can lock */
    const char *id_word;        /* what the server's views call a session's id */
} ClientOps;

typedef struct {
    Dialect dialect;

    const char *program;
    const char *const *usual_places; /* glob patterns for folders */
    const char *install_command;
    gboolean (*lives_in)(const char *bindir);

    /* Each adds a program and its arguments. `settings` are checked "name=value" strings. */
    void (*init_command)(GStrvBuilder *command, const ServerPaths *paths);
    void (*start_command)(GStrvBuilder *command, const ServerPaths *paths,
                          const GPtrArray *settings);
    int stop_signal;
    /* Ends all sessions, and makes the scratch database and its account anew. */
    gboolean (*reset)(Connection *admin, gboolean trust, GError **error);

    const ClientOps *client;

    /* Adds who waits for whom among the snapshot's parties; with `detailed`, their locks too. */
    gboolean (*observe)(Monitor *monitor, Snapshot *snapshot, gboolean detailed, GError **error);
    /* Adds the cycle that ended the statement of session `victim` with `result`. Returns the
     * server's own report, or NULL if it wrote none. */
    char *(*read_deadlock)(Monitor *monitor, int victim, const Result *result, Snapshot *cycle);
} Engine;

const Engine *engine_get(Dialect dialect);
