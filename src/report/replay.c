/* Makes one guess into a scenario: tables and rows, a statement that takes each held lock, and
 * then the statements that were waiting. */
#include "report/replay.h"

#include "model/sql.h"
#include "report/schema.h"
#include "report/statement.h"

#include <string.h>

const char REPLAY_INFERRED[] =
    "Inferred: the report does not have this statement, only the lock that it led to.";
const char REPLAY_REPORTED[] = "From the report.";
const char REPLAY_STAND_IN[] =
    "A stand-in for the report's statement, which asks for a lock of the same kind.";

typedef struct {
    const Lock *wanted;
    const Lock *blocking; /* the next member's lock in its way, if the report shows it */
    GStrv key;            /* the wanted key's literals */
    Statement *statement;
    Table *table; /* where it waits; NULL for an advisory lock */
    Index *index;
    char *hold; /* what the next member ran to take the lock, or NULL */
} Member;

typedef struct {
    const Guess *guess;
    Dialect dialect;
    int count;
    Member members[MAX_SESSIONS];
    GPtrArray *schema;
} Plan;

static void plan_clear(Plan *plan)
{
    for (int i = 0; i < plan->count; i++) {
        g_strfreev(plan->members[i].key);
        g_clear_pointer(&plan->members[i].statement, statement_free);
        g_free(plan->members[i].hold);
    }
    g_ptr_array_unref(plan->schema);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Plan, plan_clear)

static gboolean on_postgres(const Plan *plan)
{
    return plan->dialect == DIALECT_POSTGRES;
}

static const char *locking_clause(const Plan *plan, const char *mode)
{
    if (g_strcmp0(mode, "key share") == 0 && on_postgres(plan))
        return "FOR KEY SHARE";
    if (g_strcmp0(mode, "shared") == 0)
        return on_postgres(plan) ? "FOR SHARE" : "LOCK IN SHARE MODE";
    return "FOR UPDATE";
}

static char *lock_table(const char *quoted, const char *mode)
{
    static const char *const names[][2] = {{"read intent", "access share"},
                                           {"lock intent", "row share"},
                                           {"write intent", "row exclusive"},
                                           {"shared", "share"},
                                           {"share update exclusive", "share update exclusive"},
                                           {"share row exclusive", "share row exclusive"},
                                           {"exclusive", "exclusive"}};
    const char *name = "access exclusive";
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++)
        name = g_strcmp0(mode, names[i][0]) == 0 ? names[i][1] : name;
    g_autofree char *upper = g_ascii_strup(name, -1);
    return g_strdup_printf("LOCK TABLE %s IN %s MODE", quoted, upper);
}

static gboolean has_numeric_key(const Lock *lock)
{
    return lock->key && *lock->key && !lock->key[strspn(lock->key, G_CSET_DIGITS "-, ")];
}

static char *advisory_lock(const Lock *lock)
{
    return has_numeric_key(lock) ? g_strdup_printf("SELECT pg_advisory_xact_lock(%s)", lock->key)
                                 : NULL;
}

static char *stand_in_for(const Plan *plan, int index, const char *reported)
{
    const Lock *lock = plan->members[index].wanted;
    int row = 0;
    while (row < index &&
           (lock->kind == LOCK_TRANSACTION || !lock_same_target(plan->members[row].wanted, lock) ||
            plan->guess->tweak == TWEAK_SPREAD))
        row++;
    g_autofree char *named =
        reported && on_postgres(plan) ? sql_target_table(reported, plan->dialect) : NULL;
    g_autofree char *numbered = g_strdup_printf("table_%d", lock->kind == LOCK_TABLE ? row + 1 : 1);
    g_autofree char *table = schema_quote(lock->table ? lock->table
                                          : named     ? named
                                                      : numbered,
                                          plan->dialect);
    g_autofree char *name = lock_is_in_secondary_index(lock) && !on_postgres(plan)
                                ? g_strconcat(lock->index, "_key", NULL)
                                : g_strdup("id");
    g_autofree char *column = schema_quote(name, plan->dialect);
    if (on_postgres(plan) && lock->kind == LOCK_ADVISORY && has_numeric_key(lock))
        return advisory_lock(lock);
    if (on_postgres(plan) && lock->kind == LOCK_TABLE)
        return lock_table(table, lock->mode);
    if (lock->kind == LOCK_INSERT_INTENTION ||
        (on_postgres(plan) && lock->kind == LOCK_OTHER && !lock->mode))
        return g_strdup_printf("INSERT INTO %s (%s) VALUES (%d)", table, column,
                               10 * (row + 1) + index + 1);
    return g_strdup_printf("SELECT * FROM %s WHERE %s = %d %s", table, column, 10 * (row + 1),
                           locking_clause(plan, lock->mode));
}

/* The column that some statement on this table gives that value. */
static const char *column_with(const Plan *plan, const Table *table, const char *literal)
{
    g_autofree char *wanted = sql_unquote(literal);
    for (int i = 0; i < plan->count; i++) {
        const Statement *statement = plan->members[i].statement;
        for (guint j = 0;
             g_strcmp0(statement->table, table->name) == 0 && j < statement->fields->len; j++) {
            const Field *field = statement->fields->pdata[j];
            for (guint k = 0; k < field->values->len; k++) {
                g_autofree char *value = sql_unquote(field->values->pdata[k]);
                if (g_str_equal(value, wanted))
                    return field->name;
            }
        }
    }
    return NULL;
}

static void add_index_column(const Member *member, const char *name, const char *example)
{
    if (!name || g_ptr_array_find_with_equal_func(member->index->columns, name, g_str_equal, NULL))
        return;
    table_use_column(member->table, name, example);
    g_ptr_array_add(member->index->columns, g_strdup(name));
}

/* Without a key to go by: the columns that the index is named after, else the first that picks
 * rows. */
static void guess_index_columns(const Member *member)
{
    const GPtrArray *fields = member->statement->fields;
    const char *first = NULL;
    for (guint i = 0; i < fields->len; i++) {
        const Field *field = fields->pdata[i];
        g_autofree char *stem = g_strndup(field->name, strcspn(field->name, "_"));
        gboolean is_id = g_str_equal(field->name, "id");
        if (!field->values->len)
            continue;
        first = !first || (is_id && !member->index->name) ? field->name : first;
        if (member->index->name && !is_id && strlen(stem) > 2 && strstr(member->index->name, stem))
            add_index_column(member, field->name, NULL);
    }
    if (!member->index->columns->len)
        add_index_column(member, first ? first : "id", first ? NULL : "1");
}

static void choose_index(const Plan *plan, Member *member)
{
    const Lock *lock = member->wanted;
    gboolean secondary = lock_is_in_secondary_index(lock) && !on_postgres(plan);
    member->index = table_index(member->table, secondary ? lock->index : NULL);
    if (member->index->columns->len)
        return;
    for (guint i = 0; i < member->statement->conflict->len; i++)
        add_index_column(member, member->statement->conflict->pdata[i], NULL);
    /* The key of a gap is the next row's, and a secondary key ends with the primary one. */
    guint known = lock->kind == LOCK_INSERT_INTENTION ? 0 : g_strv_length(member->key);
    for (guint i = 0; i + (guint)secondary < known; i++)
        add_index_column(member, column_with(plan, member->table, member->key[i]), member->key[i]);
    if (!member->index->columns->len && known && !secondary && !member->statement->inserts)
        add_index_column(member, "id", member->key[0]);
    if (!member->index->columns->len)
        guess_index_columns(member);
    gboolean seems_unique =
        member->statement->inserts ? lock->kind != LOCK_INSERT_INTENTION : lock->kind == LOCK_ROW;
    if (secondary)
        member->index->unique = seems_unique != (plan->guess->tweak == TWEAK_UNIQUE);
}

/* The row that the member's statement is after. */
static Row *wanted_row(const Plan *plan, int index)
{
    const Member *member = &plan->members[index];
    g_assert(member->index);
    Row *row = row_new();
    for (guint i = 0; i < member->statement->fields->len; i++) {
        const Field *field = member->statement->fields->pdata[i];
        guint which = plan->guess->tweak == TWEAK_SPREAD ? (guint)index : 0;
        if (field->values->len)
            row_set(row, field->name, field->values->pdata[which % field->values->len]);
    }
    for (guint i = 0; i < member->index->columns->len; i++) {
        g_autofree char *number = g_strdup_printf("%d", index + 1);
        /* Only a number or a plain string is taken from a report's key. */
        gboolean usable =
            i < g_strv_length(member->key) && !strchr(member->key[i], '\\') &&
            (*member->key[i] == '\'' || !member->key[i][strspn(member->key[i], "-" G_CSET_DIGITS)]);
        row_set(row, member->index->columns->pdata[i], usable ? member->key[i] : number);
    }
    return row;
}

/* An insert that waits in another table is checking a foreign key there. */
static void point_at_parent(const Plan *plan, Member *member, const char *parent)
{
    choose_index(plan, member);
    g_assert(member->index);
    const char *column = member->index->columns->pdata[0];
    g_autofree char *quoted = schema_quote(column, plan->dialect);
    g_autofree char *quoted_parent = schema_quote(parent, plan->dialect);
    g_free(member->table->reference);
    member->table->reference =
        g_strdup_printf("FOREIGN KEY (%s) REFERENCES %s (%s)", quoted, quoted_parent, quoted);
    const char *example = g_hash_table_lookup(member->table->examples, column);
    member->table = schema_table(plan->schema, parent);
    member->index = table_index(member->table, NULL);
    add_index_column(member, column, example);
}

/* The table in which this member, or one with the same table, waits if that is not its own. */
static const char *parent_of(const Plan *plan, const Member *member)
{
    for (int i = 0; i < plan->count; i++) {
        const Member *other = &plan->members[i];
        if (member->statement->inserts && other->wanted->table &&
            g_strcmp0(other->statement->table, member->statement->table) == 0 &&
            !g_str_equal(other->wanted->table, member->statement->table) &&
            (other == member || !member->wanted->table))
            return other->wanted->table;
    }
    return NULL;
}

static char *hold_table(const Plan *plan, const Member *member, const char *quoted)
{
    const char *mode = member->wanted->mode ? member->wanted->mode : "";
    if (g_str_equal(mode, "read intent") || g_str_equal(mode, "lock intent"))
        return lock_table(quoted, "access exclusive");
    gboolean weak =
        g_str_equal(mode, "write intent") || g_str_equal(mode, "share update exclusive");
    return lock_table(quoted,
                      weak || plan->guess->tweak == TWEAK_SHARED ? "shared" : "write intent");
}

static void plan_hold(Plan *plan, int index)
{
    Member *member = &plan->members[index];
    const Lock *lock = member->wanted;
    if (!member->table) {
        member->hold = advisory_lock(lock);
        return;
    }
    g_autofree char *table = schema_quote(member->table->name, plan->dialect);
    if (lock->kind == LOCK_TABLE && on_postgres(plan)) {
        member->hold = hold_table(plan, member, table);
        return;
    }
    g_autoptr(GHashTable) row = wanted_row(plan, index);
    gboolean own_table = g_str_equal(member->table->name, member->statement->table);
    if (on_postgres(plan) && member->statement->inserts && own_table && lock->kind != LOCK_ROW) {
        member->hold = row_insert(member->table, row, plan->dialect);
        return;
    }
    const char *mode = member->blocking ? member->blocking->mode : NULL;
    if (!mode && plan->guess->tweak == TWEAK_SHARED)
        mode = "shared";
    g_autofree char *condition = row_condition(row, member->index, plan->dialect);
    member->hold = g_strdup_printf("SELECT * FROM %s WHERE %s %s", table, condition,
                                   locking_clause(plan, mode));
    if (lock->kind != LOCK_INSERT_INTENTION)
        table_add_row(member->table, g_steal_pointer(&row), member->index);
}

static gboolean read_members(Plan *plan, const Report *report, const GArray *cycle)
{
    for (; plan->count < (int)cycle->len; plan->count++) {
        Member *member = &plan->members[plan->count];
        member->wanted = snapshot_wanted(report->snapshot, g_array_index(cycle, int, plan->count));
        if (!member->wanted)
            return FALSE;
        member->blocking = snapshot_blocking(
            report->snapshot, g_array_index(cycle, int, (guint)(plan->count + 1) % cycle->len),
            member->wanted);
        member->key = plan->guess->stand_ins ? g_new0(char *, 1) : lock_key_values(member->wanted);
    }
    for (int i = 0; i < plan->count; i++) {
        Member *member = &plan->members[i];
        const char *reported =
            snapshot_party(report->snapshot, g_array_index(cycle, int, i))->statement;
        g_autofree char *sql =
            plan->guess->stand_ins ? stand_in_for(plan, i, reported) : g_strdup(reported);
        member->statement = sql ? statement_read(sql, plan->dialect) : NULL;
        if (!member->statement ||
            (!member->statement->table && member->wanted->kind != LOCK_ADVISORY))
            return FALSE;
        if (member->statement->table)
            member->table = schema_table(plan->schema, member->statement->table);
        for (guint j = 0; member->table && j < member->statement->fields->len; j++) {
            const Field *field = member->statement->fields->pdata[j];
            table_use_column(member->table, field->name, field->example);
        }
    }
    return TRUE;
}

static void add_set_up(Scenario *scenario, char *sql)
{
    g_ptr_array_add(scenario->setup, instruction_new(INSTRUCTION_STATEMENT, sql));
    g_free(sql);
}

static void write_set_up(const Plan *plan, Scenario *scenario, const Scenario *schema)
{
    if (schema)
        scenario_inherit(scenario, schema);
    /* Backwards, because a parent is added after its child. */
    for (guint i = plan->schema->len; i-- > 0;) {
        const Table *table = plan->schema->pdata[i];
        if (!schema)
            add_set_up(scenario, table_definition(table, plan->dialect));
        for (guint j = 0; j < table->rows->len; j++) {
            g_autofree char *insert = row_insert(table, table->rows->pdata[j], plan->dialect);
            add_set_up(scenario,
                       schema ? row_insert_if_possible(insert, plan->dialect) : g_strdup(insert));
        }
    }
}

static void add_step(Scenario *scenario, int session, const char *sql, const char *source)
{
    Instruction *statement = instruction_new(INSTRUCTION_STATEMENT, sql);
    statement->comment = g_strdup(source);
    Step *step = scenario_add_step(scenario, STEP_SCRIPT, session, 0);
    g_ptr_array_add(step->instructions, statement);
    step->statement = statement;
}

Scenario *replay_scenario(const Report *report, const Guess *guess, Dialect dialect,
                          const Scenario *schema)
{
    g_autoptr(GArray) cycle = snapshot_cycle(report->snapshot);
    g_auto(Plan) plan = {.guess = guess, .dialect = dialect, .schema = schema_new()};
    if (!read_members(&plan, report, cycle))
        return NULL;
    for (int i = 0; i < plan.count; i++) {
        Member *member = &plan.members[i];
        const char *parent = member->table ? parent_of(&plan, member) : NULL;
        if (parent)
            point_at_parent(&plan, member, parent);
        else if (member->table && !(member->wanted->kind == LOCK_TABLE && on_postgres(&plan)))
            choose_index(&plan, member);
    }
    for (int i = 0; i < plan.count; i++)
        plan_hold(&plan, i);

    for (guint i = 0; !schema && i < plan.schema->len; i++)
        table_pad(plan.schema->pdata[i]);

    Scenario *scenario = scenario_new(schema ? schema->origin : "the replay");
    /* Stand-ins have columns of their own, which the real tables lack. */
    write_set_up(&plan, scenario, guess->stand_ins ? NULL : schema);
    for (int session = 0; session < plan.count; session++) {
        int waiter = (session + plan.count - 1) % plan.count;
        add_step(scenario, session, "BEGIN", REPLAY_INFERRED);
        if (plan.members[waiter].hold && guess->holds & SESSION_BIT(waiter))
            add_step(scenario, session, plan.members[waiter].hold, REPLAY_INFERRED);
    }
    for (int i = 0; i < plan.count; i++) {
        const Statement *last = plan.members[guess->order[i]].statement;
        g_assert(last);
        add_step(scenario, guess->order[i], last->sql,
                 guess->stand_ins ? REPLAY_STAND_IN : REPLAY_REPORTED);
    }
    return scenario;
}
