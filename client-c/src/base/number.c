/* Numbers as text. Nothing here shows the C library a decimal point, so no locale can matter. */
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
    /* 1.25e3 is read as 125e1. */
    number.text[sizeof number.text - 1] = '\0';
    int whole = (int)strspn(number.text, "-0123456789");
    const char *fraction = number.text + whole + (number.text[whole] == '.');
    int places = (int)strspn(fraction, "0123456789");
    long exponent = fraction[places] ? strtol(fraction + places + 1, NULL, 10) : 0;
    char plain[2 * sizeof number.text];
    snprintf(plain, sizeof plain, "%.*s%.*se%ld", whole, number.text, places, fraction,
             (exponent < -9999 ? -9999 : exponent) - places);
    return strtod(plain, NULL);
}

int64_t saveslot_number_to_integer(saveslot_number number)
{
    number.text[sizeof number.text - 1] = '\0';
    if (!strpbrk(number.text, "eE"))
        return strtoll(number.text, NULL, 10);
    double value = saveslot_number_to_double(number);
    return value >= 0x1p63 ? INT64_MAX : value <= -0x1p63 ? INT64_MIN : (int64_t)value;
}
