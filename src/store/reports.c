/* Deadlocks that are kept. */
#include "store/store_private.h"

#include "model/error.h"

gboolean store_save_report(Store *store, Report *report, GError **error)
{
    /* Not ON CONFLICT, which would use up an id for each copy. */
    static const char sql[] =
        "INSERT INTO reports (happened_at, engine, source, graph, text, timeline, identity) "
        "SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7 WHERE NOT EXISTS (SELECT 1 FROM reports WHERE identity "
        "= ?7)";
    g_autofree char *graph = graph_encode(report->snapshot);
    g_autofree char *identity =
        report->identity ? g_compute_checksum_for_string(G_CHECKSUM_SHA256, report->identity, -1)
                         : NULL;
    if (!store_run(store,
                   store_prepare(store, sql, "itttttt", report->time,
                                 report_engine_name(report->engine), report->source, graph,
                                 report->text, report->timeline, identity),
                   error))
        return FALSE;
    report->id = sqlite3_changes(store->db) ? sqlite3_last_insert_rowid(store->db) : 0;
    return TRUE;
}

static char *text_at(sqlite3_stmt *row, int column)
{
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? g_utf8_make_valid(text, -1) : NULL;
}

gboolean store_visit_reports(Store *store, gint64 id, ReportVisitor visit, gpointer data,
                             GError **error)
{
    static const char sql[] =
        "SELECT id, happened_at, engine, source, graph, text, timeline, identity "
        "FROM reports WHERE id BETWEEN ? AND ? ORDER BY id";
    g_autoptr(sqlite3_stmt) row = store_prepare(store, sql, "ii", id, id ? id : G_MAXINT64);
    int status = SQLITE_ERROR;
    while (row && (status = sqlite3_step(row)) == SQLITE_ROW) {
        g_autoptr(Report) report = g_new0(Report, 1);
        g_autofree char *engine = text_at(row, 2);
        report->id = sqlite3_column_int64(row, 0);
        report->time = sqlite3_column_int64(row, 1);
        report->source = text_at(row, 3);
        report->snapshot = graph_decode((const char *)sqlite3_column_text(row, 4));
        report->text = text_at(row, 5);
        report->timeline = text_at(row, 6);
        report->identity = text_at(row, 7);
        while (report->engine < REPORT_SQLSERVER &&
               g_strcmp0(engine, report_engine_name(report->engine)) != 0)
            report->engine++;
        if (!report->snapshot || !report->text)
            return fail(error, ERROR_STORE, "%s: report %" G_GINT64_FORMAT " is damaged",
                        store->path, report->id);
        visit(report, data);
    }
    return status == SQLITE_DONE || store_fail(store, error);
}
