#include "report/explanation.h"

#include "model/graph.h"
#include "model/sql.h"

#include <string.h>

enum { MAX_PROSE_WIDTH = 100, MAX_HOLDS_LISTED = 6, MAX_STATEMENT_WIDTH = 600 };

typedef struct {
    Text *text;
    const Report *report;
    const Snapshot *snapshot;
    int width;
} Writer;

static void heading(const Writer *writer, const char *words)
{
    text_add_line(writer->text);
    text_add_string(writer->text, STYLE_STRONG, words, writer->width, 0);
}

/* `lead` stands before the first line, and the others are indented to match. */
G_GNUC_PRINTF(4, 5)
static void say(const Writer *writer, const char *lead, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *words = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autoptr(Line) line = line_new();
    line_add(line, STYLE_DIM, lead);
    line->hang = line->width;
    line_add_cut(line, style, words, MAX_STATEMENT_WIDTH);
    text_add_wrapped(writer->text, line, writer->width);
}

static char *party_words(const Writer *writer, int index)
{
    const char *name = snapshot_party(writer->snapshot, index)->name;
    if (report_is_live(writer->report))
        return g_strconcat("session ", name, NULL);
    if (writer->report->engine == REPORT_SQLSERVER)
        return g_strdup(name);
    return g_strdup_printf(
        writer->report->engine == REPORT_POSTGRES ? "process %s" : "transaction (%s)", name);
}

static char *target_words(const Lock *lock)
{
    gboolean named = lock->key && strstr(lock->key, " = ");
    switch (lock->kind) {
    case LOCK_ROW:
        return named ? g_strconcat("the row with ", lock->key, NULL) : lock_target_words(lock);
    case LOCK_NEXT_KEY:
        return g_strdup_printf("%s%s and the gap before it", named ? "the row with " : "",
                               lock->key);
    case LOCK_GAP:
    case LOCK_INSERT_INTENTION:
        return lock->key ? g_strconcat("the gap from the previous row up to ", lock->key, NULL)
                         : g_strdup("the gap after the last row of an index page");
    case LOCK_TABLE:
        return g_strdup("the whole");
    case LOCK_METADATA:
        return g_strdup("the definition");
    default:
        return lock_target_words(lock);
    }
}

/* "an exclusive lock on the row with key = 7 of accounts (index PRIMARY)" */
static char *lock_words(const Lock *lock)
{
    if (lock->kind == LOCK_TRANSACTION)
        return g_strdup(
            "another transaction to end, as one does for a row that it has changed or locked");
    if (lock->kind == LOCK_UNSEEN)
        return g_strdup("a lock that the server did not report");
    g_autofree char *target = target_words(lock);
    const char *mode = lock->mode ? lock->mode : "";
    GString *words = g_string_new(NULL);
    if (lock->kind == LOCK_INSERT_INTENTION)
        g_string_printf(words, "room to insert in %s", target);
    else
        g_string_printf(words, "%s %s%slock on %s", *mode && strchr("aeiu", *mode) ? "an" : "a",
                        mode, *mode ? " " : "", target);
    if (lock->table)
        g_string_append_printf(
            words, " %s %s", lock->kind == LOCK_TABLE || lock->kind == LOCK_METADATA ? "of" : "in",
            lock->table);
    else if (lock->kind == LOCK_TABLE)
        g_string_append_printf(words, " of %s", lock->key ? lock->key : "a table");
    if (lock->index)
        g_string_append_printf(words, " (index %s)", lock->index);
    return g_string_free(words, FALSE);
}

static guint show_holds(const Writer *writer, int party)
{
    guint count = 0;
    for (guint i = 0; i < writer->snapshot->locks->len; i++) {
        const Lock *lock = &g_array_index(writer->snapshot->locks, Lock, i);
        if (lock->owner != party || !lock->granted || lock->routine || count++ >= MAX_HOLDS_LISTED)
            continue;
        g_autofree char *words = lock_words(lock);
        say(writer, "    holds      ", STYLE_PLAIN, "%s", words);
    }
    if (count > MAX_HOLDS_LISTED)
        say(writer, "               ", STYLE_DIM, "and %u more", count - MAX_HOLDS_LISTED);
    return count;
}

static void show_member(const Writer *writer, int index)
{
    const Party *party = snapshot_party(writer->snapshot, index);
    g_autofree char *name = party_words(writer, index);
    Line *title = text_add_line(writer->text);
    line_addf(title, session_style(index), "  %s", name);
    if (party->position && party->id)
        line_addf(title, STYLE_DIM, ", thread %" G_GINT64_FORMAT, party->id);
    if (party->victim)
        line_add(title, STYLE_BAD, ", the victim: it was rolled back");
    line_cut(title, writer->width);
    if (party->statement) {
        g_autofree char *flat = sql_flatten(party->statement, report_dialect(writer->report));
        say(writer, "    was in     ", STYLE_CODE, "%s", *flat ? flat : party->statement);
    }
    show_holds(writer, index);
    const Lock *wanted = snapshot_wanted(writer->snapshot, index);
    g_autofree char *words = wanted ? lock_words(wanted) : NULL;
    if (words)
        say(writer, "    waits for  ", STYLE_WAIT, "%s", words);
}

static void infer_hold(const Writer *writer, Wait wait)
{
    const Lock *wanted = snapshot_wanted(writer->snapshot, wait.waiter);
    if (!wanted || snapshot_blocking(writer->snapshot, wait.blocker, wanted))
        return;
    g_autofree char *waiter = party_words(writer, wait.waiter);
    g_autofree char *blocker = party_words(writer, wait.blocker);
    const Lock *own = snapshot_wanted(writer->snapshot, wait.blocker);
    const char *statement = snapshot_party(writer->snapshot, wait.waiter)->statement;
    g_autofree char *table = !wanted->table && statement && wanted->kind != LOCK_ADVISORY
                                 ? sql_target_table(statement, report_dialect(writer->report))
                                 : NULL;
    gboolean queued = own && wanted->kind != LOCK_TRANSACTION && lock_same_target(own, wanted);
    say(writer, "  • ", STYLE_PLAIN, "%s %s the lock wanted by %s%s%s.", blocker,
        queued ? "holds, or is ahead in the queue for," : "holds", waiter,
        table ? ", whose statement names the table " : "", table ? table : "");
}

static void show_inferences(const Writer *writer, const Cause *cause)
{
    guint start = writer->text->len;
    heading(writer, "What is inferred");
    guint empty = writer->text->len;
    for (guint i = 0; i < writer->snapshot->waits->len; i++)
        infer_hold(writer, g_array_index(writer->snapshot->waits, Wait, i));
    gboolean decoded = FALSE;
    for (guint i = 0; i < writer->snapshot->locks->len; i++) {
        const char *key = g_array_index(writer->snapshot->locks, Lock, i).key;
        decoded |= key && g_str_has_prefix(key, "key = ") && !report_is_live(writer->report);
    }
    if (decoded)
        say(writer, "  • ", STYLE_PLAIN,
            "The keys are decoded from hex by their look; the report has no column types.");
    if (cause)
        say(writer, "  • ", STYLE_PLAIN, "The likely cause: %s. %s", cause->title, cause->why);
    if (writer->text->len == empty)
        g_ptr_array_set_size(writer->text, (int)start);
}

static void show_gaps(const Writer *writer, const Cause *cause)
{
    const Report *report = writer->report;
    g_autoptr(GArray) cycle = snapshot_cycle(writer->snapshot);
    gboolean has_victim = FALSE;
    heading(writer, "What the report cannot tell");
    if (!cycle->len)
        say(writer, "  • ", STYLE_WAIT,
            "The rest of the cycle: the waits that it shows do not close. It may be cut short.");
    for (int i = 0; i < (int)writer->snapshot->parties->len; i++) {
        const Party *party = snapshot_party(writer->snapshot, i);
        g_autofree char *name = party_words(writer, i);
        has_victim |= party->victim;
        if (report_has_member(report, i) && !party->statement)
            say(writer, "  • ", STYLE_PLAIN, "The statement of %s.%s", name,
                report->engine == REPORT_POSTGRES && party->victim
                    ? " The server's log has them all."
                    : "");
    }
    if (!has_victim)
        say(writer, "  • ", STYLE_PLAIN, "Which transaction was rolled back.");
    else if (report->engine == REPORT_MARIADB && !report_is_live(report))
        say(writer, "  • ", STYLE_PLAIN,
            "Whether its victim is right: MariaDB 10.11.18 and releases of its age print a wrong "
            "number.");
    if (!cause)
        say(writer, "  • ", STYLE_PLAIN, "Enough to name a cause.");
    say(writer, "  • ", STYLE_PLAIN,
        "The earlier statements that took the held locks. Find them in %s.",
        report_is_live(report) ? "the timeline"
                               : "the code, by reading back from each statement to its BEGIN");
}

void explanation_draw(Text *text, const Report *report, const Cause *cause, const char *lesson,
                      int width)
{
    Writer writer = {text, report, report->snapshot, MIN(width, MAX_PROSE_WIDTH)};
    graph_draw_waits(text, report->snapshot, writer.width);
    heading(&writer, report_is_live(report) ? "What the server showed" : "What the report shows");
    for (int i = 0; i < (int)report->snapshot->parties->len; i++)
        if (report_has_member(report, i))
            show_member(&writer, i);
    show_inferences(&writer, cause);
    show_gaps(&writer, cause);
    heading(&writer, "The fix");
    if (cause)
        say(&writer, "  ", STYLE_PLAIN, "%s", cause->fix);
    say(&writer, "  ", STYLE_PLAIN, "In any case, retry the victim's whole transaction.");
    if (lesson)
        say(&writer, "  ", STYLE_PLAIN, "To learn it: locklab learn %s", lesson);
}
