#include "saveslot_fields.h"
#include "tests/support/support.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>

TEST(a_decimal_comma_locale_changes_no_field)
{
    const char *folder = temp_folder();
    expect_exit(run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", textf("%s/de_DE", folder)), 0);
    setenv("LOCPATH", folder, 1);
    ck_assert(setlocale(LC_ALL, "de_DE"));
    ck_assert_str_eq(textf("%.1f", 1.5), "1,5");

    struct point {
        float x;
        double y;
    } point = {0.1F, 1234.5}, back;
    const saveslot_field fields[] = {SAVESLOT_FIELD(struct point, x, SAVESLOT_REAL(0)),
                                     SAVESLOT_FIELD(struct point, y, SAVESLOT_REAL(0)),
                                     SAVESLOT_END};
    char *json;
    ck_assert(!saveslot_fields_write(fields, &point, NULL, &json, NULL));
    ck_assert_str_eq(json, "{\"x\":0.1,\"y\":1234.5}");
    ck_assert(!saveslot_fields_read(fields, &back, NULL, json, strlen(json), NULL));
    ck_assert(back.x == point.x && back.y == point.y);
    saveslot_free(json);
}
