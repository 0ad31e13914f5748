#include "live/suites.h"

#include <glib.h>

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    add_command_tests();
    add_replay_tests();
    add_server_tests();
    add_timeline_tests();
    return g_test_run();
}
