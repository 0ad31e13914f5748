/* Drives the real program in a tmux of the test's own, and reads its screen. */
#pragma once

#include "support/program.h"

/* Runs a shell command. When it ends, the screen says "exit N". */
void screen_start(int width, int height, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Leaves locklab with Ctrl-D, checks that it ended well, and stops tmux. */
void screen_quit(void);
void screen_stop(void);

/* By tmux's names, with spaces between them: "C-x r". */
void screen_keys(const char *keys);

/* Types it and presses Enter. */
void screen_type(const char *text);
void screen_paste(const char *text);
void screen_resize(int width, int height);

/* A tmux format, such as "#{alternate_on}". */
char *screen_property(const char *format);

/* The process id of the locklab on screen. */
int screen_pid(void);

char *screen_text(void);
char *screen_text_with_colours(void);

/* These wait until the screen has the words, or no longer has them. */
void screen_expect(const char *words);
void screen_expect_gone(const char *words);
