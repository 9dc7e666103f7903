#include "tests/fuzz/fuzz.h"

#include <ctype.h>
#include <stdio.h>

extern const struct target deltas, documents, flat_calls, game_fields, headers, manifests, replies,
    id_tokens, tokens, urls;

const struct target *const targets[TARGET_COUNT] = {
    &urls,      &headers, &manifests,   &deltas,     &tokens,
    &documents, &replies, &game_fields, &flat_calls, &id_tokens};

static const unsigned char *current;
static size_t current_size;

/* libFuzzer finds this by its section, and keeps any input that sets a new byte in it. */
__attribute__((section("__libfuzzer_extra_counters"), used)) static unsigned char outcomes[4096];

void target_run(const struct target *target, const void *data, size_t size)
{
    current = data;
    current_size = size;
    char *copy = calloc(size + 1, 1);
    require(copy, "out of memory");
    target->check((struct bytes){memcpy(copy, data, size), size});
    free(copy);
}

void broken(const char *file, int line, const char *what)
{
    fputs("The input was: ", stderr);
    for (size_t i = 0; i < current_size; i++)
        fprintf(stderr, isprint(current[i]) ? "%c" : "\\x%02x", current[i]);
    fputs("\n", stderr);
    fail_at(file, line, "%s", what);
}

void note_outcome(const char *text)
{
    size_t hash = 0;
    for (; *text; text++)
        if (isalpha((unsigned char)*text))
            hash = (hash * 31 + (unsigned char)*text) % 1000003;
    outcomes[hash % sizeof outcomes] = 1;
}

char *take_line(struct bytes *input)
{
    char *line = input->data;
    char *end = memchr(line, '\n', input->size);
    size_t taken = end ? (size_t)(end - line) + 1 : input->size;
    if (end)
        *end = '\0';
    *input = (struct bytes){line + taken, input->size - taken};
    return line;
}

uint64_t take_number(struct bytes *input)
{
    return strtoull(take_line(input), NULL, 10);
}
