/*
 * libmicrohttpd 0.9.75 accepts framing that a proxy may read differently, which smuggles requests.
 */
#include "server/http/framing.h"

#include "server/base/text.h"

#include <string.h>

static enum MHD_Result copy_header(void *context, enum MHD_ValueKind kind, const char *name,
                                   const char *value)
{
    (void)kind;
    struct request *request = context;
    /*
     * libmicrohttpd appends a folded line to a copy of the name, at a higher address than the
     * value.
     */
    bool was_folded = value && (uintptr_t)name > (uintptr_t)value;
    if (was_folded || !*name || strpbrk(name, " \t\r\v\f") || (value && strchr(value, '\r')))
        request_fail(request, "bad_request",
                     "Write each header on one line, with no space before its colon.");
    value = value ? value + strspn(value, " \t") : "";
    size_t length = strlen(value);
    while (length > 0 && strchr(" \t", value[length - 1]))
        length--;
    buffer_append(&request->headers, name, strlen(name) + 1);
    buffer_append(&request->headers, value, length);
    buffer_append(&request->headers, "", 1);
    return MHD_YES;
}

bool framing_read(struct exchange *exchange, const char *http_version)
{
    struct request *request = &exchange->request;
    MHD_get_connection_values(exchange->connection, MHD_HEADER_KIND, copy_header, request);
    if (request->headers.failed) {
        buffer_free(&request->headers);
        request_own(request, NULL, NULL);
    }

    const char *length = request_header(request, "Content-Length");
    const char *coding = request_header(request, "Transfer-Encoding");
    /* libmicrohttpd would take "chunked " for an unknown coding, and the body for endless. */
    const char *untrimmed = coding ? MHD_lookup_connection_value(
                                         exchange->connection, MHD_HEADER_KIND, "Transfer-Encoding")
                                   : NULL;
    if (coding && (length || strcasecmp(coding, "chunked") != 0 || strcmp(coding, untrimmed) != 0 ||
                   strcmp(http_version, MHD_HTTP_VERSION_1_0) == 0))
        request_fail(request, "bad_request",
                     "Send either Content-Length or, in HTTP/1.1, exactly Transfer-Encoding: "
                     "chunked, and only once.");
    else if (length && !text_to_count(length, &request->declared_bytes))
        request_fail(request, "bad_request", "Content-Length must be one number.");
    static const char *const single[] = {"Authorization", "If-Match", "Idempotency-Key"};
    for (size_t i = 0; i < sizeof single / sizeof *single; i++)
        if (request_header_count(request, single[i]) > 1)
            request_fail(request, "bad_request", "Send only one %s header.", single[i]);
    return request_ok(request);
}
