#include "tui/pager.h"

#include "model/graph.h"
#include "tui/chooser.h"
#include "tui/layout.h"

typedef struct {
    View view;
    char *title;
    Text *text;
    Text *wrapped;
    Rect body; /* as last drawn */
    int first;
} Pager;

int pager_width(void)
{
    return terminal_area().width - 2;
}

static void draw(View *view, Rect area)
{
    Pager *pager = (Pager *)view;
    Rect body = {1, 1, area.width - 2, area.height - 2};
    if (body.width != pager->body.width) {
        g_ptr_array_set_size(pager->wrapped, 0);
        for (guint i = 0; i < pager->text->len; i++)
            text_add_wrapped(pager->wrapped, pager->text->pdata[i], body.width);
    }
    pager->body = body;
    int count = (int)pager->wrapped->len;
    pager->first = CLAMP(pager->first, 0, MAX(count - body.height, 0));

    terminal_erase(area);
    g_autoptr(Line) title = line_new();
    line_add(title, STYLE_STRONG, pager->title);
    g_autofree char *place = g_strdup_printf("lines %d-%d of %d", pager->first + 1,
                                             MIN(pager->first + body.height, count), count);
    layout_draw_title(area, title, count > body.height ? place : NULL, FALSE);
    terminal_draw_text(body, pager->wrapped, pager->first);
    app_draw_keys(view->app, area,
                  (const char *[]){"Up Down PgUp PgDn", "scroll", "Esc", "close", NULL});
}

static void handle(View *view, const Input *input)
{
    Pager *pager = (Pager *)view;
    gunichar code = input->code;
    if (code == INPUT_ESCAPE || code == INPUT_ENTER || code == 'q' || code == CTRL_KEY('c') ||
        code == CTRL_KEY('d') || code == CTRL_KEY('n'))
        app_pop(view->app);
    else
        pager->first =
            list_move(pager->first, (int)pager->wrapped->len, pager->body.height - 1, input);
}

static void pager_free(View *view)
{
    Pager *pager = (Pager *)view;
    g_free(pager->title);
    g_ptr_array_unref(pager->text);
    g_ptr_array_unref(pager->wrapped);
    g_free(pager);
}

void pager_open(App *app, const char *title, Text *text)
{
    static const ViewOps ops = {.draw = draw, .handle = handle, .free = pager_free};
    Pager *pager = g_new(Pager, 1);
    *pager =
        (Pager){.view.ops = &ops, .title = g_strdup(title), .text = text, .wrapped = text_new()};
    app_push(app, &pager->view);
}

void pager_open_report(App *app, const Report *report)
{
    Text *text = text_new();
    graph_draw_waits(text, report->snapshot, pager_width());
    report_draw_original(text, report, pager_width());
    g_autofree char *summary = report_summary(report);
    g_autofree char *title = g_strconcat("Deadlock report · ", summary, NULL);
    pager_open(app, title, text);
}

static void open_visited(const Report *report, gpointer app)
{
    pager_open_report(app, report);
}

static void visit_reports(App *app, gint64 id, ReportVisitor visit, gpointer data)
{
    g_autoptr(GError) error = NULL;
    if (app->store && !store_visit_reports(app->store, id, visit, data, &error))
        app_say(app, STYLE_BAD, "%s", error->message);
}

typedef struct {
    GArray *ids; /* gint64, oldest first */
    Text *labels;
} Listing;

static void list_visited(const Report *report, gpointer data)
{
    const Listing *listing = data;
    g_autofree char *time = report_time(report);
    g_autofree char *summary = report_summary(report);
    Line *label = text_add_line(listing->labels);
    line_addf(label, STYLE_DIM, "%-16.16s  %-10s  ", time ? time : "",
              report_engine_title(report->engine));
    line_add(label, STYLE_PLAIN, summary);
    g_array_append_val(listing->ids, report->id);
}

static void open_chosen(App *app, guint choice, gpointer data)
{
    const GArray *ids = data;
    visit_reports(app, g_array_index(ids, gint64, ids->len - 1 - choice), open_visited, app);
}

void pager_choose_report(App *app)
{
    g_autoptr(GArray) ids = g_array_new(FALSE, FALSE, sizeof(gint64));
    g_autoptr(Text) labels = text_new();
    app_say(app, STYLE_WAIT, "No deadlock has been saved yet.");
    visit_reports(app, 0, list_visited, &(Listing){ids, labels});
    if (!ids->len)
        return;
    g_clear_pointer(&app->message, g_free);
    Chooser *chooser = chooser_open(app, "Saved deadlocks", open_chosen, g_array_ref(ids),
                                    (GDestroyNotify)g_array_unref);
    for (guint i = labels->len; i-- > 0;)
        line_add_line(chooser_add(chooser, 0), labels->pdata[i]);
}
