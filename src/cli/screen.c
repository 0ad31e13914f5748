/* locklab, locklab learn and locklab play: the commands that open the screen. */
#include "cli/context.h"
#include "engine/locate.h"
#include "model/error.h"
#include "tui/tui.h"

#include <unistd.h>

static ExitStatus open_screen(const Invocation *invocation, TuiStart start, GError **error)
{
    const Engine *engine = context_engine(invocation);
    g_autoptr(GPtrArray) catalogue = context_catalogue(error);
    if (!catalogue)
        return EXIT_BAD_INPUT;
    /* A mistake in the lesson is reported before the screen opens. */
    const char *name = invocation->arguments[0];
    g_autofree char *path = name ? catalogue_resolve(catalogue, name, error) : NULL;
    g_autoptr(Lesson) lesson =
        path ? tui_load_lesson(path, invocation->scene, start == TUI_PLAY, engine->dialect, error)
             : NULL;
    if (name && !lesson)
        return EXIT_BAD_INPUT;
    g_autofree char *bindir = locate_engine(engine, invocation->bindir, error);
    if (!bindir)
        return EXIT_NO_SERVER;
    if (invocation->json || !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO)) {
        fail(error, ERROR_INPUT,
             "the screen needs a terminal; 'locklab run LESSON' works without one");
        return EXIT_BAD_INPUT;
    }

    g_autofree char *data = context_data_path("data");
    TuiOptions options = {.start = start,
                          .lesson = path,
                          .scene = path ? invocation->scene : NULL,
                          .dialect = engine->dialect,
                          .bindir = bindir,
                          .isolation = invocation->isolation,
                          .trust = invocation->trust,
                          .ascii = invocation->ascii,
                          .catalogue = catalogue,
                          .data_folder = data};
    return tui_run(&options, error) ? EXIT_OK : EXIT_BAD_INPUT;
}

ExitStatus command_menu(const Invocation *invocation, GError **error)
{
    return open_screen(invocation, TUI_MENU, error);
}

ExitStatus command_learn(const Invocation *invocation, GError **error)
{
    return open_screen(invocation, TUI_LESSON, error);
}

ExitStatus command_play(const Invocation *invocation, GError **error)
{
    return open_screen(invocation, TUI_PLAY, error);
}
