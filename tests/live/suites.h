/* Each file adds its own tests. */
#pragma once

void add_command_tests(void);
void add_export_tests(void);
void add_grade_tests(void);
void add_replay_tests(void);
void add_server_tests(void);
void add_timeline_tests(void);
void add_explore_tests(void);
void add_stress_tests(void);
void add_stall_tests(void);
void add_connect_tests(void);
void add_watch_tests(void);
