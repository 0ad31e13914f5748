/* PostgreSQL's deadlock error, in any message language. Lock modes are never translated, and each
 * wait's sentence ends with the process that the next one is about. So the parser follows modes
 * and numbers, and needs no words. */
#include "report/format.h"

#include "model/postgres_text.h"
#include "model/sql.h"

#include <string.h>

enum { MAX_SENTENCE = 240, MAX_BETWEEN_SENTENCES = 600, MAX_TAIL = 1024, HEADING_LINES = 3 };

typedef struct {
    const char *mode_start;
    const char *mode_end;
    const char *waiter_at;
    const char *blocker_at;
    const char *end;
    gint64 waiter;
    gint64 blocker;
} Edge;

static gboolean is_mode_at(const char *all, const char *hit)
{
    return (hit - all >= 4 && strncmp(hit - 4, "Shar", 4) == 0) ||
           (hit - all >= 8 && strncmp(hit - 8, "Exclusiv", 8) == 0);
}

/* Japanese has a comma of its own where the others have a semicolon. */
static gboolean ends_clause(const char *at)
{
    return *at == ';' || (*at == *"、" && g_str_has_prefix(at, "、"));
}

static gboolean is_likely(const char *all, const char *hit)
{
    if (!is_mode_at(all, hit))
        return FALSE;
    /* A log of lock waits is full of modes, in sentences that end "after 1000.1 ms". */
    for (const char *at = hit; *at && at < hit + MAX_SENTENCE / 2; at++) {
        if (ends_clause(at))
            return TRUE;
        if ((*at == '.' && g_ascii_isdigit(at[1])) ||
            (at > hit && *at == 'e' && g_str_has_prefix(at, "eLock")))
            return FALSE;
    }
    return FALSE;
}

static const char *number_end(const char *at)
{
    return at + strspn(at, G_CSET_DIGITS);
}

/* The blocker is the first number after the sentence's semicolon. */
static gboolean read_edge(const char *text, const char *hit, Edge *edge)
{
    *edge = (Edge){.mode_start = hit, .mode_end = hit + strlen("eLock")};
    while (edge->mode_start > text && g_ascii_isalpha(edge->mode_start[-1]))
        edge->mode_start--;
    if (!is_likely(text, hit))
        return FALSE;
    const char *at = edge->mode_end;
    while (!ends_clause(at))
        at++;
    gsize words = strcspn(at, G_CSET_DIGITS);
    if (words > MAX_SENTENCE / 3 || !at[words])
        return FALSE;
    edge->blocker_at = at + words;
    edge->end = number_end(edge->blocker_at);
    edge->blocker = g_ascii_strtoll(edge->blocker_at, NULL, 10);
    return edge->blocker > 0;
}

/* The last number before the mode that is `wanted`, or with 0 any number. */
static gboolean find_waiter(Edge *edge, const char *limit, gint64 wanted)
{
    for (const char *at = edge->mode_start; at-- > limit;) {
        if (!g_ascii_isdigit(*at) || (at > limit && g_ascii_isdigit(at[-1])))
            continue;
        edge->waiter = g_ascii_strtoll(at, NULL, 10);
        edge->waiter_at = at;
        if (edge->waiter == wanted || !wanted)
            return TRUE;
    }
    return FALSE;
}

static const char *next_mode(const char *text, const char *at)
{
    while ((at = strstr(at, "eLock")) && !is_mode_at(text, at))
        at++;
    return at;
}

/* Follows the waits from the one at `hit`. Returns whether they came round to the first. */
static gboolean read_ring(const char *text, const char *floor, const char *hit, GArray *edges)
{
    Edge first;
    if (!read_edge(text, hit, &first))
        return FALSE;
    const char *limit =
        MAX(floor, first.mode_start - MIN(first.mode_start - text, MAX_SENTENCE / 2));
    if (!find_waiter(&first, limit, 0))
        return FALSE;
    g_array_append_val(edges, first);
    for (Edge last = first, next; edges->len < MAX_MEMBERS; last = next) {
        hit = next_mode(text, last.end);
        if (!hit || hit - last.end > MAX_BETWEEN_SENTENCES || !read_edge(text, hit, &next) ||
            !find_waiter(&next, last.end, last.blocker))
            return FALSE;
        g_array_append_val(edges, next);
        /* Some languages put the lock's own numbers between the waiter and the mode. */
        if (find_waiter(&first, MAX(limit, format_line_start(text, first.mode_start)),
                        next.blocker) ||
            g_array_index(edges, Edge, 0).waiter == next.blocker) {
            if (first.waiter == next.blocker)
                g_array_index(edges, Edge, 0) = first;
            return TRUE;
        }
    }
    return FALSE;
}

typedef struct {
    const char *text;
    const GArray *edges;
    const char *prefix; /* of the lines that continue the entry's DETAIL */
    gsize prefix_length;
    const char *at; /* how far the entry has been read */
    Snapshot *snapshot;
} Entry;

/* Goes back from a process number to the start of the word before it. */
static const char *word_before(const char *line, const char *number)
{
    while (number > line && number[-1] == ' ')
        number--;
    while (number > line && (g_ascii_isalpha(number[-1]) || (guchar)number[-1] >= 0x80))
        number--;
    /* "Le processus", "El proceso" */
    gboolean article = number - line >= 3 && number[-1] == ' ' && g_ascii_isupper(number[-3]) &&
                       g_ascii_islower(number[-2]);
    return article ? number - 3 : number;
}

/* Where the next part of the entry, or the next entry, starts: at a label such as "HINT:  ". */
static const char *next_label(const Entry *entry, const char *from, const char **value)
{
    static GRegex *slot;
    const GRegex *pattern = format_regex(
        &slot, "(?:\\b(?:[A-Z]{3,}|[A-Z]*[\\x80-\\xff][A-Z\\x80-\\xff]{2,}) ?: {2}"
               "|(?<![\\w'\"])(?:HINT|CONTEXT|STATEMENT|QUERY|LOCATION|ERROR|LOG|Hint|Where): )");
    g_autoptr(GMatchInfo) match = NULL;
    int start = 0;
    int end = 0;
    const char *line = format_line_start(entry->text, from);
    if (!g_regex_match_full(pattern, line, -1, (int)(from - line), 0, &match, NULL))
        return *value = from + strlen(from);
    g_match_info_fetch_pos(match, 0, &start, &end);
    *value = line + end;
    return line + start;
}

/* The end of the value that starts at `start`, which goes on for as long as lines are marked as
 * continuations. Where they bear no mark, it goes on up to the next label or blank stretch. */
static const char *value_end(const Entry *entry, const char *start)
{
    const char *value;
    const char *label = next_label(entry, start, &value);
    const char *end = start + strcspn(start, "\n");
    gboolean marked =
        entry->prefix_length && g_ascii_isspace(entry->prefix[entry->prefix_length - 1]);
    /* Where lines were joined, the next one's prefix stands before its label. */
    if (label < end)
        return format_find_timestamp(MAX(start, label - MIN(label - start, MAX_SENTENCE / 2)),
                                     label);
    while (*end && end[1]) {
        const char *line = end + 1;
        const char *line_end = line + strcspn(line, "\n");
        gboolean continues = format_skip_prefix(line, entry->prefix, entry->prefix_length) != NULL;
        if (label < line_end || (marked && !continues) || g_str_has_prefix(line, "```"))
            break;
        end = line_end;
    }
    return end;
}

/* "Process 12: UPDATE ...". Returns where the number stands, and sets *statement. */
static const char *find_statement(const Entry *entry, gint64 pid, const char *limit,
                                  const char **statement)
{
    char digits[24];
    gsize length = (gsize)g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, pid);
    for (const char *at = entry->at; (at = strstr(at, digits)) && at < limit; at += length) {
        const char *colon = at + length + (at[length] == ' ');
        if (at > entry->text && at[-1] == ' ' && *colon == ':' &&
            word_before(entry->at, at) < at - 1) {
            *statement = colon + 1;
            return at;
        }
    }
    return NULL;
}

static void read_statements(Entry *entry)
{
    const char *limit = value_end(entry, entry->at);
    const char *start = NULL;
    for (int member = 0; member <= (int)entry->edges->len; member++) {
        const char *next = NULL;
        const char *number =
            member < (int)entry->edges->len
                ? find_statement(entry, snapshot_party(entry->snapshot, member)->id, limit, &next)
                : NULL;
        const char *end = number ? word_before(entry->at, number) : limit;
        if (start) {
            const char *line = format_line_start(entry->text, end);
            g_autofree char *statement = format_statement(
                start, number && line > start ? line : end, entry->prefix, entry->prefix_length);
            /* The server's stand-ins, such as <insufficient privilege>, are no statements. */
            if (statement && *statement != '<')
                snapshot_party(entry->snapshot, member - 1)->statement =
                    snapshot_keep(entry->snapshot, statement);
        }
        if (!number)
            break;
        entry->at = start = next;
    }
    if (start)
        entry->at = limit;
}

/* Reads the parts after DETAIL, and returns the context. In every language each has a label, and
 * a new entry has one too; it is told by coming after the statement, or by its English name. */
static char *read_tail(Entry *entry)
{
    static const char *const new_entry[] = {"ERROR",  "LOG",    "WARNING", "FATAL",
                                            "NOTICE", "DETAIL", NULL};
    enum { MOST_PARTS = 5 };
    char *context = NULL;
    Party *victim = snapshot_party(entry->snapshot, 0);
    for (int part = 0; part < MOST_PARTS; part++) {
        const char *value;
        const char *label = next_label(entry, entry->at, &value);
        const char *line = format_line_start(entry->text, label);
        gsize gap = line > entry->at ? (gsize)(line - entry->at) : 0;
        if (!*value || gap > MAX_SENTENCE / 8 || sql_starts_with(label, new_entry))
            break;
        gboolean has_further_lines =
            victim->statement || g_str_has_prefix(label, "STATEMENT") || entry->prefix_length;
        const char *end = value_end(entry, value);
        entry->at = has_further_lines ? end : MIN(end, value + strcspn(value, "\n"));
        g_autofree char *text = format_statement(value, end, entry->prefix, entry->prefix_length);
        if (text && !victim->statement && g_str_has_prefix(label, "STATEMENT"))
            victim->statement = snapshot_keep(entry->snapshot, text);
        if (text && victim->statement && strncmp(text, victim->statement, MAX_SENTENCE / 4) == 0)
            break;
        /* A mail program may have broken its first line. */
        if (text && !postgres_context_names_row(text) && strchr(text, '\n'))
            *strchr(text, '\n') = ' ';
        if (text && !context && postgres_context_names_row(text))
            context = g_steal_pointer(&text);
    }
    return context;
}

/* Goes back from DETAIL to the line with the error. psql may have put the victim's statement, as
 * "LINE 1: ...", and a line with a caret between them. */
static const char *read_heading(const Entry *entry, const char *floor, const char *detail)
{
    const char *lines[HEADING_LINES + 1] = {detail};
    for (int i = 1; i <= HEADING_LINES; i++)
        lines[i] = lines[i - 1] > floor
                       ? MAX(format_line_start(entry->text, lines[i - 1] - 1), floor)
                       : floor;
    const char *quoted = g_strstr_len(lines[2], lines[1] - lines[2], "LINE ");
    const char *colon = quoted ? memchr(quoted, ':', (gsize)(lines[1] - quoted)) : NULL;
    Party *victim = snapshot_party(entry->snapshot, 0);
    if (!colon || !memchr(lines[1], '^', (gsize)(detail - lines[1])))
        return lines[1];
    g_autofree char *statement = format_statement(colon + 1, lines[1], "", 0);
    if (!victim->statement)
        victim->statement = snapshot_keep(entry->snapshot, statement);
    return lines[HEADING_LINES];
}

static void add_edge(const Entry *entry, int member, const char *context, GString *identity)
{
    const Edge *edge = &g_array_index(entry->edges, Edge, member);
    Snapshot *snapshot = entry->snapshot;
    g_autofree char *mode = g_strndup(edge->mode_start, (gsize)(edge->mode_end - edge->mode_start));
    const char *start = number_end(edge->waiter_at);
    g_autofree char *object = g_strndup(start, (gsize)(edge->blocker_at - start));
    g_auto(PostgresWait) wait = postgres_wait_read(mode, object, member == 0 ? context : NULL,
                                                   snapshot_party(snapshot, member)->statement);
    wait.lock.owner = member;
    snapshot_add_lock(snapshot, &wait.lock);
    snapshot_add_wait(snapshot, member, snapshot_find_party(snapshot, edge->blocker));
    g_string_append_printf(identity, " %" G_GINT64_FORMAT " %s", edge->waiter, mode);
    for (int i = 0; i < wait.count; i++)
        g_string_append_printf(identity, " %" G_GINT64_FORMAT, wait.numbers[i]);
}

static void add_member(Snapshot *snapshot, gint64 pid)
{
    g_autofree char *name = g_strdup_printf("%" G_GINT64_FORMAT, pid);
    snapshot_add_party(snapshot, pid, name);
}

static void build(const char *text, const char *floor, const GArray *edges, gboolean closed,
                  Finding *finding)
{
    const Edge *first = &g_array_index(edges, Edge, 0);
    const Edge *last = &g_array_index(edges, Edge, edges->len - 1);
    Report *report = finding->report = report_new(REPORT_POSTGRES);
    Entry entry = {text, edges, "", 0, last->end, report->snapshot};
    const char *line = format_line_start(text, last->waiter_at);
    if (line > first->end) {
        entry.prefix = line;
        entry.prefix_length = (gsize)(word_before(line, last->waiter_at) - line);
    }
    for (guint i = 0; i < edges->len; i++)
        add_member(entry.snapshot, g_array_index(edges, Edge, i).waiter);
    if (!closed)
        add_member(entry.snapshot, last->blocker);
    /* The server starts the cycle at the process that found it, which is the one it ends. */
    snapshot_party(entry.snapshot, 0)->victim = TRUE;

    entry.at += strcspn(entry.at, " \n");
    read_statements(&entry);
    g_autofree char *context = read_tail(&entry);
    const char *start = MAX(format_line_start(text, first->waiter_at), floor);
    report->time = format_find_time(start, first->waiter_at);
    start = read_heading(&entry, floor, start);

    GString *identity = g_string_new("postgres");
    gboolean names_transaction = FALSE;
    for (int i = 0; i < (int)edges->len; i++) {
        add_edge(&entry, i, context, identity);
        LockKind kind = snapshot_wanted(entry.snapshot, i)->kind;
        names_transaction |= kind == LOCK_TRANSACTION || kind == LOCK_ROW;
    }
    /* Pooled connections can meet on the same tables again and again. */
    if (!names_transaction)
        g_string_append_printf(identity, " %" G_GINT64_FORMAT, report->time);
    report->identity = g_string_free(identity, FALSE);
    finding->start = (gsize)(start - text);
    finding->end = (gsize)(entry.at - text);
    finding->may_go_on = strnlen(entry.at, MAX_TAIL) < MAX_TAIL / 4;
}

static gboolean parse(const char *text, gsize from, Finding *finding, G_GNUC_UNUSED GError **error)
{
    g_autoptr(GArray) edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    for (const char *hit = text + from; (hit = next_mode(text, hit)); hit++) {
        g_array_set_size(edges, 0);
        gboolean closed = read_ring(text, text + from, hit, edges);
        const Edge *first = edges->len ? &g_array_index(edges, Edge, 0) : NULL;
        /* One sentence alone is taken for a cut report only in the server's own English. */
        if (closed || edges->len > 1 ||
            (first && g_strstr_len(first->mode_end, first->end - first->mode_end, "blocked by"))) {
            build(text, text + from, edges, closed, finding);
            break;
        }
    }
    return TRUE;
}

const Format POSTGRES_FORMAT = {"eLock", HEADING_LINES, 1536, is_likely, parse};
