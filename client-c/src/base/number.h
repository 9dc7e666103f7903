/* What saveslot.h's numbers share with the JSON reader. Any thread. */
#ifndef SAVESLOT_BASE_NUMBER_H
#define SAVESLOT_BASE_NUMBER_H

/* The nearest double to a number of any length in JSON's grammar, in any locale. */
double saveslot_decimal_value(const char *text);

#endif
