/* Runs the real locklab in a home of its own, on each of the servers under test. */
#pragma once

#include "model/report.h"

#define LOCKLAB BUILD_FOLDER "/locklab"
#define SCRIPTS SOURCE_FOLDER "/tests/scripts/"

/* A server to test on. */
typedef struct {
    char *label; /* "postgres", or "postgres-2" for a second installation */
    char *engine;
    char *bindir;  /* NULL if locklab is to find it */
    char *options; /* both, as a shell would take them */
} Target;

/* From LOCKLAB_TEST_ENGINES, such as "postgres mysql=/opt/mysql/bin". Without that, every engine
 * that is installed. */
const GPtrArray *test_targets(void);

typedef void (*TargetTest)(const Target *target);

/* Both give the test a fresh home. The second adds it once for each target. */
void add_test(const char *path, TargetTest test);
void add_test_on_each(const char *path, TargetTest test);

/* For a long test: once for each engine, however many of its versions there are. */
void add_test_on_each_engine(const char *path, TargetTest test);

/* The test's working directory, HOME and TMPDIR. Only the cache of templates is shared. */
const char *home_path(void);
void home_open(void);
void home_close(void);

void write_file(const char *name, const char *text);
char *read_file(const char *name);

typedef struct {
    int status;
    char *out;
    char *err;
} Run;

void run_clear(Run *run);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Run, run_clear)

/* A shell command, in which locklab is on PATH. */
Run shell(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Fails, with all that the command printed, unless it has this status and printed these words. */
void expect_run(const Run *run, int status, const char *words);

/* The JSON object on the line of that number, from 0. */
json_t *json_line(const Run *run, guint number);

/* A whole number that the object must have. */
json_int_t json_count(const json_t *object, const char *key);

/* Waits until the shell command succeeds. */
void wait_until(const char *format, ...) G_GNUC_PRINTF(1, 2);

#define assert_contains(text, words)                                                               \
    G_STMT_START                                                                                   \
    {                                                                                              \
        if (!strstr(text, words))                                                                  \
            g_error("%s: expected '%s' in:\n%s", G_STRLOC, words, text);                           \
    }                                                                                              \
    G_STMT_END

/* Shell commands that succeed once the test's servers are gone. Every server process has its folder
 * as its working directory. */
#define NO_FOLDER_LEFT "! ls -d locklab-server-*"
#define NO_PROCESS_LEFT "! ls -l /proc/[0-9]*/cwd 2>/dev/null | grep \"$PWD/locklab-server-\""

/* A shell command that runs the script with a file system of that size, and those options, at the
 * folder "disk". NULL, with the test skipped, where this account may not mount one. */
char *with_small_disk(const char *options, const char *script);

/* Generous, because it only ends a test that has already failed. */
enum { PATIENCE_SECONDS = 90 };
