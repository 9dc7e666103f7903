/* Which address a request is counted against. These are only parsed; nothing connects to them. */
#include "server/http/address.h"
#include "tests/support/support.h"

static const char *sender(const char *peer, const char *forwarded_for)
{
    struct networks trusted, parsed_peer;
    ck_assert(networks_parse("10.0.0.0/9, 127.0.0.1 fd00::/8", &trusted));
    ck_assert(networks_parse(peer, &parsed_peer));
    char *name = bytes_new(INET6_ADDRSTRLEN).data;
    address_of_sender(parsed_peer.each[0].address, forwarded_for, &trusted, name);
    return name;
}

static const struct {
    const char *peer, *forwarded_for, *counts_as;
} senders[] = {
    {"192.0.2.1", "192.0.2.2", "192.0.2.1"},
    {"10.128.0.0", "192.0.2.2", "10.128.0.0"},
    {"10.127.255.255", "192.0.2.2", "192.0.2.2"},
    {"fd12::1", "192.0.2.3,192.0.2.2 , 10.0.0.1", "192.0.2.2"},
    {"127.0.0.1", "::ffff:192.0.2.2", "192.0.2.2"},
    {"127.0.0.1", "192.0.2.2, nonsense", "127.0.0.1"},
    {"127.0.0.1", "", "127.0.0.1"},
    {"127.0.0.1", "192.0.2.2:51234", "192.0.2.2"},
    {"127.0.0.1", "[2001:db8::1]:51234", "2001:db8::2"},
    {"2001:db8::1", NULL, "2001:db8::ffff:0:0:1"},
};

TEST_EACH(the_sender_is_the_last_address_that_is_not_a_trusted_proxy, senders)
{
    ck_assert_str_eq(sender(senders[row].peer, senders[row].forwarded_for),
                     sender(senders[row].counts_as, NULL));
}

TEST(neighbours_are_different_senders)
{
    ck_assert_str_ne(sender("192.0.2.1", NULL), sender("192.0.2.2", NULL));
    ck_assert_str_ne(sender("2001:db8:0:1::1", NULL), sender("2001:db8::1", NULL));
}

TEST(a_faulty_list_of_networks_is_refused)
{
    const char *faulty[] = {"10.0.0.0/33",
                            "::/129",
                            "10.0.0.0/",
                            "10.0.0.0/-1",
                            "10.0.0",
                            "proxy",
                            text_repeat("10.0.0.1,", MAX_NETWORKS + 1),
                            text_repeat("1", 200)};
    struct networks networks;
    for (size_t i = 0; i < COUNT(faulty); i++)
        ck_assert_msg(!networks_parse(faulty[i], &networks), "accepted %s", faulty[i]);
}
