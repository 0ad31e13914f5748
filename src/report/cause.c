#include "report/cause.h"

#include "model/error.h"

/* What the conditions ask about, counted over the members. */
typedef struct {
    ReportEngine engine;
    guint cycle;
    guint waiters;
    guint wanted[LOCK_OTHER + 1];
    guint auto_increment;
    guint key_share;
    guint shared_holders; /* of something that they or another member want */
    gboolean one_target;
    gboolean two_indexes;
    gboolean same_statement;
} Facts;

static gboolean is_shared(const Lock *lock)
{
    return lock->mode &&
           (g_str_has_prefix(lock->mode, "shared") || g_str_equal(lock->mode, "key share"));
}

static guint count_shared_holders(const Snapshot *snapshot, const Lock *wanted)
{
    guint count = 0;
    for (guint i = 0; i < snapshot->locks->len; i++) {
        const Lock *lock = &g_array_index(snapshot->locks, Lock, i);
        count += lock->granted && is_shared(lock) && lock_same_target(lock, wanted);
    }
    return count;
}

static Facts facts_of(const Report *report)
{
    const Snapshot *snapshot = report->snapshot;
    g_autoptr(GArray) cycle = snapshot_cycle(snapshot);
    Facts facts = {.engine = report->engine, .cycle = cycle->len, .one_target = TRUE};
    const Lock *first = NULL;
    for (int party = 0; party < (int)snapshot->parties->len; party++) {
        const Lock *lock = snapshot_wanted(snapshot, party);
        if (!lock)
            continue;
        first = first ? first : lock;
        facts.waiters++;
        facts.wanted[lock->kind]++;
        facts.auto_increment += g_strcmp0(lock->mode, "auto-increment") == 0;
        facts.key_share += g_strcmp0(lock->mode, "key share") == 0;
        const char *statement = snapshot_party(snapshot, party)->statement;
        facts.same_statement |=
            lock != first && statement &&
            g_strcmp0(statement, snapshot_party(snapshot, first->owner)->statement) == 0;
        facts.shared_holders += count_shared_holders(snapshot, lock);
        facts.one_target &= lock->kind != LOCK_TRANSACTION && lock_same_target(first, lock);
        facts.two_indexes |= first->table && g_strcmp0(first->table, lock->table) == 0 &&
                             first->index && lock->index && !g_str_equal(first->index, lock->index);
    }
    facts.one_target &= facts.waiters > 1;
    return facts;
}

/* Returns -1 for a word that is no condition. */
static int holds(const Facts *facts, const char *word)
{
    const struct {
        const char *word;
        gboolean value;
    } conditions[] = {
        {"postgres", facts->engine == REPORT_POSTGRES},
        {"innodb", facts->engine == REPORT_MYSQL || facts->engine == REPORT_MARIADB},
        {"sqlserver", facts->engine == REPORT_SQLSERVER},
        {"cycle", facts->cycle > 0},
        {"ring", facts->cycle > 2},
        {"one-target", facts->one_target},
        {"two-indexes", facts->two_indexes},
        {"held-shared", facts->shared_holders > 0},
        {"wants-auto-increment", facts->auto_increment > 0},
        {"same-statement", facts->same_statement},
        {"wants-key-share", facts->key_share > 0},
        {"wants-advisory", facts->wanted[LOCK_ADVISORY] > 0},
        {"wants-table", facts->wanted[LOCK_TABLE] + facts->wanted[LOCK_METADATA] > 0},
        {"wants-gap", facts->wanted[LOCK_INSERT_INTENTION] > 0},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(conditions); i++)
        if (g_str_equal(word, conditions[i].word))
            return conditions[i].value;
    return -1;
}

static gboolean statements_match(const Cause *cause, const Report *report)
{
    guint known = 0;
    gboolean any = !cause->any_statement;
    for (int i = 0; i < (int)report->snapshot->parties->len; i++) {
        const char *statement = snapshot_party(report->snapshot, i)->statement;
        if (!statement)
            continue;
        known++;
        any = any || g_regex_match(cause->any_statement, statement, 0, NULL);
        if (cause->every_statement && !g_regex_match(cause->every_statement, statement, 0, NULL))
            return FALSE;
    }
    return any && (known || !cause->every_statement);
}

const Cause *causes_match(const GPtrArray *causes, const Report *report)
{
    Facts facts = facts_of(report);
    for (guint i = 0; i < causes->len; i++) {
        const Cause *cause = causes->pdata[i];
        char **condition = cause->conditions;
        while (*condition && holds(&facts, *condition) > 0)
            condition++;
        if (!*condition && statements_match(cause, report))
            return cause;
    }
    return NULL;
}

static void cause_free(gpointer data)
{
    Cause *cause = data;
    g_free(cause->name);
    g_free(cause->title);
    g_free(cause->why);
    g_free(cause->fix);
    g_strfreev(cause->lessons);
    g_strfreev(cause->conditions);
    g_clear_pointer(&cause->any_statement, g_regex_unref);
    g_clear_pointer(&cause->every_statement, g_regex_unref);
    g_free(cause);
}

static gboolean read_pattern(GKeyFile *file, const char *name, const char *key, GRegex **regex,
                             GError **error)
{
    g_autofree char *pattern = g_key_file_get_value(file, name, key, NULL);
    return !pattern || (*regex = g_regex_new(
                            pattern, G_REGEX_CASELESS | G_REGEX_DOTALL | G_REGEX_RAW, 0, error));
}

static gboolean read_cause(GKeyFile *file, const char *name, Cause *cause, GError **error)
{
    cause->name = g_strdup(name);
    if (!(cause->title = g_key_file_get_string(file, name, "title", error)) ||
        !(cause->why = g_key_file_get_string(file, name, "why", error)) ||
        !(cause->fix = g_key_file_get_string(file, name, "fix", error)) ||
        !(cause->lessons = g_key_file_get_string_list(file, name, "lessons", NULL, error)) ||
        !(cause->conditions = g_key_file_get_string_list(file, name, "when", NULL, error)))
        return FALSE;
    for (char **condition = cause->conditions; *condition; condition++)
        if (holds(&(Facts){0}, *condition) < 0)
            return fail(error, ERROR_INPUT, "'%s' in [%s] is not a condition", *condition, name);
    return read_pattern(file, name, "any-statement", &cause->any_statement, error) &&
           read_pattern(file, name, "every-statement", &cause->every_statement, error);
}

GPtrArray *causes_load(const char *data_folder, GError **error)
{
    g_autofree char *path = g_build_filename(data_folder, "causes.ini", NULL);
    g_autoptr(GPtrArray) causes = g_ptr_array_new_with_free_func(cause_free);
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GError) problem = NULL;
    g_key_file_set_list_separator(file, ' ');
    g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, &problem);
    g_auto(GStrv) names = g_key_file_get_groups(file, NULL);
    for (char **name = names; !problem && *name; name++) {
        g_ptr_array_add(causes, g_new0(Cause, 1));
        read_cause(file, *name, causes->pdata[causes->len - 1], &problem);
    }
    if (!problem)
        return g_steal_pointer(&causes);
    fail(error, ERROR_INPUT, "%s: %s", path, problem->message);
    return NULL;
}
