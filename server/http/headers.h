/* The syntax of the headers that the API reads. These only look at their input. Any thread. */
#ifndef SERVER_HTTP_HEADERS_H
#define SERVER_HTTP_HEADERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MAX_TAGS = 16,
    MAX_TAG_BYTES = 64
};

struct tags {
    size_t count;
    char each[MAX_TAGS][MAX_TAG_BYTES + 1];
};

/*
 * Reads If-Match or If-None-Match. Quotes are optional, and the W/ or -gzip that a proxy adds is
 * dropped. False if there is no tag, or one is too long or not printable ASCII, or too many.
 */
bool header_tags(const char *value, struct tags *tags);
bool tags_include(const struct tags *tags, const char *tag);

enum range_status {
    RANGE_IGNORED,
    RANGE_OK,
    RANGE_UNSATISFIABLE
};

/* Reads one range of bytes. Anything else is ignored, as RFC 9110 allows. */
enum range_status header_range(const char *value, uint64_t total, uint64_t *offset, uint64_t *size);

/* Whether an Accept-Encoding value, which may be NULL, names a coding and doesn't give it q=0. */
bool header_accepts(const char *value, const char *coding);

/* Whether a Content-Type value, which may be NULL, is of a media type. */
bool header_is_type(const char *value, const char *type);

/* Copies a `; name=value` parameter, quoted or not. False if it is absent or doesn't fit. */
bool header_parameter(const char *value, const char *name, char *output, size_t output_size);

enum metadata_status {
    METADATA_ABSENT,
    METADATA_OK,
    METADATA_MALFORMED /* it isn't base64, or holds a NUL, or doesn't fit */
};

/* Decodes one value of tus's Upload-Metadata, which may be NULL, and is a list of KEY BASE64. */
enum metadata_status header_metadata(const char *value, const char *key, char *output,
                                     size_t output_size);

#endif
