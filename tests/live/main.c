#include "live/suites.h"

#include "engine/interrupt.h"

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    interrupt_init();
    add_command_tests();
    add_export_tests();
    add_grade_tests();
    add_replay_tests();
    add_server_tests();
    add_timeline_tests();
    add_explore_tests();
    add_stress_tests();
    add_stall_tests();
    add_connect_tests();
    add_watch_tests();
    return g_test_run();
}
