#include "engine/engine.h"

#include "engine/innodb.h"
#include "engine/postgres.h"

const Engine *engine_get(Dialect dialect)
{
    static const Engine *const engines[DIALECT_COUNT] = {
        [DIALECT_POSTGRES] = &POSTGRES_ENGINE,
        [DIALECT_MYSQL] = &MYSQL_ENGINE,
        [DIALECT_MARIADB] = &MARIADB_ENGINE,
    };
    return engines[dialect];
}
