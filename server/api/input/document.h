/* The names in a game document. SQL checks the rest of it. */
#ifndef SERVER_API_INPUT_DOCUMENT_H
#define SERVER_API_INPUT_DOCUMENT_H

#include "server/api/input/fields.h"

/* A body's text with each name checked and trimmed, each word about display names as a name_key(),
 * and all else as it was written. */
const char *document_cleaned(const struct fields *body);

#endif
