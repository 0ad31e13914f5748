/* A server as --connect finds one: started by someone else, with default settings and passwords, on
 * a free loopback port. It dies with the test program, also when that aborts. */
#pragma once

#include "engine/connection.h"
#include "engine/folder.h"
#include "support/program.h"

/* The ordinary account. It may log in, and has no grants. */
#define EXISTING_USER "student"
#define EXISTING_PASSWORD "open-sesame"

typedef struct {
    const Engine *engine;
    int port;
    char *admin_uri; /* both URIs have EXISTING_PASSWORD in them */
    char *user_uri;
    const char *account; /* the ordinary one, as a GRANT names it */
    Connection *admin;   /* NULL while the server is halted */

    Folder *folder;
    GStrv command;
    GPid pid;
} Existing;

/* `settings` are "name=value" strings ended by NULL, or NULL for none. */
Existing *existing_start(const Target *target, int max_connections, const char *const *settings);
void existing_stop(Existing *server);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Existing, existing_stop)

/* One that is set up for thirty students, by an administrator who does just what doctor prints. */
Existing *existing_start_for_class(const Target *target);

/* Ends it as a crash would, and starts it again with the same data and port. */
void existing_halt(Existing *server);
void existing_resume(Existing *server);

/* Runs SQL as the administrator. An error fails the test. */
void existing_execute(const Existing *server, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Waits until some session's statement starts with these words. */
void existing_await_statement(const Existing *server, const char *start);

/* A loopback port on which nothing listens. */
int free_port(void);
