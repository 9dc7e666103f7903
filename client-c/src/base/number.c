/* Numbers as text. Nothing here shows the C library a decimal point, so no locale can matter. */
#include "common/json.h"
#include "saveslot.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

saveslot_number saveslot_number_from_integer(int64_t value)
{
    saveslot_number number = {""};
    snprintf(number.text, sizeof number.text, "%" PRId64, value);
    return number;
}

static saveslot_number with_digits(double value, int digits)
{
    char local[sizeof(saveslot_number)];
    snprintf(local, sizeof local, "%.*g", digits, value);

    /* Whatever is not a digit, a sign or the exponent is the locale's point, of any length. */
    saveslot_number number = {""};
    char *out = number.text;
    for (const char *at = local; *at; at++) {
        if (strchr("0123456789+-e", *at))
            *out++ = *at;
        else if (out == number.text || out[-1] != '.')
            *out++ = '.';
    }
    return number;
}

saveslot_number saveslot_number_from_double(double value)
{
    if (!(value >= -DBL_MAX && value <= DBL_MAX))
        return (saveslot_number){"not finite"};
    for (int digits = 15; digits < 17; digits++)
        if (saveslot_number_to_double(with_digits(value, digits)) == value)
            return with_digits(value, digits);
    return with_digits(value, 17);
}

double saveslot_number_to_double(saveslot_number number)
{
    number.text[sizeof number.text - 1] = '\0';
    return saveslot_decimal_value(number.text);
}

/* The exponent moves the point, and what is then before it is read as it stands. */
int64_t saveslot_number_to_integer(saveslot_number number)
{
    enum {
        SATURATING_EXPONENT = sizeof number.text + 20
    };
    number.text[sizeof number.text - 1] = '\0';
    const char *digit = number.text + (*number.text == '-');
    const char *mark = strpbrk(digit, "eE");
    long exponent = mark ? strtol(mark + 1, NULL, 10) : 0;
    long whole_digits = (long)strspn(digit, "0123456789") +
                        (exponent < SATURATING_EXPONENT ? exponent : SATURATING_EXPONENT);

    char whole[sizeof number.text + SATURATING_EXPONENT + 2] = {*number.text == '-' ? '-' : '+'};
    for (long i = 1; i <= whole_digits; i++) {
        digit += *digit == '.';
        whole[i] = (char)(*digit >= '0' && *digit <= '9' ? *digit++ : '0');
    }
    return strtoll(whole, NULL, 10);
}
