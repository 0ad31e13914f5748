/* The locks pane, and the pane that shows a deadlock's report. */
#include "tui/panes.h"

#include "model/graph.h"
#include "tui/layout.h"

#include <string.h>

Text *pane_locks_lines(const Moment *moment, int width, int *essential)
{
    Text *text = text_new();
    const Snapshot *snapshot = moment->shows_deadlock ? moment->deadlock->snapshot : moment->locks;
    *essential = 0;
    if (!snapshot)
        return text;
    graph_draw_waits(text, snapshot, width);
    *essential = (int)text->len;
    if (text->len)
        text_add_line(text);
    graph_draw_locks(text, snapshot, width);
    return text;
}

static gboolean is_marked(const char *line, const Step *step)
{
    for (char **words = step->expect.rows; *words; words++)
        if (strstr(line, *words))
            return TRUE;
    return FALSE;
}

/* Sets *first and *last to the first and last marked line, or leaves them. */
static Text *report_lines(const char *report, const Step *step, int width, int *first, int *last)
{
    Text *text = text_new();
    g_auto(GStrv) lines = g_strsplit(report, "\n", -1);
    for (char **each = lines; *each; each++) {
        gboolean marked = is_marked(*each, step);
        g_autoptr(Text) pieces = text_new();
        if (**each)
            text_add_string(pieces, marked ? STYLE_STRONG : STYLE_DIM, *each, width - 2, 4);
        if (marked && *first < 0)
            *first = (int)text->len;
        for (guint i = 0; i < pieces->len; i++) {
            Line *line = text_add_line(text);
            line_add(line, STYLE_WAIT, marked ? "▶ " : "  ");
            line_add_line(line, pieces->pdata[i]);
        }
        if (marked)
            *last = (int)text->len - 1;
    }
    return text;
}

static gboolean has_mark(const Text *text, int line)
{
    return *((const Line *)text->pdata[line])->chars->str != ' ';
}

/* Brings marks that are too far apart onto one screen. Returns the last one's new line. */
static int fold_between_marks(Text *text, int first, int last)
{
    enum { CONTEXT = 1 };
    for (int end = last; end > first;) {
        int start = end - 1;
        while (!has_mark(text, start))
            start--;
        int hidden = end - start - 1 - 2 * CONTEXT;
        if (hidden > 1) {
            Line *note = line_new();
            line_addf(note, STYLE_DIM, "  … %d lines …", hidden);
            g_ptr_array_remove_range(text, (guint)(start + 1 + CONTEXT), (guint)hidden);
            g_ptr_array_insert(text, start + 1 + CONTEXT, note);
            last -= hidden - 1;
        }
        end = start;
    }
    return last;
}

void pane_report_draw(Workbench *bench, const Moment *moment, const Step *step, Rect pane)
{
    Rect body = layout_body(pane, FALSE);
    int first = -1;
    int last = -1;
    g_autoptr(Text) text = report_lines(moment->deadlock->text, step, body.width, &first, &last);
    if (last - first >= body.height - 1 && bench->report_scroll == 0)
        last = fold_between_marks(text, first, last);
    int end = MAX((int)text->len - body.height, 0);
    int home = CLAMP(first - CLAMP((body.height - (last - first + 1)) / 2, 1, body.height), 0, end);
    bench->report_scroll = CLAMP(bench->report_scroll, -home, end - home);

    Report report = {.engine = (ReportEngine)bench->lesson->dialect,
                     .snapshot = moment->deadlock->snapshot};
    g_autofree char *legend = report_legend(&report);
    g_autoptr(Line) title = line_new();
    line_add(title, STYLE_STRONG, "Report");
    line_addf(title, STYLE_PLAIN, " · %s", legend);
    layout_draw_title(pane, title, end > 0 ? "PgUp PgDn" : NULL, FALSE);
    terminal_draw_text(body, text, home + bench->report_scroll);
}
