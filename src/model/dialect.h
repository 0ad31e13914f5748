/* The engines as lessons and users name them. How to talk to one is in engine/. */
#pragma once

#include <glib.h>

typedef enum { DIALECT_POSTGRES, DIALECT_MYSQL, DIALECT_MARIADB, DIALECT_COUNT } Dialect;

typedef guint DialectSet;

#define DIALECT_BIT(dialect) (1U << (guint)(dialect))
#define DIALECTS_POSTGRES DIALECT_BIT(DIALECT_POSTGRES)
#define DIALECTS_INNODB (DIALECT_BIT(DIALECT_MYSQL) | DIALECT_BIT(DIALECT_MARIADB))
#define DIALECTS_ALL (DIALECTS_POSTGRES | DIALECTS_INNODB)

const char *dialect_name(Dialect dialect);  /* "postgres" */
const char *dialect_title(Dialect dialect); /* "PostgreSQL" */

/* These take the name or the title, in any case. */
gboolean dialect_parse(const char *word, Dialect *dialect);
DialectSet dialect_set_parse(const char *word); /* also "innodb"; empty for an unknown word */
