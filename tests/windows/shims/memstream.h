/* open_memstream(), for a file whose every stream is one. */
#ifndef SAVESLOT_TESTS_WINDOWS_MEMSTREAM_H
#define SAVESLOT_TESTS_WINDOWS_MEMSTREAM_H

#include <curl/curl.h>
#include <stdio.h>

FILE *open_memstream(char **data, size_t *size);
size_t memstream_write(const void *bytes, size_t item_size, size_t count, FILE *stream);

#define fwrite memstream_write
#define fflush(stream) 0
#define fclose(stream) 0
#define curl_easy_reset(curl) \
    (curl_easy_reset(curl), curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, memstream_write))

#endif
