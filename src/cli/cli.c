/* Reads the command line and runs the command. */
#include "cli/cli.h"

#include "cli/output.h"
#include "engine/interrupt.h"
#include "engine/server.h"
#include "model/error.h"

#include "config.h"

#include <langinfo.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>

enum { DEFAULT_TIMEOUT_SECONDS = 20, MAX_TIMEOUT_SECONDS = 86400, ANY_NUMBER = G_MAXINT };

static const struct {
    const char *name;
    const char *arguments;
    guint least;
    guint most;
    Command run;
    const char *does;
} COMMANDS[] = {
    {"", "", 0, 0, command_menu, "The course menu, on the next unfinished lesson"},
    {"learn", "LESSON", 1, 1, command_learn, "One lesson on screen; LESSON is an id or a file"},
    {"play", "[FILE]", 0, 1, command_play, "Three free sessions and the lock graph"},
    {"list", "", 0, 0, command_list, "The lessons, with progress"},
    {"run", "LESSON... | --all", 0, ANY_NUMBER, command_run,
     "Run lessons without the screen, and check them"},
    {"progress", "", 0, 0, command_progress, "What is done, and what to review"},
    {"explain", "[FILE...]", 0, ANY_NUMBER, command_explain,
     "Explain the deadlocks in reports or logs"},
    {"import", "[FILE...]", 0, ANY_NUMBER, command_import, "Store those deadlocks, each once"},
    {"replay", "FILE | ID", 1, 1, command_replay, "Make that deadlock happen again"},
    {"reports", "[ID]", 0, 1, command_reports, "The stored deadlocks"},
    {"doctor", "", 0, 0, command_doctor, "Which servers were found, and how to get the others"},
};

static volatile sig_atomic_t fatal_signal;

static void on_signal(int number)
{
    fatal_signal = number;
    interrupt_raise();
}

static char *summary(void)
{
    GString *text = g_string_new("Learn database locking on a real PostgreSQL, MySQL or MariaDB.\n"
                                 "\nCommands:");
    for (gsize i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        g_autofree char *form = g_strjoin(" ", COMMANDS[i].name, COMMANDS[i].arguments, NULL);
        g_string_append_printf(text, "\n  %-23s %s", i ? form : "(none)", COMMANDS[i].does);
    }
    return g_string_free(text, FALSE);
}

/* Text options are read as file names, which GLib takes as they are, whatever the locale. */
static gboolean parse_options(int *argc, char ***argv, Invocation *invocation, gboolean *version,
                              GError **error)
{
    g_autofree char *isolation = NULL;
    const GOptionEntry options[] = {
        {"engine", 0, 0, G_OPTION_ARG_FILENAME, &invocation->engine, "postgres, mysql or mariadb",
         "NAME"},
        {"bindir", 0, 0, G_OPTION_ARG_FILENAME, &invocation->bindir,
         "Where that server's programs are", "DIR"},
        {"isolation", 0, 0, G_OPTION_ARG_FILENAME, &isolation,
         "The sessions' level, such as repeatable-read", "LEVEL"},
        {"scene", 0, 0, G_OPTION_ARG_FILENAME, &invocation->scene, "One scene of the lesson",
         "NAME"},
        {"trust", 0, 0, G_OPTION_ARG_NONE, &invocation->trust, "Superuser sessions", NULL},
        {"all", 0, 0, G_OPTION_ARG_NONE, &invocation->all, "run: every lesson", NULL},
        {"timeout", 0, 0, G_OPTION_ARG_INT, &invocation->timeout,
         "run: the limit for one step (20; 0 for none)", "SECONDS"},
        {"verbose", 'v', 0, G_OPTION_ARG_NONE, &invocation->verbose, "run: print rows too", NULL},
        {"search", 0, 0, G_OPTION_ARG_FILENAME, &invocation->search,
         "reports: only those with these words", "WORDS"},
        {"group", 0, 0, G_OPTION_ARG_NONE, &invocation->group, "reports: count them by shape",
         NULL},
        {"export", 0, 0, G_OPTION_ARG_FILENAME, &invocation->export,
         "reports: print as markdown or dot", "FORMAT"},
        {"mask", 0, 0, G_OPTION_ARG_NONE, &invocation->mask,
         "reports: export without literals and keys", NULL},
        {"delete", 0, 0, G_OPTION_ARG_NONE, &invocation->delete,
         "reports: delete the one with this ID", NULL},
        {"headless", 0, 0, G_OPTION_ARG_NONE, &invocation->headless,
         "replay: print the verdict, with no screen", NULL},
        {"save", 0, 0, G_OPTION_ARG_FILENAME, &invocation->save, "replay: write it as a lesson",
         "FILE"},
        {"schema", 0, 0, G_OPTION_ARG_FILENAME, &invocation->schema,
         "replay: SQL that creates the real tables", "FILE"},
        {"json", 0, 0, G_OPTION_ARG_NONE, &invocation->json, "One JSON object a line", NULL},
        {"ascii", 0, 0, G_OPTION_ARG_NONE, &invocation->ascii, "Draw with ASCII only", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, version, "Print the version", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("[COMMAND]");
    g_autofree char *commands = summary();
    g_option_context_set_summary(context, commands);
    g_option_context_set_description(context, "The manual is locklab(1).");
    g_option_context_add_main_entries(context, options, NULL);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse(context, argc, argv, &cause))
        return fail(error, ERROR_INPUT, "%s; see locklab --help", cause->message);

    Dialect dialect;
    if (invocation->engine && !dialect_parse(invocation->engine, &dialect))
        return fail(error, ERROR_INPUT, "unknown engine '%s'; use postgres, mysql or mariadb",
                    invocation->engine);
    if (isolation && !isolation_parse(isolation, &invocation->isolation))
        return fail(error, ERROR_INPUT,
                    "unknown isolation level '%s'; use read-uncommitted, read-committed, "
                    "repeatable-read or serializable",
                    isolation);
    return (invocation->timeout >= 0 && invocation->timeout <= MAX_TIMEOUT_SECONDS) ||
           fail(error, ERROR_INPUT, "--timeout takes 0 to %d seconds", MAX_TIMEOUT_SECONDS);
}

static ExitStatus dispatch(char **words, Invocation *invocation, GError **error)
{
    const char *name = *words ? *words : "";
    invocation->arguments = *words ? words + 1 : words;
    if (g_strcmp0(invocation->arguments[0], "--") == 0)
        invocation->arguments++;
    guint count = g_strv_length(invocation->arguments);
    for (gsize i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        if (!g_str_equal(name, COMMANDS[i].name))
            continue;
        if (count >= COMMANDS[i].least && count <= COMMANDS[i].most)
            return COMMANDS[i].run(invocation, error);
        fail(error, ERROR_INPUT, "usage: locklab %s %s", name, COMMANDS[i].arguments);
        return EXIT_BAD_INPUT;
    }
    fail(error, ERROR_INPUT, "unknown command '%s'; see locklab --help", name);
    return EXIT_BAD_INPUT;
}

/* Text is UTF-8 whatever the locale says. A locale that says otherwise gets ASCII drawing. */
static gboolean use_utf8(void)
{
    setlocale(LC_CTYPE, "");
    if (g_str_equal(nl_langinfo(CODESET), "UTF-8"))
        return TRUE;
    setlocale(LC_CTYPE, "C.UTF-8");
    return FALSE;
}

int cli_main(int argc, char **argv)
{
    Invocation invocation = {.timeout = DEFAULT_TIMEOUT_SECONDS, .ascii = !use_utf8()};
    server_ignore_client_environment();
    interrupt_init();
    /* These end locklab only once it has removed its servers. */
    const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    for (gsize i = 0; i < G_N_ELEMENTS(signals); i++)
        sigaction(signals[i], &(struct sigaction){.sa_handler = on_signal}, NULL);

    g_autoptr(GError) error = NULL;
    gboolean version = FALSE;
    ExitStatus status = EXIT_OK;
    if (parse_options(&argc, &argv, &invocation, &version, &error)) {
        output_init(invocation.ascii);
        if (version)
            output_line(STYLE_PLAIN, "%s", PACKAGE_STRING);
        else
            status = dispatch(argv + 1, &invocation, &error);
    }
    g_free(invocation.engine);
    g_free(invocation.bindir);
    g_free(invocation.scene);
    g_free(invocation.save);
    g_free(invocation.schema);
    g_free(invocation.search);
    g_free(invocation.export);

    if (!error && (fflush(stdout) != 0 || ferror(stdout)))
        fail(&error, ERROR_INPUT, "the output could not be written");
    if (fatal_signal) {
        signal(fatal_signal, SIG_DFL);
        raise(fatal_signal);
    }
    if (!error)
        return (int)status;
    output_error(error);
    return error->code == ERROR_SERVER ? EXIT_NO_SERVER : EXIT_BAD_INPUT;
}
