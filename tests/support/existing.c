#include "support/existing.h"

#include "engine/innodb.h"
#include "engine/locate.h"
#include "engine/process.h"
#include "engine/scratch.h"
#include "engine/template.h"

#include <netinet/in.h>
#include <unistd.h>

#define LOOPBACK "127.0.0.1"
#define PASSWORD "'" EXISTING_PASSWORD "'"
#define ADDRESS ":" EXISTING_PASSWORD "@" LOOPBACK ":%d"
#define INNODB_ACCOUNT EXISTING_USER "@'" LOOPBACK "'"

enum { POLL_MICROSECONDS = 10000 };

int free_port(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    g_assert_cmpint(fd, >=, 0);
    g_assert_cmpint(bind(fd, (struct sockaddr *)&address, size), ==, 0);
    g_assert_cmpint(getsockname(fd, (struct sockaddr *)&address, &size), ==, 0);
    close(fd);
    return ntohs(address.sin_port);
}

static gboolean is_postgres(const Existing *server)
{
    return server->engine->dialect == DIALECT_POSTGRES;
}

static char *log_path(const Existing *server)
{
    return g_build_filename(server->folder->path, "server.log", NULL);
}

static void launch(Existing *server, GStrv command)
{
    g_autofree char *log = log_path(server);
    g_autoptr(GError) error = NULL;
    server->pid =
        process_start(command, server->folder->path, log, server->engine->stop_signal, &error);
    g_assert_no_error(error);
}

static void make_data(Existing *server, const ServerPaths *paths)
{
    g_autofree char *template = template_path(server->engine, paths->bindir, FALSE);
    if (template_copy_out(template, paths->data))
        return;
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    server->engine->init_command(builder, paths);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    launch(server, command);
    gboolean succeeded = FALSE;
    while (!process_has_ended(&server->pid, &succeeded))
        g_usleep(POLL_MICROSECONDS);
    if (!succeeded)
        g_error("the server could not be set up:\n%s", read_file(log_path(server)));
    template_save(template, paths->data);
}

G_GNUC_PRINTF(2, 3) static void add(GStrvBuilder *command, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *word = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_strv_builder_add(command, word);
}

static void describe_postgres(Existing *server, GStrvBuilder *command, const ServerPaths *paths)
{
    g_autofree char *rules = g_build_filename(paths->folder, "hba.conf", NULL);
    write_file(rules, "local all all trust\nhost all all " LOOPBACK "/32 scram-sha-256\n");
    g_assert_cmpint(chown(rules, process_server_account().uid, (gid_t)-1), ==, 0);
    g_strv_builder_add_many(command, "-D", paths->data, "-k", paths->folder, "-h", LOOPBACK,
                            "--fsync=off", "--dynamic_shared_memory_type=mmap", NULL);
    add(command, "--hba_file=%s", rules);
    server->admin_uri = g_strdup_printf("postgresql://postgres" ADDRESS "/postgres", server->port);
    server->user_uri =
        g_strdup_printf("postgresql://" EXISTING_USER ADDRESS "/postgres", server->port);
    server->account = EXISTING_USER;
}

static void describe_innodb(Existing *server, GStrvBuilder *command, const ServerPaths *paths)
{
    g_strv_builder_add_many(command, "--no-defaults", "--bind-address=" LOOPBACK,
                            "--skip-name-resolve", "--skip-log-bin", "--loose-mysqlx=OFF",
                            "--innodb-flush-log-at-trx-commit=2", "--innodb-use-native-aio=0",
                            server->engine->dialect == DIALECT_MYSQL
                                ? "--loose-innodb-redo-log-capacity=8M"
                                : "--innodb-log-file-size=4M",
                            NULL);
    add(command, "--datadir=%s", paths->data);
    add(command, "--socket=%s/" MYSQL_SOCKET_NAME, paths->folder);
    add(command, "--pid-file=%s/pid", paths->folder);
    server->admin_uri = g_strdup_printf("mysql://admin" ADDRESS, server->port);
    server->user_uri = g_strdup_printf("mysql://" EXISTING_USER ADDRESS, server->port);
    server->account = INNODB_ACCOUNT;
}

void existing_resume(Existing *server)
{
    launch(server, server->command);
    const char *folder = server->folder->path;
    g_autofree char *uri =
        is_postgres(server)
            ? g_strdup_printf("postgresql://postgres@/postgres?host=%s&port=%d", folder,
                              server->port)
            : g_strdup_printf("mysql://root@localhost?socket=%s/" MYSQL_SOCKET_NAME, folder);
    gint64 deadline = g_get_monotonic_time() + PATIENCE_SECONDS * G_TIME_SPAN_SECOND;
    while (!(server->admin = remote_connect(uri, &server->engine, NULL))) {
        if (process_has_ended(&server->pid, NULL) || g_get_monotonic_time() > deadline)
            g_error("the server did not start:\n%s", read_file(log_path(server)));
        g_usleep(POLL_MICROSECONDS);
    }
}

Existing *existing_start(const Target *target, int max_connections, const char *const *settings)
{
    Dialect dialect;
    g_assert_true(dialect_parse(target->engine, &dialect));
    Existing *server = g_new0(Existing, 1);
    server->engine = engine_get(dialect);
    g_autoptr(GError) error = NULL;
    g_autofree char *bindir = locate_engine(server->engine, target->bindir, &error);
    g_assert_no_error(error);
    server->folder = folder_new(&error);
    g_assert_no_error(error);
    g_autofree char *data = g_build_filename(server->folder->path, "data", NULL);
    ServerPaths paths = {.bindir = bindir, .folder = server->folder->path, .data = data};
    make_data(server, &paths);

    server->port = free_port();
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    add(command, "%s/%s", bindir, server->engine->program);
    (is_postgres(server) ? describe_postgres : describe_innodb)(server, command, &paths);
    add(command, "--port=%d", server->port);
    add(command, "--max_connections=%d", max_connections);
    for (; settings && *settings; settings++)
        add(command, "--%s", *settings);
    server->command = g_strv_builder_end(command);
    existing_resume(server);
    if (is_postgres(server))
        existing_execute(server, "ALTER ROLE postgres PASSWORD " PASSWORD ";"
                                 "CREATE ROLE " EXISTING_USER " LOGIN PASSWORD " PASSWORD);
    else
        existing_execute(server, "CREATE USER admin@'" LOOPBACK "' IDENTIFIED BY " PASSWORD ";"
                                 "GRANT ALL ON *.* TO admin@'" LOOPBACK "' WITH GRANT OPTION;"
                                 "CREATE USER " INNODB_ACCOUNT " IDENTIFIED BY " PASSWORD);
    return server;
}

void existing_halt(Existing *server)
{
    process_stop(&server->pid, server->engine->stop_signal);
    g_clear_pointer(&server->admin, connection_close);
}

void existing_stop(Existing *server)
{
    existing_halt(server);
    folder_free(server->folder);
    g_strfreev(server->command);
    g_free(server->admin_uri);
    g_free(server->user_uri);
    g_free(server);
}

void existing_execute(const Existing *server, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *sql = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(GError) error = NULL;
    if (!connection_execute(server->admin, sql, &error))
        g_error("%s: %s", sql, error->message);
}

Existing *existing_start_for_class(const Target *target)
{
    const char *const settings[] = {"performance_schema=ON", NULL};
    Existing *server =
        existing_start(target, 240, g_str_equal(target->engine, "mariadb") ? settings : NULL);
    g_auto(Run) before = shell("locklab doctor --json --connect '%s'", server->user_uri);
    expect_run(&before, 3, "\"ok\": false");
    for (guint line = 0, lines = 0; before.out[line]; line++) {
        g_autoptr(json_t) check = before.out[line] == '\n' ? json_line(&before, lines++) : NULL;
        if (json_is_true(json_object_get(check, "needed")) &&
            json_is_false(json_object_get(check, "ok")))
            existing_execute(server, "%s", json_string_value(json_object_get(check, "remedy")));
    }
    if (!is_postgres(server))
        existing_execute(server, "GRANT SELECT, EXECUTE ON sys.* TO %s", server->account);
    g_auto(Run) after = shell("locklab doctor --connect '%s'", server->user_uri);
    expect_run(&after, 0, "serve a class of 30");
    return server;
}

void existing_await_statement(const Existing *server, const char *start)
{
    g_autofree char *sql = g_strdup_printf(
        is_postgres(server) ? "SELECT 1 FROM pg_stat_activity WHERE query LIKE '%s%%'"
                            : "SELECT 1 FROM information_schema.processlist WHERE info LIKE '%s%%'",
        start);
    for (int tries = 0;; tries++, g_usleep(20 * G_TIME_SPAN_MILLISECOND)) {
        g_autoptr(Result) found = connection_query(server->admin, sql, NULL);
        g_assert_cmpint(tries, <, (gint64)PATIENCE_SECONDS * 50);
        if (result_rows(found)->count)
            return;
    }
}
