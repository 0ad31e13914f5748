/* Each file adds its own tests. */
#pragma once

void add_command_tests(void);
void add_replay_tests(void);
void add_server_tests(void);
void add_timeline_tests(void);
