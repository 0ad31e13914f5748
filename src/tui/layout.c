#include "tui/layout.h"

Rect layout_body(Rect pane, gboolean padded)
{
    return (Rect){pane.x + padded, pane.y + 1, pane.width - 2 * padded, pane.height - 1};
}

void layout_draw_title(Rect pane, const Line *title, const char *note, gboolean focused)
{
    const char *rule = focused ? "━" : "─";
    Style style = focused ? STYLE_PLAIN : STYLE_DIM;
    g_autoptr(Line) line = line_new();
    line_addf(line, style, "%s ", rule);
    line_add_line(line, title);
    line_cut(line, pane.width - 1);
    line_add(line, style, " ");
    int note_at = note ? pane.width - string_width(note) - 3 : 0;
    if (note_at > line->width) {
        line_fill(line, style, rule, note_at);
        line_addf(line, STYLE_DIM, " %s ", note);
    }
    line_fill(line, style, rule, pane.width);
    terminal_draw_line(pane.x, pane.y, pane.width, line);
}

void layout_draw_named(Rect pane, const char *name, const char *note)
{
    g_autoptr(Line) title = line_new();
    line_add(title, STYLE_STRONG, name);
    layout_draw_title(pane, title, note, FALSE);
}

void layout_draw_divider(Rect pane, const char *corner)
{
    for (int row = 0; row < pane.height; row++)
        terminal_draw_string(pane.x - 1, pane.y + row, STYLE_DIM, row ? "│" : corner);
}

void layout_share(Claim *claims, int count, int rows)
{
    for (int i = 0; i < count; i++) {
        claims[i].rows = MIN(claims[i].least, rows);
        rows -= claims[i].rows;
    }
    for (; rows > 0; rows--) {
        Claim *neediest = NULL;
        Claim *smallest = claims;
        for (Claim *claim = claims; claim < claims + count; claim++) {
            if (claim->rows < claim->wanted && (!neediest || claim->priority > neediest->priority))
                neediest = claim;
            if (claim->rows < smallest->rows)
                smallest = claim;
        }
        (neediest ? neediest : smallest)->rows++;
    }
}
