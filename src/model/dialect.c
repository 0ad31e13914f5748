#include "model/dialect.h"

static const struct {
    const char *name;
    const char *title;
} DIALECTS[DIALECT_COUNT] = {
    [DIALECT_POSTGRES] = {"postgres", "PostgreSQL"},
    [DIALECT_MYSQL] = {"mysql", "MySQL"},
    [DIALECT_MARIADB] = {"mariadb", "MariaDB"},
};

const char *dialect_name(Dialect dialect)
{
    return DIALECTS[dialect].name;
}

const char *dialect_title(Dialect dialect)
{
    return DIALECTS[dialect].title;
}

gboolean dialect_parse(const char *word, Dialect *dialect)
{
    for (Dialect each = 0; each < DIALECT_COUNT; each++) {
        if (g_ascii_strcasecmp(word, DIALECTS[each].name) == 0 ||
            g_ascii_strcasecmp(word, DIALECTS[each].title) == 0) {
            *dialect = each;
            return TRUE;
        }
    }
    return FALSE;
}

DialectSet dialect_set_parse(const char *word)
{
    Dialect dialect;
    if (dialect_parse(word, &dialect))
        return DIALECT_BIT(dialect);
    return g_ascii_strcasecmp(word, "innodb") == 0 ? DIALECTS_INNODB : 0;
}
