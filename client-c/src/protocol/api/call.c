/* Any route that speaks JSON. */
#include "client-c/src/core/result.h"
#include "client-c/src/protocol/http/request.h"

#include <string.h>

saveslot_status saveslot_call(saveslot_client *client, const char *method, const char *target,
                              const char *json, const char *idempotency_key, saveslot_reply **out)
{
    saveslot_begin(client, out);
    if (!method || !*method || method[strspn(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")] || !target ||
        *target != '/')
        return saveslot_fail(client, SAVESLOT_INVALID,
                             "A call needs a method such as GET, and a path that starts with '/'.");
    for (const char *at = target; *at; at++)
        if ((unsigned char)*at <= ' ' || *at == '\x7f')
            saveslot_fail(client, SAVESLOT_INVALID,
                          "A path's spaces and controls must be escaped.");
    struct saveslot_request request = {.client = client, .method = method, .json = json};
    saveslot_add_path(&request, target, NULL);
    saveslot_add_header(&request, "Idempotency-Key", idempotency_key);
    if (saveslot_send(&request) && request.http_status != 204)
        json_decref(saveslot_reply_object(&request));

    saveslot_reply *reply = saveslot_result_new(sizeof *reply, NULL);
    if (reply) {
        reply->http_status = request.http_status;
        reply->json = request.reply.bytes ? saveslot_result_own(reply, request.reply.bytes) : "";
        request.reply.bytes = NULL;
    }
    saveslot_request_free(&request);
    return saveslot_deliver(client, reply, out);
}
