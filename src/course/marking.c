#include "course/marking.h"

#include "engine/folder.h"
#include "engine/interrupt.h"
#include "lab/crew.h"
#include "model/error.h"

#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TICK_MS = 200,
    CLEANING_SECONDS = 15, /* for a used server to be ready again */
    MAX_GROWTH_MB = 256,
    WORN_MB = 64, /* a server that has grown by this much is not used again */
};

/* SQL that may leave something in a server that emptying the database does not remove, or that
 * may hide such SQL in a string. A false alarm costs only the start of a server. */
#define LEAVES_TRACES                                                                              \
    "alter(?!\\s+table\\b)|drop(?!\\s+(table|index)\\b)|xa\\b|prepare|execute|function|procedure|" \
    "event\\b|grant|revoke|password|role\\b|kill|_backend|\\bdo\\b(?!\\s+(nothing|update)\\b)"

typedef struct {
    Marker marker;
    Paper *paper;     /* in hand, or NULL */
    guint place;      /* of that paper */
    gboolean running; /* the answer has begun */
    gboolean used;    /* another answer has run here before */
    gint64 since;     /* when it was given the paper, or began the answer */
    char *folder;     /* its server's */
    gint64 first_size;
} Desk;

typedef struct {
    const GPtrArray *papers;
    MarkingOptions options;
    guint next;
    guint done;
} Marking;

static gint64 folder_megabytes(char *folder)
{
    gint64 blocks = 0;
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (const FTSENT *entry; walk && (entry = fts_read(walk));)
        blocks += entry->fts_info == FTS_F ? entry->fts_statp->st_blocks : 0;
    if (walk)
        fts_close(walk);
    return blocks * S_BLKSIZE >> 20;
}

static void clear_desk(Desk *desk)
{
    marker_stop(&desk->marker);
    /* A marker that was killed has left it. */
    if (desk->folder && access(desk->folder, F_OK) == 0)
        folder_remove_tree(desk->folder);
    g_free(desk->folder);
    *desk = (Desk){0};
}

static gboolean give(const Marking *marking, Desk *desk, guint place, GError **error)
{
    if (!desk->marker.pid &&
        !marker_start(&desk->marker, marking->papers, marking->options.step_seconds, error))
        return FALSE;
    desk->paper = marking->papers->pdata[place];
    desk->place = place;
    desk->running = FALSE;
    desk->since = g_get_monotonic_time();
    marker_give(&desk->marker, place);
    return TRUE;
}

/* Takes the reason. */
static void fail_paper(Marking *marking, Desk *desk, char *reason)
{
    desk->paper->reason = reason;
    marking->done++;
    clear_desk(desk);
}

/* An answer is blamed for trouble only on a server that no other answer has touched. */
static gboolean meet_trouble(Marking *marking, Desk *desk, const char *what, GError **error)
{
    if (desk->used) {
        guint place = desk->place;
        clear_desk(desk);
        return give(marking, desk, place, error);
    }
    if (!desk->running)
        return fail(error, ERROR_SERVER, "%s", what);
    fail_paper(marking, desk,
               g_strdup_printf("it damaged or stopped the server that checked it (%s)", what));
    return TRUE;
}

static void begin_answer(Desk *desk, const char *folder)
{
    if (g_strcmp0(folder, desk->folder) != 0) {
        g_free(desk->folder);
        desk->folder = g_strdup(folder);
        desk->first_size = folder_megabytes(desk->folder);
    }
    desk->running = TRUE;
    desk->since = g_get_monotonic_time();
}

static void take_verdict(Marking *marking, Desk *desk, const json_t *verdict)
{
    Paper *paper = g_steal_pointer(&desk->paper);
    paper->passed = json_is_true(json_object_get(verdict, "passed"));
    paper->reason = g_strdup(json_string_value(json_object_get(verdict, "reason")));
    paper->schedule = g_strdup(json_string_value(json_object_get(verdict, "schedule")));
    marking->done++;
    desk->used = TRUE;
    if (json_is_true(json_object_get(verdict, "stuck")) ||
        g_regex_match_simple(LEAVES_TRACES, paper->text, G_REGEX_CASELESS, 0) ||
        folder_megabytes(desk->folder) - desk->first_size > WORN_MB)
        clear_desk(desk);
}

static gboolean hear(Marking *marking, Desk *desk, GError **error)
{
    g_autoptr(json_t) reply = marker_receive(&desk->marker);
    const char *trouble = json_string_value(json_object_get(reply, "trouble"));
    if (trouble)
        return meet_trouble(marking, desk, trouble, error);
    if (desk->running)
        take_verdict(marking, desk, reply);
    else
        begin_answer(desk, json_string_value(json_object_get(reply, "folder")));
    return TRUE;
}

static gboolean invigilate(Marking *marking, Desk *desk, gint64 now, GError **error)
{
    GTimeSpan taken = now - desk->since;
    if (!desk->running)
        return !desk->used || taken < CLEANING_SECONDS * G_TIME_SPAN_SECOND ||
               meet_trouble(marking, desk, "the server could not be cleaned", error);
    if (taken > marking->options.answer_seconds * G_TIME_SPAN_SECOND)
        fail_paper(marking, desk,
                   g_strdup_printf("it did not finish within %d s; it is too slow, or has too "
                                   "many schedules",
                                   marking->options.answer_seconds));
    else if (taken < TICK_MS * G_TIME_SPAN_MILLISECOND)
        return TRUE;
    else if (access(desk->folder, F_OK) != 0)
        return meet_trouble(marking, desk, "the server had to be replaced", error);
    else if (folder_megabytes(desk->folder) - desk->first_size > MAX_GROWTH_MB)
        fail_paper(marking, desk,
                   g_strdup_printf("it filled more than %d MB of disk", MAX_GROWTH_MB));
    return TRUE;
}

static gboolean take_turn(Marking *marking, Desk *desks, int count, GError **error)
{
    struct pollfd sockets[CREW_MAX_SIZE + INTERRUPT_FDS];
    for (int i = 0; i < count; i++) {
        if (!desks[i].paper && marking->next < marking->papers->len &&
            !give(marking, &desks[i], marking->next++, error))
            return FALSE;
        sockets[i] = (struct pollfd){desks[i].paper ? desks[i].marker.socket : -1, POLLIN, 0};
    }
    interrupt_poll(sockets, count, deadline_in(TICK_MS));
    /* Read once: the time that it takes to clear one desk is not held against the next. */
    gint64 now = g_get_monotonic_time();
    if (!interrupt_check(error))
        return FALSE;
    for (int i = 0; i < count; i++)
        if (desks[i].paper && !(sockets[i].revents ? hear(marking, &desks[i], error)
                                                   : invigilate(marking, &desks[i], now, error)))
            return FALSE;
    return TRUE;
}

gboolean marking_run(const GPtrArray *papers, MarkingOptions options, GError **error)
{
    Marking marking = {.papers = papers, .options = options};
    Desk desks[CREW_MAX_SIZE] = {0};
    int count = MIN(options.jobs ? options.jobs : (int)g_get_num_processors(), CREW_MAX_SIZE);
    gboolean fine = TRUE;
    while (fine && marking.done < papers->len) {
        if (options.progress)
            options.progress(marking.done, papers->len);
        fine = take_turn(&marking, desks, count, error);
    }
    for (int i = 0; i < count; i++)
        clear_desk(&desks[i]);
    return fine;
}
