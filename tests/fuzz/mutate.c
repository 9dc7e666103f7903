/*
 * Random bytes seldom leave JSON valid, so most changes here swap whole pieces: a word, a string, a
 * bracketed value or an object's member, for one from a seed or for an awkward value.
 */
#include "tests/fuzz/fuzz.h"

#include <ctype.h>

enum {
    MAX_SEEDS = 64
};

// clang-format off
static const char *const awkward[] = {
    "null", "true", "false", "[]", "{}", "[[]]", "[null]", "{\"\":{}}", "\"\"", "\" \"", "\" a \"",
    "\"\\u0000\"", "\"a\\u0000\"", "\"\\ud800\"", "\"\\ud83d\\ude00\"", "\"\\u00a0\"", "\"\\t\"",
    "\"\\\\\"", "\"~/\"", "\"1\"", "\"..\"", "0", "-0", "-1", "0.5", "3.0", "1e2", "1e-7", "1e-400",
    "1e308", "1e400", "127", "128", "256", "65536", "2147483647", "2147483648", "9007199254740993",
    "9223372036854775807", "9223372036854775808", "-9223372036854775808", "-9223372036854775809",
    "18446744073709551615", "18446744073709551616",
    "1.00000000000000000000000000000000000000000000000001",
    "1.00000000000000000000000000000000000000000000000001e999",
    "%00", "%2F", "%ff", "%", "\xef\xbb\xbf", "\xc0\x80", "\r\n",
};
// clang-format on

static struct bytes seeds[MAX_SEEDS];
static size_t count;

void seed_bytes(struct bytes input)
{
    require(count < MAX_SEEDS && input.size <= MAX_INPUT_BYTES, "too many seeds, or too long");
    seeds[count++] = input;
}

void seed_text(const char *text)
{
    seed_bytes(bytes_of(text_replace(text, "'", "\"")));
}

size_t seed_count(void)
{
    return count;
}

struct bytes seed_at(size_t index)
{
    return seeds[index];
}

static bool is_in(char byte, const char *set)
{
    return byte && strchr(set, byte);
}

static bool is_word(char byte)
{
    return isalnum((unsigned char)byte) || is_in(byte, "_-.%");
}

static char *after_token(char *at, const char *end)
{
    if (*at == '"') {
        for (at++; at < end && *at != '"';)
            at += *at == '\\' && at + 1 < end ? 2 : 1;
    } else {
        while (is_word(*at) && at + 1 < end && is_word(at[1]))
            at++;
    }
    return at + (at < end);
}

static char *after_value(char *at, const char *end)
{
    for (int depth = 0; at < end;) {
        depth += is_in(*at, "{[") - is_in(*at, "}]");
        at = after_token(at, end);
        if (depth <= 0)
            break;
    }
    return at;
}

/* Any value, or any `"name":value`, each as likely as the next. Empty if there is none. */
static struct bytes choose_piece(struct bytes text, bool wants_member, uint64_t *random)
{
    const char *end = text.data + text.size;
    char *chosen = NULL;
    uint64_t seen = 0;
    for (char *at = text.data, *next; at < end; at = next) {
        next = after_token(at, end);
        bool is_member = *at == '"' && next < end && *next == ':';
        if ((wants_member ? is_member : is_word(*at) || is_in(*at, "\"{[")) &&
            random_below(random, ++seen) == 0)
            chosen = at;
    }
    if (!chosen)
        return (struct bytes){text.data, 0};
    char *stop = after_value(chosen, end);
    return (struct bytes){chosen,
                          (size_t)((wants_member ? after_value(stop + 1, end) : stop) - chosen)};
}

static size_t splice(struct bytes text, struct bytes old, const char *bytes, size_t size)
{
    if (text.size - old.size + size > MAX_INPUT_BYTES)
        return text.size;
    memmove(old.data + size, old.data + old.size,
            text.size - (size_t)(old.data - text.data) - old.size);
    memcpy(old.data, bytes, size);
    return text.size - old.size + size;
}

size_t mutate(char *data, size_t size, uint64_t *random)
{
    struct bytes text = {data, size};
    bool of_members = random_below(random, 3) == 0;
    struct bytes old = choose_piece(text, of_members, random);
    struct bytes other = choose_piece(seeds[random_below(random, count)], of_members, random);
    const char *odd = awkward[random_below(random, COUNT(awkward))];
    switch (random_below(random, 8)) {
    case 0:
        if (size > 0)
            data[random_below(random, size)] = (char)random_below(random, 256);
        return size;
    case 1:
        old.size += old.data + old.size < data + size && old.data[old.size] == ',';
        return splice(text, old, "", 0);
    case 2:
        old.size = 0;
        text.size = splice(text, old, ",", 1);
        return splice(text, old, other.data, other.size);
    case 3:
    case 4:
        return splice(text, old, other.data, other.size);
    default:
        return splice(text, choose_piece(text, false, random), odd, strlen(odd));
    }
}

size_t mutate_seed(char *data, size_t index, uint64_t *random)
{
    size_t size = seeds[index].size;
    memcpy(data, seeds[index].data, size);
    for (uint64_t left = 1 + random_below(random, 3); left > 0; left--)
        size = mutate(data, size, random);
    return size;
}
