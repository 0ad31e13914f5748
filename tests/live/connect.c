/* --connect, on servers that the tests start on loopback. */
#include "live/suites.h"

#include "support/existing.h"

#include <arpa/inet.h>
#include <unistd.h>

static gboolean is_postgres(const Existing *server)
{
    return server->engine->dialect == DIALECT_POSTGRES;
}

static gint64 count_spaces(const Existing *server)
{
    g_autoptr(Result) result = connection_query(
        server->admin,
        is_postgres(server)
            ? "SELECT count(*) FROM (SELECT datname FROM pg_database UNION ALL SELECT nspname FROM "
              "pg_namespace) x WHERE datname LIKE 'locklab%'"
            : "SELECT count(*) FROM information_schema.schemata WHERE schema_name LIKE 'locklab%'",
        NULL);
    return rows_integer(result_rows(result), 0, 0);
}

static void test_a_class(const Target *target)
{
    g_autoptr(Existing) server = existing_start_for_class(target);
    g_auto(Run) class =
        shell("for n in $(seq 30); do (locklab run lock-wait opposite-order lock-upgrade "
              "--timeout %d --connect '%s' >out$n 2>&1 || cat out$n) & done; wait; "
              "grep -l '3 passed' out* | wc -l",
              PATIENCE_SECONDS, server->user_uri);
    g_assert_cmpstr(class.out, ==, "30\n");
    g_auto(Run) skipped = shell("locklab run read-the-report --connect '%s'", server->user_uri);
    expect_run(&skipped, 0, "needs a private server");

    g_auto(Run) unasked =
        shell("locklab explore " SCRIPTS "swap.md --connect '%s'", server->user_uri);
    expect_run(&unasked, 2, "agree with --yes");
    g_auto(Run) graded = shell("locklab grade x.json --yes --connect '%s'", server->user_uri);
    expect_run(&graded, 2, "only on private servers");
    g_auto(Run) explored =
        shell("locklab explore " SCRIPTS "faults.md --scene lost-update --json --yes "
              "--connect '%s'",
              server->user_uri);
    expect_run(&explored, 1, "\"schedules\": 6, \"deadlocks\": 0, \"violations\": 4");
    g_auto(Run) stressed =
        shell("locklab stress " SCRIPTS "orders.md --json --yes --connect '%s'", server->user_uri);
    expect_run(&stressed, 0, "\"committed\": 400");
    g_assert_cmpint(count_spaces(server), ==, 0);
}

/* Leaves its process id in the file "pid" once its only step is running. */
static void start_sleeper(const Existing *server)
{
    write_file("sleep.md", "```sql setup\nCREATE TABLE t (v int); INSERT INTO t VALUES (1)\n```\n"
                           "```sql A\nBEGIN; DELETE FROM t\n```\n```sql B expect=waits\n"
                           "DELETE /* sleeper */ FROM t -- sleeper\n```\n```await B\n```");
    g_auto(Run) run =
        shell("rm -f pid status; (locklab run sleep.md --timeout 0 --yes --connect '%s' & "
              "echo $! >pid; wait $!; echo $? >status) >output 2>&1 &",
              server->user_uri);
    existing_await_statement(server, "DELETE /* sleeper");
    wait_until("test -s pid");
}

static void expect_spaces_after_runs(const Existing *server, gint64 count)
{
    /* The server takes a moment to notice that a killed client has gone. */
    for (int tries = 0; tries == 0 || count_spaces(server) != count; tries++) {
        g_assert_cmpint(tries, <, 100);
        g_auto(Run) run = shell("locklab run first-transaction --connect '%s'", server->user_uri);
        expect_run(&run, 0, "pass");
    }
}

static void test_leftovers(const Target *target)
{
    g_autoptr(Existing) server = existing_start_for_class(target);
    /* On PostgreSQL, as an account that may make a schema and no database. */
    if (is_postgres(server))
        existing_execute(server,
                         "ALTER ROLE %s NOCREATEDB; GRANT CREATE ON DATABASE postgres TO %s;"
                         "CREATE SCHEMA locklab_0123456789abcdef01234567 AUTHORIZATION %s",
                         server->account, server->account, server->account);
    else
        existing_execute(server, "CREATE DATABASE locklab_0123456789abcdef01234567");
    start_sleeper(server);
    expect_spaces_after_runs(server, 2);
    wait_until("kill $(cat pid); test -s status");
    g_assert_cmpint(count_spaces(server), ==, 1);

    start_sleeper(server);
    wait_until("kill -9 $(cat pid); test -s status");
    g_assert_cmpint(count_spaces(server), ==, 2);
    expect_spaces_after_runs(server, 1);

    start_sleeper(server);
    existing_halt(server);
    wait_until("test -s status");
    g_auto(Run) dropped = shell("cat output; exit $(cat status)");
    expect_run(&dropped, 3, "cannot be reached");
    g_assert_null(strstr(dropped.out, EXISTING_PASSWORD));
}

static void test_refused_and_silent(const Target *target)
{
    g_autoptr(Existing) server = existing_start(target, 20, NULL);
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t length = sizeof address;
    g_assert_cmpint(bind(listener, (struct sockaddr *)&address, length), ==, 0);
    g_assert_cmpint(listen(listener, 1), ==, 0);
    g_assert_cmpint(getsockname(listener, (struct sockaddr *)&address, &length), ==, 0);

    const int ports[] = {server->port, free_port(), ntohs(address.sin_port)};
    for (gsize i = 0; i < G_N_ELEMENTS(ports); i++) {
        g_auto(Run) run =
            shell("timeout %d locklab run lock-wait --connect %s://" EXISTING_USER
                  ":wrong-word@127.0.0.1:%d/postgres",
                  PATIENCE_SECONDS, is_postgres(server) ? "postgresql" : "mysql", ports[i]);
        expect_run(&run, 3, "cannot connect: ");
        g_assert_null(strstr(run.err, "wrong-word"));
    }
    close(listener);
    g_auto(Run) typo =
        shell("locklab run lock-wait --connect '%s?ssl_mode=REQUIRED'", server->user_uri);
    expect_run(&typo, 2, "URI");
    g_assert_null(strstr(typo.err, EXISTING_PASSWORD));
}

void add_connect_tests(void)
{
    add_test_on_each_engine("/connect/a-class", test_a_class);
    add_test_on_each("/connect/leftovers", test_leftovers);
    add_test_on_each_engine("/connect/refused-and-silent", test_refused_and_silent);
}
