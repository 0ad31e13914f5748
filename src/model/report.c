#include "model/report.h"

#include "model/graph.h"
#include "model/sql.h"

#include <string.h>

Report *report_from_event(const Event *event, Dialect dialect)
{
    Report *report = g_new0(Report, 1);
    report->time = g_get_real_time() / G_USEC_PER_SEC;
    report->dialect = dialect;
    report->snapshot = snapshot_ref(event->snapshot);
    g_autofree char *error = result_error_line(event->result);
    report->text =
        event->text ? g_strdup(event->text) : g_strjoin("\n", error, event->result->detail, NULL);
    return report;
}

void report_free(Report *report)
{
    g_free(report->source);
    g_clear_pointer(&report->snapshot, snapshot_unref);
    g_free(report->text);
    g_free(report->timeline);
    g_free(report);
}

static gboolean is_member(const Snapshot *snapshot, int party)
{
    return snapshot_is_waiting(snapshot, party) || snapshot_party(snapshot, party)->victim;
}

/* Those in which a member wants a lock, each once. The strings are the snapshot's. */
static GPtrArray *tables_of(const Snapshot *snapshot)
{
    GPtrArray *tables = g_ptr_array_new();
    for (int party = 0; party < (int)snapshot->parties->len; party++) {
        const Lock *wanted = snapshot_wanted(snapshot, party);
        if (wanted && wanted->table &&
            !g_ptr_array_find_with_equal_func(tables, wanted->table, g_str_equal, NULL))
            g_ptr_array_add(tables, (char *)wanted->table);
    }
    return tables;
}

char *report_summary(const Report *report)
{
    const Snapshot *snapshot = report->snapshot;
    GString *summary = g_string_new(NULL);
    for (int party = 0; party < (int)snapshot->parties->len; party++)
        if (is_member(snapshot, party))
            g_string_append_printf(summary, "%s%s%s", summary->len ? ", " : "",
                                   snapshot_party(snapshot, party)->name,
                                   snapshot_party(snapshot, party)->victim ? " (victim)" : "");
    g_autoptr(GPtrArray) tables = tables_of(snapshot);
    for (guint i = 0; i < tables->len; i++)
        g_string_append_printf(summary, "%s%s", i ? ", " : " on ", (char *)tables->pdata[i]);
    return g_string_free(summary, FALSE);
}

char *report_time(const Report *report)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_local(report->time);
    return time ? g_date_time_format(time, "%Y-%m-%d %H:%M:%S") : g_strdup("?");
}

char *report_legend(const Report *report)
{
    GString *legend = g_string_new(NULL);
    for (int index = 0; index < (int)report->snapshot->parties->len; index++) {
        const Party *party = snapshot_party(report->snapshot, index);
        if (!is_member(report->snapshot, index))
            continue;
        g_string_append_printf(legend, "%s%s is ", legend->len ? "; " : "", party->name);
        if (party->position)
            g_string_append_printf(legend, "(%d), ", party->position);
        g_string_append_printf(legend, "%s %" G_GINT64_FORMAT,
                               report->dialect == DIALECT_POSTGRES ? "process" : "thread",
                               party->id);
    }
    return g_string_free(legend, FALSE);
}

void report_draw(Text *text, const Report *report, int width)
{
    g_autofree char *legend = report_legend(report);
    graph_draw_waits(text, report->snapshot, width);
    text_add_line(text);
    line_addf(text_add_line(text), STYLE_STRONG, "What %s wrote", dialect_title(report->dialect));
    text_add_string(text, STYLE_DIM, legend, width, 0);
    text_add_line(text);
    g_autofree char *words = g_strchomp(g_strdup(report->text));
    text_add_string(text, STYLE_PLAIN, words, width, 4);
}

static json_t *party_id(const Snapshot *snapshot, int index)
{
    const Party *party = snapshot_party(snapshot, index);
    return json_sprintf("%" G_GINT64_FORMAT, party->position ? party->position : party->id);
}

/* The values of "region = 'eu', id = 2", without names and quotes. */
static json_t *key_values(const char *key)
{
    json_t *values = json_array();
    for (const char *at = key; (at = strstr(at, " = "));) {
        const char *start = at + strlen(" = ");
        Token token = sql_token(start, DIALECT_POSTGRES);
        gboolean quoted = token.kind == TOKEN_QUOTED && !token.unclosed;
        at = quoted ? token.end : start + strcspn(start, ",");
        g_autoptr(GString) value = g_string_new_len(start + quoted, at - start - (quoted ? 2 : 0));
        g_string_replace(value, "''", "'", 0);
        json_array_append_new(values, json_string(value->str));
    }
    if (!json_array_size(values))
        json_array_append_new(values, json_string(key));
    return values;
}

static json_t *lock_to_json(const Lock *lock)
{
    if (!lock)
        return NULL;
    return json_pack("{s:s?, s:s?, s:s, s:s?, s:o?}", "table", lock->table, "index", lock->index,
                     "kind", lock_kind_name(lock->kind), "mode", lock->mode, "key",
                     lock->key ? key_values(lock->key) : NULL);
}

static json_t *transaction_to_json(const Snapshot *snapshot, int party)
{
    json_t *blockers = json_array();
    for (int other = 0; other < (int)snapshot->parties->len; other++)
        if (snapshot_waits_for(snapshot, party, other))
            json_array_append_new(blockers, party_id(snapshot, other));
    json_t *holds = json_array();
    for (guint i = 0; i < snapshot->locks->len; i++) {
        const Lock *lock = &g_array_index(snapshot->locks, Lock, i);
        if (lock->owner == party && lock->granted && !lock->routine)
            json_array_append_new(holds, lock_to_json(lock));
    }
    return json_pack("{s:o, s:s, s:s?, s:o, s:o, s:o?}", "id", party_id(snapshot, party), "session",
                     snapshot_party(snapshot, party)->name, "statement",
                     snapshot_party(snapshot, party)->statement, "blocked_by", blockers, "holds",
                     holds, "waits_for", lock_to_json(snapshot_wanted(snapshot, party)));
}

json_t *report_to_json(const Report *report)
{
    const Snapshot *snapshot = report->snapshot;
    json_t *victims = json_array();
    json_t *transactions = json_array();
    for (int party = 0; party < (int)snapshot->parties->len; party++) {
        if (snapshot_party(snapshot, party)->victim)
            json_array_append_new(victims, party_id(snapshot, party));
        if (is_member(snapshot, party))
            json_array_append_new(transactions, transaction_to_json(snapshot, party));
    }
    json_t *tables = json_array();
    g_autoptr(GPtrArray) names = tables_of(snapshot);
    for (guint i = 0; i < names->len; i++)
        json_array_append_new(tables, json_string(names->pdata[i]));
    g_autofree char *time = report_time(report);
    return json_pack("{s:I, s:s, s:s, s:o, s:o, s:n, s:o, s:s?, s:s, s:s?}", "id",
                     (json_int_t)report->id, "time", time, "engine",
                     report->dialect == DIALECT_POSTGRES ? "postgres" : "innodb", "victims",
                     victims, "tables", tables, "pattern", "transactions", transactions, "source",
                     report->source, "report", report->text, "timeline", report->timeline);
}
