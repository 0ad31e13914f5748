#include "engine/locate.h"

#include "model/error.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

gboolean locate_has_program(const char *bindir, const char *name)
{
    g_autofree char *path = g_build_filename(bindir, name, NULL);
    return g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) && !g_file_test(path, G_FILE_TEST_IS_DIR);
}

/* Follows a link to the server program, because its companions stand beside the real file. */
static char *try_folder(const Engine *engine, const char *folder)
{
    g_autofree char *program = g_build_filename(folder, engine->program, NULL);
    g_autofree char *real = realpath(program, NULL);
    if (!real)
        return NULL;
    g_autofree char *home = g_path_get_dirname(real);
    if (engine->lives_in(home))
        return g_steal_pointer(&home);
    return engine->lives_in(folder) ? g_canonicalize_filename(folder, NULL) : NULL;
}

static int newest_first(const void *a, const void *b)
{
    return strverscmp(*(char *const *)b, *(char *const *)a);
}

static char *try_pattern(const Engine *engine, const char *pattern)
{
    glob_t matches;
    if (glob(pattern, GLOB_NOSORT, NULL, &matches) != 0)
        return NULL;
    qsort(matches.gl_pathv, matches.gl_pathc, sizeof(char *), newest_first);
    char *found = NULL;
    for (size_t i = 0; !found && i < matches.gl_pathc; i++)
        found = try_folder(engine, matches.gl_pathv[i]);
    globfree(&matches);
    return found;
}

static char *search(const Engine *engine)
{
    char *found = NULL;
    g_auto(GStrv) path = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
    for (char **folder = path; !found && *folder; folder++)
        found = g_path_is_absolute(*folder) ? try_folder(engine, *folder) : NULL;
    for (const char *const *place = engine->usual_places; !found && *place; place++)
        found = try_pattern(engine, *place);

    /* Where quickstart puts a server that the distribution lacks, for a user and for root. */
    const char *const homes[] = {g_get_user_data_dir(), "/opt"};
    for (gsize i = 0; !found && i < G_N_ELEMENTS(homes); i++) {
        g_autofree char *folder =
            g_build_filename(homes[i], "locklab", dialect_name(engine->dialect), "bin", NULL);
        found = try_folder(engine, folder);
    }
    return found;
}

char *locate_engine(const Engine *engine, const char *bindir, GError **error)
{
    char *found = bindir ? try_folder(engine, bindir) : search(engine);
    if (!found)
        fail(error, ERROR_SERVER, "%s's server (%s) was not found%s%s. To install it: %s",
             dialect_title(engine->dialect), engine->program, bindir ? " in " : "",
             bindir ? bindir : "", engine->install_command);
    return found;
}

char *locate_version(const Engine *engine, const char *bindir)
{
    g_autofree char *program = g_build_filename(bindir, engine->program, NULL);
    g_autofree char *output = NULL;
    if (!g_spawn_sync(NULL, (char *[]){program, "--version", NULL}, NULL,
                      G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &output, NULL, NULL, NULL))
        return NULL;
    g_autoptr(GRegex) pattern = g_regex_new("(?<=Ver |\\) )[0-9][0-9.]*", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    return g_regex_match(pattern, output, 0, &match) ? g_match_info_fetch(match, 0) : NULL;
}
