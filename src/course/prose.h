/* Turns Markdown blocks into styled lines, and task lists into predictions. */
#pragma once

#include "course/lesson.h"

#include <cmark.h>

/* Adds the block, with a blank line before it if there is text already. */
void prose_add_block(Text *text, cmark_node *block);

/* The words of a heading or paragraph, without styles. */
char *prose_plain(cmark_node *node);

gboolean prose_is_task_list(cmark_node *block);
gboolean prose_read_choices(cmark_node *list, Page *page, GError **error);

/* A quotation that opens with engines' names in bold, "> **MySQL and MariaDB:** ...", is for them
 * alone. Returns them and removes that label; returns none for any other block. */
DialectSet prose_take_engine_label(cmark_node *block);
