/* The stored reports: a list of them or of their shapes, over two panes about the chosen one. */
#pragma once

#include "tui/app.h"

/* Opens over the other views. If there are none, closing it leaves locklab. */
void browser_open(App *app);
