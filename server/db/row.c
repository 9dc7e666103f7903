/* Reading the current row of a call's result. */
#include "server/db/session.h"

#include <string.h>

const void *db_get_bytes(const struct db *db, const char *column, size_t *size)
{
    int number = PQfnumber(db->result, column);
    bool is_present =
        number >= 0 && PQntuples(db->result) > 0 && !PQgetisnull(db->result, 0, number);
    *size = is_present ? (size_t)PQgetlength(db->result, 0, number) : 0;
    return is_present ? PQgetvalue(db->result, 0, number) : NULL;
}

/* libpq ends every value with a NUL, binary ones too. */
const char *db_get_text(const struct db *db, const char *column)
{
    return db_get_bytes(db, column, &(size_t){0});
}

int64_t db_get_number(const struct db *db, const char *column)
{
    size_t size;
    const unsigned char *bytes = db_get_bytes(db, column, &size);
    uint64_t number = size > 0 && bytes[0] >= 0x80 ? UINT64_MAX : 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[i];
    return (int64_t)number;
}

bool db_copy(const struct db *db, const char *column, void *bytes, size_t size)
{
    size_t found;
    const void *value = db_get_bytes(db, column, &found);
    if (!value || found != size)
        return false;
    memcpy(bytes, value, size);
    return true;
}
