/* How a private PostgreSQL is made, started and emptied. */
#include "engine/locate.h"
#include "engine/postgres.h"

#include <signal.h>

static gboolean lives_in(const char *bindir)
{
    return locate_has_program(bindir, "postgres") && locate_has_program(bindir, "initdb");
}

static void init_command(GStrvBuilder *command, const ServerPaths *paths)
{
    g_autofree char *initdb = g_build_filename(paths->bindir, "initdb", NULL);
    g_strv_builder_add_many(command, initdb, "-D", paths->data, "-U", POSTGRES_ADMIN, "-A", "trust",
                            "-E", "UTF8", "--locale=C", "--no-sync", "--wal-segsize=1", NULL);
}

static void start_command(GStrvBuilder *command, const ServerPaths *paths,
                          const GPtrArray *settings)
{
    static const char *const fixed[] = {
        "listen_addresses=",
        "log_line_prefix=%m [%p] ",
        "logging_collector=off",
        "restart_after_crash=off",
        /* The data is thrown away, so nothing needs to reach the disk. */
        "fsync=off",
        "synchronous_commit=off",
        "full_page_writes=off",
        "wal_level=minimal",
        "max_wal_senders=0",
        "max_wal_size=64MB",
        "log_checkpoints=off",
        "autovacuum=off",
        "jit=off",
        "shared_buffers=16MB",
        "dynamic_shared_memory_type=mmap",
        /* A waiter looks for a cycle at once and says when it found none. So the victim is the
         * session that closes the cycle, however fast the steps come. */
        "deadlock_timeout=1ms",
        "log_lock_waits=on",
    };
    g_autofree char *postgres = g_build_filename(paths->bindir, "postgres", NULL);
    g_strv_builder_add_many(command, postgres, "-D", paths->data, "-k", paths->folder, "-p",
                            POSTGRES_PORT, NULL);
    for (gsize i = 0; i < G_N_ELEMENTS(fixed); i++)
        g_strv_builder_add_many(command, "-c", fixed[i], NULL);
    for (guint i = 0; i < settings->len; i++)
        g_strv_builder_add_many(command, "-c", settings->pdata[i], NULL);
}

static gboolean reset(Connection *admin, gboolean trust, GError **error)
{
    /* The administrator is connected to template1, which the new database copies. DROP DATABASE
     * pauses for 100 ms at a time if it finds a session, hence the kills. */
    const char *const statements[] = {
        "CREATE SCHEMA IF NOT EXISTS locklab; GRANT USAGE ON SCHEMA locklab TO PUBLIC",
        "CREATE EXTENSION IF NOT EXISTS pgrowlocks SCHEMA locklab",
        "DROP DATABASE IF EXISTS " LAB_DATABASE,
        "DROP ROLE IF EXISTS " LAB_USER,
        trust ? "CREATE ROLE " LAB_USER " LOGIN SUPERUSER" : "CREATE ROLE " LAB_USER " LOGIN",
        "CREATE DATABASE " LAB_DATABASE " OWNER " LAB_USER,
    };
    if (!connection_kill_all(
            admin, "SELECT pid FROM pg_stat_activity WHERE usename = '" LAB_USER "'", error))
        return FALSE;
    for (gsize i = 0; i < G_N_ELEMENTS(statements); i++)
        if (!connection_execute(admin, statements[i], error))
            return FALSE;
    return TRUE;
}

const Engine POSTGRES_ENGINE = {
    .dialect = DIALECT_POSTGRES,
    .program = "postgres",
    .usual_places = (const char *const[]){"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin",
                                          "/usr/local/pgsql/bin", "/usr/bin", NULL},
    .install_command = "./quickstart, or sudo apt-get install postgresql",
    .lives_in = lives_in,
    .init_command = init_command,
    .start_command = start_command,
    .stop_signal = SIGQUIT, /* SIGKILL would leave its shared memory behind */
    .reset = reset,
    .client = &POSTGRES_CLIENT_OPS,
    .observe = postgres_observe,
    .read_deadlock = postgres_read_deadlock,
};
