/* A deadlock in plain words. What its report shows, what is inferred from that and what it cannot
 * tell are kept apart. */
#pragma once

#include "report/cause.h"

/* `cause` and `lesson`, the id of one that teaches it, may be NULL. */
void explanation_draw(Text *text, const Report *report, const Cause *cause, const char *lesson,
                      int width);
