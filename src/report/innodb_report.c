/* InnoDB's deadlock report, from a status or an error log of any version. It is read as a row of
 * phrases, wherever the lines break and whatever stands before them. The phrases are then written
 * out as the server prints them, for the reader that the live graph uses too. */
#include "report/format.h"

#include "report/innodb_locks.h"

#include <string.h>

enum { MAX_GAP = 4096, MAX_STATEMENT = 64 << 10, MAX_HEADER = 400 };

/* In this pattern a space stands for any white space, and for the marks of a quotation. */
static const char PHRASES[] =
    "(?=[-(*\\dCDHLMRTWd])(?:" /* a quick test of the first character */
    "(?:\\((\\d+)\\) )?(TRANSACTION:)"
    "|(?<!-)(TRANSACTION (?:\\d+ )?\\(?[0-9A-Fa-fx]+\\)?, ACTIVE)"
    "|((?:MySQL|MariaDB) thread id \\d+,(?:.{0,80}?query id \\d+)?)"
    "|((?:RECORD LOCKS space id|TABLE LOCK table) (?s:.{0,600}?)lock(?:_| )mode [A-Z-]+"
    "(?: locks gap before rec)?(?: locks rec but not gap)?(?: insert intention)?(?: waiting)?)"
    "|(Record lock, heap no \\d+|\\b\\d+: (?:len \\d+; hex [^;]{0,200};|SQL (?:NULL|DEFAULT)))"
    "|WE ROLL BACK TRANSACTION \\(?([0-9A-Fa-f]+)"
    "|(---TRANSACTION|\\bTRANSACTIONS\\b|LATEST DETECTED|[Dd]eadlock detected, dumping)"
    "|(\\*\\*\\*|(?:\\(\\d+\\) )?(?:HOLDS THE LOCK|WAITING FOR THIS LOCK)|CONFLICTING WITH))";

typedef enum {
    PHRASE_POSITION = 1,
    PHRASE_HEADING,
    PHRASE_TRANSACTION,
    PHRASE_THREAD,
    PHRASE_LOCK,
    PHRASE_RECORD,
    PHRASE_VICTIM,
    PHRASE_SECTION,
    PHRASE_OTHER_HEADING,
} Phrase;

typedef struct {
    int position; /* as the report numbers it */
    char *statement;
    gboolean has_locks;
} Member;

typedef struct {
    const char *text;
    const char *start; /* of the first member, or NULL */
    const char *end;   /* of the last phrase that belongs to the report */
    GString *lines;
    GString *identity;
    GArray *members;
    const char *heading; /* the last one, if no transaction has followed it yet */
    int position;
    gboolean headed;
    const char *statement; /* where the one that is being read starts */
    const char *prefix;
    gsize prefix_length;
    char *victim;
    gboolean mariadb;
    gboolean ended;
} Reader;

static void member_clear(gpointer member)
{
    g_free(((Member *)member)->statement);
}

static void reader_clear(Reader *reader)
{
    g_string_free(reader->lines, TRUE);
    g_string_free(reader->identity, TRUE);
    g_array_unref(reader->members);
    g_free(reader->victim);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

static Member *last_member(const Reader *reader)
{
    return reader->members->len ? &g_array_index(reader->members, Member, reader->members->len - 1)
                                : NULL;
}

static void add_phrase(GString *lines, const char *at, const char *end)
{
    for (gboolean line_start = FALSE; at < end; at++) {
        line_start = *at == '\n' || (line_start && (*at == '>' || g_ascii_isspace(*at)));
        if (!line_start && !g_ascii_isspace(*at))
            g_string_append_c(lines, *at);
        else if (lines->len && lines->str[lines->len - 1] != ' ')
            g_string_append_c(lines, ' ');
    }
    g_string_append_c(lines, '\n');
}

/* The thread's line ends with a host, a user and a state, and the statement has the next. Where
 * the lines were joined or broken anew, it is found by how it begins. */
static void end_statement(Reader *reader, const char *end)
{
    static GRegex *log_line;
    static GRegex *sql_start;
    const char *start = g_steal_pointer(&reader->statement);
    const char *line = format_line_start(reader->text, end);
    end = line > start && *end ? line : end;
    const char *logged =
        format_search(&log_line, "\\d{4}-\\d\\d-\\d\\d[T ]+[\\d:.+Z-]+ +\\d+ \\[", start, end);
    end = logged ? logged : end;

    const char *next_line = MIN(start + strcspn(start, "\n") + 1, end);
    const char *bare = format_skip_prefix(next_line, reader->prefix, reader->prefix_length);
    bare = bare ? MIN(bare, end) : next_line;
    const char *words = format_search(
        &sql_start,
        "(?i)/"
        "\\*|\\b(?:select|(?:insert|replace)\\s+(?:\\w+\\s+){0,2}?into|delete\\s+(?!from\\s*$)\\S+"
        "|update\\s+(?!update\\b)(?:\\S+\\s+){1,6}?set|call|with|load|alter|create)\\b",
        start, end);
    enum { MAX_REST_OF_THREAD_LINE = 48 };
    gboolean joined = words && words < next_line && bare + strspn(bare, " \t\n") >= end;
    gboolean broken = words && words > bare && words[-1] == '\n' &&
                      words - bare < MAX_REST_OF_THREAD_LINE && g_ascii_islower(*bare);
    last_member(reader)->statement = format_statement(joined || broken ? words : bare, end,
                                                      reader->prefix, reader->prefix_length);
}

static void start_over(Reader *reader)
{
    reader->start = NULL;
    g_string_truncate(reader->lines, 0);
    g_string_truncate(reader->identity, 0);
    g_array_set_size(reader->members, 0);
}

/* Without headings, a report has ended when its last member waits for the first one's lock. */
static gboolean is_closed(const Reader *reader)
{
    g_autoptr(InnodbText) parsed = innodb_text_parse(reader->lines->str);
    if (parsed->transactions->len < 2)
        return FALSE;
    const InnodbTransaction *first = parsed->transactions->pdata[0];
    const InnodbLock *wanted =
        innodb_wanted_lock(parsed->transactions->pdata[parsed->transactions->len - 1]);
    for (guint i = 0; wanted && i < first->locks->len; i++)
        if ((i == 0 || !((InnodbLock *)first->locks->pdata[i])->waiting) &&
            innodb_lock_blocks(first->locks->pdata[i], wanted))
            return TRUE;
    return FALSE;
}

static void read_transaction(Reader *reader, const char *start, const char *end)
{
    const char *heading = g_steal_pointer(&reader->heading);
    /* A transaction with no heading and no locks is from another section, such as a key error. */
    if (reader->start && !reader->headed && !last_member(reader)->has_locks)
        start_over(reader);
    reader->ended = reader->start && ((heading ? reader->position == 1 : is_closed(reader)) ||
                                      reader->members->len == MAX_MEMBERS);
    if (reader->ended)
        return;
    if (!reader->start) {
        reader->start = heading ? heading : start;
        reader->headed = heading != NULL;
        reader->prefix = format_line_start(reader->text, start);
        reader->prefix_length = (gsize)MIN(start - reader->prefix, MAX_HEADER);
    }
    Member member = {.position = heading && reader->position ? reader->position
                                                             : (int)reader->members->len + 1};
    g_array_append_val(reader->members, member);
    add_phrase(reader->lines, start, end);
    add_phrase(reader->identity, start, end);
    reader->end = end;
}

static void read_phrase(Reader *reader, const GMatchInfo *match, const char *start, const char *end)
{
    Phrase phrase = (Phrase)(g_match_info_get_match_count(match) - 1);
    if (reader->statement)
        end_statement(reader, start);
    if (phrase == PHRASE_HEADING) {
        g_autofree char *digits = g_match_info_fetch(match, PHRASE_POSITION);
        reader->position = (int)MIN(g_ascii_strtoull(digits, NULL, 10), MAX_MEMBERS);
        reader->heading = start;
    } else if (phrase == PHRASE_TRANSACTION) {
        read_transaction(reader, start, end);
    } else if (!reader->start || phrase == PHRASE_OTHER_HEADING) {
        return;
    } else if (phrase == PHRASE_SECTION) {
        reader->ended = reader->headed || last_member(reader)->has_locks;
        if (!reader->ended)
            start_over(reader);
    } else if (phrase == PHRASE_VICTIM) {
        reader->victim = g_match_info_fetch(match, PHRASE_VICTIM);
        reader->ended = TRUE;
        reader->end = end + (*end == ')');
    } else {
        add_phrase(reader->lines, start, end);
        reader->end = end;
        last_member(reader)->has_locks |= phrase == PHRASE_LOCK;
        if (phrase == PHRASE_THREAD && !last_member(reader)->statement) {
            add_phrase(reader->identity, start, end);
            reader->mariadb |= g_str_has_prefix(start, "MariaDB");
            reader->statement = end;
        }
    }
}

static const GRegex *phrases(void)
{
    static GRegex *slot;
    if (slot)
        return slot;
    g_autoptr(GString) pattern = g_string_new(PHRASES);
    g_string_replace(pattern, " ", "[\\s>]+", 0);
    return format_regex(&slot, pattern->str);
}

static gboolean is_likely(const char *all, const char *hit)
{
    enum { ID_LENGTH = 48 };
    /* A comma comes first, and then white space in any of its disguises. */
    const char *near = hit - MIN(hit - all, 8);
    if (hit == all || hit[-1] == '\'' || !memchr(near, ',', (gsize)(hit - near)))
        return FALSE;
    const char *start = hit - MIN(hit - all, ID_LENGTH);
    const char *word = g_strrstr_len(start, hit - start, "TRANSACTION");
    return word && (word == all || word[-1] != '-');
}

static gboolean parse(const char *text, gsize from, Finding *finding, G_GNUC_UNUSED GError **error)
{
    g_auto(Reader) reader = {.text = text,
                             .lines = g_string_new(NULL),
                             .identity = g_string_new("innodb\n"),
                             .members = g_array_new(FALSE, FALSE, sizeof(Member))};
    g_array_set_clear_func(reader.members, member_clear);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(phrases(), text, -1, (int)from, 0, &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start;
        int end;
        g_match_info_fetch_pos(match, 0, &start, &end);
        reader.ended = reader.start &&
                       text + start - reader.end > (reader.statement ? MAX_STATEMENT : MAX_GAP);
        if (!reader.ended)
            read_phrase(&reader, match, text + start, text + end);
        if (reader.ended)
            break;
    }
    if (!reader.start)
        return TRUE;
    if (reader.statement) {
        reader.end = reader.statement + strnlen(reader.statement, MAX_GAP);
        end_statement(&reader, reader.end);
    }
    finding->may_go_on = !reader.ended && strnlen(reader.end, MAX_GAP) < MAX_GAP;
    if (!reader.headed && !g_array_index(reader.members, Member, 0).has_locks)
        return TRUE;

    const char *header = reader.start - MIN(reader.start - (text + from), MAX_HEADER);
    const char *title = g_strrstr_len(header, reader.start - header, "DEADLOCK");
    header = title ? title : MAX(header, format_line_start(text, reader.start));
    if (!title && header > text + from)
        header = MAX(format_line_start(text, header - 1), text + from);
    finding->start = (gsize)(header - text);
    finding->end = (gsize)(reader.end - text);

    g_autoptr(InnodbText) parsed = innodb_text_parse(reader.lines->str);
    Report *report = finding->report = report_new(reader.mariadb ? REPORT_MARIADB : REPORT_MYSQL);
    report->time = format_find_time(header, reader.start);
    report->identity = g_utf8_make_valid(reader.identity->str, -1);
    for (guint i = 0; i < parsed->transactions->len && i < reader.members->len; i++) {
        const Member *member = &g_array_index(reader.members, Member, i);
        const InnodbTransaction *transaction = parsed->transactions->pdata[i];
        g_autofree char *name = g_strdup_printf("%d", member->position);
        Party *party = snapshot_party(
            report->snapshot, snapshot_add_party(report->snapshot, transaction->thread, name));
        party->position = member->position;
        party->statement = snapshot_keep(report->snapshot, member->statement);
        /* Some builds name the victim by its id. A search that goes too deep has only the one. */
        party->victim = g_strcmp0(reader.victim, name) == 0 ||
                        (reader.victim && strlen(reader.victim) > 3 &&
                         g_str_equal(reader.victim, transaction->id)) ||
                        g_strstr_len(header, reader.start - header, "TOO DEEP");
    }
    innodb_report_add_locks(report->snapshot, parsed, reader.victim != NULL);
    return TRUE;
}

const Format INNODB_FORMAT = {"ACTIVE", 10, 8 << 10, is_likely, parse};
