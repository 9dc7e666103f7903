/* Every header parser, on one value. The input is a file's size on one line, then the value. */
#include "server/http/headers.h"
#include "server/http/address.h"
#include "tests/fuzz/fuzz.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>

static void prepare(void)
{
    seed_text("9\n'7-9f2c41d0', W/'6-51aa07e3.2-0a1b2c3d-gzip', *");
    seed_text("1000\nbytes=10-499");
    seed_text("1000\nBytes=-200");
    seed_text("18446744073709551615\nbytes=999-");
    seed_text("0\ngzip, zstd;q=0.5, dcz ; q=0");
    seed_text("0\nmultipart/form-data; charset=utf-8; boundary='a b'; name=c");
    seed_text("0\n192.0.2.7:443, [2001:db8::1]:80, 10.1.2.3, fd00::9");
    seed_text("0\n10.0.0.0/8, fd00::/8 192.0.2.1");
    seed_text("0\nfilename YS5zYXY=, encoding enN0ZA==,empty");
}

static void check_tags(const char *value)
{
    struct tags tags, again;
    if (!header_tags(value, &tags))
        return;
    holds(tags.count >= 1 && tags.count <= MAX_TAGS);
    for (size_t i = 0; i < tags.count; i++) {
        char proxied[MAX_TAG_BYTES + 16];
        snprintf(proxied, sizeof proxied, "W/\"%s-gzip\"", tags.each[i]);
        holds(header_tags(proxied, &again) && again.count == 1);
        holds(strcmp(again.each[0], tags.each[i]) == 0);
        holds(strstr(value, tags.each[i]) && tags_include(&tags, tags.each[i]));
    }
    holds(!tags_include(&tags, "1-a") || strstr(value, "1-a") || strchr(value, '*'));
}

static void check_range(const char *value, uint64_t total)
{
    uint64_t offset, size, same_offset, same_size;
    if (header_range(value, total, &offset, &size) != RANGE_OK)
        return;
    holds(size > 0 && offset < total && size <= total - offset);
    char plain[64];
    snprintf(plain, sizeof plain, "bytes=%" PRIu64 "-%" PRIu64, offset, offset + size - 1);
    holds(header_range(plain, total, &same_offset, &same_size) == RANGE_OK);
    holds(same_offset == offset && same_size == size);
}

static void check_words(const char *value)
{
    char boundary[16];
    holds(!header_accepts(value, "zstd") || strcasestr(value, "zstd"));
    holds(!header_is_type(value, "multipart/form-data") || strcasestr(value, "form-data"));
    holds(!header_parameter(value, "boundary", boundary, sizeof boundary) ||
          strstr(value, boundary));
}

static void check_metadata(const char *value)
{
    char plain[16], encoded[32], pair[64], again[16];
    if (header_metadata(value, "encoding", plain, sizeof plain) != METADATA_OK)
        return;
    sodium_bin2base64(encoded, sizeof encoded, (unsigned char *)plain, strlen(plain),
                      sodium_base64_VARIANT_ORIGINAL);
    holds(strstr(value, "encoding "));
    snprintf(pair, sizeof pair, "encodings YQ==,encoding %s", encoded);
    holds(header_metadata(pair, "encoding", again, sizeof again) == METADATA_OK);
    holds(strcmp(again, plain) == 0);
}

static bool sender_is(const char *peer, const char *forwarded, const char *expected)
{
    struct networks trusted;
    struct in6_addr address;
    char name[INET6_ADDRSTRLEN];
    holds(networks_parse("10.0.0.0/8, fd00::/8", &trusted));
    holds(inet_pton(AF_INET6, peer, &address) == 1);
    address_of_sender(address, forwarded, &trusted, name);
    return expected ? strcmp(name, expected) == 0 : inet_pton(AF_INET6, name, &address) == 1;
}

/* Whatever a sender writes in X-Forwarded-For, it is known by the address that it came from. */
static void check_addresses(const char *value)
{
    char appended[MAX_INPUT_BYTES + 32];
    snprintf(appended, sizeof appended, "%s, 192.0.2.1, 10.0.0.2", value);
    holds(sender_is("::ffff:192.0.2.1", value, "::ffff:192.0.2.1"));
    holds(sender_is("::ffff:10.0.0.1", appended, "::ffff:192.0.2.1"));
    holds(sender_is("::ffff:10.0.0.1", value, NULL));

    struct networks networks;
    bool is_list = networks_parse(value, &networks);
    for (size_t i = 0; is_list && i < networks.count; i++)
        holds(networks.each[i].bits <= 128);
}

static void check_input(struct bytes input)
{
    uint64_t total = take_number(&input);
    check_tags(input.data);
    check_range(input.data, total);
    check_words(input.data);
    check_metadata(input.data);
    check_addresses(input.data);
}

const struct target headers = {"headers", false, 3000, prepare, check_input};
