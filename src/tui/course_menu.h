/* The course: chapters and lessons, with what is done. */
#pragma once

#include "tui/app.h"

/* Opens on the first lesson that is not completed, and starts the server meanwhile. */
void course_menu_open(App *app);
