#include "tests/support/clock.h"

#include "tests/support/files.h"
#include "tests/support/sql.h"

static void run_sql(const char *database, const char *statements)
{
    sql(&(struct server){.database = database}, statements);
}

char *database_create_with_clock(void)
{
    char *database = database_create();
    run_sql(database, file_read("tests/support/clock.sql").data);
    return database;
}

void clock_advance(const char *database, int64_t seconds)
{
    run_sql(database, textf("SELECT test_clock.advance('%lld seconds')", (long long)seconds));
}

void clock_set(const char *database, const char *time)
{
    run_sql(database, textf("SELECT test_clock.set('%s')", time));
}
