#include "tests/bench/operations.h"

#include <sodium.h>

void device_key_generate(char key[static 49])
{
    unsigned char secret[24];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2hex(key, 2 * sizeof secret + 1, secret, sizeof secret);
}

struct population population_of(size_t count)
{
    struct population population = {allocate(count, sizeof(struct player)), .count = count};
    for (size_t i = 0; i < count; i++)
        device_key_generate(population.players[i].device_key);
    return population;
}

struct outcome audience_run(struct audience *audience, enum operation_id operation, double seconds)
{
    struct outcome outcome =
        drive(&(struct run){audience->url, &audience->operations[operation], &audience->population,
                            audience->connections, seconds});
    audience->errors += outcome.errors;
    return outcome;
}

void audience_run_each(struct audience *audience, enum operation_id operation, size_t calls,
                       size_t spread)
{
    for (size_t i = 0; i < audience->population.count; i++)
        audience->population.players[i].calls_owed = calls + i % spread;
    audience_run(audience, operation, 0);
}

void call_start(struct call *call, const char *method_and_path)
{
    request_start(&call->request, "%s", method_and_path);
    request_header(&call->request, "Authorization: Bearer %s", call->player->token);
}

size_t call_next_save(struct call *call, enum body_encoding encoding)
{
    call->body = body_next(call->population->pool, call->population->save_bytes);
    body_view(&call->body, encoding, &call->view);
    return call->player->saves % call->population->slots;
}

void call_saved(struct call *call)
{
    call->player->saved = call->body;
    call->player->saves++;
}

bool call_loaded(struct call *call, enum body_encoding encoding)
{
    if (!call->reply.keep_body)
        return call->reply.body_size >= call->player->saved.size;
    body_view(&call->player->saved, encoding, &call->view);
    return body_found(&call->view, call->reply.body, call->reply.body_size);
}

bool call_listed(const struct call *call, const char *marker, size_t page_rows)
{
    size_t players = call->population->count;
    return !call->reply.keep_body ||
           reply_count(&call->reply, marker) >= (players < page_rows ? players : page_rows);
}
