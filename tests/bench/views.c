/* The screens other than a lesson's own. */
#include "bench/figures.h"

#define SWAP SCRIPTS "swap.md"

void bench_views(const Target *target)
{
    static const char *const views[][4] = {
        {"the course menu", "", "", "lessons done"},
        {"the glossary", "learn opposite-order", "\030g", "All terms"},
        {"a challenge, checked", "learn lock-ordering --scene challenge", "\016", "Not yet"},
        {"explore", "explore " SWAP " --screen", "", "simplest"},
        {"explore, while a large one runs", "explore long.md --screen", "", "schedules"},
        {"compare", "compare opposite-order --screen", "", "UPDATE"},
        {"compare, 200 steps", "compare long.md --screen", "", "UPDATE"},
        {"stress, to its end", "stress orders.md --screen", "", "done"},
        {"stress, while 64 clients run", "stress orders.md --screen --clients 64 --requests 900000",
         "", "committed"},
    };
    /* With a stored answer, the challenge would not open on its starter. */
    g_auto(Run) forgotten = shell("rm -rf .local/share/locklab");
    write_long_lesson("long.md");
    g_auto(Run) copied = shell("cp " SCRIPTS "orders.md .");
    for (gsize i = 0; i < G_N_ELEMENTS(views); i++) {
        g_autofree char *command = g_strjoin(" ", "locklab", views[i][1], target->options, NULL);
        g_autofree char *name = g_strconcat("to open ", views[i][0], NULL);
        time_view(name, command, views[i][2], views[i][3]);
    }
}
